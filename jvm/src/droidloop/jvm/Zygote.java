package droidloop.jvm;

import android.app.ActivityThread;
import android.app.Application;
import android.app.Instrumentation;
import android.content.Context;
import android.content.type.DefaultMimeMapFactory;
import android.os.Handler;
import android.os.Looper;
import android.os.SystemProperties;
import droidloop.HelperHost;
import droidloop.jvm.boot.Preloader;
import droidloop.jvm.services.SystemServer;
import droidloop.jvm.shadows.MissingShadows;
import java.nio.file.Path;
import java.security.Security;
import java.util.Map;
import libcore.content.type.MimeMap;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.annotation.LooperMode;
import org.robolectric.annotation.ResourcesMode;
import org.robolectric.annotation.SQLiteMode;
import org.robolectric.config.ConfigurationRegistry;
import org.robolectric.util.TempDirectory;

/** Brings up Android's framework with no app in it. The JVM then waits, as a spare, to be told which app it is. */
public final class Zygote {
    private Zygote() {}

    public static void main(int api, Path framework) throws Exception {
        startRobolectric(api, framework);
        Looper.prepareMainLooper();
        SystemServer.start();
        SystemServer.COMPAT_CHANGES.read(framework);
        attachActivityThread();
        MissingShadows.install();
        HelperHost.start();
        Device.on("bind", AppProcess::bind);
        Device.on("wake", message -> AppProcess.MAIN.post(() -> {}));
        Logcat.takeOverStreams();
        Crashes.install();
        SystemServer.WATCHDOG.start();
        Device.listen();
        Device.send("ready");
        Preloader.start(framework, Zygote.class.getClassLoader());
        try {
            Looper.loop();
        } catch (Throwable thrown) {
            Crashes.onMainThread(thrown);
            // The app's own handler has let the process live, but without its main thread it is of no use.
            Runtime.getRuntime().exit(10);
        }
    }

    private static void startRobolectric(int api, Path framework) throws Exception {
        Hidden.set(RuntimeEnvironment.class, "apiLevel", api);
        ConfigurationRegistry.instance = new ConfigurationRegistry(Map.of(
                LooperMode.Mode.class, LooperMode.Mode.PAUSED,
                GraphicsMode.Mode.class, GraphicsMode.Mode.NATIVE,
                SQLiteMode.Mode.class, SQLiteMode.Mode.NATIVE,
                ResourcesMode.Mode.class, ResourcesMode.Mode.BINARY));
        RuntimeEnvironment.setTempDirectory(new TempDirectory("app"));
        RuntimeEnvironment.setAndroidFrameworkJarPath(framework);
        // Robolectric turns SQLite's journal off for speed, and a killed app could then lose its database.
        SystemProperties.set("debug.sqlite.journalmode", "TRUNCATE");
        SystemProperties.set("ro.product.model", "JVM device");
        Security.addProvider(new LazyBouncyCastle());
        NativeRuntime.load(framework);
        // Uri and Uri.Builder initialise each other, which works only in this order.
        Class.forName("android.net.Uri");
        MimeMap.setDefaultSupplier(DefaultMimeMapFactory::create);
    }

    private static void attachActivityThread() {
        ActivityThread thread = Hidden.blank(ActivityThread.class);
        RuntimeEnvironment.setActivityThread(thread);
        Hidden.set(ActivityThread.class, "sMainThreadHandler", Hidden.<Handler>get(thread, "mH"));
        Hidden.set(ActivityThread.class, "sCurrentActivityThread", thread);
        Hidden.set(
                thread,
                "mConfigurationController",
                Hidden.create(Hidden.type("android.app.ConfigurationController"), thread));
        Instrumentation instrumentation = new Instrumentation();
        Hidden.set(instrumentation, "mThread", thread);
        Hidden.set(thread, "mInstrumentation", instrumentation);
        AppProcess.configure();
        // Robolectric's shadows ask for the application before there is one.
        Context system = Hidden.call(thread, "getSystemContext");
        Application placeholder = new Application();
        Hidden.call(placeholder, "attach", system);
        RuntimeEnvironment.systemContext = system;
        RuntimeEnvironment.application = placeholder;
        Hidden.set(thread, "mInitialApplication", placeholder);
    }
}
