package droidloop.jvm.services;

import static android.content.Intent.*;
import static droidloop.jvm.services.SystemServer.TASKS;

import android.app.Activity;
import android.app.ActivityManager;
import android.app.IActivityClientController;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ConfigurationInfo;
import android.content.pm.PackageManager;
import android.os.IBinder;
import com.android.internal.content.ReferrerIntent;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Device;
import droidloop.jvm.services.ActivityRecord.Caller;
import java.util.List;
import java.util.Set;
import org.json.JSONException;
import org.json.JSONObject;

/** Decides what an intent does to the back stack, by its flags and the activity's launch mode. */
public final class ActivityStarter {
    /** Links that some app on any phone opens. */
    private static final Set<String> COMMON_SCHEMES =
            Set.of("content", "geo", "http", "https", "mailto", "market", "package", "sms", "smsto", "tel");

    /** The device has already chosen the activity, and brought the task to the front. */
    void startFromShell(JSONObject message) throws JSONException {
        Intent intent = ShellIntents.parse(Device.list(message, "arguments"));
        intent.addFlags(FLAG_ACTIVITY_NEW_TASK);
        ActivityInfo info = SystemServer.PACKAGES.activity(intent);
        String outcome = info == null ? "MISSING" : place(intent, info, null);
        AppProcess.MAIN.post(
                () -> Device.send("reply", "id", message.opt("id"), "answer", Device.object("outcome", outcome)));
    }

