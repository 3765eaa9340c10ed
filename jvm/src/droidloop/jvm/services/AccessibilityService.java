package droidloop.jvm.services;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.accessibilityservice.IAccessibilityServiceClient;
import android.accessibilityservice.IAccessibilityServiceConnection;
import android.graphics.Region;
import android.os.Binder;
import android.os.Bundle;
import android.os.IBinder;
import android.os.Process;
import android.os.RemoteException;
import android.text.TextUtils;
import android.view.Display;
import android.view.IWindow;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import android.view.accessibility.IAccessibilityInteractionConnection;
import android.view.accessibility.IAccessibilityInteractionConnectionCallback;
import com.android.internal.util.IntPair;
import droidloop.jvm.Device;
import droidloop.jvm.Hidden;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Routes events and queries between the app's windows and UiAutomation. Both ends are Android's own code. */
public final class AccessibilityService {
    private static final int CONNECTION_ID = 1;
    /** Any number but the app's own, which would make it answer as it does to itself. */
    private static final int HELPER_PID = -1;

    private static final String[] ANY_PACKAGE = {};

    private record Connection(int id, IBinder window, IAccessibilityInteractionConnection app) {}

    private final Map<Integer, Connection> connections = new ConcurrentHashMap<>();
    private final AtomicInteger ids = new AtomicInteger();
    private volatile IAccessibilityServiceClient client;
    private volatile int flags =
            AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS | AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS;

    void windowsChanged() {
        send(new AccessibilityEvent(AccessibilityEvent.TYPE_WINDOWS_CHANGED));
    }

    void send(AccessibilityEvent event) {
        if (event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
                && String.valueOf(event.getClassName()).startsWith("android.widget.Toast")) {
            Device.send("toast", "text", TextUtils.join(" ", event.getText()));
        } else {
            Device.send("event");
        }
        AccessibilityEvent copy = new AccessibilityEvent(event);
        copy.setSealed(true);
        Hidden.run(() -> client.onAccessibilityEvent(copy, true));
    }

    // What the app calls. As on a phone, UiAutomation is not in the list of enabled services.

    long addClient(Call call) {
        return IntPair.of(AccessibilityManager.STATE_FLAG_ACCESSIBILITY_ENABLED, AccessibilityEvent.TYPES_ALL_MASK);
    }

    int addAccessibilityInteractionConnection(Call call) {
        // Window ids do not repeat from one process to the next.
        int id = Process.myPid() % 100_000 * 10_000 + ids.incrementAndGet();
        connections.put(id, new Connection(id, call.<IWindow>at(0).asBinder(), call.at(2)));
        return id;
    }

    void removeAccessibilityInteractionConnection(Call call) {
        connections.values().removeIf(each -> each.window == call.<IWindow>at(0).asBinder());
    }

    void sendAccessibilityEvent(Call call) {
        send(call.at(0));
    }

    // What UiAutomation calls.

    void connect(Call call) throws RemoteException {
        client = call.at(0);
        client.init(Binders.proxy(IAccessibilityServiceConnection.class, this), CONNECTION_ID, new Binder());
    }

    Object getServiceInfo(Call call) {
        AccessibilityServiceInfo info = new AccessibilityServiceInfo();
        info.flags = flags;
        return info;
    }

    void setServiceInfo(Call call) {
        flags = call.<AccessibilityServiceInfo>at(0).flags;
    }

    /** Top first. Android leaves out a window that takes no touches, and all that lie below a modal one. */
    Object getWindows(Call call) {
        List<AccessibilityWindowInfo> listed = new ArrayList<>();
        List<WindowState> shown = SystemServer.WINDOWS.shown();
        for (int at = shown.size() - 1; at >= 0; at--) {
            WindowState window = shown.get(at);
            Connection connection = connectionOf(window);
            if (connection != null && window.isTouchable()) {
                listed.add(describe(connection));
            }
            if (window.isModal()) {
                break;
            }
        }
        listed.removeIf(window -> window == null);
        var displays = new AccessibilityWindowInfo.WindowListSparseArray();
        displays.put(Display.DEFAULT_DISPLAY, listed);
        return displays;
    }

    Object getWindow(Call call) {
        Connection connection = connection(call.at(0));
        return connection == null ? null : describe(connection);
    }

