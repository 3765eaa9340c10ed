package droidloop.swap;

import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Access to Compose, whose version is the app's choice and whose internals are not public. */
final class Reflection {
    private Reflection() {}

    static Class<?> runtimeClass(String name) throws ClassNotFoundException {
        return Class.forName("androidx.compose.runtime." + name);
    }

    static Object get(Object target, String name) throws ReflectiveOperationException {
        return field(target.getClass(), name).get(target);
    }

    static void set(Object target, String name, Object value) throws ReflectiveOperationException {
        field(target.getClass(), name).set(target, value);
    }

    static Object call(Object target, String name, Object... arguments) throws ReflectiveOperationException {
        return method(target.getClass(), name, arguments.length).invoke(target, arguments);
    }

    static Field field(Class<?> type, String name) throws NoSuchFieldException {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field;
                }
            }
        }
        throw new NoSuchFieldException(type.getName() + "." + name);
    }

    /** Kotlin adds its module's name to an internal method, as in {@code invalidate$runtime}. */
    static Method method(Class<?> type, String name, int parameters) throws NoSuchMethodException {
        for (Method method : type.getMethods()) {
            boolean isNamed = method.getName().equals(name) || method.getName().startsWith(name + "$runtime");
            if (isNamed && method.getParameterCount() == parameters) {
                method.setAccessible(true);
                return method;
            }
        }
        throw new NoSuchMethodException(type.getName() + "." + name);
    }
}
