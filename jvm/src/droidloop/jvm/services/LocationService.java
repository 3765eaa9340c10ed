package droidloop.jvm.services;

import android.location.ILocationCallback;
import android.location.ILocationListener;
import android.location.Location;
import android.location.LocationManager;
import android.os.SystemClock;
import droidloop.jvm.Hidden;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.json.JSONArray;
import org.json.JSONObject;

/** Location providers that know only the positions of the device's test providers. Permissions are not checked. */
final class LocationService {
    private static final List<String> PROVIDERS = List.of(
            LocationManager.GPS_PROVIDER, LocationManager.NETWORK_PROVIDER, LocationManager.FUSED_PROVIDER, LocationManager.PASSIVE_PROVIDER);
    private static final float ACCURACY_METRES = 5;

    private final Map<ILocationListener, String> listeners = new HashMap<>();
    private JSONObject positions = new JSONObject();

    synchronized void follow(JSONObject state) {
        JSONObject before = positions;
        positions = state.optJSONObject("locations");
        listeners.forEach((listener, provider) -> {
            Location location = locate(provider);
            if (location != null && !positions.optString(location.getProvider()).equals(before.optString(location.getProvider()))) {
                Hidden.run(() -> listener.onLocationChanged(List.of(location), null));
            }
        });
    }

    synchronized void registerLocationListener(Call call) {
        listeners.put(call.first(ILocationListener.class), call.at(0));
    }

    synchronized void unregisterLocationListener(Call call) {
        listeners.remove(call.first(ILocationListener.class));
    }

    synchronized Object getLastLocation(Call call) {
        return locate(call.at(0));
    }

    synchronized Object getCurrentLocation(Call call) {
        Hidden.run(() -> call.first(ILocationCallback.class).onLocation(locate(call.at(0))));
        return null;
    }

    boolean isLocationEnabledForUser(Call call) {
        return true;
    }

    boolean isProviderEnabledForUser(Call call) {
        return hasProvider(call);
    }

    boolean hasProvider(Call call) {
        return PROVIDERS.contains(call.<String>at(0));
    }

    Object getAllProviders(Call call) {
        return new ArrayList<>(PROVIDERS);
    }

    Object getProviders(Call call) {
        return getAllProviders(call);
    }

    Object getBestProvider(Call call) {
        return LocationManager.FUSED_PROVIDER;
    }

    /** Null while that provider has no position. */
    private Location locate(String provider) {
        String source = provider.equals(LocationManager.PASSIVE_PROVIDER) ? LocationManager.GPS_PROVIDER : provider;
        JSONArray position = positions.optJSONArray(source);
        if (position == null) {
            return null;
        }
        Location location = new Location(source);
        location.setLatitude(position.optDouble(0));
        location.setLongitude(position.optDouble(1));
        location.setAccuracy(ACCURACY_METRES);
        location.setTime(System.currentTimeMillis());
        location.setElapsedRealtimeNanos(SystemClock.elapsedRealtimeNanos());
        location.setMock(true);
        return location;
    }
}
