package droidloop.jvm.services;

import android.content.pm.ParceledListSlice;
import android.os.Binder;
import android.os.IBinder;
import android.os.IInterface;
import android.os.Parcel;
import android.os.Parcelable;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Hidden;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.robolectric.shadows.ShadowServiceManager;

/**
 * Serves one of Android's binder interfaces from plain objects. A call goes to the method of the same name that takes
 * a {@link Call}. Where there is none, it does nothing and answers zero, false, null or an empty list.
 */
public final class Binders {
    private Binders() {}

    static <T extends IInterface> void register(String name, Class<T> type, Object... services) {
        ShadowServiceManager.addBinderService(name, type, proxy(type, services));
    }

    public static <T extends IInterface> T proxy(Class<T> type, Object... services) {
        Map<String, Function<Call, Object>> handlers = new HashMap<>();
        for (Object service : services) {
            for (Method method : service.getClass().getDeclaredMethods()) {
                if (method.getParameterCount() == 1 && method.getParameterTypes()[0] == Call.class) {
                    method.setAccessible(true);
                    handlers.put(method.getName(), call -> Hidden.attempt(() -> method.invoke(service, call)));
                }
            }
        }
        Binder binder = new Binder();
        T proxy = type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.getName().equals("equals") ? self == arguments[0] : method.invoke(binder);
                    }
                    if (method.getName().equals("asBinder")) {
                        return binder;
                    }
                    Function<Call, Object> handler = handlers.get(method.getName());
                    Object answer = handler == null ? null : handler.apply(new Call(method, arguments));
                    return answer != null ? answer : nothing(method.getReturnType());
                }));
        binder.attachInterface(proxy, type.getName());
        return proxy;
    }

    /** What the other end of a real binder call would get. It fails on whatever cannot be parcelled, as that would. */
    static <T extends Parcelable> T copy(T value) {
        Parcel parcel = Parcel.obtain();
        try {
            parcel.writeParcelable(value, 0);
            parcel.setDataPosition(0);
            return parcel.readParcelable(AppProcess.classLoader);
        } finally {
            parcel.recycle();
        }
    }

    private static Object nothing(Class<?> type) {
        if (type == ParceledListSlice.class) {
            return ParceledListSlice.emptyList();
        }
        return type == List.class ? new ArrayList<>() : Hidden.zero(type);
    }

    /** A token as an app gets it from another process. Activity.recreate() ignores an activity with a local one. */
    static IBinder remoteToken() {
        Binder local = new Binder();
        return (IBinder) Proxy.newProxyInstance(
                IBinder.class.getClassLoader(),
                new Class<?>[] {IBinder.class},
                (proxy, method, args) ->
                        method.getName().equals("equals") ? proxy == args[0] : method.invoke(local, args));
    }
}
