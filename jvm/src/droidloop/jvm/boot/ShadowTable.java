package droidloop.jvm.boot;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Predicate;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.robolectric.internal.ShadowProvider;

/** Which class has which shadow: Robolectric's own, less those for code that can run here, plus ours. */
final class ShadowTable implements ShadowProvider {
    private static final String OUR_PACKAGE = "droidloop.jvm.shadows.";

    /** Classes that run as Android wrote them. A name that ends in a dot is a package. */
    private static final List<String> UNSHADOWED = List.of(
            "android.widget.", "android.view.accessibility.", "android.preference.", "com.android.internal.app.",
            "com.android.internal.policy.",
            "android.app.Activity", "android.app.ActivityGroup", "android.app.ActivityManagerNative",
            "android.app.ActivityTaskManager", "android.app.AlertDialog", "android.app.Application",
            "android.app.DatePickerDialog", "android.app.Dialog", "android.app.Instrumentation",
            "android.app.IntentService", "android.app.PendingIntent", "android.app.ProgressDialog",
            "android.app.QueuedWork", "android.app.Service", "android.app.SharedPreferencesImpl.EditorImpl",
            "android.app.SystemServiceRegistry", "android.app.TabActivity",
            "android.app.TimePickerDialog", "android.app.job.JobService",
            "android.app.NotificationManager", "android.app.AlarmManager", "android.app.LocaleManager", "android.compat.Compatibility",
            "android.app.ActivityManager.AppTask",
            "android.content.AsyncQueryHandler", "android.content.AsyncTaskLoader", "android.content.BroadcastReceiver",
            "android.content.BroadcastReceiver.PendingResult", "android.content.ContentProvider",
            "android.content.ContentProviderClient", "android.content.ContentResolver", "android.content.ContentUris",
            "android.content.ContextWrapper", "android.content.Intent", "android.content.res.Resources",
            "android.database.CursorWrapper", "android.hardware.display.DisplayManager",
            "android.hardware.display.DisplayManagerGlobal",
            "android.location.LocationManager",
            "android.net.ConnectivityManager", "android.net.NetworkCapabilities", "android.net.NetworkInfo",
            "android.os.AsyncTask", "android.os.CountDownTimer", "android.os.Looper", "android.os.Message",
            "android.os.Messenger", "android.os.RemoteCallbackList", "android.os.ResultReceiver", "android.os.Trace",
            "android.util.EventLog",
            "android.provider.Settings.Global", "android.provider.Settings.Secure", "android.provider.Settings.System",
            "android.security.NetworkSecurityPolicy",
            "android.animation.ValueAnimator", "android.text.TextUtils", "android.text.method.LinkMovementMethod",
            "android.view.Choreographer", "android.view.ContextThemeWrapper", "android.view.Display",
            "android.view.GestureDetector", "android.view.ScaleGestureDetector", "android.view.SurfaceView",
            "android.view.TextureView", "android.view.TouchDelegate", "android.view.View",
            "android.view.ViewConfiguration", "android.view.ViewGroup", "android.view.Window",
            "android.view.WindowManagerGlobal", "android.view.WindowManagerImpl", "android.opengl.GLSurfaceView");

    /** Our shadows, in {@code droidloop.jvm.shadows}, by the class that each stands in for. */
    private static final Map<String, String> OURS = Map.ofEntries(
            Map.entry("android.app.ActivityManager", "AppShadows$ActivityManagerShadow"),
            Map.entry("android.app.ActivityThread", "AppShadows$ActivityThreadShadow"),
            Map.entry("android.app.ApplicationPackageManager", "AppShadows$PackageManagerShadow"),
            Map.entry("android.app.ContextImpl", "AppShadows$ContextShadow"),
            Map.entry("android.app.LoadedApk", "AppShadows$LoadedApkShadow"),
            Map.entry("android.provider.Settings.NameValueCache", "AppShadows$SettingsShadow"),
            Map.entry("android.os.Environment", "AppShadows$EnvironmentShadow"),
            Map.entry("android.os.Environment.UserEnvironment", "AppShadows$UserEnvironmentShadow"),
            Map.entry("android.webkit.WebView", "MissingShadows$WebViewShadow"),
            Map.entry("android.os.MessageQueue", "KernelShadows$MessageQueueShadow"),
            Map.entry("android.os.Process", "KernelShadows$ProcessShadow"),
            Map.entry("android.os.StatFs", "KernelShadows$StatFsShadow"),
            Map.entry("android.os.SystemClock", "KernelShadows$SystemClockShadow"),
            Map.entry("android.util.Log", "KernelShadows$LogShadow"),
            Map.entry("android.app.UiAutomation", "ViewShadows$UiAutomationShadow"),
            Map.entry("android.graphics.ImageDecoder", "ViewShadows$ImageDecoderShadow"),
            Map.entry("android.graphics.drawable.AnimatedVectorDrawable", "ViewShadows$AnimatedVectorShadow"),
            Map.entry("android.graphics.drawable.RippleAnimationSession", "ViewShadows$RippleShadow"),
            Map.entry("android.view.DisplayEventReceiver", "ViewShadows$VsyncShadow"),
            Map.entry("android.view.KeyCharacterMap", "ViewShadows$KeyMapShadow"),
            Map.entry("android.view.ViewAnimationUtils", "ViewShadows$RevealShadow"),
            Map.entry("android.view.ViewRootImpl", "ViewShadows$ViewRootShadow"));

    private final List<Map.Entry<String, String>> shadows = new ArrayList<>();
    private final Map<String, String> pickers = new HashMap<>();
    private final Set<String> stock = new HashSet<>();

    ShadowTable() {
        for (ShadowProvider provider : ServiceLoader.load(ShadowProvider.class)) {
            provider.getShadows().stream().filter(entry -> keeps(entry.getKey())).forEach(shadows::add);
            pickers.putAll(provider.getShadowPickerMap());
        }
        pickers.keySet().removeIf(name -> !keeps(name));
        shadows.forEach(entry -> stock.add(canonical(entry.getKey())));
        pickers.keySet().forEach(name -> stock.add(canonical(name)));
        OURS.forEach((name, shadow) -> shadows.add(Map.entry(name, OUR_PACKAGE + shadow)));
    }

    /** Tells by name which methods of a class have a shadow. Null if any of them may. */
    Predicate<String> shadowedMethods(String className) {
        String ours = OURS.get(canonical(className));
        if (ours == null) {
            return stock.contains(canonical(className)) ? null : name -> false;
        }
        ClassNode shadow = new ClassNode();
        String file = (OUR_PACKAGE + ours).replace('.', '/') + ".class";
        try (InputStream code = ClassLoader.getSystemResourceAsStream(file)) {
            new ClassReader(code).accept(shadow, ClassReader.SKIP_CODE);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
        boolean inherits = !shadow.superName.equals("java/lang/Object");
        return inherits ? null : name -> shadow.methods.stream().anyMatch(method -> method.name.equals(name));
    }

    private static boolean keeps(String className) {
        String name = canonical(className);
        return !OURS.containsKey(name)
                && !UNSHADOWED.contains(name)
                && UNSHADOWED.stream().noneMatch(prefix -> prefix.endsWith(".") && name.startsWith(prefix));
    }

    private static String canonical(String className) {
        return className.replace('$', '.');
    }

    @Override
    public Collection<Map.Entry<String, String>> getShadows() {
        return shadows;
    }

    @Override
    public Map<String, String> getShadowPickerMap() {
        return pickers;
    }

    @Override
    public String[] getProvidedPackageNames() {
        return new String[0];
    }

    @Override
    public void reset() {}
}
