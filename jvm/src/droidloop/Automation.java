package droidloop;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.IUiAutomationConnection;
import android.app.UiAutomation;
import android.hardware.display.DisplayManagerGlobal;
import android.os.Looper;
import android.view.Display;
import droidloop.jvm.services.Binders;
import droidloop.jvm.services.SystemServer;

/** Takes the place of the helper's class of this name, which reaches UiAutomation through u2.jar. */
final class Automation {
    final UiAutomation ui;

    Automation() {
        ui = new UiAutomation(
                Looper.getMainLooper(),
                Binders.proxy(IUiAutomationConnection.class, SystemServer.ACCESSIBILITY, SystemServer.INPUT));
        ui.connect(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
        AccessibilityServiceInfo info = ui.getServiceInfo();
        info.flags |= AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS;
        ui.setServiceInfo(info);
    }

    Display display() {
        return DisplayManagerGlobal.getInstance().getRealDisplay(Display.DEFAULT_DISPLAY);
    }

    boolean hasOtherServices() {
        return false;
    }

    /** The jar would find no window either. */
    String dumpThroughJar(int maxDepth) {
        return "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\""
                + display().getRotation() + "\" />";
    }
}
