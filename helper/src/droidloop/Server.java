package droidloop;

import android.net.LocalServerSocket;
import android.net.LocalSocket;
import android.os.Process;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.json.JSONException;
import org.json.JSONObject;

/** The socket: who may connect, and the framing of messages. */
final class Server {
    // adbd runs as one of these. Process names them only from API 29.
    private static final int ROOT_UID = 0;
    private static final int SHELL_UID = 2000;

    private final String name = "droidloop-" + random();
    private final String token = random();
    private final Object oneAtATime = new Object();
    private final LocalServerSocket listener;
    private final Requests requests;
    private final Watchdog watchdog;
    private final String version;

    Server(Requests requests, Watchdog watchdog, String version) throws IOException {
        this.requests = requests;
        this.watchdog = watchdog;
        this.version = version;
        listener = new LocalServerSocket(name);
    }

    String address() {
        return name + " " + Process.myPid() + " " + version + " " + token;
    }

    void serve() throws IOException {
        while (true) {
            final LocalSocket peer = listener.accept();
            // A stranger gets no thread, no greeting and no hold on our life.
            if (!isAdb(peer)) {
                peer.close();
                continue;
            }
            new Thread("connection") {
                @Override
                public void run() {
                    converse(peer);
                }
            }.start();
        }
    }

    private static boolean isAdb(LocalSocket peer) {
        try {
            int uid = peer.getPeerCredentials().getUid();
            return uid == ROOT_UID || uid == SHELL_UID;
        } catch (IOException unknown) {
            return false;
        }
    }

    private void converse(LocalSocket connection) {
        try (LocalSocket peer = connection) {
            BufferedReader lines =
                    new BufferedReader(new InputStreamReader(peer.getInputStream(), StandardCharsets.UTF_8));
            // The greeting counts as a request, so that the one that follows finds us alive.
            String line = null;
            do {
                watchdog.requestBegan();
                try {
                    send(peer, line == null ? greeting() : answer(line));
                } finally {
                    watchdog.requestEnded();
                }
            } while ((line = lines.readLine()) != null);
        } catch (IOException | JSONException hostHasGone) {
            // There is nobody left to tell.
        }
    }

    private JSONObject greeting() throws JSONException {
        return new JSONObject().put("version", version).put("pid", Process.myPid()).put("token", token);
    }

    private JSONObject answer(String line) throws JSONException {
        try {
            JSONObject request = parse(line);
            JSONObject answer = requests.answerAtOnce(request);
            return answer != null ? answer : answerInTurn(request);
        } catch (Throwable thrown) {
            JSONObject error = new JSONObject()
                    .put("type", thrown.getClass().getName())
                    .put("message", String.valueOf(thrown.getMessage()));
            return new JSONObject().put("error", error);
        }
    }

    private JSONObject answerInTurn(JSONObject request) throws Exception {
        synchronized (oneAtATime) {
            watchdog.setWorking(true);
            try {
                return requests.answerInTurn(request);
            } finally {
                watchdog.setWorking(false);
            }
        }
    }

    private static JSONObject parse(String line) {
        try {
            return new JSONObject(line);
        } catch (JSONException malformed) {
            // The parser's own message repeats the line, which may hold a password.
            throw new IllegalArgumentException("The request is not a JSON object");
        }
    }

    private static void send(LocalSocket peer, JSONObject message) throws IOException {
        // The stream is not buffered, and on older releases its flush() polls in steps of 10 ms.
        peer.getOutputStream().write((message + "\n").getBytes(StandardCharsets.UTF_8));
    }

    private static String random() {
        return UUID.randomUUID().toString().replace("-", "");
    }
}
