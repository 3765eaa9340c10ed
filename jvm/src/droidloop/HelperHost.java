package droidloop;

import droidloop.jvm.Device;
import droidloop.jvm.services.SystemServer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.json.JSONObject;

/** Runs the helper's requests inside the app's JVM. The helper's socket is the device's, so it outlives the app. */
public final class HelperHost {
    private static Requests requests;

    private HelperHost() {}

    public static void start() {
        requests = new Requests(new Automation());
        ExecutorService inTurn = Executors.newSingleThreadExecutor(work -> new Thread(work, "helper"));
        Device.on("helper", message -> inTurn.execute(() ->
                Device.send("reply", "id", message.opt("id"), "answer", answer(message.optJSONObject("request")))));
    }

    public static JSONObject answer(JSONObject request) {
        SystemServer.VSYNC.noteViewer();
        try {
            JSONObject answer = requests.answerAtOnce(request);
            return answer != null ? answer : requests.answerInTurn(request);
        } catch (Throwable thrown) {
            return Device.object(
                    "error", Device.object("type", thrown.getClass().getName(), "message", String.valueOf(thrown.getMessage())));
        }
    }
}
