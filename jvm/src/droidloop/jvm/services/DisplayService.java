package droidloop.jvm.services;

import static android.content.pm.ActivityInfo.*;

import android.app.WindowConfiguration;
import android.content.res.Configuration;
import android.graphics.Rect;
import android.hardware.display.IDisplayManagerCallback;
import android.hardware.display.WifiDisplayStatus;
import android.os.Build;
import android.os.LocaleList;
import android.view.Display;
import android.view.DisplayInfo;
import android.view.InsetsSource;
import android.view.InsetsState;
import android.view.WindowInsets;
import droidloop.jvm.Device;
import droidloop.jvm.Hidden;
import org.json.JSONObject;

/** The display, and the configuration that follows from it and from the user's settings. */
public final class DisplayService {
    /** The height of the status bar, and of the bar for gesture navigation. */
    private static final int BAR_DP = 24;
    /** DisplayManagerGlobal's name for this differs between releases. */
    private static final int EVENT_DISPLAY_CHANGED = 2;

    private record Choices(
            int width, int height, int density, int rotation, boolean night, float fontScale, String locales) {}

    private volatile Choices choices = new Choices(1080, 2400, 420, 0, false, 1, "en-US");
    private volatile String appLocales = "";
    private volatile int rotation;
    private volatile Configuration configuration = compute(1);
    private volatile IDisplayManagerCallback listener;

    public Configuration configuration() {
        return new Configuration(configuration);
    }

    void follow(JSONObject state) {
        choices = new Choices(
                state.optInt("width"),
                state.optInt("height"),
                state.optInt("density"),
                state.optInt("rotation"),
                state.optBoolean("night"),
                (float) state.optDouble("font_scale"),
                state.optString("locales"));
        appLocales = state.optString("app_locales");
    }

    /** Turns the display as the activity in front allows. Tells whether the configuration has changed. */
    synchronized boolean update(int requestedOrientation) {
        rotation = rotationFor(requestedOrientation);
        Configuration next = compute(configuration.seq + 1);
        if (configuration.diff(next) == 0) {
            return false;
        }
        configuration = next;
        if (listener != null) {
            Hidden.run(() -> listener.onDisplayEvent(Display.DEFAULT_DISPLAY, EVENT_DISPLAY_CHANGED));
        }
        return true;
    }

    int rotation() {
        return rotation;
    }

    Rect bounds() {
        return new Rect(configuration.windowConfiguration.getBounds());
    }

    InsetsState insets() {
        Rect bounds = bounds();
        int bar = BAR_DP * configuration.densityDpi / 160;
        InsetsState state = new InsetsState();
        state.setDisplayFrame(bounds);
        state.addSource(source(WindowInsets.Type.statusBars(), new Rect(0, 0, bounds.right, bar)));
        state.addSource(source(
                        WindowInsets.Type.navigationBars(),
                        new Rect(0, bounds.bottom - bar, bounds.right, bounds.bottom))
                .setFlags(InsetsSource.FLAG_SUPPRESS_SCRIM));
        return state;
    }

    Object getDisplayInfo(Call call) {
        if (call.<Integer>at(0) != Display.DEFAULT_DISPLAY) {
            return null;
        }
        Configuration now = configuration;
        Rect bounds = now.windowConfiguration.getBounds();
        Rect app = now.windowConfiguration.getAppBounds();
        DisplayInfo info = new DisplayInfo();
        info.name = "Built-in Screen";
        info.uniqueId = "local:0";
        info.type = Display.TYPE_INTERNAL;
        info.state = info.committedState = Display.STATE_ON;
        info.rotation = now.windowConfiguration.getRotation();
        info.logicalWidth = bounds.width();
        info.logicalHeight = bounds.height();
        info.appWidth = app.width();
        info.appHeight = app.height();
        info.smallestNominalAppWidth = info.smallestNominalAppHeight = Math.min(app.width(), app.height());
        info.largestNominalAppWidth = info.largestNominalAppHeight = Math.max(app.width(), app.height());
        info.physicalXDpi = info.physicalYDpi = info.logicalDensityDpi = now.densityDpi;
        info.renderFrameRate = Vsync.RATE;
        info.modeId = info.defaultModeId = 1;
        info.supportedModes = new Display.Mode[] {new Display.Mode(1, choices.width, choices.height, Vsync.RATE)};
        if (Build.VERSION.SDK_INT >= 35) {
            Hidden.set(info, "appsSupportedModes", info.supportedModes);
        }
        return info;
    }

    Object getDisplayIds(Call call) {
        return new int[] {Display.DEFAULT_DISPLAY};
    }

    Object getWifiDisplayStatus(Call call) {
        return new WifiDisplayStatus();
    }

