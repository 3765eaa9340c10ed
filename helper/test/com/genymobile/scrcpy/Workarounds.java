package com.genymobile.scrcpy;

import android.content.Context;
import org.robolectric.RuntimeEnvironment;

/** Stands in for the jar's class, which would prepare a second main looper beside Robolectric's. */
public final class Workarounds {
    public static void apply(boolean audio, boolean camera) {}

    public static Context getSystemContext() {
        return RuntimeEnvironment.getApplication();
    }
}
