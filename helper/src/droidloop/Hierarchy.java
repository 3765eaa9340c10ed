package droidloop;

import android.graphics.Point;
import android.graphics.Rect;
import android.os.Build;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** One read of the default display, in the XML format of the jar's dump. */
final class Hierarchy {
    /** An app's tree can hold a cycle, and XML parsers refuse more than 256 levels. */
    static final int MAX_DEPTH = 200;
    private static final int NO_ANSWER_MS = 3000;
    // By AccessibilityWindowInfo's TYPE_ constants.
    private static final String[] WINDOW_TYPES = {
        "other", "application", "input_method", "system", "accessibility_overlay", "split_screen_divider"
    };
    private static final Comparator<AccessibilityWindowInfo> BOTTOM_FIRST = new Comparator<AccessibilityWindowInfo>() {
        @Override
        public int compare(AccessibilityWindowInfo one, AccessibilityWindowInfo other) {
            return Integer.compare(one.getLayer(), other.getLayer());
        }
    };

    final Rect screen;
    boolean unresponsive;
    private final Automation automation;
    private final int rotation;
    private final StringBuilder xml = new StringBuilder();
    /** Where the keyboard is, while a window below it is being read. Otherwise empty. */
    private final Rect keyboard = new Rect();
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
        automation.forgetNodes();
        try {
            writeWindows();
        } catch (RuntimeException unforeseen) {
            return readThroughJar();
        }
        // A frozen app would cost the jar the same seconds again, for the same nothing.
        if (xml.length() == 0 && !unresponsive) {
            return readThroughJar();
        }
        return "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"
                + "<hierarchy rotation=\"" + rotation + "\">" + xml + "</hierarchy>";
    }

    private String readThroughJar() {
        return automation.jar.dumpWindowHierarchy(false, MAX_DEPTH);
    }

    private void writeWindows() {
        List<AccessibilityWindowInfo> windows = new ArrayList<>(automation.ui.getWindows());
        Collections.sort(windows, BOTTOM_FIRST);
        List<Integer> listed = new ArrayList<>();
        boolean activeIsListed = false;
        for (AccessibilityWindowInfo window : windows) {
            if (window.getType() == AccessibilityWindowInfo.TYPE_INPUT_METHOD) {
                window.getBoundsInScreen(keyboard);
            }
        }
        for (AccessibilityWindowInfo window : windows) {
            if (window.getType() == AccessibilityWindowInfo.TYPE_INPUT_METHOD) {
                keyboard.setEmpty();
            }
            listed.add(window.getId());
            activeIsListed |= window.isActive();
            Rect frame = new Rect();
            window.getBoundsInScreen(frame);
            long asked = Clock.now();
            AccessibilityNodeInfo root = window.getRoot();
            if (!timedOut(root, asked) && root != null) {
                writeWindow(root, window.getType(), frame, window.isActive());
            }
        }
        // The list lags behind a window that has just opened, and is empty just after we connect.
        AccessibilityNodeInfo active = activeIsListed ? null : automation.ui.getRootInActiveWindow();
        if (active != null && !listed.contains(active.getWindowId())) {
            writeWindow(active, AccessibilityWindowInfo.TYPE_APPLICATION, visibleBounds(active, screen), true);
        }
    }

    private void writeWindow(AccessibilityNodeInfo root, int type, Rect frame, boolean active) {
        stalled = false;
        xml.append("<node");
        attribute("window-type", WINDOW_TYPES[type > 0 && type < WINDOW_TYPES.length ? type : 0]);
        attribute("window-bounds", frame.toShortString());
        mark("window-active", active);
        finishNode(root, 0, frame, 0);
    }

    private void finishNode(AccessibilityNodeInfo node, int index, Rect frame, int depth) {
        writeStandardAttributes(node, index, frame);
        writeAddedAttributes(node);
        xml.append('>');
        for (int at = 0; !stalled && depth < MAX_DEPTH && at < node.getChildCount(); at++) {
            long asked = Clock.now();
            AccessibilityNodeInfo child = node.getChild(at);
            stalled = timedOut(child, asked);
            if (child != null && isShown(child)) {
                xml.append("<node");
                finishNode(child, at, frame, depth + 1);
            }
        }
        xml.append("</node>");
    }

    /** Android calls a node invisible once the keyboard covers it, but the host must be able to say where it went. */
    private boolean isShown(AccessibilityNodeInfo node) {
        if (node.isVisibleToUser()) {
            return true;
        }
        Rect bounds = new Rect();
        node.getBoundsInScreen(bounds);
        return !bounds.isEmpty() && bounds.top >= keyboard.top && Rect.intersects(bounds, keyboard);
    }

    /** A window that is closing gives nothing too, but at once. Android waits 5 s for a frozen app, for each node. */
    private boolean timedOut(AccessibilityNodeInfo answer, long asked) {
        boolean timedOut = answer == null && Clock.now() - asked > NO_ANSWER_MS;
        unresponsive |= timedOut;
        return timedOut;
    }

    private void writeStandardAttributes(AccessibilityNodeInfo node, int index, Rect frame) {
        AccessibilityNodeInfo.RangeInfo range = node.getRangeInfo();
        attribute("index", Integer.toString(index));
        attribute("text", range == null ? node.getText() : Float.toString(range.getCurrent()));
        attribute("resource-id", node.getViewIdResourceName());
        attribute("class", node.getClassName());
        attribute("package", node.getPackageName());
        attribute("content-desc", node.getContentDescription());
        flag("checkable", node.isCheckable());
        flag("checked", node.isChecked());
        flag("clickable", node.isClickable());
        flag("enabled", node.isEnabled());
        flag("focusable", node.isFocusable());
        flag("focused", node.isFocused());
        flag("scrollable", node.isScrollable());
        flag("long-clickable", node.isLongClickable());
        flag("password", node.isPassword());
        flag("selected", node.isSelected());
        flag("visible-to-user", isShown(node));
        attribute("bounds", visibleBounds(node, frame).toShortString());
        attribute("drawing-order", Integer.toString(node.getDrawingOrder()));
        attribute("hint", node.getHintText());
    }

    private void writeAddedAttributes(AccessibilityNodeInfo node) {
        mark("editable", node.isEditable());
        mark("showing-hint", node.isShowingHintText());
        optional("error", node.getError());
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.R) {
            optional("state-description", Api30.stateDescription(node));
        }
    }

    /** Like the jar's, bounds that lie wholly outside are left as they are. */
    private Rect visibleBounds(AccessibilityNodeInfo node, Rect frame) {
        Rect bounds = new Rect();
        node.getBoundsInScreen(bounds);
        bounds.intersect(screen);
        bounds.intersect(frame);
        return bounds;
    }

    private void attribute(String name, CharSequence value) {
        xml.append(' ').append(name).append("=\"");
        Text.appendAsXml(xml, Text.of(value));
        xml.append('"');
    }

    private void flag(String name, boolean value) {
        attribute(name, Boolean.toString(value));
    }

    private void mark(String name, boolean applies) {
        optional(name, applies ? "true" : null);
    }

    private void optional(String name, CharSequence value) {
        if (value != null && value.length() > 0) {
            attribute(name, value);
        }
    }

    /** A class of its own, so that older releases never load, and so never fail to verify, the call. */
    private static final class Api30 {
        static CharSequence stateDescription(AccessibilityNodeInfo node) {
            return node.getStateDescription();
        }
    }
}
