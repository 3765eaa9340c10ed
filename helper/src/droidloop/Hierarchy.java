package droidloop;

import android.graphics.Point;
import android.graphics.Rect;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** One read of the default display: which windows and nodes go into the dump. */
final class Hierarchy {
    // Android does not prefetch for 150 ms after a window has scrolled.
    private static final int NO_PREFETCH_MS = 200;
    private static final long RETRY_NANOS = 50_000_000;
    private static final int BAR_PROPORTION = 5;
    // By AccessibilityWindowInfo's TYPE_ constants.
    private static final String[] WINDOW_TYPES = {
        "other", "application", "input_method", "system", "accessibility_overlay", "split_screen_divider"
    };

    final Rect screen;
    /** The ids of the keyboard's window and the system bars'. */
    final Set<Integer> barsAndKeyboard = new HashSet<>();
    boolean unresponsive;
    private final Automation automation;
    private final int rotation;
    private final Xml xml = new Xml();
    /** Where the keyboard is, while a window below it is being read. Otherwise empty. */
    private final Rect keyboard = new Rect();
    /** The window that is being read. */
    private final Rect frame = new Rect();
    /** From the window's root down to the node that is being written, and the index of each in its parent. */
    private final List<AccessibilityNodeInfo> path = new ArrayList<>();
    private final int[] indexes = new int[Nodes.MAX_DEPTH + 1];
    /** The window that is being read has stopped answering. */
    private boolean stalled;

    Hierarchy(Automation automation) {
        this.automation = automation;
        Display display = automation.display();
        Point size = new Point();
        display.getRealSize(size);
        screen = new Rect(0, 0, size.x, size.y);
        rotation = display.getRotation();
    }

    String read() {
        Nodes.clearCache(automation.ui);
        try {
            writeWindows();
        } catch (RuntimeException unforeseen) {
            return automation.dumpThroughJar(Nodes.MAX_DEPTH);
        }
        if (xml.text.length() == 0) {
            Nodes.requireConnection(automation.ui);
        }
        return "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"
                + "<hierarchy rotation=\"" + rotation + "\">" + xml.text + "</hierarchy>";
    }

    private void writeWindows() {
        List<AccessibilityWindowInfo> windows = new ArrayList<>(automation.ui.getWindows());
        windows.sort((one, other) -> Integer.compare(one.getLayer(), other.getLayer()));
        List<Integer> listed = new ArrayList<>();
        boolean activeIsListed = false;
        for (AccessibilityWindowInfo window : windows) {
            if (window.getType() == AccessibilityWindowInfo.TYPE_INPUT_METHOD) {
                window.getBoundsInScreen(keyboard);
            }
        }
        for (AccessibilityWindowInfo window : windows) {
            listed.add(window.getId());
            activeIsListed |= window.isActive();
            writeWindow(window);
        }
        // The list lags behind a window that has just opened, and is empty just after we connect.
        AccessibilityNodeInfo active = activeIsListed ? null : automation.ui.getRootInActiveWindow();
        if (active != null && !listed.contains(active.getWindowId())) {
            frame.set(screen);
            frame.set(visibleBounds(active));
            writeRoot(null, "application", active);
        }
    }

    private void writeWindow(AccessibilityWindowInfo window) {
        window.getBoundsInScreen(frame);
        int code = window.getType();
        boolean isKeyboard = code == AccessibilityWindowInfo.TYPE_INPUT_METHOD;
        boolean isBar = code == AccessibilityWindowInfo.TYPE_SYSTEM && !window.isActive() && isStripAlongAnEdge();
        boolean isStatusBar = isBar && frame.top == 0 && frame.width() > frame.height();
        if (isKeyboard || isBar) {
            barsAndKeyboard.add(window.getId());
        }
        if (isKeyboard) {
            keyboard.setEmpty();
        }
        if (isKeyboard || (isBar && !isStatusBar)) {
            // Only their place matters, and a keyboard has more nodes than most screens.
            xml.text.append("<node");
            xml.windowAttributes(window, window.getId(), isKeyboard ? "input_method" : "navigation_bar", frame);
            xml.attribute("bounds", frame.toShortString());
            xml.text.append("/>");
            return;
        }
        long asked = Clock.now();
        AccessibilityNodeInfo root = Nodes.root(window);
        if (!timedOut(root, asked) && root != null) {
            writeRoot(window, WINDOW_TYPES[code > 0 && code < WINDOW_TYPES.length ? code : 0], root);
        }
    }

    private boolean isStripAlongAnEdge() {
        if (frame.width() >= frame.height() * BAR_PROPORTION) {
            return frame.width() == screen.width() && (frame.top == 0 || frame.bottom == screen.bottom);
        }
        return frame.height() >= frame.width() * BAR_PROPORTION
                && frame.height() == screen.height()
                && (frame.left == 0 || frame.right == screen.right);
    }

