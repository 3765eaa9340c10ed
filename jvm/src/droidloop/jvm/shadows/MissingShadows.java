package droidloop.jvm.shadows;

import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Paint;
import android.util.Log;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.webkit.WebView;
import android.webkit.WebViewProvider;
import droidloop.jvm.Hidden;
import java.lang.reflect.Proxy;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowMediaPlayer;
import org.robolectric.shadows.ShadowWebView;
import org.robolectric.util.ReflectionHelpers;

/** Parts of Android that are missing here. An app may use them without crashing, and each says that it does nothing. */
public final class MissingShadows {
    private static final String TAG = "JvmDevice";

    private MissingShadows() {}

    public static void install() {
        ShadowMediaPlayer.setMediaInfoProvider(source -> {
            Log.w(TAG, "The JVM device plays no sound or video.");
            return new ShadowMediaPlayer.MediaInfo();
        });
    }

    /** It takes its place in the layout, and shows a notice for its content. */
    @Implements(WebView.class)
    public static class WebViewShadow extends ShadowWebView {
        private static final String NOTICE = "The JVM device shows no WebView content";

        @RealObject
        private WebView view;

        @Implementation
        @Override
        public void ensureProviderCreated() {
            if (Hidden.get(view, "mProvider") != null) {
                return;
            }
            WebViewProvider idle = ReflectionHelpers.createDeepProxy(WebViewProvider.class);
            Class<?>[] types = {WebViewProvider.class, WebViewProvider.ViewDelegate.class};
            Hidden.set(
                    view,
                    "mProvider",
                    Proxy.newProxyInstance(WebView.class.getClassLoader(), types, (self, method, arguments) -> {
                        WebView.PrivateAccess access = view.new PrivateAccess();
                        switch (method.getName()) {
                            case "getViewDelegate":
                                return self;
                            case "setFrame":
                                return access.super_setFrame(
                                        (int) arguments[0], (int) arguments[1], (int) arguments[2], (int) arguments[3]);
                            case "onMeasure":
                                access.setMeasuredDimension(
                                        View.getDefaultSize(0, (int) arguments[0]),
                                        View.getDefaultSize(0, (int) arguments[1]));
                                return null;
                            case "onInitializeAccessibilityNodeInfo":
                                ((AccessibilityNodeInfo) arguments[0]).setText(NOTICE);
                                return null;
                            case "onDraw":
                                drawNotice((Canvas) arguments[0]);
                                return null;
                            default:
                                return method.getDeclaringClass() == WebViewProvider.ViewDelegate.class
                                        ? Hidden.zero(method.getReturnType())
                                        : method.invoke(idle, arguments);
                        }
                    }));
            view.setWillNotDraw(false);
            Log.w(TAG, NOTICE + ".");
        }

        private void drawNotice(Canvas canvas) {
            Paint paint = new Paint(Paint.ANTI_ALIAS_FLAG);
            paint.setColor(Color.GRAY);
            paint.setTextSize(14 * view.getResources().getDisplayMetrics().density);
            canvas.drawText(NOTICE, paint.getTextSize(), 2 * paint.getTextSize(), paint);
        }
    }
}
