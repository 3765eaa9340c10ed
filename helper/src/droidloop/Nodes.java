package droidloop;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.os.Build;
import android.text.InputType;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.lang.reflect.Method;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Fetching accessibility nodes from apps, in few round trips, and naming them. */
final class Nodes {
    /** An app's tree can hold a cycle, and XML parsers refuse more than 256 levels. */
    static final int MAX_DEPTH = 200;
    /** A window that is closing gives nothing at once. For a frozen app Android waits 5 s, at each node. */
    static final int NO_ANSWER_MS = 3000;
    private static final Method SOURCE_ID = sourceIdMethod();

    private static volatile int prefetch;

    private Nodes() {}

    /**
     * From Android 13 an app stops prefetching when the next request comes, and in a walk that is at once. It can be
     * told not to, but then it crashes if the node has just gone and anybody else's request is waiting.
     */
    static void choosePrefetch(boolean othersMayAsk) {
        int uninterruptible = othersMayAsk ? 0 : AccessibilityNodeInfo.FLAG_PREFETCH_UNINTERRUPTIBLE;
        prefetch = AccessibilityNodeInfo.FLAG_PREFETCH_DESCENDANTS_DEPTH_FIRST | uninterruptible;
    }

    /** Make the next read come from the apps. Before Android 14, only setting the service info clears the cache. */
    static void clearCache(UiAutomation ui) {
        if (Build.VERSION.SDK_INT >= 34) {
            ui.clearCache();
        } else {
            ui.setServiceInfo(requireConnection(ui));
        }
    }

    /** After a read. Android fetches a cached node again at each event about it, which only costs the app time. */
    static void clearCacheIfCheap(UiAutomation ui) {
        if (Build.VERSION.SDK_INT >= 34) {
            ui.clearCache();
        }
    }

    static AccessibilityServiceInfo requireConnection(UiAutomation ui) {
        AccessibilityServiceInfo info = ui.getServiceInfo();
        if (info == null) {
            // The system server has restarted. The host knows these words, and starts a new helper.
            throw new IllegalStateException("UiAutomation not connected");
        }
        return info;
    }

    static AccessibilityNodeInfo root(AccessibilityWindowInfo window) {
        return Build.VERSION.SDK_INT >= 33 ? fetch(() -> window.getRoot(prefetch)) : window.getRoot();
    }

    static AccessibilityNodeInfo child(AccessibilityNodeInfo node, int index) {
        return Build.VERSION.SDK_INT >= 33 ? fetch(() -> node.getChild(index, prefetch)) : node.getChild(index);
    }

    /**
     * An app that is still prefetching for one request answers the next from that prefetch, in a form that Android's
     * client reads as "no node" if it asked for an uninterruptible one. By the second try that prefetch is over.
     */
    private static AccessibilityNodeInfo fetch(Supplier<AccessibilityNodeInfo> request) {
        long asked = Clock.now();
        AccessibilityNodeInfo node = request.get();
        return node != null || Clock.now() - asked > NO_ANSWER_MS ? node : request.get();
    }

    /** Unique in its window for as long as the view lives. */
    static long id(AccessibilityNodeInfo node) {
        try {
            // The hash code is made of the same id, but two nodes can share one.
            return SOURCE_ID == null ? node.hashCode() : (Long) SOURCE_ID.invoke(node);
        } catch (ReflectiveOperationException refused) {
            return node.hashCode();
        }
    }

    static String identity(AccessibilityNodeInfo node) {
        return node.getWindowId() + ":" + id(node);
    }

    /** Whether it is drawn by Compose, Flutter or a web page. The id of a View has -1 in its upper half. */
    static boolean isVirtual(AccessibilityNodeInfo node) {
        return id(node) >> 32 != -1;
    }

    /** A plain TextView also calls itself editable once its app has appended text to it. */
    static boolean isField(AccessibilityNodeInfo node) {
        boolean takesInput = node.getInputType() != InputType.TYPE_NULL || isVirtual(node);
        return node.isEditable() && (takesInput || Text.of(node.getClassName()).endsWith("EditText"));
    }

    /** Null if it is gone. */
    static AccessibilityNodeInfo withIdentity(UiAutomation ui, String identity) {
        clearCache(ui);
        Predicate<AccessibilityNodeInfo> wanted = node -> identity(node).equals(identity);
        for (AccessibilityWindowInfo window : ui.getWindows()) {
            if (identity.startsWith(window.getId() + ":")) {
                return search(root(window), wanted);
            }
        }
        return search(ui.getRootInActiveWindow(), wanted);
    }

    static AccessibilityNodeInfo search(AccessibilityNodeInfo root, Predicate<AccessibilityNodeInfo> wanted) {
        return search(root, wanted, 0);
    }

    private static AccessibilityNodeInfo search(
            AccessibilityNodeInfo node, Predicate<AccessibilityNodeInfo> wanted, int depth) {
        if (node == null || wanted.test(node)) {
            return node;
        }
        for (int index = 0; depth < MAX_DEPTH && index < node.getChildCount(); index++) {
            AccessibilityNodeInfo found = search(child(node, index), wanted, depth + 1);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    /** The method is hidden from apps, but the helper is not an app. */
    private static Method sourceIdMethod() {
        try {
            return AccessibilityNodeInfo.class.getMethod("getSourceNodeId");
        } catch (NoSuchMethodException missing) {
            return null;
        }
    }
}
