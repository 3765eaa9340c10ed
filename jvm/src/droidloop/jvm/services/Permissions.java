package droidloop.jvm.services;

import android.content.pm.PackageManager;
import droidloop.jvm.Device;
import java.util.List;
import org.json.JSONObject;

/** The app has each permission that it asks for in its manifest, except the runtime ones that the device withholds. */
public final class Permissions {
    private volatile List<String> withheld = List.of();
    private volatile List<String> deniedOnce = List.of();

    void follow(JSONObject state) {
        withheld = Device.list(state, "withheld");
        deniedOnce = Device.list(state, "denied_once");
    }

    public int check(String permission) {
        boolean granted =
                SystemServer.PACKAGES.requestedPermissions().contains(permission) && !withheld.contains(permission);
        return granted ? PackageManager.PERMISSION_GRANTED : PackageManager.PERMISSION_DENIED;
    }

    public boolean needsRationale(String permission) {
        return withheld.contains(permission) && deniedOnce.contains(permission);
    }

    int checkPermission(Call call) {
        return check(call.at(0));
    }

    int checkPermissionForDevice(Call call) {
        return check(call.at(0));
    }
}
