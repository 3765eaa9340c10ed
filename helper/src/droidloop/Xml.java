package droidloop;

import android.graphics.Rect;
import android.graphics.Region;
import android.graphics.RegionIterator;
import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;

/** The text of a dump: the attributes of u2.jar's format, and those that the helper adds. */
final class Xml {
    // RangeInfo.RANGE_TYPE_INDETERMINATE, from Android 16.
    private static final int INDETERMINATE = 3;
    private static final String ROLE_DESCRIPTION = "AccessibilityNodeInfo.roleDescription";

    final StringBuilder text = new StringBuilder();

    /** {@code window} is null for one that Android has not listed yet. */
    void windowAttributes(AccessibilityWindowInfo window, int id, String type, Rect frame) {
        attribute("window-type", type);
        attribute("window-id", Integer.toString(id));
        attribute("window-bounds", frame.toShortString());
        mark("window-active", window == null || window.isActive());
        if (window != null && Build.VERSION.SDK_INT >= 30) {
            Region region = new Region();
            window.getRegionInScreen(region);
            optional("touchable-region", region.isComplex() ? rectangles(region) : null);
        }
    }

    void nodeAttributes(AccessibilityNodeInfo node, int index, Rect bounds, boolean visible) {
        attribute("index", Integer.toString(index));
        attribute("text", node.getText());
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
        flag("visible-to-user", visible);
        attribute("bounds", bounds.toShortString());
        attribute("drawing-order", Integer.toString(node.getDrawingOrder()));
        attribute("hint", node.getHintText());
        addedAttributes(node);
    }

    void attribute(String name, CharSequence value) {
        text.append(' ').append(name).append("=\"");
        Text.appendAsXml(text, Text.of(value));
        text.append('"');
    }

    private void addedAttributes(AccessibilityNodeInfo node) {
        attribute("node-id", Long.toString(Nodes.id(node)));
        mark("editable", Nodes.isField(node));
        mark("showing-hint", node.isShowingHintText());
        mark("unimportant", !node.isImportantForAccessibility());
        optional("error", node.getError());
        optional("actions", Actions.offeredBy(node));
        optional("role-description", roleDescription(node));
        AccessibilityNodeInfo label = node.getLabeledBy();
        optional("labeled-by", label == null ? null : Long.toString(Nodes.id(label)));
        AccessibilityNodeInfo.RangeInfo range = node.getRangeInfo();
        if (range != null) {
            String values = range.getMin() + "," + range.getMax() + "," + range.getCurrent();
            attribute("range", range.getType() == INDETERMINATE ? "indeterminate" : values);
        }
        AccessibilityNodeInfo.CollectionInfo collection = node.getCollectionInfo();
        if (collection != null) {
            attribute("collection", collection.getRowCount() + "," + collection.getColumnCount());
        }
        if (Build.VERSION.SDK_INT >= 28) {
            optional("tooltip", node.getTooltipText());
            optional("pane-title", node.getPaneTitle());
            mark("heading", node.isHeading());
        }
        if (Build.VERSION.SDK_INT >= 30) {
            optional("state-description", node.getStateDescription());
        }
    }

    private static CharSequence roleDescription(AccessibilityNodeInfo node) {
        try {
            return node.getExtras().getCharSequence(ROLE_DESCRIPTION);
        } catch (RuntimeException unreadable) {
            // The extras can hold an object of a class that only the app has.
            return null;
        }
    }

    private static String rectangles(Region region) {
        StringBuilder all = new StringBuilder();
        RegionIterator parts = new RegionIterator(region);
        for (Rect part = new Rect(); parts.next(part); ) {
            all.append(part.toShortString());
        }
        return all.toString();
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
}
