package droidloop;

import droidloop.jvm.AppProcess;
import droidloop.jvm.Device;
import droidloop.jvm.NativeMemory;
import droidloop.jvm.services.SystemServer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.json.JSONObject;

/** Runs the helper's requests inside the app's JVM. The helper's socket is the device's, so it outlives the app. */
public final class HelperHost {
    private static final long BLOCKED_MS = 500;
    private static final long UNRESPONSIVE_MS = 2500;

    private static final NativeMemory MEMORY = new NativeMemory();
    private static Requests requests;

    private HelperHost() {}

    public static void start() {
        requests = new Requests(new Automation());
        ExecutorService inTurn = Executors.newSingleThreadExecutor(work -> new Thread(work, "helper"));
        Device.on(
                "helper",
                message -> inTurn.execute(() -> Device.send(
                        "reply", "id", message.opt("id"), "answer", answer(message.optJSONObject("request")))));
    }

    private static JSONObject answer(JSONObject request) {
        // A pause while the client waits for the screen to rest could pass for that rest.
        if (!request.optString("method").equals("dump")) {
            MEMORY.collectIfGrown();
        }
        SystemServer.VSYNC.noteViewer();
        try {
            while (true) {
                awaitMainThread();
                JSONObject answer = requests.answerInTurn(request);
                if (!answer.optBoolean("unresponsive") || SystemServer.WATCHDOG.isBlockedFor(UNRESPONSIVE_MS)) {
                    return answer;
                }
            }
        } catch (Throwable thrown) {
            return Device.object(
                    "error",
                    Device.object("type", thrown.getClass().getName(), "message", String.valueOf(thrown.getMessage())));
        }
    }

    /** Android gives an app 5 s to answer a query. On a busy host a JVM can take longer through no fault of the app. */
    private static void awaitMainThread() throws InterruptedException {
        CountDownLatch free = new CountDownLatch(1);
        AppProcess.MAIN.post(free::countDown);
        while (!SystemServer.WATCHDOG.isBlockedFor(BLOCKED_MS) && !free.await(50, TimeUnit.MILLISECONDS)) {
            SystemServer.VSYNC.noteViewer();
        }
    }
}
