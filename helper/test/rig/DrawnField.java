package rig;

import android.content.Context;
import android.graphics.Rect;
import android.os.Bundle;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeProvider;

/** A text field that is no View, as in Compose. Asked for its input focus, the host view answers with itself. */
final class DrawnField extends View {
    static final int FIELD = 1;

    private CharSequence text = "Drawn";

    DrawnField(Context context) {
        super(context);
        setClickable(true);
        setFocusableInTouchMode(true);
    }

    @Override
    public AccessibilityNodeProvider getAccessibilityNodeProvider() {
        return new AccessibilityNodeProvider() {
            @Override
            public AccessibilityNodeInfo createAccessibilityNodeInfo(int id) {
                return id == FIELD ? field() : host();
            }

            @Override
            public boolean performAction(int id, int action, Bundle arguments) {
                if (id != FIELD || action != AccessibilityNodeInfo.ACTION_SET_TEXT) {
                    return false;
                }
                // It sends no event, so only a read that skips the cache sees the change.
                text = arguments.getCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE);
                return true;
            }
        };
    }

    private AccessibilityNodeInfo host() {
        AccessibilityNodeInfo node = new AccessibilityNodeInfo(this);
        onInitializeAccessibilityNodeInfo(node);
        node.addChild(this, FIELD);
        return node;
    }

    private AccessibilityNodeInfo field() {
        Rect bounds = new Rect();
        getBoundsOnScreen(bounds);
        AccessibilityNodeInfo node = new AccessibilityNodeInfo(this, FIELD);
        node.setParent(this);
        node.setPackageName(getContext().getPackageName());
        node.setClassName("android.widget.EditText");
        node.setBoundsInScreen(bounds);
        node.setVisibleToUser(true);
        node.setEnabled(true);
        node.setEditable(true);
        node.setFocused(isFocused());
        node.setText(text);
        return node;
    }
}
