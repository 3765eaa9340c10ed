package rig;

import android.content.Context;
import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeProvider;

/** A WebView's tree as Android can report it: a sizeless container, and nodes called invisible wherever they are. */
final class Page extends View {
    private static final int CONTAINER = 2;
    private static final int SHOWN = 3;
    private static final int FAR_BELOW = 4;

    Page(Context context) {
        super(context);
    }

    @Override
    public AccessibilityNodeProvider getAccessibilityNodeProvider() {
        return new AccessibilityNodeProvider() {
            @Override
            public AccessibilityNodeInfo createAccessibilityNodeInfo(int id) {
                return id == HOST_VIEW_ID ? host() : inner(id);
            }
        };
    }

    private AccessibilityNodeInfo host() {
        AccessibilityNodeInfo node = new AccessibilityNodeInfo(this);
        onInitializeAccessibilityNodeInfo(node);
        node.setClassName("android.webkit.WebView");
        node.addChild(this, CONTAINER);
        return node;
    }

    private AccessibilityNodeInfo inner(int id) {
        AccessibilityNodeInfo node = new AccessibilityNodeInfo(this, id);
        node.setPackageName(getContext().getPackageName());
        if (id == CONTAINER) {
            node.addChild(this, SHOWN);
            node.addChild(this, FAR_BELOW);
            return node;
        }
        Rect bounds = new Rect();
        getBoundsOnScreen(bounds);
        bounds.offset(0, id == SHOWN ? 0 : 5000);
        node.setBoundsInScreen(bounds);
        node.setText(id == SHOWN ? "In the page" : "Far below");
        return node;
    }
}
