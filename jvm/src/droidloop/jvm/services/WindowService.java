package droidloop.jvm.services;

import static android.view.WindowManager.LayoutParams.*;

import android.animation.ValueAnimator;
import android.app.WindowConfiguration;
import android.content.res.Configuration;
import android.graphics.Rect;
import android.os.IBinder;
import android.util.Log;
import android.util.MergedConfiguration;
import android.view.IWindow;
import android.view.IWindowId;
import android.view.IWindowSession;
import android.view.InsetsState;
import android.view.View;
import android.view.ViewRootImpl;
import android.view.WindowLayout;
import android.view.WindowManager;
import android.view.WindowManagerGlobal;
import android.window.ClientWindowFrames;
import droidloop.jvm.Device;
import droidloop.jvm.Hidden;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The window manager: where each window is, how they stack, and which has focus. */
public final class WindowService {
    /** In the order in which they were added. */
    private final List<WindowState> windows = new CopyOnWriteArrayList<>();

    private volatile List<WindowState> shown = List.of();
    private volatile WindowState focused;
    private volatile boolean touchMode = true;

    /** From the bottom to the top. */
    List<WindowState> shown() {
        return shown;
    }

    WindowState focused() {
        return focused;
    }

    WindowState find(IBinder token) {
        return windows.stream()
                .filter(window -> window.client.asBinder() == token)
                .findFirst()
                .orElse(null);
    }

    WindowState find(ViewRootImpl root) {
        return windows.stream()
                .filter(window -> window.root == root)
                .findFirst()
                .orElse(null);
    }

    void setVisible(ActivityRecord activity, boolean visible) {
        if (activity.visible != visible) {
            activity.visible = visible;
            for (WindowState window : windows) {
                if (window.activity == activity) {
                    Hidden.run(() -> window.client.dispatchAppVisibility(visible));
                }
            }
            update();
        }
    }

    void displayChanged() {
        windows.forEach(this::resize);
    }

    /** Restacks the windows and moves the focus. */
    synchronized void update() {
        List<WindowState> now = new ArrayList<>(windows);
        now.removeIf(window -> !window.isShown());
        now.sort(Comparator.<WindowState>comparingInt(window -> SystemServer.TASKS.layerOf(window.activity))
                .thenComparing(window -> window.base().attributes.type != TYPE_BASE_APPLICATION)
                .thenComparingInt(window -> windows.indexOf(window.base())));
        ActivityRecord resumed = SystemServer.TASKS.resumed();
        WindowState focus = now.stream()
                .filter(window -> window.isFocusable() && (window.activity == null || window.activity == resumed))
                .reduce((below, above) -> above)
                .orElse(null);
        if (now.equals(shown) && focus == focused) {
            return;
        }
        shown = now;
        if (focus != focused) {
            if (focused != null) {
                focused.root.windowFocusChanged(false);
            }
            if (focus != null) {
                focus.root.windowFocusChanged(true);
            }
            focused = focus;
        }
        SystemServer.COMPOSITOR.invalidate();
        SystemServer.ACCESSIBILITY.windowsChanged();
        Device.send("windows", "drawn", resumed != null && now.stream().anyMatch(window -> window.activity == resumed));
    }

    Object openSession(Call call) {
        return Binders.proxy(IWindowSession.class, this);
    }

    Object getCurrentAnimatorScale(Call call) {
        return ValueAnimator.getDurationScale();
    }

    Object hasNavigationBar(Call call) {
        return true;
    }

    void getWindowInsets(Call call) {
        call.first(InsetsState.class).set(SystemServer.DISPLAY.insets(), true);
    }

    Object isInTouchMode(Call call) {
        return touchMode;
    }

    void setInTouchMode(Call call) {
        touchMode = call.at(0);
        windows.forEach(window -> window.root.touchModeChanged(touchMode));
    }

    Object getWindowId(Call call) {
        WindowState window = find(call.first(IBinder.class));
        return Binders.proxy(IWindowId.class, new Object() {
            Object isFocused(Call question) {
                return window == focused;
            }
        });
    }

    void performDrag(Call call) {
        Log.w("JvmDevice", "The JVM device has no system drag and drop.");
    }

