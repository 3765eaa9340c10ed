package droidloop.jvm.services;

import android.app.IActivityManager;
import android.app.IActivityTaskManager;
import android.app.IAlarmManager;
import android.app.ILocaleManager;
import android.app.INotificationManager;
import android.app.ISearchManager;
import android.content.ContentResolver;
import android.content.Context;
import android.content.IContentService;
import android.content.pm.IPackageManager;
import android.hardware.display.IDisplayManager;
import android.location.ILocationManager;
import android.net.IConnectivityManager;
import android.os.IUserManager;
import android.permission.IPermissionManager;
import android.view.IWindowManager;
import android.view.accessibility.IAccessibilityManager;
import droidloop.jvm.Device;
import org.json.JSONException;
import org.json.JSONObject;

/**
 * The system services that one app talks to. The app's side of each is Android's own code.
 * A service that is not here is Robolectric's shadow, or does nothing.
 */
public final class SystemServer {
    public static final AccessibilityService ACCESSIBILITY = new AccessibilityService();
    public static final ActiveServices SERVICES = new ActiveServices();
    public static final Broadcasts BROADCASTS = new Broadcasts();
    public static final CompatChanges COMPAT_CHANGES = new CompatChanges();
    public static final Compositor COMPOSITOR = new Compositor();
    public static final ConnectivityService CONNECTIVITY = new ConnectivityService();
    public static final ContentService CONTENT = new ContentService();
    public static final DisplayService DISPLAY = new DisplayService();
    public static final InputDispatcher INPUT = new InputDispatcher();
    static final LocationService LOCATION = new LocationService();
    static final PostedNotifications NOTIFICATIONS = new PostedNotifications();
    public static final PackageService PACKAGES = new PackageService();
    public static final PendingIntents PENDING_INTENTS = new PendingIntents();
    public static final Permissions PERMISSIONS = new Permissions();
    public static final SettingsService SETTINGS = new SettingsService();
    public static final ActivityStarter STARTER = new ActivityStarter();
    public static final Task TASKS = new Task();
    public static final Vsync VSYNC = new Vsync();
    public static final Watchdog WATCHDOG = new Watchdog();
    public static final WindowService WINDOWS = new WindowService();

    private SystemServer() {}

    public static void start() {
        Binders.register(Context.ACCESSIBILITY_SERVICE, IAccessibilityManager.class, ACCESSIBILITY);
        Binders.register(Context.ACTIVITY_SERVICE, IActivityManager.class,
                new ProcessService(), new SystemProviders(), SERVICES, BROADCASTS, PENDING_INTENTS, PERMISSIONS);
        Binders.register(Context.ACTIVITY_TASK_SERVICE, IActivityTaskManager.class, STARTER, PENDING_INTENTS);
        Binders.register(Context.ALARM_SERVICE, IAlarmManager.class, new AlarmService());
        Binders.register(Context.CONNECTIVITY_SERVICE, IConnectivityManager.class, CONNECTIVITY);
        Binders.register(ContentResolver.CONTENT_SERVICE_NAME, IContentService.class, CONTENT);
        Binders.register(Context.DISPLAY_SERVICE, IDisplayManager.class, DISPLAY);
        Binders.register(Context.LOCALE_SERVICE, ILocaleManager.class, DISPLAY);
        Binders.register(Context.LOCATION_SERVICE, ILocationManager.class, LOCATION);
        Binders.register(Context.NOTIFICATION_SERVICE, INotificationManager.class, new NotificationService(), NOTIFICATIONS);
        Binders.register(Context.SEARCH_SERVICE, ISearchManager.class);
        Binders.register(Context.USER_SERVICE, IUserManager.class, new ProcessService());
        Binders.register(Context.WINDOW_SERVICE, IWindowManager.class, WINDOWS);
        Binders.register("package", IPackageManager.class, PACKAGES);
        Binders.register("permissionmgr", IPermissionManager.class);
        CONNECTIVITY.rules.enforce();
        Device.on("state", SystemServer::follow);
        Device.on("start", STARTER::startFromShell);
        Device.on("broadcast", BROADCASTS::sendFromShell);
        Device.on("open_notification", NOTIFICATIONS::open);
        Device.on("result", STARTER::deliverResult);
        Device.on("crash", ProcessService::induceCrash);
    }

    /** The device sends its whole state whenever any of it changes. */
    private static void follow(JSONObject state) throws JSONException {
        PERMISSIONS.follow(state);
        SETTINGS.follow(state);
        CONNECTIVITY.follow(state);
        DISPLAY.follow(state);
        LOCATION.follow(state);
        NOTIFICATIONS.follow(state);
        WATCHDOG.follow(state);
        TASKS.follow(state);
    }
}
