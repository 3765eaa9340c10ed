package droidloop.jvm.services;

import android.app.ResultInfo;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.res.Configuration;
import android.content.res.TypedArray;
import android.os.Bundle;
import android.os.IBinder;
import android.os.Parcel;
import android.util.Log;
import android.view.ContextThemeWrapper;
import com.android.internal.R;
import com.android.internal.content.ReferrerIntent;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Device;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.json.JSONObject;

/** One entry of the back stack. It can outlive its activity, and through the device its process too. */
final class ActivityRecord {
    enum State {
        NOT_RUNNING,
        RESUMED,
        PAUSED,
        STOPPED
    }

    /** Where a result goes: an activity's id, and what that passed to startActivityForResult. */
    record Caller(String activity, String who, int request) {
        static Caller from(JSONObject json) {
            return json == null
                    ? null
                    : new Caller(json.optString("activity"), Device.text(json, "who"), json.optInt("request"));
        }

        JSONObject toJson() {
            return Device.object("activity", activity, "who", who, "request", request);
        }
    }

    final IBinder token = Binders.remoteToken();
    final String id;
    final Intent intent;
    final ActivityInfo info;
    final List<ResultInfo> results = new ArrayList<>();
    final List<ReferrerIntent> newIntents = new ArrayList<>();
    Caller caller;
    State state = State.NOT_RUNNING;
    Bundle savedState;
    /** Android restarts an activity after the death of its process only if it had been stopped, or had never run. */
    boolean restorable = true;

    boolean finishing;
    int orientation;
    volatile boolean visible;
    /** The one that the activity was last told of. */
    volatile Configuration configuration;

    private Boolean translucent;
    private String frozen;

    ActivityRecord(Intent intent, ActivityInfo info, Caller caller) {
        this(UUID.randomUUID().toString(), intent, info, caller);
    }

    private ActivityRecord(String id, Intent intent, ActivityInfo info, Caller caller) {
        this.id = id;
        this.intent = intent;
        this.info = info;
        this.caller = caller;
        orientation = info.screenOrientation;
    }

    /** An alias counts as the activity that it stands for. */
    static String classOf(ActivityInfo info) {
        return info.targetActivity == null ? info.name : info.targetActivity;
    }

    boolean is(ActivityInfo other) {
        return classOf(info).equals(classOf(other));
    }

    ComponentName component() {
        return intent.getComponent();
    }

    /** The activity below it stays in sight. */
    boolean isTranslucent() {
        if (translucent == null) {
            TypedArray window = new ContextThemeWrapper(AppProcess.context(), info.getThemeResource())
                    .obtainStyledAttributes(R.styleable.Window);
            translucent = ActivityInfo.isTranslucentOrFloating(window);
            window.recycle();
        }
        return translucent;
    }

    void save(Bundle state) {
        savedState = Binders.copy(state);
        restorable = true;
        frozen = null;
    }

    JSONObject toJson() {
        if (frozen == null) {
            frozen = freeze();
        }
        return Device.object(
                "id",
                id,
                "name",
                info.name,
                "restorable",
                restorable && !frozen.isEmpty(),
                "caller",
                caller == null ? null : caller.toJson(),
                "parcel",
                frozen);
    }

    static ActivityRecord fromJson(JSONObject json) {
        byte[] bytes = Base64.getDecoder().decode(json.optString("parcel"));
        Parcel parcel = Parcel.obtain();
        parcel.unmarshall(bytes, 0, bytes.length);
        parcel.setDataPosition(0);
        Intent intent = parcel.readTypedObject(Intent.CREATOR);
        ActivityRecord record = new ActivityRecord(
                json.optString("id"),
                intent,
                SystemServer.PACKAGES.activity(intent),
                Caller.from(json.optJSONObject("caller")));
        record.savedState = parcel.readBundle();
        return record;
    }

    private String freeze() {
        Parcel parcel = Parcel.obtain();
        try {
            parcel.writeTypedObject(intent, 0);
            parcel.writeBundle(savedState);
            return Base64.getEncoder().encodeToString(parcel.marshall());
        } catch (RuntimeException holdsBinder) {
            Log.w(
                    "JvmDevice",
                    "The JVM device cannot keep the state of " + info.name + " past its process: " + holdsBinder);
            return "";
        } finally {
            parcel.recycle();
        }
    }
}
