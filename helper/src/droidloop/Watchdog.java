package droidloop;

import java.io.File;

/** Frees UiAutomation, by ending the process, once nobody uses it or once the start or a request is stuck. */
final class Watchdog extends Thread {
    private static final long START_MS = 60_000;

    private final long limitMs;
    private final File addressFile;
    private int requests;
    private boolean working;
    private long idleAtMs = Clock.now() + START_MS;
    private long stuckAtMs;

    Watchdog(long limitMs, File addressFile) {
        super("watchdog");
        this.limitMs = limitMs;
        this.addressFile = addressFile;
    }

    /** Never returns once the process is exiting, so that no request is cut off half way. */
    synchronized void requestBegan() {
        requests++;
    }

    synchronized void requestEnded() {
        requests--;
        restartIdleTime();
    }

    synchronized void restartIdleTime() {
        idleAtMs = Clock.now() + limitMs;
    }

    synchronized void setWorking(boolean working) {
        this.working = working;
        stuckAtMs = Clock.now() + limitMs;
    }

    @Override
    public synchronized void run() {
        try {
            while (!isOver()) {
                wait(limitMs / 20 + 1);
            }
        } catch (InterruptedException interrupted) {
            throw new IllegalStateException(interrupted);
        }
        addressFile.delete();
        // Not through UiAutomation.disconnect(), which would put back the rotation that it found.
        System.exit(0);
    }

    private boolean isOver() {
        return working ? Clock.now() > stuckAtMs : requests == 0 && Clock.now() > idleAtMs;
    }
}
