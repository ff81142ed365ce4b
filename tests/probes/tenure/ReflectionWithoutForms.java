// Reflection through the VM's own handles gives the results, exceptions and stack traces of the JDK's handles, and
// starts none of their machinery.
//
// since: 21
// flags:
// exit: 0
// limit: 180

import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.lang.reflect.*;
import java.nio.file.Path;
import java.util.*;

public class ReflectionWithoutForms {
    interface Shape {
        default String kind() { return "shape"; }
        static int sides() { return 4; }
        private long secret() { return 7; }
    }

    static class Base implements Shape {
        int inherited = 3;
        String who() { return "base"; }
        public String toString() { return getClass().getSimpleName(); }
    }

    static class Sample extends Base implements Serializable {
        boolean z; byte b; char c; short s; int i; long j; float f; double d; String text; Runnable task; int[] array;
        private final boolean fz = z; private final byte fb = b; private final char fc = c; private final short fs = s;
        private final int fi = i; private final long fj = j; private final float ff = f; private final double fd = d;
        private final String ftext = text;
        volatile long changing;
        static boolean sz; static double sd; static Object so; static final Integer CONSTANT = 5;

        Sample() {}
        private Sample(long j) { this.j = j; }
        Sample(String text, byte b) { throw new IllegalStateException(text + b); }
        Sample(int a, String b, int c, int d) { i = a + c + d; }

        String who() { return "sample"; }
        private boolean flag(boolean x) { return !x; }
        byte tiny(byte x) { return (byte) -x; }
        char letter(char x) { return x; }
        short small(short x) { return x; }
        static int whole(int x) { return x * 2; }
        long wide(long x) { return x << 33; }
        float single(float x) { return x / 3; }
        static synchronized double precise(double x) { return x / 3; }
        void nothing(Runnable x) {}
        static int length(int[] x) { return x.length; }
        static String cast(Object x) { return (String) x; }
        static String three(int a, int b, double c) { return a + " " + b + " " + c; }
        String five(int a, int b, long c, int d, String e) { return a + " " + b + " " + c + " " + d + e; }
        static int many(String... all) { return all.length; }
        static String caller() {
            return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass().getName();
        }
    }

    record Point(int x) {}

    static class Broken {
        static int value = Integer.parseInt("x");
        static void run() {}
    }

    public static class Lonely {
        public int count = 1;
        public int next() { return ++count; }
    }

    static final Object[] VALUES = {null, true, (byte) -3, 'x', (short) -300, 70000, 1L << 40, 1.5f, 2.5, "text"};

    interface Action { Object run() throws Exception; }

    static void show(String what, Action action) {
        try {
            Object result = action.run();
            System.out.println(what + " = " + (result instanceof int[] ? "array" : result));
        } catch (Throwable thrown) {
            for (Throwable e = thrown; e != null; e = e.getCause()) {
                System.out.println(what + " ! " + e);
                for (StackTraceElement frame : e.getStackTrace()) System.out.println("  " + frame);
            }
        }
    }

    static <T extends AccessibleObject> List<T> opened(T[] members) {
        AccessibleObject.setAccessible(members, true);
        Arrays.sort(members, Comparator.comparing(Object::toString));
        return List.of(members);
    }

    /** Good arguments but for the last, which is each value in turn. */
    static List<Object[]> argumentsFor(Executable target) {
        List<Object[]> lists = new ArrayList<>(Arrays.asList(null, new Object[7]));
        Class<?>[] types = target.getParameterTypes();
        for (Object last : types.length == 0 ? new Object[0] : VALUES) {
            Object[] arguments = new Object[types.length];
            for (int i = 0; i < types.length; i++) arguments[i] = types[i] == String.class ? "s" : (Object) (byte) i;
            arguments[types.length - 1] = last;
            lists.add(arguments);
        }
        return lists;
    }

