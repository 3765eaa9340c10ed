package droidloop;

import android.app.IUiAutomationConnection;
import com.wetest.uia2.stub.AutomatorServiceImpl;
import droidloop.jvm.Hidden;
import droidloop.jvm.services.Binders;
import droidloop.jvm.services.SystemServer;
import uiautomator.InstrumentShellWrapper;

/** Takes the place of the JVM device's class of this name, so that u2.jar's own service holds UiAutomation. */
final class Automation {
    final AutomatorServiceImpl service;

    Automation() {
        Hidden.set(
                InstrumentShellWrapper.getInstance(),
                "mUiAutomationConnection",
                Binders.proxy(IUiAutomationConnection.class, SystemServer.ACCESSIBILITY, SystemServer.INPUT));
        service = new AutomatorServiceImpl();
    }
}