    private void writeRoot(AccessibilityWindowInfo window, String type, AccessibilityNodeInfo root) {
        stalled = false;
        xml.text.append("<node");
        xml.windowAttributes(window, root.getWindowId(), type, frame);
        finishNode(root, 0, isShown(root, null), null, 0);
    }

    /** {@code page} is the place of the WebView that holds the node, or null. */
    private void finishNode(AccessibilityNodeInfo node, int index, boolean shown, Rect page, int depth) {
        Rect bounds = visibleBounds(node);
        xml.nodeAttributes(node, index, bounds, shown);
        xml.text.append('>');
        path.subList(depth, path.size()).clear();
        path.add(node);
        indexes[depth] = index;
        boolean startsPage = page == null && Text.of(node.getClassName()).endsWith("WebView");
        for (int at = 0; !stalled && depth < Nodes.MAX_DEPTH && at < node.getChildCount(); at++) {
            int start = xml.text.length();
            try {
                writeChild(node, bounds, at, startsPage ? bounds : page, depth + 1);
            } catch (RuntimeException unreadable) {
                // One child must not cost the whole dump.
                xml.text.setLength(start);
            }
        }
        xml.text.append("</node>");
    }

    private void writeChild(AccessibilityNodeInfo parent, Rect parentBounds, int index, Rect page, int depth) {
        long asked = Clock.now();
        AccessibilityNodeInfo child = Nodes.child(parent, index);
        stalled = timedOut(child, asked);
        if (isWindowRoot(child)) {
            child = nestedRoot(index, depth - 1);
        }
        if (child == null) {
            return;
        }
        boolean shown = isShown(child, page);
        // In a web page, a container with no size can have children that show.
        boolean mayHoldMore = page != null && child.getChildCount() > 0;
        if (shown || mayHoldMore || isHiddenInput(child, parentBounds)) {
            xml.text.append("<node");
            finishNode(child, index, shown, page, depth);
        }
    }

    private boolean isWindowRoot(AccessibilityNodeInfo node) {
        AccessibilityNodeInfo root = path.get(0);
        return root.equals(node) && boundsOf(root).equals(boundsOf(node));
    }

    /**
     * An activity inside another, as in a TabActivity, has the id of the window's root, so asking for it gives that
     * root. It comes only as part of its parent's prefetch. Null if it does not come that way either.
     */
    private AccessibilityNodeInfo nestedRoot(int index, int parentDepth) {
        long giveUp = Clock.now() + NO_PREFETCH_MS;
        while (parentDepth > 0) {
            boolean isLastTry = Clock.now() > giveUp;
            Nodes.clearCache(automation.ui);
            AccessibilityNodeInfo parent = Nodes.child(path.get(parentDepth - 1), indexes[parentDepth]);
            AccessibilityNodeInfo child = parent == null ? null : Nodes.child(parent, index);
            if (!isWindowRoot(child)) {
                return child;
            }
            if (isLastTry) {
                break;
            }
            LockSupport.parkNanos(RETRY_NANOS);
        }
        return null;
    }

    /** Android calls some web nodes invisible although they show, and so too any node that the keyboard covers. */
    private boolean isShown(AccessibilityNodeInfo node, Rect page) {
        if (node.isVisibleToUser()) {
            return true;
        }
        Rect bounds = boundsOf(node);
        boolean underKeyboard = bounds.top >= keyboard.top && Rect.intersects(bounds, keyboard);
        return !bounds.isEmpty() && (underKeyboard || (page != null && Rect.intersects(bounds, page)));
    }

    /** A transparent or sizeless field, as lies behind the boxes of a one-time code. Not one that is scrolled away. */
    private static boolean isHiddenInput(AccessibilityNodeInfo node, Rect parentBounds) {
        Rect bounds = boundsOf(node);
        return Nodes.isField(node) && bounds.width() >= 0 && bounds.height() >= 0 && parentBounds.contains(bounds);
    }

    private boolean timedOut(AccessibilityNodeInfo answer, long asked) {
        boolean timedOut = answer == null && Clock.now() - asked > Nodes.NO_ANSWER_MS;
        unresponsive |= timedOut;
        return timedOut;
    }

    /** Like the jar's, bounds that lie wholly outside are left as they are. */
    private Rect visibleBounds(AccessibilityNodeInfo node) {
        Rect bounds = boundsOf(node);
        bounds.intersect(screen);
        bounds.intersect(frame);
        return bounds;
    }

    private static Rect boundsOf(AccessibilityNodeInfo node) {
        Rect bounds = new Rect();
        node.getBoundsInScreen(bounds);
        return bounds;
    }
}