    int addToDisplayAsUser(Call call) {
        WindowManager.LayoutParams attributes = call.at(1);
        WindowState parent = null;
        ActivityRecord activity = null;
        if (attributes.type >= FIRST_SUB_WINDOW && attributes.type <= LAST_SUB_WINDOW) {
            parent = find(attributes.token);
            if (parent == null) {
                return WindowManagerGlobal.ADD_BAD_SUBWINDOW_TOKEN;
            }
            activity = parent.activity;
        } else if (attributes.type <= LAST_APPLICATION_WINDOW) {
            activity = SystemServer.TASKS.find(attributes.token);
            if (activity == null) {
                return WindowManagerGlobal.ADD_BAD_APP_TOKEN;
            }
        }
        WindowState window = new WindowState(call.at(0), parent, activity);
        window.attributes.copyFrom(attributes);
        window.visibleInsetTypes = call.at(5);
        windows.add(window);
        call.first(InsetsState.class).set(SystemServer.DISPLAY.insets(), true);
        // An inverted rectangle stands for no parent.
        call.first(Rect.class).set(parent == null ? new Rect(0, 0, -1, -1) : parent.frame());
        call.first(float[].class)[0] = 1;
        return (touchMode ? WindowManagerGlobal.ADD_FLAG_IN_TOUCH_MODE : 0)
                | (activity == null || activity.visible ? WindowManagerGlobal.ADD_FLAG_APP_VISIBLE : 0);
    }

    void relayout(Call call) {
        WindowState window = place(call);
        if (window == null) {
            return;
        }
        // From Android 15 the answers are fields of the last argument.
        Object result = call.arguments().length == 9 ? call.at(8) : null;
        ClientWindowFrames frames =
                result == null ? call.first(ClientWindowFrames.class) : Hidden.get(result, "frames");
        InsetsState insets = result == null ? call.first(InsetsState.class) : Hidden.get(result, "insetsState");
        MergedConfiguration merged =
                result == null ? call.first(MergedConfiguration.class) : Hidden.get(result, "mergedConfiguration");
        frames.frame.set(window.frames.frame);
        frames.displayFrame.set(window.frames.displayFrame);
        frames.parentFrame.set(window.frames.parentFrame);
        frames.attachedFrame = window.parent == null ? null : new Rect(window.parent.frame());
        insets.set(SystemServer.DISPLAY.insets(), true);
        merged.setTo(configurationOf(window));
    }

    void relayoutAsync(Call call) {
        place(call);
    }

    void updateRequestedVisibleTypes(Call call) {
        WindowState window = find(call.<IWindow>at(0).asBinder());
        if (window != null) {
            window.visibleInsetTypes = call.at(1);
        }
    }

    void remove(Call call) {
        IBinder token = call.at(0) instanceof IWindow client ? client.asBinder() : call.at(0);
        WindowState window = find(token);
        if (window != null) {
            window.viewVisible = false;
            windows.remove(window);
            update();
        }
    }

    private WindowState place(Call call) {
        WindowState window = find(call.<IWindow>at(0).asBinder());
        if (window == null) {
            return null;
        }
        if (call.at(1) instanceof WindowManager.LayoutParams attributes) {
            window.attributes.copyFrom(attributes);
        }
        window.requestedWidth = call.at(2);
        window.requestedHeight = call.at(3);
        window.viewVisible = call.<Integer>at(4) == View.VISIBLE;
        if (!window.viewVisible) {
            window.content = null;
        }
        if (layOut(window)) {
            SystemServer.ACCESSIBILITY.windowsChanged();
            windows.stream().filter(child -> child.parent == window).forEach(this::resize);
        }
        SystemServer.COMPOSITOR.invalidate();
        update();
        return window;
    }

    /** Tells whether its frame has changed. */
    private boolean layOut(WindowState window) {
        InsetsState insets = SystemServer.DISPLAY.insets();
        Rect safe = new Rect();
        insets.getDisplayCutoutSafe(safe);
        ClientWindowFrames frames = new ClientWindowFrames();
        frames.attachedFrame = window.parent == null ? null : new Rect(window.parent.frame());
        new WindowLayout()
                .computeFrames(
                        window.attributes,
                        insets,
                        safe,
                        SystemServer.DISPLAY.bounds(),
                        WindowConfiguration.WINDOWING_MODE_FULLSCREEN,
                        window.requestedWidth,
                        window.requestedHeight,
                        window.visibleInsetTypes,
                        1,
                        frames);
        boolean moved = !frames.frame.equals(window.frame());
        window.frames = frames;
        return moved;
    }

    private void resize(WindowState window) {
        layOut(window);
        boolean reportDraw = false;
        boolean forceLayout = true;
        Hidden.call(
                window.client,
                "resized",
                new ClientWindowFrames(window.frames),
                reportDraw,
                configurationOf(window),
                SystemServer.DISPLAY.insets(),
                forceLayout);
    }

    /** A stopped activity keeps its configuration until it comes back. */
    private static MergedConfiguration configurationOf(WindowState window) {
        Configuration global = SystemServer.DISPLAY.configuration();
        return new MergedConfiguration(global, window.activity == null ? global : window.activity.configuration);
    }
}
