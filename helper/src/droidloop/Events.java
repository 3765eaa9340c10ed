package droidloop;

import android.app.UiAutomation;
import android.os.Handler;
import android.os.Looper;
import android.os.SystemClock;
import android.text.TextUtils;
import android.view.accessibility.AccessibilityEvent;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Counts UI events and keeps the last toasts. It keeps nothing else of an event: some hold typed text. */
final class Events implements UiAutomation.OnAccessibilityEventListener {
    private static final int MAX_TOASTS = 16;
    // Up to Android 10 the class is the toast's inner one, Toast$TN.
    private static final String TOAST_CLASS = "android.widget.Toast";
    private static final int PAUSE_WAIT_MS = 100;

    private final ArrayDeque<Toast> toasts = new ArrayDeque<>();
    private Set<Integer> ignoredWindows = Collections.emptySet();
    private volatile Looper eventLooper;
    private long count;
    private long lastEventMs = Clock.now();

    @Override
    public synchronized void onAccessibilityEvent(AccessibilityEvent event) {
        eventLooper = Looper.myLooper();
        boolean aboutWindows = event.getEventType() == AccessibilityEvent.TYPE_WINDOWS_CHANGED;
        if (!aboutWindows && ignoredWindows.contains(event.getWindowId())) {
            return;
        }
        if (event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
                && Text.of(event.getClassName()).startsWith(TOAST_CLASS)) {
            toasts.addLast(new Toast(event, toasts.peekLast()));
            if (toasts.size() > MAX_TOASTS) {
                toasts.removeFirst();
            }
        }
        count++;
        lastEventMs = Clock.now();
        notifyAll();
    }

    /** Events from inside these windows no longer count. A window's coming and going still does. */
    synchronized void ignore(Set<Integer> windows) {
        ignoredWindows = windows;
    }

    /**
     * Hold events back while reading. Android answers an event by dropping prefetched nodes and fetching its node
     * again, and that request must not meet an uninterruptible prefetch: see {@link Nodes#choosePrefetch}.
     */
    <T> T pausedFor(Callable<T> reading) throws Exception {
        Looper looper = eventLooper;
        Semaphore resumed = new Semaphore(0);
        try {
            if (looper != null && looper != Looper.getMainLooper()) {
                CountDownLatch paused = new CountDownLatch(1);
                new Handler(looper).post(() -> {
                    paused.countDown();
                    resumed.acquireUninterruptibly();
                });
                paused.await(PAUSE_WAIT_MS, TimeUnit.MILLISECONDS);
            }
            return reading.call();
        } finally {
            resumed.release();
        }
    }

    synchronized long count() {
        return count;
    }

    /** The count, as soon as it is not {@code known} or the time is up. */
    synchronized long awaitOther(long known, long timeoutMs) throws InterruptedException {
        long end = Clock.now() + timeoutMs;
        for (long left = timeoutMs; count == known && left > 0; left = end - Clock.now()) {
            wait(left);
        }
        return count;
    }

    /** Quiet from before the call does not count: the app may not have reacted to the last action yet. */
    synchronized boolean awaitRest(long quietMs, long timeoutMs) throws InterruptedException {
        long start = Clock.now();
        long end = start + timeoutMs;
        while (true) {
            long now = Clock.now();
            long restedAt = Math.max(start, lastEventMs) + quietMs;
            if (now >= restedAt || now >= end) {
                return now >= restedAt;
            }
            wait(Math.min(restedAt, end) - now);
        }
    }

    synchronized JSONArray toasts() throws JSONException {
        JSONArray list = new JSONArray();
        for (Toast toast : toasts) {
            list.put(new JSONObject()
                    .put("id", toast.id)
                    .put("text", toast.text)
                    .put("package", toast.packageName)
                    .put("age_ms", SystemClock.elapsedRealtime() - toast.shownMs));
        }
        return list;
    }

    private static final class Toast {
        final long shownMs = SystemClock.elapsedRealtime();
        final long id;
        final String text;
        final String packageName;

        Toast(AccessibilityEvent event, Toast previous) {
            // The time since boot keeps ids rising from one helper to the next.
            id = previous == null ? shownMs : Math.max(shownMs, previous.id + 1);
            text = TextUtils.join(" ", event.getText());
            packageName = Text.of(event.getPackageName());
        }
    }
}
