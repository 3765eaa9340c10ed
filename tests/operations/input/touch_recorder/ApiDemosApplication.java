package io.appium.android.apis;

import android.app.Activity;
import android.app.Application;
import android.graphics.Rect;
import android.os.Bundle;
import android.util.Log;
import android.view.MotionEvent;
import android.view.View;
import android.view.ViewGroup;
import android.view.Window;
import android.widget.AdapterView;
import android.widget.Spinner;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;

/**
 * Takes the place of ApiDemos' Application. In an activity that was started with the extra "record", it logs the
 * window's content view, then the view that took each touch. It cancels the touch, so that the screen stays as it is.
 */
public class ApiDemosApplication extends Application implements Application.ActivityLifecycleCallbacks {
    @Override
    public void onCreate() {
        super.onCreate();
        registerActivityLifecycleCallbacks(this);
    }

    @Override
    public void onActivityResumed(Activity activity) {
        Window window = activity.getWindow();
        Window.Callback app = window.getCallback();
        if (!activity.getIntent().hasExtra("record") || Proxy.isProxyClass(app.getClass())) {
            return;
        }
        Log.i("Touched", describe(window.findViewById(android.R.id.content)));
        Class<?>[] types = {Window.Callback.class};
        window.setCallback((Window.Callback) Proxy.newProxyInstance(getClassLoader(), types, (proxy, method, arguments) -> {
            if (!method.getName().equals("dispatchTouchEvent")) {
                return method.invoke(app, arguments);
            }
            MotionEvent event = (MotionEvent) arguments[0];
            if (event.getActionMasked() == MotionEvent.ACTION_UP) {
                event.setAction(MotionEvent.ACTION_CANCEL);
            }
            boolean taken = app.dispatchTouchEvent(event);
            if (event.getActionMasked() == MotionEvent.ACTION_DOWN) {
                Log.i("Touched", describe(taker(window.getDecorView(), (int) event.getRawX(), (int) event.getRawY())));
            }
            return taken;
        }));
    }

    /** Each group notes the child that took the touch. A list takes it for the row under the finger. */
    private static View taker(View view, int x, int y) throws ReflectiveOperationException {
        Object target = view instanceof ViewGroup ? field(ViewGroup.class, "mFirstTouchTarget", view) : null;
        if (target != null) {
            return taker((View) field(target.getClass(), "child", target), x, y);
        }
        boolean hasRows = view instanceof AdapterView && !(view instanceof Spinner);
        // A gallery's items overlap, and its pointToPosition looks from the last to the first.
        for (int at = hasRows ? ((ViewGroup) view).getChildCount() - 1 : -1; at >= 0; at--) {
            View row = ((ViewGroup) view).getChildAt(at);
            int[] corner = new int[2];
            row.getLocationOnScreen(corner);
            if (new Rect(0, 0, row.getWidth(), row.getHeight()).contains(x - corner[0], y - corner[1])) {
                return row;
            }
        }
        return view;
    }

    private static String describe(View view) {
        try {
            return View.class.getMethod("getAccessibilityViewId").invoke(view) + " " + view.getClass().getName();
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    private static Object field(Class<?> type, String name, Object owner) throws ReflectiveOperationException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    @Override public void onActivityCreated(Activity activity, Bundle state) {}
    @Override public void onActivityStarted(Activity activity) {}
    @Override public void onActivityPaused(Activity activity) {}
    @Override public void onActivityStopped(Activity activity) {}
    @Override public void onActivitySaveInstanceState(Activity activity, Bundle state) {}
    @Override public void onActivityDestroyed(Activity activity) {}
}
