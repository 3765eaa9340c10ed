package rig;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.accessibilityservice.IAccessibilityServiceClient;
import android.accessibilityservice.IAccessibilityServiceConnection;
import android.graphics.Rect;
import android.graphics.Region;
import android.os.Binder;
import android.os.Bundle;
import android.os.DeadObjectException;
import android.os.IBinder;
import android.os.Process;
import android.os.RemoteException;
import android.util.Log;
import android.view.Display;
import android.view.IWindow;
import android.view.View;
import android.view.WindowManagerGlobal;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import android.view.accessibility.IAccessibilityInteractionConnection;
import android.view.accessibility.IAccessibilityInteractionConnectionCallback;
import android.view.accessibility.IAccessibilityManager;
import android.view.accessibility.IAccessibilityManagerClient;
import com.android.internal.util.IntPair;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The part of Android's accessibility service that routes between apps and UiAutomation. Both ends are real. */
final class SystemServer extends IAccessibilityManager.Default {
    static final SystemServer INSTANCE = new SystemServer();
    static final int KEYBOARD_ID = 9999;
    static final Rect KEYBOARD = new Rect(0, 380, 400, 900);
    private static final int CONNECTION_ID = 1;
    private static final String[] ANY_PACKAGE = {};

    enum Fault {
        NONE, OTHER_CLIENT, NO_WINDOW_LIST, WINDOW_LIST_THROWS_ONCE, INPUT_FORBIDDEN, DEAD, KEYBOARD_UP, CHILD_THROWS,
        TALKBACK
    }

    private record Window(IBinder token, IAccessibilityInteractionConnection app) {}

    volatile Fault fault = Fault.NONE;
    /** Requests for nodes that have gone to the app. */
    final AtomicInteger trips = new AtomicInteger();
    /** By id. A later window lies above an earlier one. */
    private final ConcurrentSkipListMap<Integer, Window> windows = new ConcurrentSkipListMap<>();
    private final AtomicInteger ids = new AtomicInteger();
    private volatile IAccessibilityServiceClient client;
    private volatile AccessibilityServiceInfo info;

    View window(int id) {
        return WindowManagerGlobal.getInstance().getWindowView(windows.get(id).token);
    }

    View topWindow() {
        return window(windows.lastKey());
    }

    @Override
    public long addClient(IAccessibilityManagerClient app, int user) {
        return IntPair.of(AccessibilityManager.STATE_FLAG_ACCESSIBILITY_ENABLED, AccessibilityEvent.TYPES_ALL_MASK);
    }

    @Override
    public int addAccessibilityInteractionConnection(
            IWindow window, IBinder leash, IAccessibilityInteractionConnection app, String packageName, int user) {
        int id = ids.incrementAndGet();
        windows.put(id, new Window(window.asBinder(), app));
        return id;
    }

    @Override
    public List<AccessibilityServiceInfo> getEnabledAccessibilityServiceList(int feedback, int user) {
        return fault == Fault.TALKBACK ? List.of(new AccessibilityServiceInfo()) : List.of();
    }

    @Override
    public void removeAccessibilityInteractionConnection(IWindow window) {
        windows.values().removeIf(each -> each.token == window.asBinder());
    }

    @Override
    public void sendAccessibilityEvent(AccessibilityEvent event, int user) throws RemoteException {
        if (client != null) {
            AccessibilityEvent copy = new AccessibilityEvent(event);
            copy.setSealed(true);
            client.onAccessibilityEvent(copy, true);
        }
    }

    @Override
    public void registerUiTestAutomationService(
            IBinder owner, IAccessibilityServiceClient newClient, AccessibilityServiceInfo newInfo, int user, int flags)
            throws RemoteException {
        if (client != null || fault == Fault.OTHER_CLIENT) {
            throw new IllegalStateException("UiAutomationService " + newClient + "already registered!");
        }
        Log.i("rig", "UiAutomation connected with flags " + flags);
        info = newInfo;
        client = newClient;
        client.init(new Service(), CONNECTION_ID, new Binder());
    }

    private final class Service extends IAccessibilityServiceConnection.Default {
        @Override
        public AccessibilityServiceInfo getServiceInfo() throws RemoteException {
            requireAlive();
            AccessibilityServiceInfo copy = new AccessibilityServiceInfo();
            copy.flags = info.flags;
            return copy;
        }

        @Override
        public void setServiceInfo(AccessibilityServiceInfo newInfo) {
            info = newInfo;
        }

