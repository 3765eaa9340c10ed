package droidloop.jvm;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;

/**
 * Frees the pixels and display lists of screens that are gone. Android collects garbage as such memory piles up. The
 * JVM does not see it, and would wait until its heap is full, by when the process has grown by hundreds of megabytes.
 */
public final class NativeMemory {
    private static final long GROWTH_BYTES = 16 << 20;

    private final MemoryPoolMXBean oldObjects = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getName().equals("Tenured Gen"))
            .findFirst()
            .orElseThrow();
    private long lowest = Long.MAX_VALUE;

    /** A collection pauses the app for about a tenth of a second. */
    public void collectIfGrown() {
        lowest = Math.min(lowest, oldObjects.getUsage().getUsed());
        if (oldObjects.getUsage().getUsed() - lowest > GROWTH_BYTES) {
            System.gc();
            lowest = oldObjects.getUsage().getUsed();
        }
    }
}
