package droidloop.jvm;

import android.os.Process;
import android.util.Log;
import com.android.internal.logging.AndroidConfig;
import com.android.internal.os.LoggingPrintStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Set;
import java.util.logging.LogManager;

/** Sends the app's log to the device's logd. */
public final class Logcat {
    private static final String[] BUFFERS = {"main", "radio", "events", "system", "crash"};
    private static final String LEVELS = "VVVDIWEF";

    /** The framework's complaints about this device, and its slow first frames. They would read as the app's faults. */
    private static final Set<String> MUTED =
            Set.of("Choreographer", "FeatureFlagsImplExport", "PackageParser", "VirtualDeviceManager");

    private static volatile boolean open;

    private Logcat() {}

    static void open() {
        open = true;
    }

    public static void write(int buffer, int priority, String tag, String message) {
        // What the framework says while it starts is not the app's.
        if (!open || tag != null && MUTED.contains(tag)) {
            return;
        }
        String level = String.valueOf(LEVELS.charAt(Math.max(0, Math.min(priority, Log.ASSERT))));
        Device.send(
                "log",
                "buffer",
                BUFFERS[buffer],
                "level",
                level,
                "tag",
                tag == null ? "" : tag,
                "tid",
                Process.myTid(),
                "message",
                Stacks.asOnAndroid(message));
    }

    /** As on Android, what is printed and what goes to java.util.logging ends up in the log. */
    static void takeOverStreams() {
        System.setOut(stream(Log.INFO, "System.out"));
        System.setErr(stream(Log.WARN, "System.err"));
        System.setIn(InputStream.nullInputStream());
        LogManager.getLogManager().reset();
        new AndroidConfig();
    }

    private static PrintStream stream(int priority, String tag) {
        return new LoggingPrintStream() {
            @Override
            protected void log(String line) {
                Log.println(priority, tag, line);
            }
        };
    }
}
