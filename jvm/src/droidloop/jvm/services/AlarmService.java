package droidloop.jvm.services;

import android.app.AlarmManager;
import android.app.IAlarmCompleteListener;
import android.app.IAlarmListener;
import android.app.PendingIntent;
import android.os.SystemClock;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Hidden;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Alarms. Each goes off on time, while the app's process lives. */
final class AlarmService {
    private record Alarm(Runnable ring, AlarmManager.AlarmClockInfo clock) {}

    /** By pending intent or listener. */
    private final Map<Object, Alarm> alarms = new ConcurrentHashMap<>();

    void set(Call call) {
        remove(call);
        Object target = target(call);
        int type = call.first(int.class);
        long now = type == AlarmManager.RTC || type == AlarmManager.RTC_WAKEUP
                ? System.currentTimeMillis()
                : SystemClock.elapsedRealtime();
        long interval = call.nth(long.class, 2);
        Runnable ring = new Runnable() {
            @Override
            public void run() {
                if (interval > 0) {
                    // Android repeats nothing more often than this.
                    AppProcess.MAIN.postDelayed(this, Math.max(interval, 60_000));
                } else {
                    alarms.remove(target);
                }
                deliver(target);
            }
        };
        alarms.put(target, new Alarm(ring, call.first(AlarmManager.AlarmClockInfo.class)));
        AppProcess.MAIN.postDelayed(ring, Math.min(call.first(long.class) - now, Long.MAX_VALUE / 2));
    }

    void remove(Call call) {
        Alarm alarm = alarms.remove(target(call));
        if (alarm != null) {
            AppProcess.MAIN.removeCallbacks(alarm.ring);
        }
    }

    boolean canScheduleExactAlarms(Call call) {
        return SystemServer.PACKAGES.requestedPermissions().stream().anyMatch(name -> name.endsWith("_EXACT_ALARM"));
    }

    Object getNextAlarmClock(Call call) {
        return alarms.values().stream()
                .map(Alarm::clock)
                .filter(Objects::nonNull)
                .min(Comparator.comparingLong(AlarmManager.AlarmClockInfo::getTriggerTime))
                .orElse(null);
    }

    private static Object target(Call call) {
        PendingIntent intent = call.first(PendingIntent.class);
        return intent != null ? intent : call.first(IAlarmListener.class);
    }

    private static void deliver(Object target) {
        if (target instanceof IAlarmListener listener) {
            Hidden.run(() -> listener.doAlarm(Binders.proxy(IAlarmCompleteListener.class)));
            return;
        }
        try {
            ((PendingIntent) target).send();
        } catch (PendingIntent.CanceledException cancelled) {
            // Cancelling the intent cancels its alarms.
        }
    }
}
