package droidloop;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.content.Context;
import android.hardware.display.DisplayManager;
import android.view.Display;
import android.view.accessibility.AccessibilityManager;
import androidx.test.uiautomator.Configurator;
import androidx.test.uiautomator.UiDevice;
import com.genymobile.scrcpy.Workarounds;
import com.wetest.uia2.Ln;
import com.wetest.uia2.stub.AutomatorServiceImpl;
import uiautomator.InstrumentShellWrapper;

/**
 * UiAutomation, started through u2.jar, which knows how to do that outside an app on each Android release.
 * No other class may use the jar: the JVM device replaces this one and runs the rest unchanged.
 */
final class Automation {
    final UiAutomation ui;
    private final AutomatorServiceImpl jar;
    private final Context context;
    private final DisplayManager displays;

    /** The order matters. The main looper is prepared but never run, or the jar would read the clipboard. */
    Automation() {
        // At any lower level the jar logs toasts and clipboard text.
        Ln.initLogLevel(Ln.Level.ERROR);
        Workarounds.apply(true, true);
        InstrumentShellWrapper instrumentation = InstrumentShellWrapper.getInstance();
        context = instrumentation.getContext();
        // UiDevice reconnects with these flags whenever they differ, so this is the only place to set them.
        Configurator.getInstance().setUiAutomationFlags(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
        jar = new AutomatorServiceImpl();
        ui = UiDevice.getInstance(instrumentation).getUiAutomation();
        displays = (DisplayManager) context.getSystemService(Context.DISPLAY_SERVICE);
    }

    Display display() {
        return displays.getDisplay(Display.DEFAULT_DISPLAY);
    }

    /** Whether TalkBack or another accessibility service is running. UiAutomation does not count. */
    boolean hasOtherServices() {
        try {
            AccessibilityManager manager =
                    (AccessibilityManager) context.getSystemService(Context.ACCESSIBILITY_SERVICE);
            return !manager.getEnabledAccessibilityServiceList(AccessibilityServiceInfo.FEEDBACK_ALL_MASK).isEmpty();
        } catch (RuntimeException unknown) {
            return true;
        }
    }

    String dumpThroughJar(int maxDepth) {
        return jar.dumpWindowHierarchy(false, maxDepth);
    }
}
