package droidloop.jvm.services;

import android.app.ActivityManager;
import android.app.servertransaction.*;
import android.content.res.Configuration;
import android.os.Binder;
import android.os.Build;
import android.util.MergedConfiguration;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Hidden;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The life cycle commands that the system sends to {@code ActivityThread}, in the form that each release wants. */
final class Transactions {
    private static final int TOP = ActivityManager.PROCESS_STATE_TOP;

    private Transactions() {}

    static void launch(ActivityRecord activity, boolean resume) {
        Configuration global = SystemServer.DISPLAY.configuration();
        int identity = System.identityHashCode(activity);
        int device = 0;
        send(
                activity,
                item(
                        LaunchActivityItem.class,
                        activity,
                        Binders.copy(activity.intent),
                        identity,
                        activity.info,
                        global,
                        new Configuration(global),
                        device,
                        TOP,
                        Binders.copy(activity.savedState),
                        drain(activity.results),
                        drain(activity.newIntents),
                        new Binder(),
                        new Binder()),
                settled(activity, resume));
    }

    static void relaunch(ActivityRecord activity, int changes, boolean resume) {
        Configuration global = SystemServer.DISPLAY.configuration();
        send(
                activity,
                item(
                        ActivityRelaunchItem.class,
                        activity,
                        drain(activity.results),
                        drain(activity.newIntents),
                        changes,
                        new MergedConfiguration(global, global)),
                settled(activity, resume));
    }

    /** Delivers the results and intents that wait, then brings the activity to be resumed or paused. */
    static void show(ActivityRecord activity, boolean resume) {
        List<ClientTransactionItem> items = new ArrayList<>();
        if (resume && !activity.results.isEmpty()) {
            items.add(item(ActivityResultItem.class, activity, drain(activity.results)));
        }
        if (resume && !activity.newIntents.isEmpty()) {
            items.add(item(NewIntentItem.class, activity, drain(activity.newIntents), true));
        }
        items.add(resume ? settled(activity, true) : item(StartActivityItem.class, activity));
        send(activity, items.toArray(new ClientTransactionItem[0]));
    }

    static void pause(ActivityRecord activity, boolean userLeaving) {
        send(activity, item(PauseActivityItem.class, activity, activity.finishing, userLeaving));
    }

    static void stop(ActivityRecord activity) {
        send(activity, item(StopActivityItem.class, activity));
    }

    static void destroy(ActivityRecord activity) {
        send(activity, item(DestroyActivityItem.class, activity, true));
    }

    static void topResumed(ActivityRecord activity, boolean onTop) {
        send(activity, item(TopResumedActivityChangeItem.class, activity, onTop));
    }

    static void configure(ActivityRecord activity) {
        send(activity, item(ActivityConfigurationChangeItem.class, activity, SystemServer.DISPLAY.configuration()));
    }

    static void configureProcess() {
        send(null, item(ConfigurationChangeItem.class, null, SystemServer.DISPLAY.configuration()));
    }

    private static ClientTransactionItem settled(ActivityRecord activity, boolean resume) {
        return resume ? item(ResumeActivityItem.class, activity, TOP, true) : item(PauseActivityItem.class, activity);
    }

    /** From Android 15 each item names its activity. Before, the transaction does. */
    private static ClientTransactionItem item(
            Class<? extends ClientTransactionItem> type, ActivityRecord activity, Object... arguments) {
        List<Object> all = new ArrayList<>(Arrays.asList(arguments));
        if (activity != null && Build.VERSION.SDK_INT >= 35) {
            all.add(0, activity.token);
        }
        return Hidden.create(type, all.toArray());
    }

    private static void send(ActivityRecord activity, ClientTransactionItem... items) {
        ClientTransaction transaction =
                Hidden.create(ClientTransaction.class, AppProcess.client(), activity == null ? null : activity.token);
        for (ClientTransactionItem item : items) {
            String old = item instanceof ActivityLifecycleItem ? "setLifecycleStateRequest" : "addCallback";
            Hidden.call(transaction, Build.VERSION.SDK_INT >= 35 ? "addTransactionItem" : old, item);
        }
        Hidden.run(() -> AppProcess.client().scheduleTransaction(transaction));
    }

    private static <T> List<T> drain(List<T> waiting) {
        List<T> taken = new ArrayList<>(waiting);
        waiting.clear();
        return taken;
    }
}