    static void everything() throws Exception {
        Sample sample = new Sample();
        Object[] receivers = {sample, new Base(), null, "other"};
        for (Class<?> type : List.of(Sample.class, Base.class, Shape.class)) {
            for (Method method : opened(type.getDeclaredMethods())) {
                for (Object receiver : receivers) show(method + " on " + receiver, () -> method.invoke(receiver));
                for (Object[] arguments : argumentsFor(method))
                    show(method + Arrays.toString(arguments), () -> method.invoke(sample, arguments));
            }
            for (Constructor<?> constructor : opened(type.getDeclaredConstructors()))
                for (Object[] arguments : argumentsFor(constructor))
                    show(constructor + Arrays.toString(arguments), () -> constructor.newInstance(arguments));
            for (Field field : opened(type.getDeclaredFields())) {
                for (Object receiver : receivers) {
                    show(field + " of " + receiver, () -> field.get(receiver));
                    show(field + " as double", () -> field.getDouble(receiver));
                    show(field + " from byte", () -> { field.setByte(receiver, (byte) -2); return field.get(receiver); });
                }
                for (Object value : VALUES)
                    show(field + " to " + value, () -> { field.set(sample, value); return field.get(sample); });
            }
        }
        Field x = opened(Point.class.getDeclaredFields()).get(0);
        show("record", () -> { x.set(new Point(1), 2); return null; });
        show("initializer", () -> Broken.class.getDeclaredMethod("run").invoke(null));
        show("sensitive", () -> Class.class.getMethod("forName", String.class).invoke(null, "ReflectionWithoutForms"));
        Shape hidden = (Shape) Proxy.newProxyInstance(Shape.class.getClassLoader(), new Class<?>[] {Shape.class},
                (proxy, method, arguments) -> method.getName());
        show("proxy", () -> Shape.class.getMethod("kind").invoke(hidden));
        Action lambda = () -> "of a hidden class";
        show("lambda", () -> opened(new Method[] {lambda.getClass().getMethod("run")}).get(0).invoke(lambda));
        show("serial", () -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            sample.inherited = 9;
            new ObjectOutputStream(bytes).writeObject(sample);
            Sample copy = (Sample) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
            return copy.inherited + " " + copy.fj;
        });
        Method whole = Sample.class.getDeclaredMethod("whole", int.class);
        Field wide = Sample.class.getDeclaredField("j");
        for (int i = 0; i < 100_000; i++) wide.setLong(sample, wide.getLong(sample) + (int) whole.invoke(null, i));
        System.out.println(sample.j);
    }

    static WeakReference<?> useAndDrop() throws Exception {
        byte[] bytes = Lonely.class.getResourceAsStream("/" + Lonely.class.getName() + ".class").readAllBytes();
        Class<?> type = new ClassLoader(null) {
            final Class<?> only = defineClass(null, bytes, 0, bytes.length);
        }.only;
        Object instance = type.getConstructor().newInstance();
        System.gc();
        if (!type.getMethod("next").invoke(instance).equals(type.getField("count").get(instance)))
            throw new AssertionError();
        return new WeakReference<>(type);
    }

    static String child(String flag, String task) throws Exception {
        List<String> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin/java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(flag, "-cp", System.getProperty("java.class.path"), "ReflectionWithoutForms", task));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes());
        if (process.waitFor() != 0) throw new AssertionError(output);
        return output;
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            if (args[0].equals("everything")) everything();
            if (args[0].equals("little")) useAndDrop();
            return;
        }
        List<String> ours = child("-XX:+LinkCommonCallSites", "everything").lines().toList();
        List<String> theirs = child("-XX:-LinkCommonCallSites", "everything").lines().toList();
        for (int i = 0; i < Math.max(ours.size(), theirs.size()); i++)
            if (!ours.get(i).equals(theirs.get(i))) throw new AssertionError(ours.get(i) + " is not " + theirs.get(i));
        if (child("-verbose:class", "little").contains("java.lang.invoke.MethodTypeForm"))
            throw new AssertionError("reflection has started java.lang.invoke");
        WeakReference<?> dropped = useAndDrop();
        for (int i = 0; i < 3; i++) System.gc();
        if (dropped.get() != null) throw new AssertionError("an accessor keeps its class loaded");
        System.out.println("ok ReflectionWithoutForms");
    }
}
