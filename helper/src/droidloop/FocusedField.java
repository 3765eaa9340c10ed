package droidloop;

import android.app.UiAutomation;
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

    /** Null if no field has the focus. */
    static AccessibilityNodeInfo find(UiAutomation ui) {
        Nodes.clearCache(ui);
        AccessibilityNodeInfo focus = ui.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
        if (isFocusedField(focus)) {
            return focus;
        }
        // A view that draws its own widgets, as Compose and WebView do, may answer with itself.
        for (AccessibilityWindowInfo window : ui.getWindows()) {
            if (window.isFocused()) {
                return Nodes.search(Nodes.root(window), FocusedField::isFocusedField);
            }
        }
        return Nodes.search(ui.getRootInActiveWindow(), FocusedField::isFocusedField);
    }

    static JSONObject describe(AccessibilityNodeInfo field) throws JSONException {
        if (field == null) {
            return new JSONObject().put("found", false);
        }
        Rect box = new Rect();
        field.getBoundsInScreen(box);
        return new JSONObject()
                .put("found", true)
                .put("node", Nodes.identity(field))
                .put("text", Text.of(field.getText()))
                .put("hint", Text.of(field.getHintText()))
                .put("hint_shown", field.isShowingHintText())
                .put("password", field.isPassword())
                .put("resource_id", Text.of(field.getViewIdResourceName()))
                .put("bounds", new JSONArray().put(box.left).put(box.top).put(box.right).put(box.bottom))
                .put("selection_start", field.getTextSelectionStart())
                .put("selection_end", field.getTextSelectionEnd());
    }

    static boolean replace(AccessibilityNodeInfo field, String text, int cursor) {
        Bundle content = new Bundle();
        content.putCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
        if (!field.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, content)) {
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

    private static boolean isFocusedField(AccessibilityNodeInfo node) {
        return node != null && node.isFocused() && Nodes.isField(node);
    }
}
