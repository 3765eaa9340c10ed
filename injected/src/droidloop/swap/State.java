package droidloop.swap;

import static droidloop.swap.Reflection.call;
import static droidloop.swap.Reflection.get;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** A {@code mutableStateOf} or one of its relatives. It has a record for each snapshot that made or changed it. */
class State extends Kept {
    /** The record that a new state also gets, for snapshots that are older than it. */
    private static final long PREEXISTING = 1;

    private final boolean isSaveable;

    State(Object object, boolean isSaveable) {
        super(object);
        this.isSaveable = isSaveable;
    }

    /** State that was never changed takes its first value from the new code. A saveable one may be a restored one. */
    @Override
    boolean matters() throws ReflectiveOperationException {
        return isSaveable || snapshotIds().size() > 1;
    }

    /** False for state that the new code has written to, and for state that it did not make, such as a ViewModel's. */
    boolean isUntouchedAndNewerThan(long snapshotId) throws ReflectiveOperationException {
        List<Long> ids = snapshotIds();
        return ids.size() == 1 && ids.get(0) > snapshotId;
    }

    /** Returns false if the old value does not fit. */
    @SuppressWarnings("unchecked")
    boolean takeValueOf(State old) throws ReflectiveOperationException {
        if (object instanceof Collection) {
            ((Collection<Object>) object).clear();
            ((Collection<Object>) object).addAll((Collection<?>) old.object);
        } else if (object instanceof Map) {
            ((Map<Object, Object>) object).clear();
            ((Map<Object, Object>) object).putAll((Map<?, ?>) old.object);
        } else {
            Object value = call(old.object, "getValue");
            if (!couldReplace(value, call(object, "getValue"))) {
                return false;
            }
            call(object, "setValue", value);
        }
        return true;
    }

    Object stateObject() throws ReflectiveOperationException {
        return object;
    }

    /** An edit can change a state's type, which shows at run time only for texts, numbers and booleans. */
    private static boolean couldReplace(Object value, Object first) {
        if (value == null || first == null || value.getClass() == first.getClass()) {
            return true;
        }
        return !value.getClass().getName().startsWith("java.lang.") && !first.getClass().getName().startsWith("java.lang.");
    }

    private List<Long> snapshotIds() throws ReflectiveOperationException {
        List<Long> ids = new ArrayList<>();
        for (Object record = call(stateObject(), "getFirstStateRecord"); record != null; record = call(record, "getNext")) {
            long id = ((Number) call(record, "getSnapshotId")).longValue();
            if (id != PREEXISTING) {
                ids.add(id);
            }
        }
        return ids;
    }

    /** A {@code TextFieldState}. */
    static final class Text extends State {
        Text(Object object) {
            super(object, false);
        }

        @Override
        Object stateObject() throws ReflectiveOperationException {
            return get(object, "value$delegate");
        }

        @Override
        boolean takeValueOf(State old) throws ReflectiveOperationException {
            Class<?> functions = Class.forName(object.getClass().getName() + "Kt");
            String text = call(old.object, "getText").toString();
            Reflection.method(functions, "setTextAndPlaceCursorAtEnd", 2).invoke(null, object, text);
            return true;
        }
    }
}
