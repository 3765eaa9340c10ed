package droidloop;

import android.graphics.Rect;
import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** The text field with input focus. The jar's setText is of no use here: it logs its text. */
final class FocusedField {
    private FocusedField() {}

    static JSONObject describe(Automation automation) throws JSONException {
        AccessibilityNodeInfo field = find(automation);
        if (field == null) {
            return new JSONObject().put("found", false);
        }
        Rect box = new Rect();
        field.getBoundsInScreen(box);
        return new JSONObject()
                .put("found", true)
                .put("text", Text.of(field.getText()))
                .put("hint", Text.of(field.getHintText()))
                .put("hint_shown", field.isShowingHintText())
                .put("password", field.isPassword())
                .put("resource_id", Text.of(field.getViewIdResourceName()))
                .put("bounds", new JSONArray().put(box.left).put(box.top).put(box.right).put(box.bottom))
                .put("selection_start", field.getTextSelectionStart())
                .put("selection_end", field.getTextSelectionEnd());
    }

    static boolean replace(Automation automation, String text, int cursor) {
        AccessibilityNodeInfo field = find(automation);
        Bundle content = new Bundle();
        content.putCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
        if (field == null || !field.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, content)) {
            return false;
        }
        // Setting the text has put the cursor at its end.
        if (cursor < text.length()) {
            Bundle selection = new Bundle();
            selection.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_START_INT, cursor);
            selection.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_END_INT, cursor);
            field.performAction(AccessibilityNodeInfo.ACTION_SET_SELECTION, selection);
        }
        return true;
    }

    private static AccessibilityNodeInfo find(Automation automation) {
        automation.forgetNodes();
        AccessibilityNodeInfo focus = automation.ui.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
        if (isFocusedField(focus)) {
            return focus;
        }
        // A view that draws its own widgets, as Compose and WebView do, may answer with itself.
        for (AccessibilityWindowInfo window : automation.ui.getWindows()) {
            if (window.isFocused()) {
                return search(window.getRoot(), 0);
            }
        }
        return search(automation.ui.getRootInActiveWindow(), 0);
    }

    private static AccessibilityNodeInfo search(AccessibilityNodeInfo node, int depth) {
        if (node == null || isFocusedField(node)) {
            return node;
        }
        for (int index = 0; depth < Hierarchy.MAX_DEPTH && index < node.getChildCount(); index++) {
            AccessibilityNodeInfo found = search(node.getChild(index), depth + 1);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    private static boolean isFocusedField(AccessibilityNodeInfo node) {
        return node != null && node.isFocused() && node.isEditable();
    }
}
