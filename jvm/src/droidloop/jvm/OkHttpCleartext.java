package droidloop.jvm;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** OkHttp asks the app's network security policy whether it may use http:// only if it finds that it runs on ART. */
final class OkHttpCleartext {
    static final String PLATFORM = "okhttp3.internal.platform.Platform";

    private static final String POLICY = "android/security/NetworkSecurityPolicy";

    private OkHttpCleartext() {}

    /** The class {@link #PLATFORM}, changed to ask here too. */
    static byte[] enforcedIn(byte[] code) {
        ClassNode platform = new ClassNode();
        new ClassReader(code).accept(platform, 0);
        for (MethodNode method : platform.methods) {
            if (method.name.equals("isCleartextTrafficPermitted") && method.desc.equals("(Ljava/lang/String;)Z")) {
                method.instructions.clear();
                method.localVariables = null;
                method.visitMethodInsn(Opcodes.INVOKESTATIC, POLICY, "getInstance", "()L" + POLICY + ";", false);
                method.visitVarInsn(Opcodes.ALOAD, 1);
                method.visitMethodInsn(Opcodes.INVOKEVIRTUAL, POLICY, method.name, method.desc, false);
                method.visitInsn(Opcodes.IRETURN);
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        platform.accept(writer);
        return writer.toByteArray();
    }
}
