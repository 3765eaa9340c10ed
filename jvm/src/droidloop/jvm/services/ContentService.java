package droidloop.jvm.services;

import android.database.IContentObserver;
import android.net.Uri;
import droidloop.jvm.Hidden;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tells content observers of changes. */
public final class ContentService {
    private record Registration(Uri uri, boolean descendants, IContentObserver observer) {
        boolean covers(Uri changed) {
            List<String> watched = uri.getPathSegments();
            List<String> path = changed.getPathSegments();
            int shared = Math.min(watched.size(), path.size());
            return Objects.equals(uri.getAuthority(), changed.getAuthority())
                    && watched.subList(0, shared).equals(path.subList(0, shared))
                    && (descendants || path.size() <= watched.size());
        }
    }

    private final List<Registration> registrations = new CopyOnWriteArrayList<>();

    void registerContentObserver(Call call) {
        registrations.add(new Registration(call.at(0), call.at(1), call.at(2)));
    }

    void unregisterContentObserver(Call call) {
        registrations.removeIf(each -> each.observer == call.at(0));
    }

    void notifyChange(Call call) {
        IContentObserver skipped = call.<Boolean>at(2) ? null : call.at(1);
        for (Uri uri : call.first(Uri[].class)) {
            changed(uri, skipped, call.at(3));
        }
    }

    void changed(Uri uri, IContentObserver skipped, int flags) {
        for (Registration each : registrations) {
            if (each.observer != skipped && each.covers(uri)) {
                Hidden.run(() -> each.observer.onChangeEtc(false, new Uri[] {uri}, flags, 0));
            }
        }
    }
}
