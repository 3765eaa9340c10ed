package dev.probe;

import static dev.probe.App.say;

import android.app.Service;
import android.content.BroadcastReceiver;
import android.content.ContentProvider;
import android.content.ContentValues;
import android.content.Context;
import android.content.Intent;
import android.database.Cursor;
import android.database.MatrixCursor;
import android.net.Uri;
import android.os.Binder;
import android.os.IBinder;

/** The components that have no screen. */
public class Parts {
    public static class Worker extends Service {
        static class Local extends Binder {}

        @Override
        public void onCreate() {
            say("Worker.create");
        }

        @Override
        public int onStartCommand(Intent intent, int flags, int id) {
            say("Worker.start " + id);
            return START_NOT_STICKY;
        }

        @Override
        public IBinder onBind(Intent intent) {
            say("Worker.bind");
            return new Local();
        }

        @Override
        public boolean onUnbind(Intent intent) {
            say("Worker.unbind");
            return false;
        }

        @Override
        public void onDestroy() {
            say("Worker.destroy");
        }
    }

    public static class Listener extends BroadcastReceiver {
        @Override
        public void onReceive(Context context, Intent intent) {
            setResultCode(getResultCode() + 1);
        }
    }

    public static class Words extends ContentProvider {
        private int count;

        @Override
        public boolean onCreate() {
            say("Words.create");
            return true;
        }

        @Override
        public Uri insert(Uri uri, ContentValues values) {
            count++;
            getContext().getContentResolver().notifyChange(uri, null);
            return uri;
        }

        @Override
        public Cursor query(Uri uri, String[] columns, String selection, String[] arguments, String order) {
            MatrixCursor rows = new MatrixCursor(new String[] {"_id"});
            for (int id = 0; id < count; id++) {
                rows.addRow(new Object[] {id});
            }
            return rows;
        }

        @Override
        public String getType(Uri uri) {
            return null;
        }

        @Override
        public int delete(Uri uri, String selection, String[] arguments) {
            return 0;
        }

        @Override
        public int update(Uri uri, ContentValues values, String selection, String[] arguments) {
            return 0;
        }
    }
}