        /** Top first, as Android lists them. */
        @Override
        public AccessibilityWindowInfo.WindowListSparseArray getWindows() throws RemoteException {
            requireAlive();
            if (fault == Fault.WINDOW_LIST_THROWS_ONCE) {
                fault = Fault.NONE;
                throw new NullPointerException();
            }
            if (fault == Fault.NO_WINDOW_LIST || !has(AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS)) {
                return null;
            }
            List<AccessibilityWindowInfo> list = new ArrayList<>();
            if (fault == Fault.KEYBOARD_UP) {
                list.add(keyboard());
            }
            windows.descendingKeySet().forEach(id -> list.add(getWindow(id)));
            var displays = new AccessibilityWindowInfo.WindowListSparseArray();
            displays.put(Display.DEFAULT_DISPLAY, list);
            return displays;
        }

        @Override
        public AccessibilityWindowInfo getWindow(int id) {
            AccessibilityWindowInfo window = AccessibilityWindowInfo.obtain();
            window.setId(id);
            window.setConnectionId(CONNECTION_ID);
            window.setLayer(id);
            window.setDisplayId(Display.DEFAULT_DISPLAY);
            window.setType(AccessibilityWindowInfo.TYPE_APPLICATION);
            window.setActive(id == windows.lastKey());
            window.setFocused(id == windows.lastKey());
            return window;
        }

        @Override
        public String[] findAccessibilityNodeInfoByAccessibilityId(
                int window, long node, int interaction, IAccessibilityInteractionConnectionCallback callback,
                int prefetch, long thread, Bundle arguments) throws RemoteException {
            requireAlive();
            if (windows.isEmpty()) {
                return null;
            }
            if (fault == Fault.CHILD_THROWS) {
                prefetch &= AccessibilityNodeInfo.FLAG_PREFETCH_UNINTERRUPTIBLE;
                if (AccessibilityNodeInfo.getVirtualDescendantId(node) == DrawnField.FIELD) {
                    throw new IllegalStateException("unreadable");
                }
            }
            if (fault == Fault.TALKBACK && (prefetch & AccessibilityNodeInfo.FLAG_PREFETCH_UNINTERRUPTIBLE) != 0) {
                Log.i("rig", "uninterruptible beside TalkBack");
            }
            trips.incrementAndGet();
            app(window).findAccessibilityNodeInfoByAccessibilityId(
                    node, uncovered(), interaction, callback, prefetch | fetchFlags(), Process.myPid(), thread, null,
                    null, arguments);
            return ANY_PACKAGE;
        }

        @Override
        public String[] findFocus(
                int window, long node, int type, int interaction, IAccessibilityInteractionConnectionCallback callback,
                long thread) throws RemoteException {
            app(window).findFocus(
                    node, type, null, interaction, callback, fetchFlags(), Process.myPid(), thread, null, null);
            return ANY_PACKAGE;
        }

        @Override
        public boolean performAccessibilityAction(
                int window, long node, int action, Bundle arguments, int interaction,
                IAccessibilityInteractionConnectionCallback callback, long thread) throws RemoteException {
            app(window).performAccessibilityAction(
                    node, action, arguments, interaction, callback, fetchFlags(), Process.myPid(), thread);
            return true;
        }

        /** It has no connection, and so no nodes. */
        private AccessibilityWindowInfo keyboard() {
            AccessibilityWindowInfo window = AccessibilityWindowInfo.obtain();
            window.setId(KEYBOARD_ID);
            window.setLayer(KEYBOARD_ID);
            window.setType(AccessibilityWindowInfo.TYPE_INPUT_METHOD);
            return window;
        }

        /** An app marks the nodes outside this as invisible. Region is native, so the one call it gets is played. */
        private Region uncovered() {
            return fault != Fault.KEYBOARD_UP ? null : new Region() {
                @Override
                public boolean quickReject(Rect bounds) {
                    return bounds.top >= KEYBOARD.top;
                }
            };
        }

        /** The ids that stand for the active window and for any window are not in the map. */
        private IAccessibilityInteractionConnection app(int window) {
            return windows.getOrDefault(window, windows.lastEntry().getValue()).app;
        }

        private void requireAlive() throws RemoteException {
            if (fault == Fault.DEAD) {
                throw new DeadObjectException();
            }
        }

        private int fetchFlags() {
            return (has(AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS)
                            ? AccessibilityNodeInfo.FLAG_SERVICE_REQUESTS_INCLUDE_NOT_IMPORTANT_VIEWS
                            : 0)
                    | (has(AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS)
                            ? AccessibilityNodeInfo.FLAG_SERVICE_REQUESTS_REPORT_VIEW_IDS
                            : 0);
        }

        private boolean has(int flag) {
            return (info.flags & flag) != 0;
        }
    }
}
