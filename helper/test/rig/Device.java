package rig;

import android.content.Context;
import android.os.Looper;
import android.util.Log;
import android.view.accessibility.IAccessibilityManager;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.android.controller.ActivityController;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.ConscryptMode;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.annotation.SQLiteMode;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowChoreographer;
import org.robolectric.shadows.ShadowLog;
import org.robolectric.shadows.ShadowLooper;
import org.robolectric.shadows.ShadowProcess;
import org.robolectric.shadows.ShadowServiceManager;
import org.robolectric.shadows.ShadowSystemClock;

/**
 * A process that runs the helper beside one app, on Android 14's framework code. The tests are in tests/device/helper.
 * Stdout is logcat, with the rig's own reports under the tag "rig". Stdin takes one control a line.
 */
@RunWith(RobolectricTestRunner.class)
@ConscryptMode(ConscryptMode.Mode.OFF)
@GraphicsMode(GraphicsMode.Mode.LEGACY)
@SQLiteMode(SQLiteMode.Mode.LEGACY)
@Config(
        sdk = 34,
        manifest = Config.NONE,
        qualifiers = "w400dp-h900dp-mdpi",
        shadows = {
            Natives.Listener.class, Natives.Peer.class, Natives.Connection.class, Natives.Keys.class,
            Natives.Window.class, Natives.RealManager.class, Natives.RealUiAutomation.class, Natives.RealNode.class,
            Natives.RealRecord.class
        })
public class Device {
    private static final Duration TICK = Duration.ofMillis(2);
    private static final Duration LONGEST_TICK = Duration.ofMillis(40);
    private static final Duration FRAME = Duration.ofMillis(16);

    private final BlockingQueue<String> controls = new LinkedBlockingQueue<>();
    private final ShadowLooper mainLooper = Shadow.extract(Looper.getMainLooper());
    private ActivityController<Screen> app;
    private boolean frozen;

    @Test
    public void run() throws Exception {
        ShadowLog.stream = System.out;
        ShadowProcess.setPid((int) ProcessHandle.current().pid());
        ShadowServiceManager.addBinderService(
                Context.ACCESSIBILITY_SERVICE, IAccessibilityManager.class, SystemServer.INSTANCE);
        // Otherwise each frame moves the clock on to the next, and an animation never lets the looper rest.
        ShadowChoreographer.setPaused(true);
        ShadowChoreographer.setFrameDelay(FRAME);
        new Thread(this::readControls).start();
        long lastTick = System.nanoTime();
        while (true) {
            String control = controls.poll(TICK.toNanos(), TimeUnit.NANOSECONDS);
            if (control != null) {
                obey(control.split(" ", 2));
            }
            // Robolectric's clock stands still unless it is moved. A stall of the JVM must not make a tap a long press.
            Duration passed = Duration.ofMillis((System.nanoTime() - lastTick) / 1_000_000);
            lastTick += passed.toNanos();
            ShadowSystemClock.advanceBy(passed.compareTo(LONGEST_TICK) < 0 ? passed : LONGEST_TICK);
            if (!frozen) {
                mainLooper.idle();
            }
            if (control != null) {
                Log.i("rig", "did " + control);
            }
        }
    }

    private void obey(String[] control) {
        SystemServer system = SystemServer.INSTANCE;
        switch (control[0]) {
            case "start-helper" -> new Thread(() -> droidloop.Helper.main(new String[] {control[1], "v1"})).start();
            case "restart-app" -> restartApp();
            case "show-rows" -> app.get().showRows(Integer.parseInt(control[1]));
            case "show-extras" -> app.get().showExtras();
            case "count-trips" -> Log.i("rig", "trips " + system.trips.getAndSet(0));
            case "freeze" -> frozen = true;
            case "thaw" -> frozen = false;
            case "fault" -> system.fault = SystemServer.Fault.valueOf(control[1]);
            default -> throw new IllegalArgumentException(control[0]);
        }
    }

    private void restartApp() {
        if (app != null) {
            app.pause().stop().destroy();
        }
        app = Robolectric.buildActivity(Screen.class).setup();
        mainLooper.idleFor(FRAME.multipliedBy(20));
        app.windowFocusChanged(true);
    }

    private void readControls() {
        new BufferedReader(new InputStreamReader(System.in)).lines().forEach(controls::add);
        // The test run has ended, whichever way.
        Runtime.getRuntime().halt(0);
    }
}
