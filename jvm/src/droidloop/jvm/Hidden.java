package droidloop.jvm;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Reaches the framework's private members, and those whose parameters differ from one release to the next.
 *
 * <p>A call names only the arguments that matter. Each parameter takes the first unused argument of its type, or else
 * zero, false or null. Of several overloads, the one with the most parameters is called.
 */
public final class Hidden {
    private record Key(Class<?> type, String name) {}

    private static final Map<Key, Field> FIELDS = new ConcurrentHashMap<>();
    private static final Map<Key, Method> METHODS = new ConcurrentHashMap<>();

    private Hidden() {}

    public static Class<?> type(String name) {
        return attempt(() -> Class.forName(name));
    }

    /** The target is an object, or a class for a static member. */
    @SuppressWarnings("unchecked")
    public static <T> T get(Object target, String name) {
        return (T) attempt(() -> field(target, name).get(target));
    }

    public static void set(Object target, String name, Object value) {
        attempt(() -> {
            field(target, name).set(target, value);
            return null;
        });
    }

    @SuppressWarnings("unchecked")
    public static <T> T call(Object target, String name, Object... arguments) {
        Method method = METHODS.computeIfAbsent(new Key(classOf(target), name), key -> lineage(key.type)
                .flatMap(type ->
                        longest(Stream.of(type.getDeclaredMethods())
                                        .filter(each -> each.getName().equals(name)))
                                .stream())
                .findFirst()
                .orElseThrow(() -> new NoSuchMethodError(key.toString())));
        return (T) attempt(() -> method.invoke(target, fill(method, arguments)));
    }

    /** Calls the static {@code obtain} if the class has one, and otherwise a constructor that is not private. */
    @SuppressWarnings("unchecked")
    public static <T> T create(Class<T> type, Object... arguments) {
        if (Stream.of(type.getDeclaredMethods())
                .anyMatch(method -> method.getName().equals("obtain"))) {
            return call(type, "obtain", arguments);
        }
        Constructor<?> constructor = longest(Stream.of(type.getDeclaredConstructors())
                        .filter(each -> !Modifier.isPrivate(each.getModifiers())))
                .orElseThrow();
        return (T) attempt(() -> constructor.newInstance(fill(constructor, arguments)));
    }

    /** Calls the constructor without parameters. */
    public static <T> T blank(Class<T> type) {
        return attempt(() -> {
            Constructor<T> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        });
    }

    public static Object zero(Class<?> type) {
        return type.isPrimitive() && type != void.class ? Array.get(Array.newInstance(type, 1), 0) : null;
    }

    private static Object[] fill(Executable target, Object[] arguments) {
        List<Object> unused = new ArrayList<>(Arrays.asList(arguments));
        List<Object> filled = new ArrayList<>();
        for (Class<?> parameter : target.getParameterTypes()) {
            Class<?> boxed = MethodType.methodType(parameter).wrap().returnType();
            int index = 0;
            while (index < unused.size() && !boxed.isInstance(unused.get(index))) {
                index++;
            }
            // From Android 15 several calls take one of these, and none takes null.
            boolean needed = parameter.getName().equals("android.window.ActivityWindowInfo");
            filled.add(index < unused.size() ? unused.remove(index) : needed ? blank(parameter) : zero(parameter));
        }
        return filled.toArray();
    }

    private static <T extends Executable> Optional<T> longest(Stream<T> candidates) {
        List<T> sorted = candidates
                .sorted(Comparator.comparingInt(each -> -each.getParameterCount()))
                .toList();
        if (sorted.size() > 1
                && sorted.get(0).getParameterCount() == sorted.get(1).getParameterCount()) {
            throw new IllegalArgumentException("Ambiguous: " + sorted);
        }
        Optional<T> found = sorted.stream().findFirst();
        found.ifPresent(each -> each.setAccessible(true));
        return found;
    }

    private static Field field(Object target, String name) {
        return FIELDS.computeIfAbsent(new Key(classOf(target), name), key -> {
            Field found = lineage(key.type)
                    .flatMap(type -> Stream.of(type.getDeclaredFields()))
                    .filter(each -> each.getName().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new NoSuchFieldError(key.toString()));
            found.setAccessible(true);
            return found;
        });
    }

    /** An app's own subclass is passed over: its members could have the same names, or types that are missing. */
    private static Stream<Class<?>> lineage(Class<?> type) {
        return Stream.<Class<?>>iterate(type, each -> each != null, Class::getSuperclass)
                .filter(each -> !(each.getClassLoader() instanceof AppLoader));
    }

    private static Class<?> classOf(Object target) {
        return target instanceof Class<?> type ? type : target.getClass();
    }

    public interface Work<T> {
        T run() throws Exception;
    }

    public interface Step {
        void run() throws Exception;
    }

    /** Lets a checked exception pass undeclared, and unwraps one that was thrown under reflection. */
    public static <T> T attempt(Work<T> work) {
        try {
            return work.run();
        } catch (InvocationTargetException wrapper) {
            throw Hidden.<RuntimeException>undeclared(wrapper.getCause());
        } catch (Exception thrown) {
            throw Hidden.<RuntimeException>undeclared(thrown);
        }
    }

    public static void run(Step step) {
        attempt(() -> {
            step.run();
            return null;
        });
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> T undeclared(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
