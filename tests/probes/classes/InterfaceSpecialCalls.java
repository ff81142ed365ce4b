// The receiver of an invokespecial in an interface must implement that interface, which the verifier cannot check.
//
// flags:
// exit: 0
// limit: 60

import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

public class InterfaceSpecialCalls {
    public interface Base {
        default int hashCode(int seed) { return seed + 1; }
    }

    static void caller(ClassWriter writer, String name, String holder, String target, String descriptor) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "(LMiddle;)I", null, null);
        code.visitVarInsn(ALOAD, 0);
        if (descriptor.equals("(I)I")) code.visitInsn(ICONST_1);
        code.visitMethodInsn(INVOKESPECIAL, holder, target, descriptor, !holder.equals("java/lang/Object"));
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "(Ljava/lang/Object;)I", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESTATIC, "Middle", name, "(LMiddle;)I", true);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
    }

    static Class<?> defineMiddle() throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        String base = "InterfaceSpecialCalls$Base";
        writer.visit(V17, ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, "Middle", null, "java/lang/Object", new String[] {base});
        MethodVisitor code = writer.visitMethod(ACC_PRIVATE, "secret", "()I", null, null);
        code.visitInsn(ICONST_2);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
        caller(writer, "ofPrivate", "Middle", "secret", "()I");
        caller(writer, "ofDefault", base, "hashCode", "(I)I");
        caller(writer, "ofObject", "java/lang/Object", "hashCode", "()I");
        return MethodHandles.lookup().defineClass(writer.toByteArray());
    }

    static String outcome(MethodHandle call, Object receiver) {
        try {
            int unused = (int) call.invokeExact(receiver);
            return "returns";
        } catch (Throwable e) {
            return e.getClass().getSimpleName();
        }
    }

    public static void main(String[] args) throws Throwable {
        Class<?> middle = defineMiddle();
        Object fitting = java.lang.reflect.Proxy.newProxyInstance(middle.getClassLoader(), new Class<?>[] {middle}, (p, m, a) -> 0);
        Object[] receivers = {new Base() {}, "text", null, fitting};
        String[] expected = {"IllegalAccessError", "IllegalAccessError", "NullPointerException", "returns"};
        for (String name : new String[] {"ofPrivate", "ofDefault", "ofObject"}) {
            MethodHandle call = MethodHandles.lookup().findStatic(middle, name, MethodType.methodType(int.class, Object.class));
            for (int i = 0; i < 50_000; i++) {
                int which = i % 5000 < 3 ? i % 5000 : 3;
                String found = outcome(call, receivers[which]);
                if (!found.equals(expected[which])) throw new AssertionError(name + " " + i + ": " + found);
            }
        }
        System.out.println("ok InterfaceSpecialCalls");
    }
}