    /** The answer of a screen that is the device's own, such as the permission dialog. */
    void deliverResult(JSONObject message) {
        Intent data = null;
        if (message.has("permissions")) {
            List<String> names = Device.list(message, "permissions");
            data = new Intent(PackageManager.ACTION_REQUEST_PERMISSIONS)
                    .putExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_NAMES, names.toArray(new String[0]))
                    .putExtra(
                            PackageManager.EXTRA_REQUEST_PERMISSIONS_RESULTS,
                            names.stream()
                                    .mapToInt(SystemServer.PERMISSIONS::check)
                                    .toArray());
        }
        TASKS.sendResult(
                Caller.from(message.optJSONObject("caller")),
                data == null ? Activity.RESULT_CANCELED : Activity.RESULT_OK,
                data);
    }

    Object getActivityClientController(Call call) {
        return Binders.proxy(IActivityClientController.class, new ActivityController());
    }

    Object getDeviceConfigurationInfo(Call call) {
        return new ConfigurationInfo();
    }

    int startActivity(Call call) {
        return start(call.first(Intent.class), call.first(IBinder.class), call.at(6), call.at(7));
    }

    int startActivityAsUser(Call call) {
        return startActivity(call);
    }

    int startActivities(Call call) {
        for (Intent intent : call.first(Intent[].class)) {
            int result = start(intent, null, null, -1);
            if (result < 0) {
                return result;
            }
        }
        return ActivityManager.START_SUCCESS;
    }

    int start(Intent original, IBinder source, String who, int request) {
        Intent intent = Binders.copy(original);
        ActivityRecord from = TASKS.find(source);
        Caller caller = from != null && request >= 0 ? new Caller(from.id, who, request) : null;
        if (from != null && (intent.getFlags() & FLAG_ACTIVITY_FORWARD_RESULT) != 0) {
            caller = from.caller;
            from.caller = null;
        }
        ActivityInfo info = SystemServer.PACKAGES.activity(intent);
        if (info == null) {
            return leaveApp(intent, caller);
        }
        intent.setComponent(new ComponentName(info.packageName, info.name));
        if (caller != null && (intent.getFlags() & FLAG_ACTIVITY_NEW_TASK) != 0) {
            TASKS.sendResult(caller, Activity.RESULT_CANCELED, null);
            caller = null;
        }
        Device.send("starting", "intent", intent.toShortString(true, true, true, false));
        place(intent, info, caller);
        return ActivityManager.START_SUCCESS;
    }

    /** Answers CREATED, DELIVERED to an activity that runs, or RESUMED when the task stays as it is. */
    String place(Intent intent, ActivityInfo info, Caller caller) {
        synchronized (TASKS) {
            TASKS.changed();
            int flags = intent.getFlags();
            boolean newTask = (flags & FLAG_ACTIVITY_NEW_TASK) != 0;
            if (newTask && (flags & FLAG_ACTIVITY_CLEAR_TASK) != 0) {
                finishAbove(null);
            }
            List<ActivityRecord> living = TASKS.living();
            ActivityRecord same = living.stream()
                    .filter(each -> each.is(info))
                    .reduce((below, above) -> above)
                    .orElse(null);
            boolean single = info.launchMode >= ActivityInfo.LAUNCH_SINGLE_TASK;
            boolean singleTop = single
                    || info.launchMode == ActivityInfo.LAUNCH_SINGLE_TOP
                    || (flags & FLAG_ACTIVITY_SINGLE_TOP) != 0;
            if (same != null && (single || (flags & FLAG_ACTIVITY_CLEAR_TOP) != 0)) {
                finishAbove(same);
                if (!singleTop) {
                    TASKS.finish(same, Activity.RESULT_CANCELED, null);
                }
            } else if (same != null && (flags & FLAG_ACTIVITY_REORDER_TO_FRONT) != 0) {
                TASKS.stack.remove(same);
                TASKS.stack.add(same);
                singleTop = true;
            }
            if (same != null && same == TASKS.top() && singleTop && (caller == null || single)) {
                same.newIntents.add(new ReferrerIntent(intent, AppProcess.packageName));
                return "DELIVERED";
            }
            // The intent that began a task, or the launcher's, only brings the task back.
            boolean fromLauncher = (flags & FLAG_ACTIVITY_RESET_TASK_IF_NEEDED) != 0;
            if (newTask
                    && !TASKS.living().isEmpty()
                    && (flags & FLAG_ACTIVITY_CLEAR_TOP) == 0
                    && (living.get(0).is(info) ? living.get(0).intent.filterEquals(intent) : fromLauncher)) {
                return "RESUMED";
            }
            TASKS.stack.add(new ActivityRecord(intent, info, caller));
            return "CREATED";
        }
    }

    /** With null, finishes them all. */
    static void finishAbove(ActivityRecord kept) {
        for (ActivityRecord top; (top = TASKS.top()) != kept; ) {
            TASKS.finish(top, Activity.RESULT_CANCELED, null);
        }
    }

    /** The device shows a screen of its own for what the system or a usual app would handle. */
    private static int leaveApp(Intent intent, Caller caller) {
        String action = String.valueOf(intent.getAction());
        JSONObject replyTo = caller == null ? null : caller.toJson();
        if (action.equals(PackageManager.ACTION_REQUEST_PERMISSIONS)) {
            String[] names = intent.getStringArrayExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_NAMES);
            Device.send("permissions", "names", names, "caller", replyTo);
            return ActivityManager.START_SUCCESS;
        }
        if (intent.getComponent() != null) {
            return ActivityManager.START_CLASS_NOT_FOUND;
        }
        boolean common = action.startsWith("android.")
                && intent.getPackage() == null
                && (intent.getScheme() == null || COMMON_SCHEMES.contains(intent.getScheme()));
        if (!common) {
            return ActivityManager.START_INTENT_NOT_RESOLVED;
        }
        Intent shown = action.equals(ACTION_CHOOSER) ? intent.getParcelableExtra(EXTRA_INTENT, Intent.class) : intent;
        Device.send(
                "leave",
                "action",
                shown.getAction(),
                "data",
                shown.getDataString(),
                "mime",
                shown.getType(),
                "home",
                intent.hasCategory(CATEGORY_HOME),
                "caller",
                replyTo);
        return ActivityManager.START_SUCCESS;
    }
}
