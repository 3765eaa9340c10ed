package droidloop.jvm.services;

import android.app.ActivityManager;
import android.content.Context;
import android.content.IIntentReceiver;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ActivityInfo;
import android.content.pm.PackageManager;
import android.content.res.CompatibilityInfo;
import android.os.BatteryManager;
import android.os.Bundle;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Device;
import droidloop.jvm.Hidden;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.json.JSONObject;

/** Delivers broadcasts to the app's registered receivers and to those in its manifest. */
public final class Broadcasts {
    /** Who sent it. Only the shell is kept from receivers that are not exported. */
    enum Sender {
        APP,
        SYSTEM,
        SHELL
    }

    record Result(int code, String data, Bundle extras) {
        static final Result NONE = new Result(-1, null, null);
    }

    private record Registration(IIntentReceiver receiver, IntentFilter filter, boolean exported) {}

    /** It has either a registered receiver or one from the manifest. */
    private record Target(int priority, IIntentReceiver receiver, ActivityInfo info) {}

    private record Ordered(Intent intent, Deque<Target> targets, Result first, IIntentReceiver last) {}

    private final List<Registration> registrations = new ArrayList<>();
    /** Ordered broadcasts go one at a time. The first is under way. */
    private final Deque<Ordered> queue = new ArrayDeque<>();

    synchronized Object registerReceiverWithFeature(Call call) {
        IIntentReceiver receiver = call.first(IIntentReceiver.class);
        if (receiver != null) {
            boolean exported = (call.nth(int.class, 1) & Context.RECEIVER_NOT_EXPORTED) == 0;
            registrations.add(new Registration(receiver, new IntentFilter(call.first(IntentFilter.class)), exported));
            tellDevice();
        }
        return call.first(IntentFilter.class).hasAction(Intent.ACTION_BATTERY_CHANGED) ? mainsPower() : null;
    }

    synchronized void unregisterReceiver(Call call) {
        registrations.removeIf(each -> each.receiver == call.at(0));
        tellDevice();
    }

    /** For {@code dumpsys}: each registered action, and whether any of its receivers is exported. */
    private void tellDevice() {
        Map<String, Boolean> actions = new HashMap<>();
        for (Registration each : registrations) {
            for (int at = 0; at < each.filter.countActions(); at++) {
                actions.merge(each.filter.getAction(at), each.exported, Boolean::logicalOr);
            }
        }
        Device.send("receivers", "actions", actions);
    }

    void sendFromShell(JSONObject message) {
        Intent intent = ShellIntents.parse(Device.list(message, "arguments"));
        IIntentReceiver last = new IIntentReceiver.Stub() {
            @Override
            public void performReceive(Intent sent, int code, String data, Bundle extras, boolean ordered, boolean sticky, int user) {
                Device.send("reply", "id", message.opt("id"), "answer", Device.object("code", code, "data", data));
            }
        };
        // After the application has been created, if the process is new.
        AppProcess.MAIN.post(() -> send(intent, Sender.SHELL, true, new Result(0, null, null), last));
    }

    int broadcastIntentWithFeature(Call call) {
        Result first = new Result(call.at(5), call.at(6), call.at(7));
        send(call.first(Intent.class), Sender.APP, call.first(boolean.class), first, call.first(IIntentReceiver.class));
        return ActivityManager.BROADCAST_SUCCESS;
    }

    void sendFromSystem(Intent intent) {
        send(intent, Sender.SYSTEM, false, Result.NONE, null);
    }

    /** {@code last}, which may be null, gets the final result. */
    synchronized void send(Intent intent, Sender sender, boolean ordered, Result first, IIntentReceiver last) {
        Deque<Target> targets = new ArrayDeque<>(targets(intent, sender));
        if (ordered) {
            queue.add(new Ordered(Binders.copy(intent), targets, first, last));
            if (queue.size() == 1) {
                next(first);
            }
            return;
        }
        targets.forEach(target -> deliver(target, intent, first, false));
        if (last != null) {
            deliver(new Target(0, last, null), intent, first, false);
        }
    }

    synchronized void finishReceiver(Call call) {
        if (!queue.isEmpty()) {
            if (call.first(boolean.class)) {
                queue.peek().targets.clear();
            }
            next(new Result(call.at(1), call.at(2), call.at(3)));
        }
    }

    private void next(Result result) {
        Ordered broadcast = queue.peek();
        if (!broadcast.targets.isEmpty()) {
            deliver(broadcast.targets.poll(), broadcast.intent, result, true);
            return;
        }
        queue.remove();
        if (broadcast.last != null) {
            deliver(new Target(0, broadcast.last, null), broadcast.intent, result, false);
        }
        if (!queue.isEmpty()) {
            next(queue.peek().first);
        }
    }

    /** Since Android 8 a receiver in the manifest hears only what is addressed to its app. */
    private List<Target> targets(Intent intent, Sender sender) {
        List<Target> targets = new ArrayList<>();
        boolean forThisApp = intent.getPackage() == null || intent.getPackage().equals(AppProcess.packageName);
        for (Registration each : registrations) {
            if (forThisApp
                    && intent.getComponent() == null
                    && (each.exported || sender != Sender.SHELL)
                    && each.filter.match(AppProcess.context().getContentResolver(), intent, true, "Broadcasts") >= 0) {
                targets.add(new Target(each.filter.getPriority(), each.receiver, null));
            }
        }
        if (intent.getComponent() != null || intent.getPackage() != null) {
            PackageService.manager().queryBroadcastReceivers(intent, PackageManager.GET_META_DATA).stream()
                    .filter(found -> found.activityInfo.exported || sender != Sender.SHELL)
                    .forEach(found -> targets.add(new Target(found.priority, null, found.activityInfo)));
        }
        targets.sort(Comparator.comparingInt(target -> -target.priority));
        return targets;
    }

    /** What Android reports on a device with no battery. */
    private static Intent mainsPower() {
        return new Intent(Intent.ACTION_BATTERY_CHANGED)
                .putExtra(BatteryManager.EXTRA_PRESENT, false)
                .putExtra(BatteryManager.EXTRA_PLUGGED, BatteryManager.BATTERY_PLUGGED_AC)
                .putExtra(BatteryManager.EXTRA_STATUS, BatteryManager.BATTERY_STATUS_UNKNOWN)
                .putExtra(BatteryManager.EXTRA_LEVEL, 100)
                .putExtra(BatteryManager.EXTRA_SCALE, 100);
    }

    private static void deliver(Target target, Intent original, Result result, boolean ordered) {
        Intent intent = Binders.copy(original);
        int state = ActivityManager.PROCESS_STATE_TOP;
        Hidden.run(() -> {
            if (target.info == null) {
                AppProcess.client()
                        .scheduleRegisteredReceiver(
                                target.receiver,
                                intent,
                                result.code,
                                result.data,
                                result.extras,
                                ordered,
                                false,
                                !ordered,
                                0,
                                state,
                                -1,
                                null);
            } else {
                AppProcess.client()
                        .scheduleReceiver(
                                intent.setComponent(target.info.getComponentName()),
                                target.info,
                                CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO,
                                result.code,
                                result.data,
                                result.extras,
                                ordered,
                                !ordered,
                                0,
                                state,
                                -1,
                                null);
            }
        });
    }
}
