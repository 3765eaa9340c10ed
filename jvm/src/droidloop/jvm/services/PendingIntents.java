package droidloop.jvm.services;

import android.app.ActivityManager;
import android.app.PendingIntent;
import android.content.IIntentReceiver;
import android.content.IIntentSender;
import android.content.Intent;
import android.os.Bundle;
import android.os.IBinder;
import android.os.Process;
import droidloop.jvm.AppProcess;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What stands behind each {@code PendingIntent}. They end with the process. */
public final class PendingIntents {
    private static final int CONTROL_FLAGS =
            PendingIntent.FLAG_NO_CREATE | PendingIntent.FLAG_CANCEL_CURRENT | PendingIntent.FLAG_UPDATE_CURRENT;

    private record Key(int kind, int request, Intent.FilterComparison intent, int flags) {}

    private static final class Sender extends IIntentSender.Stub {
        Key key;
        Intent[] intents;

        @Override
        public void send(
                int code,
                Intent fillIn,
                String type,
                IBinder token,
                IIntentReceiver finished,
                String permission,
                Bundle options) {
            SystemServer.PENDING_INTENTS.send(this, fillIn, finished, null, null, -1);
        }
    }

    private final Map<Key, Sender> senders = new HashMap<>();

    synchronized Object getIntentSenderWithFeature(Call call) {
        Intent[] intents =
                Stream.of(call.first(Intent[].class)).map(Binders::copy).toArray(Intent[]::new);
        int flags = call.at(8);
        Key key = new Key(
                call.at(0),
                call.at(5),
                new Intent.FilterComparison(intents[intents.length - 1]),
                flags & ~CONTROL_FLAGS);
        if ((flags & PendingIntent.FLAG_CANCEL_CURRENT) != 0) {
            senders.remove(key);
        }
        Sender sender = senders.get(key);
        if (sender == null && (flags & PendingIntent.FLAG_NO_CREATE) == 0) {
            sender = new Sender();
            sender.key = key;
            sender.intents = intents;
            senders.put(key, sender);
        } else if (sender != null && (flags & PendingIntent.FLAG_UPDATE_CURRENT) != 0) {
            sender.intents = intents;
        }
        return sender;
    }

    synchronized void cancelIntentSender(Call call) {
        senders.values().remove(call.<Object>at(0));
    }

    Object getInfoForIntentSender(Call call) {
        Key key = call.<Sender>at(0).key;
        return new ActivityManager.PendingIntentInfo(
                AppProcess.packageName, Process.myUid(), (key.flags & PendingIntent.FLAG_IMMUTABLE) != 0, key.kind);
    }

    Object getIntentForIntentSender(Call call) {
        Intent[] intents = call.<Sender>at(0).intents;
        return new Intent(intents[intents.length - 1]);
    }

    int sendIntentSender(Call call) {
        return send(call.at(1), call.first(Intent.class), call.first(IIntentReceiver.class), null, null, -1);
    }

    int startActivityIntentSender(Call call) {
        return send(call.at(1), call.first(Intent.class), null, call.at(5), call.at(6), call.at(7));
    }

    private int send(Sender sender, Intent fillIn, IIntentReceiver finished, IBinder source, String who, int request) {
        synchronized (this) {
            if (senders.get(sender.key) != sender) {
                return ActivityManager.START_CANCELED;
            }
            if ((sender.key.flags & PendingIntent.FLAG_ONE_SHOT) != 0) {
                senders.remove(sender.key);
            }
        }
        Intent[] intents = sender.intents;
        Intent intent = new Intent(intents[intents.length - 1]);
        if (fillIn != null && (sender.key.flags & PendingIntent.FLAG_IMMUTABLE) == 0) {
            intent.fillIn(fillIn, sender.key.flags);
        }
        switch (sender.key.kind) {
            case ActivityManager.INTENT_SENDER_ACTIVITY -> {
                Stream.of(intents)
                        .limit(intents.length - 1)
                        .forEach(below -> SystemServer.STARTER.start(below, null, null, -1));
                return SystemServer.STARTER.start(intent, source, who, request);
            }
            case ActivityManager.INTENT_SENDER_BROADCAST -> SystemServer.BROADCASTS.send(
                    intent, Broadcasts.Sender.APP, finished != null, Broadcasts.Result.NONE, finished);
            default -> SystemServer.SERVICES.start(intent);
        }
        return ActivityManager.START_SUCCESS;
    }
}
