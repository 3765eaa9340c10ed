package dev.inbox;

import android.app.Activity;
import android.app.Notification;
import android.app.NotificationChannel;
import android.app.NotificationManager;
import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.location.LocationManager;
import android.os.Bundle;
import android.widget.Button;
import android.widget.LinearLayout;
import android.widget.TextView;

/** Shows whatever reaches it: a share, a broadcast, a notification's intent or a location. */
public class MainActivity extends Activity {
    public static class Echo extends BroadcastReceiver {
        @Override
        public void onReceive(Context context, Intent intent) {
            setResult(intent.getIntExtra("number", 0) + 1, intent.getStringExtra("text"), null);
        }
    }

    public static class Hidden extends Echo {}

    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        TextView shown = new TextView(this);
        shown.setText("Got " + getIntent().getStringExtra(Intent.EXTRA_TEXT));
        Button remind = new Button(this);
        remind.setText("Remind");
        remind.setOnClickListener(view -> remind());
        LinearLayout column = new LinearLayout(this);
        column.setOrientation(LinearLayout.VERTICAL);
        column.setPadding(0, 400, 0, 0);
        column.addView(shown);
        column.addView(remind);
        setContentView(column);
        registerReceiver(new Echo(), new IntentFilter("dev.inbox.LIVE"), RECEIVER_EXPORTED);
        registerReceiver(new Echo(), new IntentFilter("dev.inbox.PRIVATE"), RECEIVER_NOT_EXPORTED);
        getSystemService(LocationManager.class).requestLocationUpdates(LocationManager.GPS_PROVIDER, 0, 0,
                place -> shown.setText("At " + place.getLatitude() + " " + place.getLongitude()));
    }

    private void remind() {
        NotificationManager manager = getSystemService(NotificationManager.class);
        manager.createNotificationChannel(new NotificationChannel("reminders", "Reminders", NotificationManager.IMPORTANCE_DEFAULT));
        Intent intent = new Intent(this, MainActivity.class).setAction("remind").putExtra(Intent.EXTRA_TEXT, "the reminder");
        PendingIntent open = PendingIntent.getActivity(this, 0, intent, PendingIntent.FLAG_IMMUTABLE);
        manager.notify(7, new Notification.Builder(this, "reminders")
                .setSmallIcon(android.R.drawable.ic_dialog_info)
                .setContentTitle("Tea (green)")
                .setContentText("Two for one")
                .setContentIntent(open)
                .setAutoCancel(true)
                .addAction(new Notification.Action.Builder(null, "Buy", open).build())
                .build());
    }
}
