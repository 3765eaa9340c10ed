package droidloop.jvm.shadows;

import android.os.Looper;
import android.os.MessageQueue;
import android.os.Process;
import android.os.StatFs;
import android.os.SystemClock;
import android.system.StructStatVfs;
import android.util.Log;
import droidloop.jvm.Device;
import droidloop.jvm.Logcat;
import droidloop.jvm.services.SystemServer;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowProcess;

/** The native methods behind loopers, clocks, processes and the log. Time is real, and an idle looper sleeps. */
public final class KernelShadows {
    private KernelShadows() {}

    @Implements(MessageQueue.class)
    public static class MessageQueueShadow {
        private static final class Poll {
            final Semaphore wakes = new Semaphore(0);
            volatile boolean waiting;
        }

        private static final AtomicLong IDS = new AtomicLong();
        private static final Map<Long, Poll> POLLS = new ConcurrentHashMap<>();

        @Implementation
        protected static long nativeInit() {
            long id = IDS.incrementAndGet();
            POLLS.put(id, new Poll());
            return id;
        }

        @Implementation
        protected static void nativeDestroy(long id) {
            POLLS.remove(id);
        }

        @Implementation
        protected void nativePollOnce(long id, int timeoutMs) {
            Poll poll = POLLS.get(id);
            if (poll == null) {
                return;
            }
            boolean isMain = Looper.getMainLooper().isCurrentThread();
            if (isMain) {
                SystemServer.WATCHDOG.messageEnded();
            }
            // An interrupt does not end the real wait, and stays set.
            boolean interrupted = Thread.interrupted();
            poll.waiting = true;
            try {
                poll.wakes.tryAcquire(timeoutMs < 0 ? Long.MAX_VALUE : timeoutMs, TimeUnit.MILLISECONDS);
            } catch (InterruptedException interrupt) {
                interrupted = true;
            }
            poll.waiting = false;
            poll.wakes.drainPermits();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            if (isMain) {
                SystemServer.WATCHDOG.messageBegan();
            }
        }

        @Implementation
        protected static void nativeWake(long id) {
            Poll poll = POLLS.get(id);
            if (poll != null) {
                poll.wakes.release();
            }
        }

        @Implementation
        protected static boolean nativeIsPolling(long id) {
            Poll poll = POLLS.get(id);
            return poll != null && poll.waiting;
        }
    }

    /** As on Android, uptime is the clock of {@code System.nanoTime}. */
    @Implements(SystemClock.class)
    public static class SystemClockShadow {
        @Implementation
        protected static long uptimeMillis() {
            return System.nanoTime() / 1_000_000;
        }

        @Implementation
        protected static long uptimeNanos() {
            return System.nanoTime();
        }

        @Implementation
        protected static long elapsedRealtime() {
            return uptimeMillis();
        }

        @Implementation
        protected static long elapsedRealtimeNanos() {
            return System.nanoTime();
        }

        @Implementation
        protected static long currentThreadTimeMillis() {
            return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1_000_000;
        }

        @Implementation
        protected static long currentTimeMicro() {
            return System.currentTimeMillis() * 1000;
        }
    }

    @Implements(Process.class)
    public static class ProcessShadow extends ShadowProcess {
        /** The main thread has the id of the process. */
        @Implementation
        protected static int myTid() {
            Thread thread = Thread.currentThread();
            Looper main = Looper.getMainLooper();
            return myPid() + (main == null || main.getThread() == thread ? 0 : (int) thread.getId());
        }

        @Implementation
        protected static void killProcess(int pid) {
            if (pid == myPid()) {
                Log.i("Process", "Sending signal. PID: " + pid + " SIG: 9");
                Device.send("exit");
                Runtime.getRuntime().halt(137);
            }
        }
    }

    /** Robolectric would report a disk with no room. */
    @Implements(StatFs.class)
    public static class StatFsShadow {
        private static final long BLOCK = 4096;

        @Implementation
        protected static StructStatVfs doStat(String path) {
            File file = new File(path);
            File disk = file.exists() ? file : new File("").getAbsoluteFile();
            return new StructStatVfs(
                    BLOCK,
                    BLOCK,
                    disk.getTotalSpace() / BLOCK,
                    disk.getFreeSpace() / BLOCK,
                    disk.getUsableSpace() / BLOCK,
                    0,
                    0,
                    0,
                    0,
                    0,
                    255);
        }
    }

    @Implements(Log.class)
    public static class LogShadow {
        @Implementation
        protected static int println_native(int buffer, int priority, String tag, String message) {
            if (message == null) {
                throw new NullPointerException("println needs a message");
            }
            Logcat.write(buffer, priority, tag, message);
            return message.length();
        }

        @Implementation
        protected static boolean isLoggable(String tag, int priority) {
            return priority >= Log.INFO;
        }

        @Implementation
        protected static int logger_entry_max_payload_native() {
            return 4068;
        }
    }
}
