package droidloop;

import android.graphics.Point;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.concurrent.Callable;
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
        input = new Input(automation.ui);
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

    JSONObject answerInTurn(JSONObject request) throws Exception {
        String method = request.getString("method");
        switch (method) {
            case "dump":
                return dump(request);
            case "tap":
                return done(input.tap(point(request, "x", "y"), request.getLong("hold_ms")));
            case "swipe":
                Point from = point(request, "x1", "y1");
                Point to = point(request, "x2", "y2");
                long moveMs = request.getLong("steps") * STEP_MS;
                return done(input.stroke(from, to, request.optLong("hold_ms"), moveMs, request.optLong("rest_ms")));
            case "key":
                return done(input.press(request.getInt("code"), request.optInt("meta")));
            case "type_keys":
                return done(input.type(request.getString("text")));
            case "get_text":
                return FocusedField.describe(focusedField());
            case "set_text":
                return done(setText(request));
            case "submit":
                return done(submit());
            case "perform":
                int action = Actions.id(request.getString("action"));
                AccessibilityNodeInfo node = node(request.getString("node"));
                return done(node != null && node.performAction(action));
            case "set_range":
                return done(setRange(request));
            case "characters":
                return new JSONObject().put("texts", read(() -> Characters.ofActiveWindow(automation.ui)));
            case "screenshot":
                return new JSONObject().put("png", Pictures.png(automation.ui));
            default:
                throw new IllegalArgumentException("Unknown method " + method);
        }
    }

    private JSONObject dump(JSONObject request) throws Exception {
        boolean rested = events.awaitRest(request.optLong("quiet_ms"), request.optLong("timeout_ms"));
        // Counted before the walk: an event during it may not be in the tree, and must end the next wait_event.
        long count = events.count();
        Hierarchy hierarchy = new Hierarchy(automation);
        String xml = read(hierarchy::read);
        events.ignore(hierarchy.barsAndKeyboard);
        String digest = Text.digest(xml);
        // After the tree, whose read waits for a busy app: until then the picture stands still without being at rest.
        boolean wantsThumbnail = request.optBoolean("thumbnail") && !hierarchy.unresponsive;
        return new JSONObject()
                .put("xml", digest.equals(request.optString("known")) ? "" : xml)
                .put("digest", digest)
                .put("thumbnail", wantsThumbnail ? Pictures.thumbnail(automation.ui) : JSONObject.NULL)
                .put("quiet", rested)
                .put("events", count)
                .put("toasts", events.toasts())
                .put("unresponsive", hierarchy.unresponsive)
                .put("width", hierarchy.screen.width())
                .put("height", hierarchy.screen.height());
    }

    private boolean setText(JSONObject request) throws Exception {
        String text = request.getString("text");
        String identity = request.optString("node");
        AccessibilityNodeInfo field = focusedField();
        if (!identity.isEmpty() && (field == null || !Nodes.identity(field).equals(identity))) {
            field = node(identity);
        }
        return field != null && FocusedField.replace(field, text, request.optInt("cursor", text.length()));
    }

    /** A TextView offers the action too, but does not tell its listener which action key it stands for. */
    private boolean submit() throws Exception {
        AccessibilityNodeInfo field = focusedField();
        int enter = android.R.id.accessibilityActionImeEnter;
        if (field != null && Nodes.isVirtual(field) && Actions.offers(field, enter)) {
            return field.performAction(enter);
        }
        return input.pressEnterOnce();
    }

    /** A RatingBar tells its app of a new value only when a drag ends, and many apps wait for that of a SeekBar. */
    private boolean setRange(JSONObject request) throws Exception {
        float value = (float) request.getDouble("value");
        Point from = point(request, "x1", "y1");
        Point to = point(request, "x2", "y2");
        AccessibilityNodeInfo node = node(request.getString("node"));
        if (node == null || !Actions.offers(node, Actions.id("set-progress"))) {
            return false;
        }
        if (Nodes.isVirtual(node)) {
            return Actions.setProgress(node, value);
        }
        // The action answers false when the drag has already brought the value there.
        input.duringDrag(from, to, () -> Actions.setProgress(node, value));
        return true;
    }

    private AccessibilityNodeInfo focusedField() throws Exception {
        return read(() -> FocusedField.find(automation.ui));
    }

    private AccessibilityNodeInfo node(String identity) throws Exception {
        return read(() -> Nodes.withIdentity(automation.ui, identity));
    }

    private <T> T read(Callable<T> reading) throws Exception {
        Nodes.choosePrefetch(automation.hasOtherServices());
        return events.pausedFor(() -> {
            try {
                return reading.call();
            } finally {
                Nodes.clearCacheIfCheap(automation.ui);
            }
        });
    }

    private static Point point(JSONObject request, String x, String y) throws JSONException {
        return new Point(request.getInt(x), request.getInt(y));
    }

    private static JSONObject done(boolean done) throws JSONException {
        return new JSONObject().put("done", done);
    }
}
