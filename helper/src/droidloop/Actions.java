package droidloop;

import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** Accessibility actions, by the names that the dump and the protocol give them. */
final class Actions {
    private static final Map<String, Integer> IDS = new LinkedHashMap<>();

    static {
        IDS.put("click", AccessibilityNodeInfo.ACTION_CLICK);
        IDS.put("focus", AccessibilityNodeInfo.ACTION_FOCUS);
        IDS.put("dismiss", AccessibilityNodeInfo.ACTION_DISMISS);
        IDS.put("expand", AccessibilityNodeInfo.ACTION_EXPAND);
        IDS.put("collapse", AccessibilityNodeInfo.ACTION_COLLAPSE);
        IDS.put("scroll-forward", AccessibilityNodeInfo.ACTION_SCROLL_FORWARD);
        IDS.put("scroll-backward", AccessibilityNodeInfo.ACTION_SCROLL_BACKWARD);
        IDS.put("scroll-up", android.R.id.accessibilityActionScrollUp);
        IDS.put("scroll-down", android.R.id.accessibilityActionScrollDown);
        IDS.put("scroll-left", android.R.id.accessibilityActionScrollLeft);
        IDS.put("scroll-right", android.R.id.accessibilityActionScrollRight);
        IDS.put("set-progress", android.R.id.accessibilityActionSetProgress);
    }

    private Actions() {}

    /** The names of those that the node offers, with commas between. */
    static String offeredBy(AccessibilityNodeInfo node) {
        StringJoiner names = new StringJoiner(",");
        for (Map.Entry<String, Integer> action : IDS.entrySet()) {
            if (offers(node, action.getValue())) {
                names.add(action.getKey());
            }
        }
        return names.toString();
    }

    static boolean offers(AccessibilityNodeInfo node, int id) {
        for (AccessibilityAction action : node.getActionList()) {
            if (action.getId() == id) {
                return true;
            }
        }
        return false;
    }

    static int id(String name) {
        // Nearly every node offers this one, so the dump leaves it out.
        if (name.equals("show-on-screen")) {
            return android.R.id.accessibilityActionShowOnScreen;
        }
        if (!IDS.containsKey(name)) {
            throw new IllegalArgumentException("Unknown action " + name);
        }
        return IDS.get(name);
    }

    static boolean setProgress(AccessibilityNodeInfo node, float value) {
        Bundle arguments = new Bundle();
        arguments.putFloat(AccessibilityNodeInfo.ACTION_ARGUMENT_PROGRESS_VALUE, value);
        return node.performAction(android.R.id.accessibilityActionSetProgress, arguments);
    }
}
