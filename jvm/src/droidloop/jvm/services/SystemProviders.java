package droidloop.jvm.services;

import android.app.ContentProviderHolder;
import android.content.ContentProvider;
import android.content.ContentValues;
import android.content.pm.ProviderInfo;
import android.database.Cursor;
import android.database.MatrixCursor;
import android.net.Uri;
import android.util.Log;
import droidloop.jvm.AppProcess;
import java.util.Set;

/** The providers that every phone has. Here they are empty, and stay so. */
final class SystemProviders {
    private static final Set<String> AUTHORITIES =
            Set.of("call_log", "com.android.calendar", "com.android.contacts", "contacts", "downloads", "media", "sms");

    /** The app's own providers are found in its process, without this call. */
    Object getContentProvider(Call call) {
        String authority = call.at(2);
        if (!AUTHORITIES.contains(authority)) {
            return null;
        }
        Log.w("JvmDevice", "The JVM device's provider \"" + authority + "\" is empty, and stores nothing.");
        ProviderInfo info = new ProviderInfo();
        info.authority = info.name = authority;
        info.packageName = "android";
        info.applicationInfo = AppProcess.context().getApplicationInfo();
        Empty provider = new Empty();
        provider.attachInfo(AppProcess.context(), info);
        ContentProviderHolder holder = new ContentProviderHolder(info);
        holder.provider = provider.getIContentProvider();
        holder.noReleaseNeeded = true;
        return holder;
    }

    private static final class Empty extends ContentProvider {
        @Override
        public boolean onCreate() {
            return true;
        }

        @Override
        public Cursor query(Uri uri, String[] columns, String selection, String[] arguments, String order) {
            return new MatrixCursor(columns == null ? new String[] {"_id"} : columns);
        }

        @Override
        public String getType(Uri uri) {
            return null;
        }

        @Override
        public Uri insert(Uri uri, ContentValues values) {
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
