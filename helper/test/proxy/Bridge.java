package proxy;

import android.content.Context;
import org.robolectric.RuntimeEnvironment;

/** Stands in for the jar's class, which would start a second ActivityThread beside Robolectric's. */
public final class Bridge {
    public static Bridge getInstance() {
        return new Bridge();
    }

    public Context getContext() {
        return RuntimeEnvironment.getApplication();
    }
}
