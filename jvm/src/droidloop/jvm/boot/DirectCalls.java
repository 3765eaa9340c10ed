package droidloop.jvm.boot;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Undoes Robolectric's instrumentation of the methods that have no shadow.
 *
 * <p>Robolectric renames each method to {@code $$robo$$<class>$<name>}, and puts a stub with an invokedynamic in its
 * place. Linking those stubs would take most of a launch, and they would double every frame of a stack trace.
 */
final class DirectCalls {
    private static final String CONSTRUCTOR = "__constructor__";

    private DirectCalls() {}

    static byte[] restore(byte[] code, Predicate<String> shadowed) {
        ClassReader reader = new ClassReader(code);
        String prefix = "$$robo$$" + reader.getClassName().replace('/', '_').replace('$', '_') + "$";
        Map<String, Integer> access = new HashMap<>();
        reader.accept(new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int flags, String name, String type, String generic, String[] thrown) {
                access.put(name + type, flags);
                return null;
            }
        }, ClassReader.SKIP_CODE);

        Set<String> restored = new HashSet<>();
        for (String method : access.keySet()) {
            String name = method.substring(0, method.indexOf('('));
            boolean isNative = access.containsKey(prefix + name + "$nativeBinding" + method.substring(name.length()));
            if (access.containsKey(prefix + method) && !isNative && !name.equals(CONSTRUCTOR) && !shadowed.test(name)) {
                restored.add(method);
            }
        }
        boolean directConstructors = !shadowed.test(CONSTRUCTOR);
        if (access.keySet().stream().noneMatch(method -> method.startsWith(prefix))) {
            return code;
        }

        // Given the reader, the writer copies the code of a renamed method without parsing it.
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int flags, String name, String type, String generic, String[] thrown) {
                if (restored.contains(name + type)) {
                    return null;
                }
                String plain = name.startsWith(prefix) ? name.substring(prefix.length()) : "";
                if (restored.contains(plain + type)) {
                    int original = access.get(plain + type) | flags & Opcodes.ACC_SYNCHRONIZED;
                    return super.visitMethod(original, plain, type, generic, thrown);
                }
                MethodVisitor copy = super.visitMethod(flags, name, type, generic, thrown);
                return directConstructors && name.equals("<init>") ? new Constructor(copy) : copy;
            }
        }, 0);
        return writer.toByteArray();
    }

    private static final class Constructor extends MethodVisitor {
        Constructor(MethodVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
            if (name.equals(CONSTRUCTOR) && arguments[0] instanceof Handle body) {
                visitMethodInsn(Opcodes.INVOKESPECIAL, body.getOwner(), body.getName(), body.getDesc(), false);
            } else {
                super.visitInvokeDynamicInsn(name, type, bootstrap, arguments);
            }
        }
    }
}
