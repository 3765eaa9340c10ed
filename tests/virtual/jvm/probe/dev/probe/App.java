package dev.probe;

import android.app.Application;
import android.util.Log;

/** An app that logs each call that Android makes into it. */
public class App extends Application {
    static void say(String text) {
        Log.i("Probe", text);
    }

    @Override
    public void onCreate() {
        super.onCreate();
        say("App.create");
    }
}
