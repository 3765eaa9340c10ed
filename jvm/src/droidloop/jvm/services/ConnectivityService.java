package droidloop.jvm.services;

import static android.net.NetworkCapabilities.*;

import android.content.Intent;
import android.net.ConnectivityManager;
import android.net.LinkProperties;
import android.net.Network;
import android.net.NetworkCapabilities;
import android.net.NetworkInfo;
import android.net.NetworkRequest;
import android.os.Message;
import android.os.Messenger;
import android.os.Parcelable;
import droidloop.jvm.Hidden;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.json.JSONObject;

/** One Wi-Fi network, which stands for this computer's, unless airplane mode is on. */
public final class ConnectivityService {
    final NetworkRules rules = new NetworkRules();
    private final Map<NetworkRequest, Messenger> listeners = new HashMap<>();
    private volatile Network network = new Network(100);
    private int lastId = 100;

    synchronized void follow(JSONObject state) {
        boolean airplane = state.optJSONObject("settings")
                .optString("global/airplane_mode_on")
                .equals("1");
        if (airplane == (network == null)) {
            return;
        }
        rules.setOnline(!airplane);
        Network changed = airplane ? network : new Network(++lastId);
        network = airplane ? null : changed;
        listeners
                .keySet()
                .forEach(request -> tell(request, airplane ? "CALLBACK_LOST" : "CALLBACK_AVAILABLE", changed));
        SystemServer.BROADCASTS.sendFromSystem(
                new Intent(Intent.ACTION_AIRPLANE_MODE_CHANGED).putExtra("state", airplane));
        SystemServer.BROADCASTS.sendFromSystem(new Intent(ConnectivityManager.CONNECTIVITY_ACTION)
                .putExtra(ConnectivityManager.EXTRA_NO_CONNECTIVITY, airplane));
    }

    Object getActiveNetwork(Call call) {
        return network;
    }

    Object getAllNetworks(Call call) {
        Network now = network;
        return now == null ? new Network[0] : new Network[] {now};
    }

    Object getActiveNetworkInfo(Call call) {
        NetworkInfo info = new NetworkInfo(ConnectivityManager.TYPE_WIFI, 0, "WIFI", "");
        info.setDetailedState(NetworkInfo.DetailedState.CONNECTED, null, null);
        info.setIsAvailable(true);
        return network == null ? null : info;
    }

    Object getNetworkInfoForUid(Call call) {
        return getActiveNetworkInfo(call);
    }

    Object getNetworkCapabilities(Call call) {
        return isCurrent(call) ? capabilities() : null;
    }

    Object getLinkProperties(Call call) {
        return isCurrent(call) ? new LinkProperties() : null;
    }

    Object requestNetwork(Call call) {
        return listenForNetwork(call);
    }

    synchronized Object listenForNetwork(Call call) {
        NetworkCapabilities wanted = call.first(NetworkCapabilities.class);
        NetworkRequest request = new NetworkRequest(
                wanted == null ? capabilities() : wanted,
                ConnectivityManager.TYPE_NONE,
                ++lastId,
                NetworkRequest.Type.LISTEN);
        listeners.put(request, call.first(Messenger.class));
        if (network != null) {
            tell(request, "CALLBACK_AVAILABLE", network);
        }
        return request;
    }

    synchronized void releaseNetworkRequest(Call call) {
        listeners.remove(call.<NetworkRequest>at(0));
    }

    private boolean isCurrent(Call call) {
        return network != null && network.equals(call.at(0));
    }

    private void tell(NetworkRequest request, String callback, Network about) {
        if (request.canBeSatisfiedBy(capabilities())) {
            Message message = Message.obtain(null, Hidden.<Integer>get(ConnectivityManager.class, callback));
            for (Parcelable value : List.of(request, about, capabilities(), new LinkProperties())) {
                message.getData().putParcelable(value.getClass().getSimpleName(), value);
            }
            Hidden.run(() -> listeners.get(request).send(message));
        }
    }

    private static NetworkCapabilities capabilities() {
        NetworkCapabilities all = new NetworkCapabilities().addTransportType(TRANSPORT_WIFI);
        List.of(
                        NET_CAPABILITY_INTERNET,
                        NET_CAPABILITY_VALIDATED,
                        NET_CAPABILITY_NOT_METERED,
                        NET_CAPABILITY_NOT_ROAMING,
                        NET_CAPABILITY_NOT_SUSPENDED,
                        NET_CAPABILITY_NOT_CONGESTED,
                        NET_CAPABILITY_FOREGROUND,
                        NET_CAPABILITY_NOT_VCN_MANAGED)
                .forEach(all::addCapability);
        return all;
    }
}
