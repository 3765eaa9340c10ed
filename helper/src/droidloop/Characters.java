package droidloop;

import android.app.UiAutomation;
import android.graphics.Rect;
import android.graphics.RectF;
import android.os.Bundle;
import android.os.Parcelable;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Where the characters of each text are drawn. A node's text is whole even when the screen shows only its start. */
final class Characters {
    private static final int MOST_TEXTS = 200;
    private static final int MOST_CHARACTERS = 300;
    private static final String KEY = AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_KEY;

    private Characters() {}

    /** By identity, for the texts of the active window. A text whose view does not say is left out. */
    static JSONObject ofActiveWindow(UiAutomation ui) throws JSONException {
        Nodes.clearCache(ui);
        List<AccessibilityNodeInfo> texts = new ArrayList<>();
        for (AccessibilityWindowInfo window : ui.getWindows()) {
            Nodes.search(window.isActive() ? Nodes.root(window) : null, node -> {
                if (node.isVisibleToUser() && !node.isEditable() && node.getAvailableExtraData().contains(KEY)) {
                    texts.add(node);
                }
                return texts.size() >= MOST_TEXTS;
            });
        }
        JSONObject found = new JSONObject();
        for (AccessibilityNodeInfo node : texts) {
            found.putOpt(Nodes.identity(node), boxes(node));
        }
        return found;
    }

    /** For the last characters of the text, without any white space at its end. */
    private static JSONArray boxes(AccessibilityNodeInfo node) {
        String text = Text.of(node.getText());
        int end = text.length();
        while (end > 0 && Character.isWhitespace(text.charAt(end - 1))) {
            end--;
        }
        int length = Math.min(end, MOST_CHARACTERS);
        Bundle range = new Bundle();
        range.putInt(AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_START_INDEX, end - length);
        range.putInt(AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_LENGTH, length);
        boolean hasAnswered = length > 0 && node.refreshWithExtraData(KEY, range);
        Parcelable[] places = hasAnswered ? node.getExtras().getParcelableArray(KEY) : null;
        if (places == null) {
            return null;
        }
        Rect frame = new Rect();
        node.getBoundsInScreen(frame);
        JSONArray boxes = new JSONArray();
        for (Parcelable place : places) {
            Rect box = new Rect();
            if (place != null) {
                ((RectF) place).round(box);
            }
            // Compose clips the boxes itself, and its bounds leave out whatever is drawn over the text.
            if (!Nodes.isVirtual(node) && !box.intersect(frame)) {
                box.setEmpty();
            }
            boxes.put(new JSONArray().put(box.left).put(box.top).put(box.right).put(box.bottom));
        }
        return boxes;
    }
}
