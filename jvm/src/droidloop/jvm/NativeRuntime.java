package droidloop.jvm;

import android.graphics.Typeface;
import android.os.FileUtils;
import android.text.Hyphenator;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.nativeruntime.DefaultNativeRuntimeLoader;

/**
 * Loads Skia, SQLite and the fonts. Robolectric unpacks them for each JVM, which takes half of a start,
 * so the first JVM leaves its copy beside the framework's jar for all that follow.
 */
final class NativeRuntime extends DefaultNativeRuntimeLoader {
    private static final String DRAFT = "unpacking-";

    private final Path unpacked;

    private NativeRuntime(Path unpacked) {
        this.unpacked = unpacked;
    }

    static void load(Path framework) {
        String platform = (System.getProperty("os.name") + "-" + System.getProperty("os.arch")).replace(' ', '-');
        NativeRuntime loader = new NativeRuntime(framework.resolveSibling("unpacked-" + platform));
        Hidden.<AtomicReference<Object>>get(DefaultNativeRuntimeLoader.class, "nativeRuntimeLoader")
                .set(loader);
        loader.ensureLoaded();
        removeAbandoned(framework.getParent());
    }

    @Override
    public synchronized void ensureLoaded() {
        if (loaded.get()) {
            return;
        }
        if (Files.isDirectory(unpacked)) {
            loaded.set(true);
            loadUnpacked();
        } else {
            super.ensureLoaded();
            keep(Hidden.call(this, "getDirectory"));
        }
    }

    private void loadUnpacked() {
        String hyphens = unpacked.resolve("hyphen-data").toString();
        System.setProperty("robolectric.nativeruntime.fontdir", unpacked.resolve("fonts") + File.separator);
        System.setProperty(
                "icu.data.path", unpacked.resolve("icu").toFile().listFiles()[0].getPath());
        System.setProperty("icu.locale.default", Locale.getDefault().toLanguageTag());
        System.setProperty("hyphen.data.dir", hyphens);
        boolean bindsByName = RuntimeEnvironment.getApiLevel() >= 35;
        if (bindsByName) {
            System.setProperty("core_native_classes", String.join(",", getCoreClassNatives()));
            System.setProperty("graphics_native_classes", String.join(",", getGraphicsNatives()));
            System.setProperty("method_binding_format", METHOD_BINDING_FORMAT);
        }
        System.load(unpacked.resolve(libraryName()).toString());
        if (bindsByName) {
            invokeDeferredStaticInitializers();
            Hidden.call(this, "setNativeSystemProperty", "ro.hyphen.data.dir", hyphens);
            Typeface.loadPreinstalledSystemFontMap();
        }
        Hyphenator.init();
    }

    /** A JVM may be killed while it copies. */
    private static void removeAbandoned(Path cache) {
        for (File draft : cache.toFile().listFiles((folder, name) -> name.matches(DRAFT + "\\d+"))) {
            if (ProcessHandle.of(Long.parseLong(draft.getName().substring(DRAFT.length())))
                    .isEmpty()) {
                FileUtils.deleteContentsAndDir(draft);
            }
        }
    }

    /** The folder gets its name only when it is whole, since several JVMs may do this at once. */
    private void keep(Path source) {
        Path draft = unpacked.resolveSibling(DRAFT + ProcessHandle.current().pid());
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.toList()) {
                Files.copy(file, draft.resolve(source.relativize(file).toString()));
            }
            Files.move(draft, unpacked);
        } catch (IOException readOnlyOrTaken) {
            FileUtils.deleteContentsAndDir(draft.toFile());
        }
    }
}
