package droidloop;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;

/** The entry point: {@code app_process / droidloop.Helper <directory> <version>}. See docs/helper.md. */
public final class Helper {
    private static final long IDLE_MS = Long.getLong("droidloop.idle_ms", 120_000);

    private Helper() {}

    public static void main(String[] arguments) {
        // Android's own handler would report a crash of ours to the system as an app's.
        Thread.setDefaultUncaughtExceptionHandler(new Thread.UncaughtExceptionHandler() {
            @Override
            public void uncaughtException(Thread thread, Throwable thrown) {
                fail(thrown);
            }
        });
        try {
            run(new File(arguments[0], "address"), arguments[1]);
        } catch (Throwable thrown) {
            fail(thrown);
        }
    }

    private static void run(File addressFile, String version) throws Exception {
        Watchdog watchdog = new Watchdog(IDLE_MS, addressFile);
        watchdog.start();
        Server server = new Server(new Requests(new Automation()), watchdog, version);
        publish(addressFile, server.address());
        watchdog.restartIdleTime();
        server.serve();
    }

    private static void publish(File file, String line) throws IOException {
        File draft = new File(file.getPath() + ".new");
        Files.write(draft.toPath(), (line + "\n").getBytes(StandardCharsets.UTF_8));
        Files.move(draft.toPath(), file.toPath(), StandardCopyOption.ATOMIC_MOVE);
    }

    private static void fail(Throwable thrown) {
        thrown.printStackTrace();
        // The jar leaves a thread running that would keep the process alive.
        System.exit(1);
    }
}