    Object findAccessibilityNodeInfoByAccessibilityId(Call call) throws RemoteException {
        Connection window = connection(call.at(0));
        if (window == null) {
            return null;
        }
        window.app.findAccessibilityNodeInfoByAccessibilityId(
                call.at(1),
                null,
                call.at(2),
                copying(call.at(3)),
                call.<Integer>at(4) | fetchFlags(),
                HELPER_PID,
                call.at(5),
                null,
                null,
                call.first(Bundle.class));
        return ANY_PACKAGE;
    }

    Object findFocus(Call call) throws RemoteException {
        Connection window = connection(call.at(0));
        if (window == null) {
            return null;
        }
        window.app.findFocus(
                call.at(1),
                call.at(2),
                null,
                call.at(3),
                copying(call.at(4)),
                fetchFlags(),
                HELPER_PID,
                call.at(5),
                null,
                null);
        return ANY_PACKAGE;
    }

    boolean performAccessibilityAction(Call call) throws RemoteException {
        Connection window = connection(call.at(0));
        if (window != null) {
            window.app.performAccessibilityAction(
                    call.at(1), call.at(2), call.at(3), call.at(4), call.at(5), fetchFlags(), HELPER_PID, call.at(6));
        }
        return window != null;
    }

    private AccessibilityWindowInfo describe(Connection connection) {
        WindowState window = SystemServer.WINDOWS.find(connection.window);
        if (window == null) {
            return null;
        }
        AccessibilityWindowInfo info = new AccessibilityWindowInfo();
        info.setId(connection.id);
        info.setConnectionId(CONNECTION_ID);
        info.setDisplayId(Display.DEFAULT_DISPLAY);
        info.setType(AccessibilityWindowInfo.TYPE_APPLICATION);
        info.setLayer(SystemServer.WINDOWS.shown().indexOf(window));
        info.setTitle(window.attributes.accessibilityTitle);
        Region region = new Region(window.frame());
        region.op(SystemServer.DISPLAY.bounds(), Region.Op.INTERSECT);
        info.setRegionInScreen(region);
        info.setActive(window == SystemServer.WINDOWS.focused());
        info.setFocused(info.isActive());
        return info;
    }

    private Connection connection(int id) {
        boolean active = id == AccessibilityWindowInfo.ACTIVE_WINDOW_ID || id == AccessibilityWindowInfo.ANY_WINDOW_ID;
        return active ? connectionOf(SystemServer.WINDOWS.focused()) : connections.get(id);
    }

    private Connection connectionOf(WindowState window) {
        return window == null
                ? null
                : connections.values().stream()
                        .filter(each -> each.window == window.client.asBinder())
                        .findFirst()
                        .orElse(null);
    }

    private int fetchFlags() {
        int all = AccessibilityNodeInfo.FLAG_SERVICE_IS_ACCESSIBILITY_TOOL;
        if ((flags & AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS) != 0) {
            all |= AccessibilityNodeInfo.FLAG_SERVICE_REQUESTS_INCLUDE_NOT_IMPORTANT_VIEWS;
        }
        if ((flags & AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS) != 0) {
            all |= AccessibilityNodeInfo.FLAG_SERVICE_REQUESTS_REPORT_VIEW_IDS;
        }
        return all;
    }

    /** The client seals the nodes that it gets, and an app may still hold and change its own. */
    private static IAccessibilityInteractionConnectionCallback copying(
            IAccessibilityInteractionConnectionCallback callback) {
        Class<?> type = IAccessibilityInteractionConnectionCallback.class;
        return (IAccessibilityInteractionConnectionCallback)
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    if (arguments != null && arguments[0] instanceof AccessibilityNodeInfo node) {
                        arguments[0] = new AccessibilityNodeInfo(node);
                    } else if (arguments != null && arguments[0] instanceof List<?> nodes) {
                        arguments[0] = new ArrayList<>(nodes.stream()
                                .map(each -> each instanceof AccessibilityNodeInfo node
                                        ? new AccessibilityNodeInfo(node)
                                        : null)
                                .toList());
                    }
                    return Hidden.attempt(() -> method.invoke(callback, arguments));
                });
    }
}
