package droidloop.jvm;

import droidloop.jvm.boot.Main;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.json.JSONArray;
import org.json.JSONObject;

/** The line to the device's Python: one JSON object a line, each with a {@code type}, over stdin and stdout. */
public final class Device {
    public interface Listener {
        void receive(JSONObject message) throws Exception;
    }

    private static final OutputStream OUT = new FileOutputStream(FileDescriptor.out);
    private static final Map<String, Listener> LISTENERS = new ConcurrentHashMap<>();

    private Device() {}

    /** Listeners run one at a time on a thread of their own, and must not wait for the app. */
    public static void on(String type, Listener listener) {
        LISTENERS.put(type, listener);
    }

    /** The fields alternate between names and values. */
    public static void send(String type, Object... fields) {
        JSONObject message = object(fields);
        Hidden.run(() -> message.put("type", type));
        // Native code may have left half a line on stdout.
        byte[] line = ("\n" + message + "\n").getBytes(StandardCharsets.UTF_8);
        synchronized (OUT) {
            try {
                OUT.write(line);
            } catch (IOException deviceHasEnded) {
                Runtime.getRuntime().halt(0);
            }
        }
    }

    public static JSONObject object(Object... fields) {
        JSONObject object = new JSONObject();
        Hidden.run(() -> {
            for (int at = 0; at < fields.length; at += 2) {
                object.put((String) fields[at], JSONObject.wrap(fields[at + 1]));
            }
        });
        return object;
    }

    @SuppressWarnings("unchecked")
    public static <T> List<T> list(JSONObject object, String name) {
        JSONArray array = object.optJSONArray(name);
        List<T> items = new ArrayList<>();
        for (int at = 0; array != null && at < array.length(); at++) {
            items.add((T) array.opt(at));
        }
        return items;
    }

    /** Null where the field is null or missing. */
    public static String text(JSONObject object, String name) {
        return object.isNull(name) ? null : object.optString(name);
    }

    static void listen() {
        new Thread(() -> {
            try {
                while (true) {
                    JSONObject message = new JSONObject(Main.INBOX.take());
                    LISTENERS.get(message.getString("type")).receive(message);
                }
            } catch (Throwable thrown) {
                Main.fail(thrown);
            }
        }, "device").start();
    }
}
