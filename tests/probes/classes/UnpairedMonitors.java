// A method that ends without undoing its monitorenter, or exits a monitor that it has not entered, gets
// IllegalMonitorStateException and leaves no monitor behind, however hot it is. Odd code that does pair up just runs.
//
// flags:
// exit: 0
// limit: 60

import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

public class UnpairedMonitors {
    static final Object A = new Object(), B = new Object();
    static final String REFUSED = "IllegalMonitorStateException";
    static int made;

    /** Each letter is a step of `static long run(Object a, Object b)`: a capital enters, and a small one exits. */
    static MethodHandle method(int access, String steps) throws Exception {
        String name = "Steps" + made++;
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_5, ACC_PUBLIC, name, null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC | access, "run", "(Ljava/lang/Object;Ljava/lang/Object;)J", null, null);
        for (char step : steps.toCharArray()) {
            switch (step) {
                case 'A', 'B', 'a', 'b' -> code.visitVarInsn(ALOAD, Character.toLowerCase(step) - 'a');
                case 'C', 'c' -> code.visitLdcInsn(org.objectweb.asm.Type.getObjectType(name));
                case 'g' -> code.visitMethodInsn(INVOKESTATIC, "UnpairedMonitors", "collect", "()V", false);
                case '!' -> code.visitMethodInsn(INVOKESTATIC, "UnpairedMonitors", "fail", "()V", false);
                case '?' -> {
                    Label skipped = new Label();
                    code.visitVarInsn(ALOAD, 1);
                    code.visitJumpInsn(IFNULL, skipped);
                    code.visitVarInsn(ALOAD, 0);
                    code.visitInsn(MONITOREXIT);
                    code.visitLabel(skipped);
                }
                default -> throw new AssertionError(step);
            }
            if ("ABCabc".indexOf(step) >= 0) code.visitInsn(Character.isUpperCase(step) ? MONITORENTER : MONITOREXIT);
        }
        code.visitLdcInsn(1L << 40);
        code.visitInsn(LRETURN);
        code.visitMaxs(0, 0);
        Class<?> type = MethodHandles.lookup().defineClass(writer.toByteArray());
        return MethodHandles.lookup().findStatic(type, "run", MethodType.methodType(long.class, Object.class, Object.class));
    }

    static int collections;

    static void collect() {
        if (collections++ % 2000 == 0) System.gc();
    }

    static void fail() {
        throw new ArithmeticException();
    }

    static void expect(String expected, int access, String steps, Object second) throws Throwable {
        MethodHandle method = method(access, steps);
        boolean heldA = Thread.holdsLock(A), heldB = Thread.holdsLock(B);
        for (int i = 0; i < 3000; i++) {
            String outcome;
            try {
                outcome = (long) method.invokeExact(A, second) == 1L << 40 ? "returns" : "a wrong result";
            } catch (RuntimeException e) {
                outcome = e.getClass().getSimpleName();
            }
            if (!outcome.equals(expected)) throw new AssertionError(steps + ": " + outcome + ", not " + expected);
            if (Thread.holdsLock(A) != heldA || Thread.holdsLock(B) != heldB) throw new AssertionError(steps + " changed what is held");
        }
    }

    public static void main(String[] args) throws Throwable {
        for (String steps : new String[] {"A", "AAa", "ABb", "a", "Aaa", "Ab", "A!a", "AB!", "Ag"}) expect(REFUSED, 0, steps, B);
        for (String steps : new String[] {"Aa", "AAaa", "ABba", "ABgab", "A?", "Cc"}) expect("returns", 0, steps, B);
        expect(REFUSED, 0, "A?", null);
        expect("NullPointerException", 0, "Bgb", null);
        expect("ArithmeticException", 0, "Aga!", B);
        expect(REFUSED, ACC_SYNCHRONIZED, "A", B);
        expect(REFUSED, ACC_SYNCHRONIZED, "c", B);
        expect("returns", ACC_SYNCHRONIZED, "Cgc", B);
        expect("returns", ACC_SYNCHRONIZED, "cC", B);
        synchronized (B) {
            for (String steps : new String[] {"b", "Ab", "B", "Bbb"}) expect(REFUSED, 0, steps, B);
        }
        System.out.println("ok UnpairedMonitors");
    }
}
