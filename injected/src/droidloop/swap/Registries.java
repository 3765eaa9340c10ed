package droidloop.swap;

import static droidloop.swap.Reflection.call;
import static droidloop.swap.Reflection.get;

import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Lets a rebuilt {@code rememberSaveable} restore the value of the one before it, as it would after a rotation. */
final class Registries {
    private final Map<Object, Map<Object, Object>> saved = new IdentityHashMap<>();
    /** What each registry had to restore before we came. */
    private final Map<Object, Object> originals = new IdentityHashMap<>();

    /** Saves the registries of these, and offers each its own values. */
    Registries(List<Saveable> saveables) throws ReflectiveOperationException {
        for (Saveable each : saveables) {
            if (each.registry != null && !saved.containsKey(each.registry)) {
                saved.put(each.registry, save(each.registry));
                originals.put(each.registry, get(each.registry, "restored"));
                offer(each.registry, saved.get(each.registry));
            }
        }
    }

    /** Offers the values of now, and to each successor whose key has moved the value of its predecessor. */
    void offerUnderNewKeys(Map<Saveable, Saveable> successors) throws ReflectiveOperationException {
        for (Object registry : saved.keySet()) {
            Map<Object, Object> values = save(registry);
            successors.forEach((old, successor) -> {
                if (successor.registry == registry && saved.get(old.registry).containsKey(old.key)) {
                    values.put(successor.key, saved.get(old.registry).get(old.key));
                }
            });
            offer(registry, values);
        }
    }

    void endOffer() throws ReflectiveOperationException {
        for (Map.Entry<Object, Object> original : originals.entrySet()) {
            Reflection.set(original.getKey(), "restored", original.getValue());
        }
    }

    private static Map<Object, Object> save(Object registry) throws ReflectiveOperationException {
        return new HashMap<>((Map<?, ?>) call(registry, "performSave"));
    }

    /** The field's type depends on the version, so a new registry converts the values. */
    private static void offer(Object registry, Map<Object, Object> values) throws ReflectiveOperationException {
        Constructor<?> constructor = registry.getClass().getConstructors()[0];
        constructor.setAccessible(true);
        Object converter = constructor.newInstance(values, get(registry, "canBeSaved"));
        Reflection.set(registry, "restored", get(converter, "restored"));
    }
}
