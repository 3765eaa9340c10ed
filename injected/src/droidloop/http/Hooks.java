package droidloop.http;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import okhttp3.Call;
import okhttp3.EventListener;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;

/**
 * Puts the interceptor into the app's clients. The host calls {@link #add} for each client that exists. It also makes
 * an instance of this class OkHttp's default event listener, which then finds later clients at their first call. For
 * clients with a listener of their own, it changes {@code OkHttpClient.newCall} to tell the default listener too.
 */
public final class Hooks extends EventListener {
    @Override
    public void callStart(Call call) {
        try {
            add((OkHttpClient) field(call.getClass(), "client").get(call));
        } catch (ReflectiveOperationException notOkHttpsOwnCall) {
            // A wrapper of the app's. The call that it wraps comes here too.
        }
    }

    /** It goes last, so that the app's own interceptors see a mocked answer as they would a real one. */
    public static synchronized void add(OkHttpClient client) throws ReflectiveOperationException {
        List<Interceptor> current = client.interceptors();
        if (!current.isEmpty() && current.get(current.size() - 1) == MockInterceptor.INSTANCE) {
            return;
        }
        // A client made with newBuilder() has inherited it, perhaps followed by others.
        List<Interceptor> changed = new ArrayList<>(current);
        changed.remove(MockInterceptor.INSTANCE);
        changed.add(MockInterceptor.INSTANCE);
        field(OkHttpClient.class, "interceptors").set(client, Collections.unmodifiableList(changed));
    }

    public static String okHttpVersion() throws ReflectiveOperationException {
        try {
            return (String) Class.forName("okhttp3.OkHttp").getField("VERSION").get(null);
        } catch (ReflectiveOperationException before47) {
            Class<?> version = Class.forName("okhttp3.internal.Version");
            boolean isKotlin = version.getFields().length > 0;
            Object agent = isKotlin ? version.getField("userAgent").get(null) : version.getMethod("userAgent").invoke(null);
            return agent.toString().replace("okhttp/", "");
        }
    }

    private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
