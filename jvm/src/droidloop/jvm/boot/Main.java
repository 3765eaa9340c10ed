package droidloop.jvm.boot;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * The entry point: {@code java droidloop.jvm.boot.Main <api> <framework jar>}. See docs/jvm-device.md.
 * This package runs before Android's classes can be loaded.
 */
public final class Main {
    /** The lines that the device has sent. */
    public static final BlockingQueue<String> INBOX = new LinkedBlockingQueue<>();

    private Main() {}

    public static void main(String[] arguments) throws Exception {
        Thread reader = new Thread(Main::readUntilDeviceEnds, "device reader");
        reader.start();
        try {
            int api = Integer.parseInt(arguments[0]);
            Path framework = Path.of(arguments[1]);
            ClassLoader loader = FrameworkLoader.create(api, framework);
            Thread.currentThread().setContextClassLoader(loader);
            Class<?> zygote = loader.loadClass("droidloop.jvm.Zygote");
            zygote.getMethod("main", int.class, Path.class).invoke(null, api, framework);
        } catch (Throwable thrown) {
            fail(thrown instanceof InvocationTargetException ? thrown.getCause() : thrown);
        }
    }

    /** Ends the JVM for a fault of the device's own, which must not look like a crash of the app. */
    public static void fail(Throwable thrown) {
        thrown.printStackTrace(new PrintStream(new FileOutputStream(FileDescriptor.err), true));
        Runtime.getRuntime().halt(1);
    }

    /** The pipe closes however the device ends, even by SIGKILL, so no JVM outlives it. */
    private static void readUntilDeviceEnds() {
        try {
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().forEach(INBOX::add);
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }
}
