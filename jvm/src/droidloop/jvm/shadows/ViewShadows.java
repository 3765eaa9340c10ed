package droidloop.jvm.shadows;

import android.animation.Animator;
import android.animation.ValueAnimator;
import android.app.UiAutomation;
import android.content.res.AssetFileDescriptor;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.ImageDecoder;
import android.graphics.drawable.AnimatedVectorDrawable;
import android.view.DisplayEventReceiver;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.View;
import android.view.ViewAnimationUtils;
import android.view.ViewRootImpl;
import android.window.SurfaceSyncGroup;
import droidloop.jvm.Hidden;
import droidloop.jvm.services.SystemServer;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowKeyCharacterMap;
import org.robolectric.shadows.ShadowNativeAnimatedVectorDrawable;
import org.robolectric.shadows.ShadowNativeImageDecoder;

/** Connects views to the compositor. The render thread runs only for screenshots, so it animates nothing. */
public final class ViewShadows {
    private ViewShadows() {}

    @Implements(ViewRootImpl.class)
    public static class ViewRootShadow {
        @RealObject
        private ViewRootImpl root;

        @Implementation(maxSdk = 34)
        protected boolean draw(boolean fullRedraw, boolean force) {
            SystemServer.COMPOSITOR.record(root);
            return false;
        }

        @Implementation(minSdk = 35)
        protected boolean draw(boolean fullRedraw, SurfaceSyncGroup group, boolean syncBuffer) {
            SystemServer.COMPOSITOR.record(root);
            return false;
        }
    }

    @Implements(DisplayEventReceiver.class)
    public static class VsyncShadow {
        @RealObject
        private DisplayEventReceiver receiver;

        @Implementation
        protected void scheduleVsync() {
            SystemServer.VSYNC.request(receiver);
        }

        @Implementation
        protected DisplayEventReceiver.VsyncEventData getLatestVsyncEventData() {
            return SystemServer.VSYNC.timeline(System.nanoTime());
        }
    }

    @Implements(className = "android.graphics.drawable.RippleAnimationSession")
    public static class RippleShadow {
        @Implementation
        protected boolean useRTAnimations(Canvas canvas) {
            return false;
        }
    }

    @Implements(value = AnimatedVectorDrawable.class, callNativeMethodsByDefault = true)
    public static class AnimatedVectorShadow extends ShadowNativeAnimatedVectorDrawable {
        @RealObject
        private AnimatedVectorDrawable drawable;

        @Implementation
        protected void ensureAnimatorSet() {
            if (Hidden.get(drawable, "mAnimatorSetFromXml") == null) {
                drawable.forceAnimationOnUI();
            }
            Shadow.directlyOn(drawable, AnimatedVectorDrawable.class, "ensureAnimatorSet");
        }
    }

    /** It takes its time and tells its listeners, but shows no circle. */
    @Implements(ViewAnimationUtils.class)
    public static class RevealShadow {
        @Implementation
        protected static Animator createCircularReveal(View view, int x, int y, float startRadius, float endRadius) {
            return ValueAnimator.ofFloat(startRadius, endRadius);
        }
    }

    /** The host's native decoder cannot read from a file descriptor, so it is given a stream. */
    @Implements(value = ImageDecoder.class, callNativeMethodsByDefault = true)
    public static class ImageDecoderShadow extends ShadowNativeImageDecoder {
        @Implementation
        protected static ImageDecoder createFromFile(File file, boolean animated, ImageDecoder.Source source)
                throws IOException {
            return Hidden.call(
                    ImageDecoder.class, "createFromStream", new FileInputStream(file), true, animated, source);
        }

        @Implementation
        protected static ImageDecoder createFromAssetFileDescriptor(
                AssetFileDescriptor file, boolean animated, ImageDecoder.Source source) throws IOException {
            return Hidden.call(
                    ImageDecoder.class, "createFromStream", file.createInputStream(), true, animated, source);
        }
    }

    /** The call beneath this one differs on each release. */
    @Implements(UiAutomation.class)
    public static class UiAutomationShadow {
        @Implementation
        protected Bitmap takeScreenshot() {
            return SystemServer.COMPOSITOR.screenshot();
        }
    }

    /** Robolectric makes up a key for any character, where Android's key map answers null. */
    @Implements(KeyCharacterMap.class)
    public static class KeyMapShadow extends ShadowKeyCharacterMap {
        @Implementation
        protected static KeyEvent[] nativeGetEvents(long map, char[] text) {
            boolean known = new String(text).chars().allMatch(character -> character < 128);
            return known ? ShadowKeyCharacterMap.nativeGetEvents(map, text) : null;
        }
    }
}