    void registerCallbackWithEventMask(Call call) {
        listener = call.at(0);
    }

    Object getApplicationLocales(Call call) {
        return LocaleList.forLanguageTags(appLocales);
    }

    Object getSystemLocales(Call call) {
        return LocaleList.forLanguageTags(choices.locales);
    }

    void setApplicationLocales(Call call) {
        appLocales = call.first(LocaleList.class).toLanguageTags();
        Device.send("locales", "tags", appLocales);
        SystemServer.TASKS.changed();
    }

    private static InsetsSource source(int type, Rect frame) {
        return new InsetsSource(InsetsSource.createId(null, 0, type), type)
                .setFrame(frame)
                .setVisible(true);
    }

    private int rotationFor(int orientation) {
        int chosen = choices.rotation;
        int landscape = choices.width > choices.height ? 0 : 1;
        int portrait = 1 - landscape;
        return switch (orientation) {
            case SCREEN_ORIENTATION_PORTRAIT -> portrait;
            case SCREEN_ORIENTATION_LANDSCAPE -> landscape;
            case SCREEN_ORIENTATION_REVERSE_PORTRAIT -> portrait + 2;
            case SCREEN_ORIENTATION_REVERSE_LANDSCAPE -> landscape + 2;
            case SCREEN_ORIENTATION_SENSOR_PORTRAIT, SCREEN_ORIENTATION_USER_PORTRAIT -> chosen % 2 == portrait
                    ? chosen
                    : portrait;
            case SCREEN_ORIENTATION_SENSOR_LANDSCAPE, SCREEN_ORIENTATION_USER_LANDSCAPE -> chosen % 2 == landscape
                    ? chosen
                    : landscape;
            case SCREEN_ORIENTATION_NOSENSOR -> 0;
            case SCREEN_ORIENTATION_LOCKED -> rotation;
            default -> chosen;
        };
    }

    private Configuration compute(int sequence) {
        Choices now = choices;
        Rect bounds = rotation % 2 == 0 ? new Rect(0, 0, now.width, now.height) : new Rect(0, 0, now.height, now.width);
        Rect app = new Rect(bounds);
        // From Android 15 the system bars count as part of the app's area.
        int bar = Build.VERSION.SDK_INT >= 35 ? 0 : BAR_DP * now.density / 160;
        app.bottom -= bar;
        Configuration next = new Configuration();
        next.setToDefaults();
        next.seq = sequence;
        next.densityDpi = now.density;
        next.fontScale = now.fontScale;
        next.fontWeightAdjustment = 0;
        next.screenWidthDp = next.compatScreenWidthDp = Math.round(app.width() * 160f / now.density);
        next.screenHeightDp = next.compatScreenHeightDp = Math.round((app.height() - bar) * 160f / now.density);
        next.smallestScreenWidthDp =
                next.compatSmallestScreenWidthDp = Math.round(Math.min(now.width, now.height) * 160f / now.density);
        next.orientation = bounds.width() > bounds.height()
                ? Configuration.ORIENTATION_LANDSCAPE
                : Configuration.ORIENTATION_PORTRAIT;
        next.screenLayout = Configuration.SCREENLAYOUT_ROUND_NO
                | Configuration.reduceScreenLayout(
                        Configuration.resetScreenLayout(0),
                        Math.round(Math.max(now.width, now.height) * 160f / now.density),
                        next.smallestScreenWidthDp);
        next.uiMode = Configuration.UI_MODE_TYPE_NORMAL
                | (now.night ? Configuration.UI_MODE_NIGHT_YES : Configuration.UI_MODE_NIGHT_NO);
        next.colorMode = Configuration.COLOR_MODE_HDR_NO | Configuration.COLOR_MODE_WIDE_COLOR_GAMUT_NO;
        next.touchscreen = Configuration.TOUCHSCREEN_FINGER;
        next.keyboard = Configuration.KEYBOARD_NOKEYS;
        next.keyboardHidden = Configuration.KEYBOARDHIDDEN_NO;
        next.hardKeyboardHidden = Configuration.HARDKEYBOARDHIDDEN_YES;
        next.navigation = Configuration.NAVIGATION_NONAV;
        next.navigationHidden = Configuration.NAVIGATIONHIDDEN_YES;
        next.setLocales(
                LocaleList.forLanguageTags(appLocales.isEmpty() ? now.locales : appLocales + "," + now.locales));
        WindowConfiguration window = next.windowConfiguration;
        window.setBounds(bounds);
        window.setMaxBounds(bounds);
        window.setAppBounds(app);
        window.setRotation(rotation);
        window.setDisplayRotation(rotation);
        window.setWindowingMode(WindowConfiguration.WINDOWING_MODE_FULLSCREEN);
        return next;
    }
}
