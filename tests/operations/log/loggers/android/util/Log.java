package android.util;

import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;

/** Prints what `adb logcat` would show. OkHttp's and Ktor's own Android loggers call it. */
public final class Log {
    private static final int MAX_PAYLOAD = 4068;
    public static volatile int pid;

    public static boolean isLoggable(String tag, int priority) {
        return true;
    }

    public static int i(String tag, String message) {
        return println(4, tag, message);
    }

    public static synchronized int println(int priority, String tag, String message) {
        byte[] bytes = message.getBytes(StandardCharsets.UTF_8);
        int kept = Math.min(bytes.length, MAX_PAYLOAD - tag.length() - 3);
        String time = LocalDateTime.now().format(DateTimeFormatter.ofPattern("MM-dd HH:mm:ss.SSS"));
        for (String line : new String(bytes, 0, kept, StandardCharsets.UTF_8).split("\n")) {
            String text = String.format("%s %5d %5d I %-8s: %s\n", time, pid, Thread.currentThread().getId(), tag, line);
            System.out.writeBytes(text.getBytes(StandardCharsets.UTF_8));
        }
        System.out.flush();
        return kept;
    }
}
