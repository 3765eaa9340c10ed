package droidloop.jvm.boot;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.robolectric.android.AndroidSdkShadowMatcher;
import org.robolectric.interceptors.AndroidInterceptors;
import org.robolectric.internal.bytecode.ClassInstrumentor;
import org.robolectric.internal.bytecode.InstrumentationConfiguration;
import org.robolectric.internal.bytecode.Interceptor;
import org.robolectric.internal.bytecode.Interceptors;
import org.robolectric.internal.bytecode.Sandbox;
import org.robolectric.internal.bytecode.SandboxClassLoader;
import org.robolectric.internal.bytecode.ShadowMap;
import org.robolectric.internal.bytecode.ShadowWrangler;
import org.robolectric.internal.bytecode.UrlResourceProvider;

/** Loads Android's framework, Robolectric's shadows and our system services. The app has a loader of its own. */
public final class FrameworkLoader extends SandboxClassLoader {
    private static final List<String> SHARED_PACKAGES = List.of(
            "droidloop.jvm.boot.",
            "com.google.common.",
            "org.bouncycastle.",
            "org.conscrypt.",
            "org.objectweb.asm",
            "org.robolectric.manifest.",
            "org.robolectric.res.",
            "org.w3c.",
            "org.xml.",
            "org.ietf.",
            "jdk.");

    private final ShadowTable shadows;

    private FrameworkLoader(InstrumentationConfiguration config, Path framework, ShadowTable shadows)
            throws IOException {
        super(config, new UrlResourceProvider(framework.toUri().toURL()), new ClassInstrumentor());
        this.shadows = shadows;
    }

    static ClassLoader create(int api, Path framework) throws IOException {
        InstrumentationConfiguration.Builder config = InstrumentationConfiguration.newBuilder();
        SHARED_PACKAGES.forEach(config::doNotAcquirePackage);
        config.doNotAcquireClass("org.robolectric.shadow.api.ShadowPicker");
        ShadowTable shadows = new ShadowTable();
        FrameworkLoader loader = new FrameworkLoader(config.build(), framework, shadows);

        List<Interceptor> all = new ArrayList<>(AndroidInterceptors.all());
        all.add(new RealTime());
        Interceptors interceptors = new Interceptors(all);
        ShadowMap map = ShadowMap.createFromShadowProviders(List.of(shadows));
        Sandbox sandbox = new Sandbox(loader);
        sandbox.replaceShadowMap(map);
        sandbox.configure(new ShadowWrangler(map, new AndroidSdkShadowMatcher(api), interceptors), interceptors);
        return loader;
    }

    /** The framework's jar is instrumented already, and nothing else needs to be. */
    @Override
    protected Class<?> maybeInstrumentClass(String name) throws ClassNotFoundException {
        byte[] code = getByteCode(name);
        Predicate<String> shadowed = shadows.shadowedMethods(name);
        if (shadowed != null) {
            code = DirectCalls.restore(code, shadowed);
        }
        Preloader.note(name);
        return defineClass(name, code, 0, code.length);
    }
}
