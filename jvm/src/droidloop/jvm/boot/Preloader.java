package droidloop.jvm.boot;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Loads into a spare JVM the framework's classes that a launch needs, as Android's zygote does. The list is what the
 * first launch on this computer had loaded when its window was drawn.
 */
public final class Preloader {
    private static final Queue<String> LOADED = new ConcurrentLinkedQueue<>();
    private static volatile Path missingList;

    private Preloader() {}

    static void note(String className) {
        LOADED.add(className);
    }

    public static void start(Path framework, ClassLoader loader) {
        Path list = framework.resolveSibling("preloaded-classes");
        new Thread(() -> load(list, loader), "preloader").start();
    }

    public static synchronized void launchEnded() {
        Path list = missingList;
        missingList = null;
        if (list != null) {
            try {
                Path draft = list.resolveSibling(list.getFileName() + "-" + ProcessHandle.current().pid());
                Files.move(Files.write(draft, List.copyOf(LOADED)), list, StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException readOnly) {
                // Launches are only slower without it.
            }
        }
    }

    private static void load(Path list, ClassLoader loader) {
        try {
            for (String name : Files.readAllLines(list)) {
                try {
                    Class.forName(name, false, loader);
                } catch (ClassNotFoundException | LinkageError fromAnotherVersion) {
                    // Nothing will ask for it.
                }
            }
        } catch (IOException none) {
            missingList = list;
        }
    }
}
