package droidloop.jvm.services;

import android.os.Looper;
import android.os.Process;
import droidloop.jvm.Device;
import droidloop.jvm.Hidden;
import droidloop.jvm.Stacks;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Comparator;
import java.util.stream.Stream;
import org.json.JSONObject;

/**
 * Reports an ANR when one message has kept the main thread for 5 s. Time that it spent loading classes or waiting for
 * a processor is the JVM's and the host's, so that does not count. Nor does any under a debugger.
 */
public final class Watchdog {
    private static final long LIMIT_MS = 5000;
    private static final long SAMPLE_MS = 250;

    /** Odd while the main thread handles a message. */
    private volatile long phase;

    private volatile boolean debugged;
    private volatile long blockedMs;

    public void messageBegan() {
        phase = phase + 1 | 1;
    }

    public void messageEnded() {
        phase = phase + 2 & ~1;
    }

    void follow(JSONObject state) {
        debugged = state.optBoolean("debugged");
    }

    /** False if the main thread is free, or only slow. Under a debugger it may stand still at any time. */
    public boolean isBlockedFor(long milliseconds) {
        return debugged || blockedMs >= milliseconds;
    }

    public void start() {
        new Thread(() -> Hidden.run(this::watch), "watchdog").start();
    }

    private void watch() throws InterruptedException {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Thread main = Looper.getMainLooper().getThread();
        while (true) {
            long before = phase;
            long cpuNs = threads.getThreadCpuTime(main.getId());
            Thread.sleep(SAMPLE_MS);
            if (phase != before || before % 2 == 0 || debugged) {
                if (blockedMs >= LIMIT_MS) {
                    Device.send("responding");
                }
                blockedMs = 0;
            } else if (blockedMs < LIMIT_MS) {
                ThreadInfo info = threads.getThreadInfo(main.getId(), Integer.MAX_VALUE);
                long usedNs = threads.getThreadCpuTime(main.getId()) - cpuNs;
                if (Stream.of(info.getStackTrace()).noneMatch(Watchdog::isDeviceWork)) {
                    boolean computes =
                            info.getThreadState() == Thread.State.RUNNABLE && (usedNs > 0 || !info.isInNative());
                    blockedMs += computes ? usedNs / 1_000_000 : SAMPLE_MS;
                }
                if (blockedMs >= LIMIT_MS) {
                    Device.send("anr", "threads", dump(threads, main));
                }
            }
        }
    }

    private static boolean isDeviceWork(StackTraceElement frame) {
        return frame.getMethodName().equals("loadClass")
                || frame.getMethodName().equals("linkCallSite")
                || frame.getClassName().equals(Compositor.class.getName())
                        && frame.getMethodName().equals("render");
    }

    /** In ART's format, where the main thread has the id 1. */
    private static String dump(ThreadMXBean threads, Thread main) {
        ThreadInfo[] all = threads.dumpAllThreads(true, false);
        StringBuilder text = new StringBuilder("DALVIK THREADS (" + all.length + "):\n");
        Stream.of(all)
                .sorted(Comparator.comparing(thread -> thread.getThreadId() != main.getId()))
                .forEach(thread -> {
                    long id = thread.getThreadId();
                    text.append("\"%s\" prio=%d tid=%d %s\n"
                            .formatted(thread.getThreadName(), thread.getPriority(), id, state(thread)));
                    text.append("  | sysTid=%d\n".formatted(Process.myPid() + (id == main.getId() ? 0 : id)));
                    StackTraceElement[] frames = Stacks.asOnAndroid(thread.getStackTrace());
                    for (int at = 0; at < frames.length; at++) {
                        text.append("  at ").append(frames[at]).append('\n');
                        if (at == 0 && thread.getThreadState() == Thread.State.BLOCKED) {
                            text.append("  - waiting to lock <0x%08x> (a %s) held by thread %d\n"
                                    .formatted(
                                            thread.getLockInfo().getIdentityHashCode(),
                                            thread.getLockInfo().getClassName(),
                                            thread.getLockOwnerId()));
                        }
                    }
                    text.append('\n');
                });
        return text.toString();
    }

    private static String state(ThreadInfo thread) {
        StackTraceElement[] frames = thread.getStackTrace();
        return switch (thread.getThreadState()) {
            case BLOCKED -> "Blocked";
            case WAITING -> "Waiting";
            case TIMED_WAITING -> frames.length > 0 && frames[0].getMethodName().startsWith("sleep")
                    ? "Sleeping"
                    : "TimedWaiting";
            default -> thread.isInNative() ? "Native" : "Runnable";
        };
    }
}
