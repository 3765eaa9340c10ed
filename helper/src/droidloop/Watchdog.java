package droidloop;

import java.io.File;

/** Ends the process once nobody uses it, or once one request has blocked all others for as long. */
final class Watchdog extends Thread {
    private final long limitMs;
    private final File addressFile;
    private int requests;
    private long lastUseMs = Clock.now();
    private boolean working;
    private long workBeganMs;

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
        lastUseMs = Clock.now();
    }

    synchronized void setWorking(boolean working) {
        this.working = working;
        workBeganMs = Clock.now();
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
        long longAgo = Clock.now() - limitMs;
        return working ? workBeganMs < longAgo : requests == 0 && lastUseMs < longAgo;
    }
}
