package droidloop.swap;

import static droidloop.swap.Reflection.call;
import static droidloop.swap.Reflection.runtimeClass;

import android.os.Handler;
import android.os.Looper;
import android.view.Choreographer;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Shows swapped code in Compose. The host constructs it on the main thread, and then reads its public fields.
 *
 * <p>New code cannot use the groups of the old. The compiler tells a composable which arguments are constants, and the
 * composable then neither compares them nor keeps a slot for them. So it would go on showing what it computed from an
 * old constant, or read its neighbour's slot. The edited groups are therefore composed from nothing, and the state of
 * the old ones is carried over. That takes some frames, since carried state can reveal more, such as a dialog.
 */
public final class Rebuild {
    private static final int FRAMES_TO_WAIT = 8;

    public volatile boolean isDone;
    public volatile boolean hasFailed;
    /** How many values found no place in the new code. */
    public volatile int lost;

    private final Set<Integer> editedKeys;
    private final Set<Integer> appKeys;
    private final long snapshotId;
    private final Remembered before;
    private final Registries registries;
    /** The new state that has had its turn. */
    private final Set<Object> handled = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<Object> misfits = Collections.newSetFromMap(new IdentityHashMap<>());
    /** Those that the second rebuilding was for. Null before it. */
    private Set<Saveable> offeredAgain;
    private int idleFrames;

    /** Each argument is a list of group keys: of the edited composables, and of all the app's. */
    public Rebuild(String editedKeys, String appKeys) throws ReflectiveOperationException {
        this.editedKeys = numbers(editedKeys);
        this.appKeys = numbers(appKeys);
        Object snapshots = runtimeClass("snapshots.Snapshot").getField("Companion").get(null);
        snapshotId = (Integer) call(call(snapshots, "getCurrent"), "getId");
        before = new Remembered(this.appKeys);
        registries = new Registries(before.saveables());
        Compositions.discard(this.editedKeys);
        Compositions.runAllAgain();
        afterNextFrame();
    }

    /** At the front of the queue, state is in place before the frame's new effects start. */
    private void afterNextFrame() {
        Handler handler = new Handler(Looper.getMainLooper());
        Choreographer.getInstance().postFrameCallback(time -> handler.postAtFrontOfQueue(() -> {
            try {
                step();
            } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
                // Thrown on, it would pass for a crash of the app's.
                hasFailed = true;
                isDone = true;
            }
        }));
    }

    private void step() throws ReflectiveOperationException {
        if (carryOver()) {
            // This also rewrites state that only mirrors an argument, such as rememberUpdatedState's.
            Compositions.runAllAgain();
            idleFrames = 0;
        } else if ((lost == 0 && !Compositions.isPassPending()) || ++idleFrames > FRAMES_TO_WAIT) {
            registries.endOffer();
            isDone = true;
            return;
        }
        afterNextFrame();
    }

    /** Returns whether it changed anything. */
    private boolean carryOver() throws ReflectiveOperationException {
        Remembered now = new Remembered(appKeys);
        Map<Object, List<Kept>> added = now.without(before);
        Map<Saveable, Saveable> moved = new HashMap<>();
        boolean hasChanged = false;
        lost = 0;
        for (Map.Entry<Object, List<Kept>> gone : before.without(now).entrySet()) {
            List<Kept> olds = gone.getValue();
            List<Kept> successors = added.getOrDefault(gone.getKey(), Collections.emptyList());
            for (int index = 0; index < olds.size(); index++) {
                Kept old = olds.get(index);
                if (!old.matters()) {
                    continue;
                }
                if (successors.size() != olds.size()) {
                    // With more or fewer at one place, it is not known which is which.
                    lost++;
                } else if (old instanceof State) {
                    hasChanged |= copy((State) old, (State) successors.get(index));
                } else if (!((Saveable) old).key.equals(((Saveable) successors.get(index)).key)) {
                    moved.put((Saveable) old, (Saveable) successors.get(index));
                }
            }
        }
        return rebuildWithNewKeys(moved) || hasChanged;
    }

    private boolean copy(State old, State successor) throws ReflectiveOperationException {
        boolean isItsTurn = handled.add(successor.object) && successor.isUntouchedAndNewerThan(snapshotId);
        if (isItsTurn && !successor.takeValueOf(old)) {
            misfits.add(successor.object);
        }
        if (misfits.contains(successor.object)) {
            lost++;
        }
        return isItsTurn;
    }

    /** A value is restored only at its creation, and only now is its new key known. So this rebuilds once more. */
    private boolean rebuildWithNewKeys(Map<Saveable, Saveable> moved) throws ReflectiveOperationException {
        if (offeredAgain == null && !moved.isEmpty()) {
            offeredAgain = moved.keySet();
            registries.offerUnderNewKeys(moved);
            Compositions.discard(editedKeys);
            return true;
        }
        moved.forEach((old, successor) -> {
            if (!offeredAgain.contains(old) || successor.registry != old.registry) {
                lost++;
            }
        });
        return false;
    }

    private static Set<Integer> numbers(String text) {
        Set<Integer> numbers = new HashSet<>();
        for (String each : text.split(" ")) {
            if (!each.isEmpty()) {
                numbers.add(Integer.valueOf(each));
            }
        }
        return numbers;
    }
}
