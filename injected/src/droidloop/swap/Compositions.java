package droidloop.swap;

import static droidloop.swap.Reflection.call;
import static droidloop.swap.Reflection.get;
import static droidloop.swap.Reflection.runtimeClass;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** The app's compositions. Each is a tree of groups, and a group has a key and slots with what its code remembers. */
final class Compositions {
    /** The group of a lazy list's item, which has the item's key as extra data. */
    private static final int REUSABLE_CONTENT = 207;
    /** Above it are the root, and a group whose key changes when the parent composition is edited. */
    private static final int FIRST_CONTENT_GROUP = 2;

    interface SlotVisitor {
        /** @param place the keys of the groups around the slot, as a value that can be compared */
        void visit(Object place, Object value, boolean isInAppCode) throws ReflectiveOperationException;
    }

    private Compositions() {}

    static List<Object> all() throws ReflectiveOperationException {
        Object companion = runtimeClass("Recomposer").getField("Companion").get(null);
        List<Object> compositions = new ArrayList<>();
        for (Object info : (Collection<?>) call(call(companion, "getRunningRecomposers"), "getValue")) {
            compositions.addAll((Collection<?>) get(get(info, "this$0"), "_knownCompositions"));
        }
        return compositions;
    }

    /** Discards the groups with these keys, as Live Edit does, so that the next frame composes them from nothing. */
    static void discard(Set<Integer> keys) throws ReflectiveOperationException {
        // HotReloader has this call too, but it also makes Compose swallow exceptions from then on.
        for (Object composition : all()) {
            for (int key : keys) {
                call(composition, "invalidateGroupsWithKey", key);
            }
        }
    }

    /** Turns skipping off for one pass. Compose's {@code invalidateAll} misses composables that read no state. */
    static void runAllAgain() throws ReflectiveOperationException {
        for (Object composition : all()) {
            Reflection.set(get(composition, "composer"), "forciblyRecompose", true);
            call(get(composition, "parent"), "invalidate", composition);
        }
    }

    /** Whether a pass that {@link #runAllAgain} asked for is still to come. */
    static boolean isPassPending() throws ReflectiveOperationException {
        for (Object composition : all()) {
            if ((Boolean) call(composition, "isRoot") && (Boolean) get(get(composition, "composer"), "forciblyRecompose")) {
                return true;
            }
        }
        return false;
    }

    static void visitSlots(Set<Integer> appKeys, SlotVisitor visitor) throws ReflectiveOperationException {
        for (Object composition : all()) {
            Object reader = call(get(get(composition, "composer"), "slotTable"), "openReader");
            try {
                visitSlots(reader, appKeys, visitor);
            } finally {
                call(reader, "close");
            }
        }
    }

    private static void visitSlots(Object reader, Set<Integer> appKeys, SlotVisitor visitor)
            throws ReflectiveOperationException {
        Class<?> type = reader.getClass();
        Method parentOf = type.getMethod("parent", int.class);
        Method keyOf = type.getMethod("groupKey", int.class);
        Method objectKeyOf = type.getMethod("groupObjectKey", int.class);
        Method dataOf = type.getMethod("groupAux", int.class);
        Method slotOf = type.getMethod("groupGet", int.class, int.class);
        Class<?> scope = runtimeClass("RecomposeScopeImpl");
        int size = (Integer) call(reader, "getSize");
        Object[] places = new Object[size];
        boolean[] isInAppCode = new boolean[size];
        // What the reader gives past a group's last slot.
        Object none = size == 0 ? null : slotOf.invoke(reader, 0, Short.MAX_VALUE);
        for (int group = FIRST_CONTENT_GROUP; group < size; group++) {
            int parent = (Integer) parentOf.invoke(reader, group);
            int key = (Integer) keyOf.invoke(reader, group);
            Object identity = (key == REUSABLE_CONTENT ? dataOf : objectKeyOf).invoke(reader, group);
            places[group] = Arrays.asList(places[parent], key, identity);
            isInAppCode[group] = isInAppCode[parent];
            Object value;
            for (int slot = 0; (value = slotOf.invoke(reader, group, slot)) != none; slot++) {
                if (scope.isInstance(value)) {
                    // A function or a lambda starts here.
                    isInAppCode[group] = appKeys.contains(key);
                } else if (value != null) {
                    visitor.visit(places[group], value, isInAppCode[group]);
                }
            }
        }
    }
}
