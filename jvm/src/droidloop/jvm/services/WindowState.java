package droidloop.jvm.services;

import static android.view.WindowManager.LayoutParams.*;

import android.graphics.Rect;
import android.graphics.RenderNode;
import android.view.IWindow;
import android.view.ViewRootImpl;
import android.view.WindowLayout;
import android.view.WindowManager;
import android.window.ClientWindowFrames;
import droidloop.jvm.Hidden;
import java.lang.ref.WeakReference;

/** One window, as the window manager knows it. */
final class WindowState {
    final IWindow client;
    final ViewRootImpl root;
    final WindowManager.LayoutParams attributes = new WindowManager.LayoutParams();
    /** For a popup, the window that it is attached to. */
    final WindowState parent;
    /** Null for a window that belongs to no activity, such as a toast. */
    final ActivityRecord activity;

    volatile ClientWindowFrames frames = new ClientWindowFrames();
    volatile boolean viewVisible;
    /** What it last drew, or null. */
    volatile RenderNode content;

    int requestedWidth = WindowLayout.UNSPECIFIED_LENGTH;
    int requestedHeight = WindowLayout.UNSPECIFIED_LENGTH;
    int visibleInsetTypes;

    WindowState(IWindow client, WindowState parent, ActivityRecord activity) {
        this.client = client;
        this.parent = parent;
        this.activity = activity;
        root = Hidden.<WeakReference<ViewRootImpl>>get(client, "mViewAncestor").get();
    }

    Rect frame() {
        return frames.frame;
    }

    boolean isShown() {
        return viewVisible
                && content != null
                && (activity == null || activity.visible)
                && (parent == null || parent.isShown());
    }

    boolean has(int flag) {
        return (attributes.flags & flag) != 0;
    }

    boolean isFocusable() {
        return !has(FLAG_NOT_FOCUSABLE);
    }

    boolean isTouchable() {
        return !has(FLAG_NOT_TOUCHABLE);
    }

    /** It takes touches outside its frame too. */
    boolean isModal() {
        return isTouchable() && !has(FLAG_NOT_FOCUSABLE | FLAG_NOT_TOUCH_MODAL);
    }

    WindowState base() {
        return parent == null ? this : parent.base();
    }
}
