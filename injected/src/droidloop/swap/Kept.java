package droidloop.swap;

/** Something that a composition remembers, and that should outlast the rebuilding of its group. */
abstract class Kept {
    final Object object;

    Kept(Object object) {
        this.object = object;
    }

    /** Whether the user would miss it. */
    abstract boolean matters() throws ReflectiveOperationException;
}
