package droidloop.swap;

import static droidloop.swap.Reflection.get;
import static droidloop.swap.Reflection.runtimeClass;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The state in the app's compositions at one moment, by its place. */
final class Remembered {
    private static final String TEXT_FIELD_STATE = "androidx.compose.foundation.text.input.TextFieldState";

    private final Class<?> observerHolder = runtimeClass("RememberObserverHolder");
    private final Class<?> stateObject = runtimeClass("snapshots.StateObject");
    private final Class<?> derivedState = runtimeClass("DerivedState");
    private final Map<Object, List<Kept>> byPlace = new LinkedHashMap<>();
    private final Set<Object> objects = Collections.newSetFromMap(new IdentityHashMap<>());

    Remembered(Set<Integer> appKeys) throws ReflectiveOperationException {
        Compositions.visitSlots(appKeys, this::addSlot);
    }

    /** What this has and the other has not, by place. */
    Map<Object, List<Kept>> without(Remembered other) {
        Map<Object, List<Kept>> rest = new LinkedHashMap<>();
        byPlace.forEach((place, all) -> {
            for (Kept each : all) {
                if (!other.objects.contains(each.object)) {
                    rest.computeIfAbsent(place, unused -> new ArrayList<>()).add(each);
                }
            }
        });
        return rest;
    }

    List<Saveable> saveables() {
        List<Saveable> found = new ArrayList<>();
        for (List<Kept> all : byPlace.values()) {
            all.stream().filter(Saveable.class::isInstance).forEach(each -> found.add((Saveable) each));
        }
        return found;
    }

    private void addSlot(Object place, Object slot, boolean isInAppCode) throws ReflectiveOperationException {
        Object value = observerHolder.isInstance(slot) ? get(slot, "wrapped") : slot;
        if (value.getClass().getName().equals(Saveable.HOLDER)) {
            Object saved = get(value, "value");
            boolean isState = isInAppCode && isState(saved);
            add(place, new Saveable(value, isState));
            if (isState) {
                add(place, new State(saved, true));
            }
        } else if (isInAppCode) {
            // A library's own state is left out. It is about nodes and animations that end with its group.
            addState(place, value);
            addFields(place, value);
        }
    }

    private void addState(Object place, Object value) {
        if (isState(value)) {
            add(place, new State(value, false));
        } else if (value != null && value.getClass().getName().equals(TEXT_FIELD_STATE)) {
            add(place, new State.Text(value));
        }
    }

    /** For a class of the app's that holds state, as in {@code remember { FormState() }}. */
    private void addFields(Object place, Object holder) throws ReflectiveOperationException {
        for (Class<?> type = holder.getClass(); isAppClass(type); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                // A lambda's captures are synthetic.
                if (!field.isSynthetic() && !Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    addState(Arrays.asList(place, field), field.get(holder));
                }
            }
        }
    }

    private boolean isAppClass(Class<?> type) {
        boolean isFromApk = type.getClassLoader() == stateObject.getClassLoader();
        return isFromApk && !type.isSynthetic() && !type.getName().startsWith("androidx.");
    }

    private boolean isState(Object value) {
        return stateObject.isInstance(value) && !derivedState.isInstance(value);
    }

    /** State that is passed on as an argument fills further slots. The first is its place. */
    private void add(Object place, Kept kept) {
        if (objects.add(kept.object)) {
            byPlace.computeIfAbsent(Arrays.asList(place, kept.object.getClass()), unused -> new ArrayList<>()).add(kept);
        }
    }
}
