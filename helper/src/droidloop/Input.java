package droidloop;

import android.graphics.Point;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.ViewConfiguration;

/**
 * Touches and keys. The jar's swipe, drag and key methods write their arguments to logcat, which would record an
 * unlock pattern or a PIN, so gestures are made of its single touch events, and keys go straight to UiAutomation.
 *
 * <p>A result tells whether a window took the first event. A later one can be refused just because the first had
 * its effect and closed the window.
 */
final class Input {
    private static final int MOVE_INTERVAL_MS = 5;
    private static final int REST_BEFORE_DROP_MS = 100;

    private final Automation automation;

    Input(Automation automation) {
        this.automation = automation;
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

    boolean slide(Point from, Point to, long durationMs, boolean pickUp) throws InterruptedException {
        boolean taken = touch(MotionEvent.ACTION_DOWN, from.x, from.y);
        try {
            Thread.sleep(pickUp ? ViewConfiguration.getLongPressTimeout() * 3 / 2 : 0);
            move(from, to, durationMs);
            Thread.sleep(pickUp ? REST_BEFORE_DROP_MS : 0);
        } finally {
            touch(MotionEvent.ACTION_UP, to.x, to.y);
        }
        return taken;
    }

    boolean press(int code, int meta) {
        long now = SystemClock.uptimeMillis();
        KeyEvent down = new KeyEvent(
                now, now, KeyEvent.ACTION_DOWN, code, 0, meta,
                KeyCharacterMap.VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD);
        boolean taken = send(down);
        send(KeyEvent.changeAction(down, KeyEvent.ACTION_UP));
        return taken;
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
        return automation.jar.injectInputEvent(action, x, y, 0);
    }

    private boolean send(KeyEvent key) {
        // Android drops an event that has grown old while those before it were handled.
        return automation.ui.injectInputEvent(KeyEvent.changeTimeRepeat(key, SystemClock.uptimeMillis(), 0), true);
    }
}
