package droidloop.jvm.services;

import java.lang.reflect.Method;

/** The arguments of one call to a system service. Releases add and reorder them, so most are looked up by type. */
public record Call(Method method, Object[] arguments) {
    /** Null if there is no parameter of that type. */
    public <T> T first(Class<T> type) {
        return nth(type, 0);
    }

    @SuppressWarnings("unchecked")
    public <T> T nth(Class<T> type, int index) {
        Class<?>[] types = method.getParameterTypes();
        for (int at = 0; at < types.length; at++) {
            if (types[at] == type && index-- == 0) {
                return (T) arguments[at];
            }
        }
        return null;
    }

    @SuppressWarnings("unchecked")
    public <T> T at(int position) {
        return (T) arguments[position];
    }
}
