package droidloop.jvm.services;

import android.view.DisplayEventReceiver;
import android.view.DisplayEventReceiver.VsyncEventData;
import droidloop.jvm.Hidden;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The display's clock. It ticks only when a frame is asked for, and slowly while nobody looks. */
public final class Vsync {
    static final float RATE = 60;
    private static final long FRAME_NS = (long) (1e9 / RATE);
    private static final long UNWATCHED_FRAME_NS = 15 * FRAME_NS;
    private static final long WATCHED_FOR_NS = TimeUnit.SECONDS.toNanos(3);

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "vsync"));
    private volatile long lastViewed = System.nanoTime();
    private int frame;

    /** Something has been asked of the screen, so frames must come at full rate. */
    public void noteViewer() {
        lastViewed = System.nanoTime();
    }

    public void request(DisplayEventReceiver receiver) {
        long asked = System.nanoTime();
        timer.schedule(() -> tick(receiver, asked), FRAME_NS - Math.floorMod(asked, FRAME_NS), TimeUnit.NANOSECONDS);
    }

    public VsyncEventData timeline(long now) {
        VsyncEventData data = Hidden.blank(VsyncEventData.class);
        Hidden.set(data, "frameInterval", FRAME_NS);
        Hidden.set(data, "frameTimelinesLength", 1);
        Object first = Hidden.<Object[]>get(data, "frameTimelines")[0];
        Hidden.set(first, "deadline", now + FRAME_NS);
        Hidden.set(first, "expectedPresentationTime", now + 2 * FRAME_NS);
        return data;
    }

    private void tick(DisplayEventReceiver receiver, long asked) {
        long now = System.nanoTime();
        if (now - lastViewed > WATCHED_FOR_NS && now - asked < UNWATCHED_FRAME_NS) {
            timer.schedule(() -> tick(receiver, asked), 3 * FRAME_NS, TimeUnit.NANOSECONDS);
        } else {
            receiver.onVsync(now, 0, ++frame, timeline(now));
        }
    }
}
