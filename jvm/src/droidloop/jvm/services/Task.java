package droidloop.jvm.services;

import android.app.Activity;
import android.app.ResultInfo;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.res.Configuration;
import android.os.IBinder;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Device;
import droidloop.jvm.services.ActivityRecord.State;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.json.JSONObject;

/**
 * The app's one task. Calls change the back stack, and {@link #advance} then moves each activity towards the state that
 * its place calls for, in Android's order: pause the old, start the new, and stop the old once the new is idle.
 */
public final class Task {
    /** Android stops waiting for the new activity to go idle after this long. */
    private static final long IDLE_TIMEOUT_MS = 10_000;

    /** Bottom first, with those that are finishing. */
    final List<ActivityRecord> stack = new CopyOnWriteArrayList<>();

    private final Runnable advance = this::advance;
    private final Runnable retire = this::retire;
    /** The state that the device allows the top activity: it is paused under a system dialog. */
    private volatile State allowed = State.STOPPED;

    private volatile ActivityRecord resumed;
    private boolean bound;
    private String reported = "";

    /** Takes over the task that the last process left. */
    public synchronized void restore(List<JSONObject> records) {
        records.forEach(json -> stack.add(ActivityRecord.fromJson(json)));
        bound = true;
        changed();
    }

    void follow(JSONObject state) {
        allowed = State.valueOf(state.optString("top_state"));
        changed();
    }

    void changed() {
        AppProcess.MAIN.removeCallbacks(advance);
        AppProcess.MAIN.post(advance);
    }

    boolean isShown() {
        return allowed != State.STOPPED;
    }

    ActivityRecord resumed() {
        return resumed;
    }

    ActivityRecord find(IBinder token) {
        return stack.stream()
                .filter(activity -> activity.token == token)
                .findFirst()
                .orElse(null);
    }

    /** Without those that are finishing. */
    List<ActivityRecord> living() {
        return stack.stream().filter(activity -> !activity.finishing).toList();
    }

    ActivityRecord top() {
        List<ActivityRecord> living = living();
        return living.isEmpty() ? null : living.get(living.size() - 1);
    }

    /** A window that belongs to no activity lies above all of them. */
    int layerOf(ActivityRecord activity) {
        return activity == null ? Integer.MAX_VALUE : stack.indexOf(activity);
    }

    synchronized void finish(ActivityRecord activity, int code, Intent data) {
        if (!activity.finishing) {
            activity.finishing = true;
            sendResult(activity.caller, code, data);
            changed();
        }
    }

    synchronized void sendResult(ActivityRecord.Caller caller, int code, Intent data) {
        for (ActivityRecord activity : living()) {
            if (caller != null && activity.id.equals(caller.activity())) {
                activity.results.add(new ResultInfo(caller.who(), caller.request(), code, data));
                changed();
            }
        }
    }

    private synchronized void advance() {
        if (!bound) {
            return;
        }
        SystemServer.VSYNC.noteViewer();
        ActivityRecord top = top();
        // A result or a new intent reaches an activity only while it is paused.
        if (resumed != null
                && (resumed != top
                        || allowed != State.RESUMED
                        || !top.results.isEmpty()
                        || !top.newIntents.isEmpty())) {
            pauseResumed(resumed != top || allowed != State.RESUMED);
            // The app's onPause may start or finish an activity.
            changed();
            return;
        }
        if (SystemServer.DISPLAY.update(top == null ? ActivityInfo.SCREEN_ORIENTATION_UNSPECIFIED : top.orientation)) {
            Transactions.configureProcess();
            AppProcess.MAIN.post(SystemServer.WINDOWS::displayChanged);
        }
        boolean resumes = false;
        for (ActivityRecord activity : visible()) {
            resumes |= show(activity, activity == top && allowed == State.RESUMED);
        }
        if (resumes) {
            AppProcess.MAIN.postDelayed(retire, IDLE_TIMEOUT_MS);
        } else if (resumed == null || !AppProcess.MAIN.hasCallbacks(retire)) {
            AppProcess.MAIN.post(retire);
        }
        SystemServer.WINDOWS.update();
        report();
    }

    /** Stops the activities that are out of sight, and destroys those that have finished. */
    synchronized void retire() {
        AppProcess.MAIN.removeCallbacks(retire);
        List<ActivityRecord> visible = visible();
        for (ActivityRecord activity : stack) {
            if (visible.contains(activity) || activity == resumed) {
                continue;
            }
            SystemServer.WINDOWS.setVisible(activity, false);
            boolean noHistory = (activity.info.flags & ActivityInfo.FLAG_NO_HISTORY) != 0
                    || (activity.intent.getFlags() & Intent.FLAG_ACTIVITY_NO_HISTORY) != 0;
            if (noHistory && activity.state == State.PAUSED) {
                finish(activity, Activity.RESULT_CANCELED, null);
            }
            if (activity.finishing) {
                if (activity.state != State.NOT_RUNNING) {
                    Transactions.destroy(activity);
                }
                stack.remove(activity);
            } else if (activity.state == State.PAUSED) {
                activity.state = State.STOPPED;
                Transactions.stop(activity);
            }
        }
    }

    /** The device keeps the stack, to give it to the next process. */
    synchronized void report() {
        List<JSONObject> records = living().stream().map(ActivityRecord::toJson).toList();
        String summary = records + " " + SystemServer.DISPLAY.rotation();
        if (!summary.equals(reported) && !(reported.isEmpty() && records.isEmpty())) {
            reported = summary;
            Device.send("task", "activities", records, "rotation", SystemServer.DISPLAY.rotation());
        }
    }

    private void pauseResumed(boolean leaving) {
        ActivityRecord activity = resumed;
        resumed = null;
        activity.state = State.PAUSED;
        Transactions.topResumed(activity, false);
        Transactions.pause(activity, leaving && !activity.finishing);
        SystemServer.WINDOWS.update();
    }

    /** Top first. */
    private List<ActivityRecord> visible() {
        List<ActivityRecord> visible = new ArrayList<>();
        List<ActivityRecord> living = isShown() ? living() : List.of();
        for (int at = living.size() - 1; at >= 0; at--) {
            visible.add(living.get(at));
            if (at > 0 && !living.get(at).isTranslucent()) {
                break;
            }
        }
        return visible;
    }

    /** Tells whether the activity is being resumed, and so will report when it is idle. */
    private boolean show(ActivityRecord activity, boolean resume) {
        Configuration before = activity.configuration;
        Configuration now = SystemServer.DISPLAY.configuration();
        State was = activity.state;
        activity.configuration = now;
        activity.state = resume ? State.RESUMED : State.PAUSED;
        SystemServer.WINDOWS.setVisible(activity, true);
        int changes = before == null ? 0 : before.diffPublicOnly(now);
        boolean relaunch = (changes & ~activity.info.getRealConfigChanged()) != 0;
        if (was == State.NOT_RUNNING) {
            Transactions.launch(activity, resume);
        } else if (relaunch) {
            Transactions.relaunch(activity, changes, resume);
        } else {
            if (before.seq != now.seq) {
                Transactions.configure(activity);
                AppProcess.MAIN.post(SystemServer.WINDOWS::displayChanged);
            }
            if (was == activity.state) {
                return false;
            }
            Transactions.show(activity, resume);
        }
        if (resume && resumed != activity) {
            resumed = activity;
            activity.restorable = false;
            Transactions.topResumed(activity, true);
        }
        return resume;
    }
}
