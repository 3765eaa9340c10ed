package droidloop.jvm.services;

import android.app.Notification;
import android.app.NotificationChannel;
import android.app.PendingIntent;
import android.content.Intent;
import android.content.pm.ParceledListSlice;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Device;
import droidloop.jvm.Hidden;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.json.JSONObject;

/** Notifications. The device keeps them, so that they outlive this process. Channels end with it. */
final class PostedNotifications {
    private final Map<String, NotificationChannel> channels = new ConcurrentHashMap<>();
    private final Map<String, PendingIntent> contentIntents = new ConcurrentHashMap<>();
    private volatile boolean allowed;

    void follow(JSONObject state) {
        allowed = state.optBoolean("may_notify");
    }

    boolean areNotificationsEnabled(Call call) {
        return allowed;
    }

    void createNotificationChannels(Call call) {
        for (Object channel : call.first(ParceledListSlice.class).getList()) {
            channels.putIfAbsent(((NotificationChannel) channel).getId(), (NotificationChannel) channel);
        }
    }

    Object getNotificationChannel(Call call) {
        return channels.get(call.<String>at(3));
    }

    Object getNotificationChannels(Call call) {
        return new ParceledListSlice<>(new ArrayList<>(channels.values()));
    }

    void enqueueNotificationWithTag(Call call) {
        Notification notification = call.first(Notification.class);
        String tag = call.at(2);
        int id = call.at(3);
        List<String> actions = new ArrayList<>();
        for (Notification.Action action : notification.actions == null ? new Notification.Action[0] : notification.actions) {
            actions.add(String.valueOf(action.title));
        }
        PendingIntent content = notification.contentIntent;
        if (content != null) {
            contentIntents.put(id + "|" + tag, content);
        }
        Device.send("notify", "number", id, "tag", tag, "channel", notification.getChannelId(), "actions", actions,
                "title", text(notification, Notification.EXTRA_TITLE), "text", text(notification, Notification.EXTRA_TEXT),
                "auto_cancel", (notification.flags & Notification.FLAG_AUTO_CANCEL) != 0,
                "opens", content == null ? null : Device.object(
                        "key", id + "|" + tag, "is_activity", content.isActivity(), "uri", content.getIntent().toUri(0)));
    }

    void cancelNotificationWithTag(Call call) {
        Device.send("cancel_notification", "number", call.at(3), "tag", call.at(2));
    }

    void cancelAllNotifications(Call call) {
        Device.send("cancel_notification", "number", null, "tag", null);
    }

    /** In a later process than the one that posted it, the intent has only the extras that fit into a URI. */
    void open(JSONObject message) {
        PendingIntent content = contentIntents.get(message.optString("key"));
        AppProcess.MAIN.post(() -> Hidden.run(() -> {
            if (content != null) {
                content.send();
            } else if (message.optBoolean("is_activity")) {
                Intent intent = Intent.parseUri(message.optString("uri"), 0);
                SystemServer.STARTER.start(intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK), null, null, -1);
            } else {
                AppProcess.context().sendBroadcast(Intent.parseUri(message.optString("uri"), 0));
            }
        }));
    }

    private static String text(Notification notification, String key) {
        CharSequence text = notification.extras.getCharSequence(key);
        return text == null ? null : text.toString();
    }
}
