package droidloop;

import android.app.UiAutomation;
import android.graphics.Point;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;

/**
 * Touches and keys. The jar's methods for them write their arguments to logcat, which would record an unlock pattern
 * or a PIN, so events go straight to UiAutomation.
 *
 * <p>A result tells whether a window took the first event. A later one can be refused just because the first had
 * its effect and closed the window.
 */
final class Input {
    private static final int MOVE_INTERVAL_MS = 5;

    private final UiAutomation ui;
    private long downAtMs;

    Input(UiAutomation ui) {
        this.ui = ui;
    }

    boolean tap(Point at, long holdMs) throws InterruptedException {
        boolean taken = touch(MotionEvent.ACTION_DOWN, at.x, at.y);
        try {
            Thread.sleep(holdMs);
        } finally {
            touch(MotionEvent.ACTION_UP, at.x, at.y);
        }
        return taken;
    }

    /** Hold, move, rest, lift. A resting finger goes on reporting its place, so that a list sees it slow to a stop. */
    boolean stroke(Point from, Point to, long holdMs, long moveMs, long restMs) throws InterruptedException {
        boolean taken = touch(MotionEvent.ACTION_DOWN, from.x, from.y);
        try {
            Thread.sleep(holdMs);
            move(from, to, moveMs);
            if (restMs > 0) {
                move(to, to, restMs);
            }
        } finally {
            touch(MotionEvent.ACTION_UP, to.x, to.y);
        }
        return taken;
    }

    /** Do something in the middle of a drag. The drag is then cancelled, since lifting would count as a last move. */
    void duringDrag(Point from, Point to, Runnable work) {
        touch(MotionEvent.ACTION_DOWN, from.x, from.y);
        try {
            touch(MotionEvent.ACTION_MOVE, to.x, to.y);
            work.run();
        } finally {
            touch(MotionEvent.ACTION_CANCEL, to.x, to.y);
        }
    }

    boolean press(int code, int meta) {
        return press(code, meta, meta);
    }

    /**
     * Enter, as a field's action key. A TextView calls its editor listener when Enter goes down and again when it
     * comes up, unless a modifier is held by then.
     */
    boolean pressEnterOnce() {
        return press(KeyEvent.KEYCODE_ENTER, 0, KeyEvent.META_SHIFT_ON);
    }

    boolean type(String text) {
        KeyEvent[] keys = KeyCharacterMap.load(KeyCharacterMap.VIRTUAL_KEYBOARD).getEvents(text.toCharArray());
        if (keys == null) {
            return false;
        }
        for (KeyEvent key : keys) {
            if (!send(key) && key.getAction() == KeyEvent.ACTION_DOWN) {
                // False would tell the host that nothing was typed.
                throw new IllegalStateException("No window took a key, so the text may be typed in part");
            }
        }
        return true;
    }

    private boolean press(int code, int metaDown, int metaUp) {
        long now = SystemClock.uptimeMillis();
        boolean taken = send(key(now, KeyEvent.ACTION_DOWN, code, metaDown));
        send(key(now, KeyEvent.ACTION_UP, code, metaUp));
        return taken;
    }

    private static KeyEvent key(long time, int action, int code, int meta) {
        return new KeyEvent(
                time, time, action, code, 0, meta, KeyCharacterMap.VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD);
    }

    /** Each event waits for the app's next frame, so the finger goes by the clock and not by a count of steps. */
    private void move(Point from, Point to, long durationMs) throws InterruptedException {
        long start = Clock.now();
        float done = 0;
        while (done < 1) {
            Thread.sleep(MOVE_INTERVAL_MS);
            done = Math.min(1, (float) (Clock.now() - start) / Math.max(1, durationMs));
            touch(MotionEvent.ACTION_MOVE, from.x + (to.x - from.x) * done, from.y + (to.y - from.y) * done);
        }
    }

    private boolean touch(int action, float x, float y) {
        long now = SystemClock.uptimeMillis();
        if (action == MotionEvent.ACTION_DOWN) {
            downAtMs = now;
        }
        MotionEvent.PointerProperties[] finger = {new MotionEvent.PointerProperties()};
        finger[0].id = 0;
        finger[0].toolType = MotionEvent.TOOL_TYPE_FINGER;
        MotionEvent.PointerCoords[] place = {new MotionEvent.PointerCoords()};
        place[0].x = x;
        place[0].y = y;
        place[0].pressure = 1;
        place[0].size = 1;
        MotionEvent event = MotionEvent.obtain(
                downAtMs, now, action, 1, finger, place, 0, 0, 1, 1, 0, 0, InputDevice.SOURCE_TOUCHSCREEN, 0);
        return ui.injectInputEvent(event, true);
    }

    private boolean send(KeyEvent key) {
        // Android drops an event that has grown old while those before it were handled.
        return ui.injectInputEvent(KeyEvent.changeTimeRepeat(key, SystemClock.uptimeMillis(), 0), true);
    }
}
