package droidloop.jvm.services;

import android.animation.ValueAnimator;
import android.net.Uri;
import android.provider.Settings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.json.JSONException;
import org.json.JSONObject;

/** The device's three tables of settings, which an app may read and watch. */
public final class SettingsService {
    /** By table and name, as in "global/airplane_mode_on". */
    private volatile Map<String, String> values = Map.of();

    public String get(Uri table, String name) {
        return values.get(table.getLastPathSegment() + "/" + name);
    }

    void follow(JSONObject state) throws JSONException {
        JSONObject settings = state.getJSONObject("settings");
        Map<String, String> before = values;
        Map<String, String> now = new HashMap<>();
        settings.keys().forEachRemaining(key -> now.put(key, settings.optString(key)));
        values = now;
        ValueAnimator.setDurationScale((float) state.optDouble("animator_scale", 1));
        Set<String> keys = new HashSet<>(before.keySet());
        keys.addAll(now.keySet());
        keys.removeIf(key -> Objects.equals(before.get(key), now.get(key)));
        keys.forEach(
                key -> SystemServer.CONTENT.changed(Uri.parse("content://" + Settings.AUTHORITY + "/" + key), null, 0));
    }
}
