package droidloop;

import android.graphics.Bitmap;
import android.graphics.Point;
import android.util.Base64;
import java.io.ByteArrayOutputStream;
import org.json.JSONException;
import org.json.JSONObject;

/** The protocol's methods. */
final class Requests {
    private static final int STEP_MS = 5;

    private final Automation automation;
    private final Events events = new Events();
    private final Input input;

    Requests(Automation automation) {
        this.automation = automation;
        input = new Input(automation);
        // This replaces the jar's listener, so it must come after the jar's service is made.
        automation.ui.setOnAccessibilityEventListener(events);
    }

    /** The methods that touch no app, and so cannot block on one. Null for any other. */
    JSONObject answerAtOnce(JSONObject request) throws JSONException, InterruptedException {
        switch (request.getString("method")) {
            case "ping":
                return new JSONObject();
            case "wait_event":
                long count = events.awaitOther(request.getLong("after"), request.getLong("timeout_ms"));
                return new JSONObject().put("events", count);
            default:
                return null;
        }
    }

    JSONObject answerInTurn(JSONObject request) throws JSONException, InterruptedException {
        String method = request.getString("method");
        switch (method) {
            case "dump":
                return dump(request.optLong("quiet_ms"), request.optLong("timeout_ms"));
            case "tap":
                return done(input.tap(point(request, "x", "y"), request.getLong("hold_ms")));
            case "swipe":
            case "drag":
                Point from = point(request, "x1", "y1");
                Point to = point(request, "x2", "y2");
                long durationMs = request.getLong("steps") * STEP_MS;
                return done(input.slide(from, to, durationMs, method.equals("drag")));
            case "key":
                return done(input.press(request.getInt("code"), request.optInt("meta")));
            case "type_keys":
                return done(input.type(request.getString("text")));
            case "get_text":
                return FocusedField.describe(automation);
            case "set_text":
                String text = request.getString("text");
                return done(FocusedField.replace(automation, text, request.optInt("cursor", text.length())));
            case "screenshot":
                return new JSONObject().put("png", screenshot());
            default:
                throw new IllegalArgumentException("Unknown method " + method);
        }
    }

    private JSONObject dump(long quietMs, long timeoutMs) throws JSONException, InterruptedException {
        boolean rested = events.awaitRest(quietMs, timeoutMs);
        // Counted before the walk: an event during it may not be in the tree, and must end the next wait_event.
        long count = events.count();
        Hierarchy hierarchy = new Hierarchy(automation);
        String xml = hierarchy.read();
        return new JSONObject()
                .put("xml", xml)
                .put("quiet", rested && events.count() == count)
                .put("events", count)
                .put("toasts", events.toasts())
                .put("unresponsive", hierarchy.unresponsive)
                .put("width", hierarchy.screen.width())
                .put("height", hierarchy.screen.height());
    }

    /** The jar's own method gives only JPEG. */
    private Object screenshot() {
        Bitmap bitmap = automation.ui.takeScreenshot();
        if (bitmap == null) {
            return JSONObject.NULL;
        }
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        boolean written = bitmap.compress(Bitmap.CompressFormat.PNG, 100, png);
        bitmap.recycle();
        return written ? Base64.encodeToString(png.toByteArray(), Base64.NO_WRAP) : JSONObject.NULL;
    }

    private static Point point(JSONObject request, String x, String y) throws JSONException {
        return new Point(request.getInt(x), request.getInt(y));
    }

    private static JSONObject done(boolean done) throws JSONException {
        return new JSONObject().put("done", done);
    }
}
