package droidloop.jvm.services;

import static droidloop.jvm.services.SystemServer.TASKS;

import android.app.Activity;
import android.app.IRequestFinishCallback;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.os.Bundle;
import android.os.RemoteException;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Device;
import java.util.List;

/** What an activity asks about itself, or reports. The first argument of each call is its token. */
final class ActivityController {
    private static final int TASK_ID = 7;

    void activityIdle(Call call) {
        if (activity(call) == TASKS.resumed()) {
            TASKS.retire();
        }
    }

    void activityStopped(Call call) {
        ActivityRecord activity = activity(call);
        synchronized (TASKS) {
            if (activity != null && activity.state == ActivityRecord.State.STOPPED) {
                activity.save(call.first(Bundle.class));
                TASKS.report();
            }
        }
    }

    boolean finishActivity(Call call) {
        ActivityRecord activity = activity(call);
        if (activity != null) {
            boolean wholeTask = call.<Integer>at(3) != Activity.DONT_FINISH_TASK_WITH_ACTIVITY && isRoot(activity);
            TASKS.finish(activity, call.at(1), Binders.copy(call.first(Intent.class)));
            if (wholeTask) {
                ActivityStarter.finishAbove(null);
            }
        }
        return true;
    }

    boolean finishActivityAffinity(Call call) {
        List<ActivityRecord> living = TASKS.living();
        living.subList(0, living.indexOf(activity(call)) + 1)
                .forEach(each -> TASKS.finish(each, Activity.RESULT_CANCELED, null));
        return true;
    }

    void finishSubActivity(Call call) {
        ActivityRecord activity = activity(call);
        for (ActivityRecord each : TASKS.living()) {
            if (activity != null
                    && new ActivityRecord.Caller(activity.id, call.at(1), call.at(2)).equals(each.caller)) {
                TASKS.finish(each, Activity.RESULT_CANCELED, null);
            }
        }
    }

    /** From Android 12, back in the activity that the launcher started leaves the task as it is. */
    void onBackPressed(Call call) throws RemoteException {
        ActivityRecord activity = activity(call);
        Intent intent = activity == null ? new Intent() : activity.intent;
        if (isRoot(activity)
                && Intent.ACTION_MAIN.equals(intent.getAction())
                && intent.hasCategory(Intent.CATEGORY_LAUNCHER)) {
            Device.send("home");
        } else {
            call.first(IRequestFinishCallback.class).requestFinish();
        }
    }

    boolean moveActivityTaskToBack(Call call) {
        boolean moves = call.<Boolean>at(1) || isRoot(activity(call));
        if (moves) {
            Device.send("home");
        }
        return moves;
    }

    boolean navigateUpTo(Call call) {
        Intent intent = Binders.copy(call.first(Intent.class));
        ActivityInfo parent = SystemServer.PACKAGES.activity(intent);
        boolean inTask = parent != null && TASKS.living().stream().anyMatch(each -> each.is(parent));
        if (activity(call) != null) {
            TASKS.finish(activity(call), call.first(int.class), null);
        }
        if (inTask) {
            SystemServer.STARTER.place(intent.addFlags(Intent.FLAG_ACTIVITY_CLEAR_TOP), parent, null);
        }
        return inTask;
    }

    int getTaskForActivity(Call call) {
        return call.<Boolean>at(1) && !isRoot(activity(call)) ? -1 : TASK_ID;
    }

    boolean isTopOfTask(Call call) {
        return activity(call) == TASKS.top();
    }

    boolean willActivityBeVisible(Call call) {
        return activity(call) == TASKS.top();
    }

    Object getCallingActivity(Call call) {
        ActivityRecord.Caller caller = activity(call) == null ? null : activity(call).caller;
        return TASKS.stack.stream()
                .filter(each -> caller != null && each.id.equals(caller.activity()))
                .map(ActivityRecord::component)
                .findFirst()
                .orElse(null);
    }

    Object getCallingPackage(Call call) {
        return getCallingActivity(call) == null ? null : AppProcess.packageName;
    }

    void setRequestedOrientation(Call call) {
        if (activity(call) != null) {
            activity(call).orientation = call.at(1);
            TASKS.changed();
        }
    }

    int getRequestedOrientation(Call call) {
        return activity(call) == null ? ActivityInfo.SCREEN_ORIENTATION_UNSPECIFIED : activity(call).orientation;
    }

    private static ActivityRecord activity(Call call) {
        return TASKS.find(call.at(0));
    }

    private static boolean isRoot(ActivityRecord activity) {
        return activity != null && TASKS.living().indexOf(activity) == 0;
    }
}
