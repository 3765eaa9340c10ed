package droidloop.swap;

import static droidloop.swap.Reflection.get;

import java.lang.reflect.Field;

/** A {@code rememberSaveable}, such as a back stack or a scroll position. It is saved in a registry under a key. */
final class Saveable extends Kept {
    static final String HOLDER = "androidx.compose.runtime.saveable.SaveableHolder";

    /** A hash of its position, so it changes when a call is added above it. */
    final String key;
    /** Null where nothing is saved. */
    final Object registry;
    private final boolean isAlsoCopied;

    Saveable(Object holder, boolean isAlsoCopied) throws ReflectiveOperationException {
        super(holder);
        this.key = (String) get(holder, "key");
        this.registry = unwrapped(get(holder, "registry"));
        this.isAlsoCopied = isAlsoCopied;
    }

    @Override
    boolean matters() {
        return registry != null && !isAlsoCopied;
    }

    /** Compose has several registries that only pass calls on to another. */
    private static Object unwrapped(Object registry) throws ReflectiveOperationException {
        if (registry == null || registry.getClass().getSimpleName().equals("SaveableStateRegistryImpl")) {
            return registry;
        }
        for (Field field : registry.getClass().getDeclaredFields()) {
            if (field.getType().getSimpleName().equals("SaveableStateRegistry")) {
                field.setAccessible(true);
                return unwrapped(field.get(registry));
            }
        }
        return null;
    }
}
