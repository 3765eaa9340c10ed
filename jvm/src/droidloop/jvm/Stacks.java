package droidloop.jvm;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Takes out of stack traces what a phone's would not have: module names, Robolectric's renaming and our own frames. */
public final class Stacks {
    private static final Pattern RENAMED = Pattern.compile("\\$\\$robo\\$\\$\\w+\\$");
    private static final Pattern MODULE = Pattern.compile("(?<=\tat )[\\w.@-]*/+");

    private Stacks() {}

    public static String asOnAndroid(String text) {
        return text.contains("\tat ") ? methodName(MODULE.matcher(text).replaceAll("")) : text;
    }

    public static StackTraceElement[] asOnAndroid(StackTraceElement[] frames) {
        List<StackTraceElement> kept = new ArrayList<>();
        boolean afterRenamed = false;
        boolean atOrigin = true;
        for (StackTraceElement frame : frames) {
            String type = frame.getClassName();
            if (type.equals(Zygote.class.getName())) {
                break;
            }
            boolean isStub = afterRenamed && frame.getLineNumber() < 0;
            afterRenamed = frame.getMethodName().startsWith("$$robo$$");
            // A fault in one of our services must not pass for the app's. The network's rules throw as Android does.
            boolean isFault = atOrigin && type.startsWith("droidloop.jvm.services.") && !type.endsWith(".NetworkRules");
            atOrigin &= type.startsWith("java.") || type.startsWith("jdk.") || type.startsWith("droidloop.jvm.Hidden");
            boolean isForeign = type.startsWith("droidloop.jvm.")
                    || type.startsWith("jdk.internal.reflect.")
                    || type.startsWith("jdk.proxy")
                    || type.contains("/");
            if (isFault || !isStub && !isForeign) {
                String method = methodName(frame.getMethodName());
                kept.add(new StackTraceElement(type, method, frame.getFileName(), frame.getLineNumber()));
            }
        }
        return kept.toArray(new StackTraceElement[0]);
    }

    static void rewrite(Throwable thrown) {
        rewrite(thrown, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private static void rewrite(Throwable thrown, Set<Throwable> seen) {
        if (thrown != null && seen.add(thrown)) {
            thrown.setStackTrace(asOnAndroid(thrown.getStackTrace()));
            rewrite(thrown.getCause(), seen);
            for (Throwable suppressed : thrown.getSuppressed()) {
                rewrite(suppressed, seen);
            }
        }
    }

    private static String methodName(String text) {
        return RENAMED.matcher(text)
                .replaceAll("")
                .replace("__constructor__", "<init>")
                .replace("__staticInitializer__", "<clinit>");
    }
}
