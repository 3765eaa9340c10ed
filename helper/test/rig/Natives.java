package rig;

import android.app.UiAutomation;
import android.app.UiAutomationConnection;
import android.graphics.Bitmap;
import android.graphics.Rect;
import android.net.Credentials;
import android.net.LocalServerSocket;
import android.net.LocalSocket;
import android.os.Handler;
import android.os.Looper;
import android.util.Log;
import android.view.InputEvent;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityRecord;
import android.view.accessibility.AccessibilityWindowInfo;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.FutureTask;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowKeyCharacterMap;

/** What the kernel and Android's native services would provide. */
public final class Natives {
    /** A local socket, on loopback. Its port is reported. */
    @Implements(LocalServerSocket.class)
    public static class Listener {
        private ServerSocket socket;

        @Implementation
        protected void __constructor__(String name) throws IOException {
            socket = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
            Log.i("rig", "socket " + name + " is port " + socket.getLocalPort());
        }

        @Implementation
        protected LocalSocket accept() throws IOException {
            LocalSocket accepted = new LocalSocket();
            Peer peer = Shadow.extract(accepted);
            peer.socket = socket.accept();
            peer.socket.setTcpNoDelay(true);
            peer.uid = new DataInputStream(peer.socket.getInputStream()).readInt();
            return accepted;
        }
    }

    /** The uid that the kernel would report is the first four bytes that the test sends. */
    @Implements(LocalSocket.class)
    public static class Peer {
        private Socket socket;
        private int uid;

        @Implementation
        protected Credentials getPeerCredentials() {
            return new Credentials(1, uid, uid);
        }

        @Implementation
        protected InputStream getInputStream() throws IOException {
            return socket.getInputStream();
        }

        @Implementation
        protected OutputStream getOutputStream() throws IOException {
            return socket.getOutputStream();
        }

        @Implementation
        protected void close() throws IOException {
            socket.close();
        }
    }

    @Implements(UiAutomationConnection.class)
    public static class Connection {
        @Implementation
        protected boolean injectInputEvent(InputEvent event, boolean sync, boolean waitForAnimations) throws Exception {
            if (SystemServer.INSTANCE.fault == SystemServer.Fault.INPUT_FORBIDDEN) {
                throw new SecurityException("Injecting to another application requires INJECT_EVENTS permission");
            }
            FutureTask<Boolean> dispatch = new FutureTask<>(() -> dispatch(event, SystemServer.INSTANCE.topWindow()));
            new Handler(Looper.getMainLooper()).post(dispatch);
            return dispatch.get();
        }

        @Implementation
        protected Bitmap takeScreenshot(Rect crop) {
            return Bitmap.createBitmap(crop.width(), crop.height(), Bitmap.Config.ARGB_8888);
        }

        private static boolean dispatch(InputEvent event, View window) {
            if (event instanceof MotionEvent touch) {
                window.dispatchTouchEvent(touch);
                return touch.getX() < window.getWidth() && touch.getY() < window.getHeight();
            }
            window.dispatchKeyEvent((KeyEvent) event);
            return true;
        }
    }

    /** Robolectric makes up a key for any character, where Android's key map answers null. */
    @Implements(KeyCharacterMap.class)
    public static class Keys extends ShadowKeyCharacterMap {
        @Implementation
        protected static KeyEvent[] nativeGetEvents(long map, char[] text) {
            boolean known = new String(text).chars().allMatch(character -> character < 128);
            return known ? ShadowKeyCharacterMap.nativeGetEvents(map, text) : null;
        }
    }

    /** A window keeps its bounds in a Region, which is native. */
    @Implements(AccessibilityWindowInfo.class)
    public static class Window {
        @RealObject
        private AccessibilityWindowInfo real;

        @Implementation
        protected void getBoundsInScreen(Rect bounds) {
            if (real.getId() == SystemServer.KEYBOARD_ID) {
                bounds.set(SystemServer.KEYBOARD);
            } else {
                SystemServer.INSTANCE.window(real.getId()).getBoundsOnScreen(bounds);
            }
        }
    }

    // An empty shadow displaces Robolectric's own, so that Android's code runs.

    @Implements(AccessibilityManager.class)
    public static class RealManager {}

    @Implements(UiAutomation.class)
    public static class RealUiAutomation {}

    @Implements(AccessibilityNodeInfo.class)
    public static class RealNode {}

    @Implements(AccessibilityRecord.class)
    public static class RealRecord {}
}
