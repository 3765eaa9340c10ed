package droidloop.http;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import okhttp3.Request;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** The host's rules, read from the app's cache folder for each call. Their times count from when the file was written. */
final class Rules {
    /** Android points this property at the app's cache folder. */
    static final File FOLDER = new File(System.getProperty("java.io.tmpdir"), "droidloop");

    private final JSONObject content;
    private final double ageSeconds;

    private Rules(JSONObject content, double ageSeconds) {
        this.content = content;
        this.ageSeconds = ageSeconds;
    }

    /** Null once everything has expired. What was recorded is then deleted too. */
    static Rules read() {
        File file = new File(FOLDER, "rules.json");
        try {
            double age = (System.currentTimeMillis() - file.lastModified()) / 1000.0;
            Rules rules = new Rules(new JSONObject(text(file)), age);
            if (rules.isInForce(rules.content)) {
                return rules;
            }
            for (File each : FOLDER.listFiles()) {
                each.delete();
            }
            return null;
        } catch (IOException | JSONException missing) {
            return null;
        }
    }

    String packageName() {
        return content.optString("package");
    }

    /** The first rule that fits and is not used up, counted as used. Null if there is none. */
    JSONObject use(Request request) throws IOException {
        JSONArray rules = content.optJSONArray("rules");
        for (int index = 0; index < rules.length(); index++) {
            JSONObject rule = rules.optJSONObject(index);
            if (isInForce(rule)
                    && request.url().toString().contains(rule.optString("url_contains"))
                    && request.method().equals(rule.optString("method", request.method()))
                    && count(rule)) {
                return rule;
            }
        }
        return null;
    }

    private boolean isInForce(JSONObject limited) {
        return ageSeconds < limited.optDouble("seconds_left");
    }

    /** The count is in a file, so that it outlives the process. The host's copy stands in after a wipe. */
    private static synchronized boolean count(JSONObject rule) throws IOException {
        File file = new File(FOLDER, "used-" + rule.optString("id"));
        String counted = file.exists() ? text(file) : "";
        int used = counted.isEmpty() ? rule.optInt("used") : Integer.parseInt(counted);
        if (used >= rule.optInt("times", Integer.MAX_VALUE)) {
            return false;
        }
        write(file, Integer.toString(used + 1));
        return true;
    }

    /** The host may be reading, so the file is replaced whole. */
    static void write(File file, String text) throws IOException {
        File draft = new File(FOLDER, "draft-" + file.getName());
        Files.write(draft.toPath(), text.getBytes(StandardCharsets.UTF_8));
        Files.move(draft.toPath(), file.toPath(), StandardCopyOption.ATOMIC_MOVE);
    }

    private static String text(File file) throws IOException {
        return new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8);
    }
}
