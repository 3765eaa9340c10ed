package droidloop;

/** The clock that {@code Object.wait} and {@code Thread.sleep} go by. */
final class Clock {
    private Clock() {}

    /** Milliseconds from an arbitrary start. */
    static long now() {
        return System.nanoTime() / 1_000_000;
    }
}
