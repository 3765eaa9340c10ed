package droidloop.jvm.services;

import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.PackageParser;
import android.content.pm.ProviderInfo;
import android.content.pm.ResolveInfo;
import android.content.pm.Signature;
import android.content.pm.SigningDetails;
import android.content.pm.SigningInfo;
import android.content.res.ApkAssets;
import android.content.res.XmlResourceParser;
import android.os.Build;
import android.os.Process;
import android.util.ArraySet;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Hidden;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.json.JSONException;
import org.json.JSONObject;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowPackageManager;
import org.robolectric.shadows.ShadowPackageParser;

/** Reads the app's APK into Robolectric's package manager, which answers the app's own questions. */
public final class PackageService {
    private static final int DETAILS = PackageManager.GET_META_DATA | PackageManager.GET_URI_PERMISSION_PATTERNS;
    private static final List<String> FEATURES = List.of(
            PackageManager.FEATURE_TOUCHSCREEN,
            PackageManager.FEATURE_FAKETOUCH,
            PackageManager.FEATURE_WIFI,
            PackageManager.FEATURE_SCREEN_PORTRAIT,
            PackageManager.FEATURE_SCREEN_LANDSCAPE,
            PackageManager.FEATURE_LOCATION,
            PackageManager.FEATURE_LOCATION_GPS);

    private volatile PackageInfo app;
    private volatile File sharedStorage = new File("sdcard");

    public ApplicationInfo install(JSONObject facts) throws JSONException {
        String apk = facts.getString("apk");
        String data = facts.getString("data");
        PackageParser.Package parsed = ShadowPackageParser.callParsePackage(Path.of(apk));
        ShadowPackageManager packages = Shadow.extract(manager());
        packages.addPackageInternal(parsed);
        FEATURES.forEach(feature -> packages.setSystemFeature(feature, true));
        PackageInfo installed = packages.getInternalMutablePackageInfo(parsed.packageName);
        installed.firstInstallTime = facts.optLong("installed_ms");
        installed.lastUpdateTime = facts.optLong("updated_ms");
        installed.signatures = new Signature[] {new Signature(facts.optString("certificate"))};
        installed.signingInfo = new SigningInfo(new SigningDetails(
                installed.signatures, SigningDetails.SignatureSchemeVersion.SIGNING_BLOCK_V2, new ArraySet<>(), null));
        ApplicationInfo info = installed.applicationInfo;
        info.uid = Process.myUid();
        info.sourceDir = info.publicSourceDir = apk;
        info.dataDir = info.credentialProtectedDataDir = data;
        info.deviceProtectedDataDir = Path.of(data, "device_protected").toString();
        info.nativeLibraryDir = Path.of(apk).resolveSibling("lib").toString();
        info.setEnableOnBackInvokedCallback(usesBackCallbacks(apk, info));
        Stream.<ComponentInfo[]>of(installed.activities, installed.services, installed.receivers, installed.providers)
                .filter(components -> components != null)
                .flatMap(Stream::of)
                .forEach(component -> component.applicationInfo = info);
        sharedStorage = new File(facts.getString("external"));
        app = installed;
        return info;
    }

    public File sharedStorage() {
        return sharedStorage;
    }

    /** Those of the app's main process, in the order in which Android creates them. */
    public List<ProviderInfo> providers() {
        List<ProviderInfo> providers = new ArrayList<>(app.providers == null ? List.of() : List.of(app.providers));
        providers.removeIf(
                provider -> !provider.enabled || !provider.processName.equals(app.applicationInfo.processName));
        providers.sort(Comparator.comparingInt(provider -> -provider.initOrder));
        return providers;
    }

    List<String> requestedPermissions() {
        return app == null || app.requestedPermissions == null ? List.of() : List.of(app.requestedPermissions);
    }

    /** Null if the app has no such activity. */
    ActivityInfo activity(Intent intent) {
        if (intent.getComponent() != null) {
            return found(() -> manager().getActivityInfo(intent.getComponent(), DETAILS));
        }
        List<ResolveInfo> matches =
                manager().queryIntentActivities(intent, PackageManager.MATCH_DEFAULT_ONLY | DETAILS);
        return matches.isEmpty() ? null : matches.get(0).activityInfo;
    }

    static PackageManager manager() {
        return AppProcess.context().getPackageManager();
    }

    Object getApplicationInfo(Call call) {
        return app != null && app.packageName.equals(call.at(0)) ? app.applicationInfo : null;
    }

    Object getPackageInfo(Call call) {
        return app != null && app.packageName.equals(call.at(0)) ? app : null;
    }

    Object getActivityInfo(Call call) {
        return found(() -> manager().getActivityInfo(call.first(ComponentName.class), DETAILS));
    }

    Object getServiceInfo(Call call) {
        return found(() -> manager().getServiceInfo(call.first(ComponentName.class), DETAILS));
    }

    Object hasSystemFeature(Call call) {
        return FEATURES.contains(call.<String>at(0));
    }

    /** The parser that Robolectric uses is older than this attribute. From Android 16 it is true by default. */
    private static boolean usesBackCallbacks(String apk, ApplicationInfo info) {
        return Hidden.attempt(() -> {
            try (XmlResourceParser manifest = ApkAssets.loadFromPath(apk).openXml("AndroidManifest.xml")) {
                while (manifest.next() != XmlResourceParser.END_DOCUMENT
                        && !"application".equals(manifest.getName())) {}
                boolean byDefault = Math.min(Build.VERSION.SDK_INT, info.targetSdkVersion) >= 36;
                return manifest.getAttributeBooleanValue(
                        "http://schemas.android.com/apk/res/android", "enableOnBackInvokedCallback", byDefault);
            }
        });
    }

    private static <T> T found(Hidden.Work<T> lookUp) {
        return Hidden.attempt(() -> {
            try {
                return lookUp.run();
            } catch (PackageManager.NameNotFoundException missing) {
                return null;
            }
        });
    }
}
