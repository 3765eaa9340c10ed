package droidloop.jvm.services;

import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.HardwareRenderer;
import android.graphics.Paint;
import android.graphics.PixelFormat;
import android.graphics.RecordingCanvas;
import android.graphics.Rect;
import android.graphics.RenderNode;
import android.media.Image;
import android.media.ImageReader;
import android.os.SystemClock;
import android.view.View;
import android.view.ViewRootImpl;
import android.view.ViewTreeObserver;
import android.view.WindowManager;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Hidden;
import droidloop.jvm.boot.Preloader;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Turns windows into a picture. As on a phone, each frame records the views that changed into display lists.
 * Pixels are made only for a screenshot, and only if a frame has been recorded since the last one.
 */
public final class Compositor {
    private static final long BUSY_APP_MS = 1000;

    private volatile boolean stale = true;
    private volatile Bitmap picture;
    private HardwareRenderer renderer;
    private RenderNode screen;
    private ImageReader reader;

    /** Does what {@code ViewRootImpl.draw} does up to the hand-over to the render thread. */
    public void record(ViewRootImpl root) {
        WindowState window = SystemServer.WINDOWS.find(root);
        if (window == null || !window.viewVisible) {
            return;
        }
        View view = root.getView();
        Object attachment = Hidden.get(root, "mAttachInfo");
        ViewTreeObserver observer = view.getViewTreeObserver();
        if (Hidden.<Boolean>get(attachment, "mViewScrollChanged")) {
            Hidden.set(attachment, "mViewScrollChanged", false);
            Hidden.call(observer, "dispatchOnScrollChanged");
        }
        observer.dispatchOnDraw();
        Hidden.set(attachment, "mDrawingTime", SystemClock.uptimeMillis());
        Rect dirty = Hidden.get(root, "mDirty");
        boolean first = window.content == null;
        boolean changed = first || !dirty.isEmpty() || Hidden.<Boolean>get(root, "mIsAnimating");
        dirty.setEmpty();
        Hidden.set(root, "mIsAnimating", false);
        if (changed) {
            window.content = view.canHaveDisplayList() ? displayList(view) : softwarePicture(view);
            stale = true;
        }
        List<Runnable> committed = Hidden.call(observer, "captureFrameCommitCallbacks");
        if (committed != null) {
            committed.forEach(view::post);
        }
        if (first) {
            SystemServer.WINDOWS.update();
            Preloader.launchEnded();
        }
    }

    void invalidate() {
        stale = true;
    }

    /** A blocked app leaves its last frame on the screen. The caller owns the bitmap. */
    public Bitmap screenshot() {
        if (stale) {
            awaitDrawn(AppProcess.onMain(this::render));
        }
        synchronized (this) {
            return picture == null ? null : picture.copy(Bitmap.Config.ARGB_8888, false);
        }
    }

    private static void awaitDrawn(Future<?> drawing) {
        for (long waitedMs = 0;
                waitedMs < BUSY_APP_MS || !SystemServer.WATCHDOG.isBlockedFor(BUSY_APP_MS);
                waitedMs += 100) {
            try {
                drawing.get(100, TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException notYet) {
                // Ask the watchdog again.
            } catch (InterruptedException | ExecutionException failed) {
                throw new IllegalStateException("The screen could not be drawn: " + failed.getCause(), failed);
            }
        }
    }

    private static RenderNode displayList(View view) {
        int flags = Hidden.get(view, "mPrivateFlags");
        int invalidated = Hidden.get(View.class, "PFLAG_INVALIDATED");
        Hidden.set(view, "mRecreateDisplayList", (flags & invalidated) != 0);
        Hidden.set(view, "mPrivateFlags", flags & ~invalidated | Hidden.<Integer>get(View.class, "PFLAG_DRAWN"));
        RenderNode node = view.updateDisplayListIfDirty();
        Hidden.set(view, "mRecreateDisplayList", false);
        return node;
    }

    /** For a window that has turned hardware acceleration off. */
    private static RenderNode softwarePicture(View view) {
        Bitmap pixels = Bitmap.createBitmap(
                Math.max(1, view.getWidth()), Math.max(1, view.getHeight()), Bitmap.Config.ARGB_8888);
        Hidden.set(
                view,
                "mPrivateFlags",
                Hidden.<Integer>get(view, "mPrivateFlags") | Hidden.<Integer>get(View.class, "PFLAG_DRAWN"));
        view.draw(new Canvas(pixels));
        RenderNode node = new RenderNode("software window");
        node.setPosition(0, 0, pixels.getWidth(), pixels.getHeight());
        node.beginRecording().drawBitmap(pixels, null, new Rect(0, 0, pixels.getWidth(), pixels.getHeight()), null);
        node.endRecording();
        return node;
    }

    private synchronized Void render() {
        stale = false;
        Rect bounds = SystemServer.DISPLAY.bounds();
        prepare(bounds);
        RecordingCanvas canvas = screen.beginRecording();
        canvas.drawColor(Color.BLACK);
        for (WindowState window : SystemServer.WINDOWS.shown()) {
            draw(window, canvas);
        }
        screen.endRecording();
        renderer.createRenderRequest().setWaitForPresent(true).syncAndDraw();
        try (Image image = reader.acquireNextImage()) {
            picture.copyPixelsFromBuffer(image.getPlanes()[0].getBuffer().rewind());
        }
        return null;
    }

    private static void draw(WindowState window, RecordingCanvas canvas) {
        RenderNode content = window.content;
        if (content == null) {
            return;
        }
        if (window.has(WindowManager.LayoutParams.FLAG_DIM_BEHIND)) {
            canvas.drawARGB((int) (window.attributes.dimAmount * 255), 0, 0, 0);
        }
        if (window.has(WindowManager.LayoutParams.FLAG_SECURE)) {
            Paint black = new Paint();
            canvas.drawRect(window.frame(), black);
            return;
        }
        canvas.save();
        canvas.translate(window.frame().left, window.frame().top);
        canvas.enableZ();
        canvas.drawRenderNode(content);
        canvas.disableZ();
        canvas.restore();
    }

    private void prepare(Rect bounds) {
        if (renderer == null) {
            screen = new RenderNode("screen");
            renderer = new HardwareRenderer();
            renderer.setContentRoot(screen);
        }
        if (picture == null || picture.getWidth() != bounds.width() || picture.getHeight() != bounds.height()) {
            ImageReader old = reader;
            if (picture != null) {
                // The JVM does not know the size of its pixels, and would leave them for a long time.
                picture.recycle();
            }
            picture = Bitmap.createBitmap(bounds.width(), bounds.height(), Bitmap.Config.ARGB_8888);
            reader = ImageReader.newInstance(bounds.width(), bounds.height(), PixelFormat.RGBA_8888, 1);
            renderer.setSurface(reader.getSurface());
            screen.setPosition(bounds);
            if (old != null) {
                old.close();
            }
        }
        // The light that casts the shadows of raised views, as the platform's themes set it.
        float density = SystemServer.DISPLAY.configuration().densityDpi / 160f;
        renderer.setLightSourceGeometry(bounds.width() / 2f, 0, 500 * density, 800 * density);
        renderer.setLightSourceAlpha(0.039f, 0.19f);
    }
}
