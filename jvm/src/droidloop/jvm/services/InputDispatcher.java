package droidloop.jvm.services;

import android.os.Handler;
import android.view.InputEvent;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.WindowManager;
import droidloop.jvm.Hidden;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Sends keys to the window with focus, and a gesture to the window where it began. */
public final class InputDispatcher {
    private static final long TIMEOUT_MS = 5000;

    private WindowState touched;

    synchronized boolean injectInputEvent(Call call) throws InterruptedException {
        if (call.at(0) instanceof KeyEvent key) {
            return deliver(awaitFocus(), new KeyEvent(key), true);
        }
        MotionEvent touch = call.at(0);
        if (touch.getActionMasked() == MotionEvent.ACTION_DOWN) {
            awaitFocus();
            touched = windowUnder(touch);
        }
        // Waiting for the first event of a gesture would turn a tap into a long press whenever the JVM stalls.
        boolean last = touch.getActionMasked() == MotionEvent.ACTION_UP;
        return touched != null && deliver(touched, relativeTo(touched, touch), last);
    }

    /** Between two activities no window has focus, and Android holds input back until one does. */
    private static WindowState awaitFocus() throws InterruptedException {
        for (long waited = 0;
                SystemServer.WINDOWS.focused() == null && SystemServer.TASKS.isShown() && waited < TIMEOUT_MS;
                waited += 10) {
            Thread.sleep(10);
        }
        return SystemServer.WINDOWS.focused();
    }

    private static WindowState windowUnder(MotionEvent down) throws InterruptedException {
        List<WindowState> windows = SystemServer.WINDOWS.shown();
        for (int at = windows.size() - 1; at >= 0; at--) {
            WindowState window = windows.get(at);
            if (window.isModal()
                    || window.isTouchable() && window.frame().contains((int) down.getX(), (int) down.getY())) {
                return window;
            }
            if (window.has(WindowManager.LayoutParams.FLAG_WATCH_OUTSIDE_TOUCH)) {
                MotionEvent outside = relativeTo(window, down);
                outside.setAction(MotionEvent.ACTION_OUTSIDE);
                deliver(window, outside, false);
            }
        }
        return null;
    }

    private static MotionEvent relativeTo(WindowState window, MotionEvent touch) {
        MotionEvent moved = MotionEvent.obtain(touch);
        moved.offsetLocation(-window.frame().left, -window.frame().top);
        return moved;
    }

    /** The event goes through the window's input stages, so touch mode, focus keys and back work as on a phone. */
    private static boolean deliver(WindowState window, InputEvent event, boolean wait) throws InterruptedException {
        if (window == null) {
            return false;
        }
        CountDownLatch handled = new CountDownLatch(1);
        Handler.createAsync(Hidden.<Handler>get(window.root, "mHandler").getLooper())
                .post(() -> {
                    boolean atOnce = true;
                    Hidden.call(window.root, "enqueueInputEvent", event, atOnce);
                    handled.countDown();
                });
        if (wait) {
            handled.await(TIMEOUT_MS, TimeUnit.MILLISECONDS);
        }
        return true;
    }
}
