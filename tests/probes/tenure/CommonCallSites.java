// The VM links lambdas, concatenation and record methods itself. What javac emits never reaches the JDK's linkers, and
// seeded random sites, legal or not, behave exactly as they do when a forwarding bootstrap method hands them to the JDK.
//
// flags: -Xmx64m --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// exit: 0
// limit: 120

import static java.lang.invoke.MethodType.methodType;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.CallSite;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.StringConcatFactory;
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
import java.util.Random;
import java.util.RandomAccess;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

public class CommonCallSites {
    static void check(boolean holds, Object what) {
        if (!holds) throw new AssertionError(what);
    }

    // What javac emits.

    record Empty() {}

    record All(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text) {}

    interface General<T> { T get(); }

    interface Special { String get(); }

    interface Bridged extends General<String>, Special {}

    private long secret = 5;

    static All all(float f, double d, String text) {
        return new All(true, (byte) -1, 'c', (short) -2, 3, 1L << 40, f, d, text);
    }

    static void checkRecords() {
        All all = all(Float.NaN, 0.0, null);
        check(all.toString().equals("All[z=true, b=-1, c=c, s=-2, i=3, j=1099511627776, f=NaN, d=0.0, text=null]"), all);
        check(all.equals(all) && all.equals(all(Float.NaN, 0.0, null)) && !all.equals(null) && !all.equals(""), "equal");
        check(!all.equals(all(1, 0.0, null)) && !all.equals(all(Float.NaN, -0.0, null)), "numbers");
        check(!all.equals(all(Float.NaN, 0.0, "")) && all(1, 1, new String("x")).equals(all(1, 1, "x")), "objects");
        int hash = 0;
        for (Object part : List.of(true, (byte) -1, 'c', (short) -2, 3, 1L << 40, 1f, 2.0, "x"))
            hash = 31 * hash + part.hashCode();
        check(all(1, 2, "x").hashCode() == hash, "hash");
        Empty empty = new Empty();
        check(empty.equals(new Empty()) && empty.hashCode() == 0 && empty.toString().equals("Empty[]"), empty);
    }

    static void checkConcatenation(int number, Object none) {
        Object nameless = new Object() {
            @Override public String toString() { return null; }
        };
        String text = "\1" + number + none + "\2\0\u4e2d" + nameless + (char) number + (byte) number + 0.5f * number;
        check(text.equals("\1" + "200null\2\0\u4e2dnull\u00c8-56100.0"), text);
    }

    void checkLambdas(int offset) {
        LongSupplier captures = () -> secret + offset;
        check(captures.getAsLong() == 7 && captures.getClass().isHidden(), "captures");
        check(captures.getClass().getNestHost() == CommonCallSites.class, "nest");
        Bridged bridged = () -> "bridged";
        check(((General<?>) bridged).get() == ((Special) bridged).get(), "bridges");
        Object marked = (Supplier<Object> & RandomAccess) () -> "marked";
        check(marked instanceof RandomAccess, "markers");
        check(Comparator.comparing(String::length).compare("ab", "c") > 0, "the JDK's own");
    }

    static void checkThatTheJdkWasSpared() throws Exception {
        Class<?> type = Class.forName("jdk.internal.misc.Unsafe");
        Class<?> invoker = Class.forName("java.lang.invoke.BootstrapMethodInvoker", false, null);
        Object unsafe = type.getMethod("getUnsafe").invoke(null);
        check((Boolean) type.getMethod("shouldBeInitialized", Class.class).invoke(unsafe, invoker),
                "a bootstrap method has run");
    }

    @SuppressWarnings("unchecked")
    static void checkSerialization(double factor, String unit) throws Exception {
        Function<Integer, String> original = (Function<Integer, String> & Serializable) n -> n * factor + unit;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(new Object[] {original, Comparator.comparing(
                (Function<CharSequence, Integer> & Serializable) CharSequence::length)});
        Object[] copies = (Object[]) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        check(((Function<Integer, String>) copies[0]).apply(3).equals("1.5m"), "a serialized lambda");
        check(((Comparator<String>) copies[1]).compare("ab", "c") > 0, "a serialized method reference");
    }

    // Random sites.

    static final Random RANDOM = new Random(1);
    static final List<Class<?>> TYPES = List.of(boolean.class, byte.class, char.class, short.class, int.class,
            long.class, float.class, double.class, Integer.class, Long.class, Character.class, Boolean.class,
            Number.class, Object.class, String.class, CharSequence.class, Comparable.class);
    static final Object[] VALUES = {true, (byte) -7, '\u4e2d', (short) -300, 16777217, Long.MIN_VALUE, 0.1f, -1e100,
        "text", "", null};

    static int siteCount;

    interface Any {}

    static class Targets {
        static boolean same(boolean value) { return value; }
        static byte same(byte value) { return value; }
        static char same(char value) { return value; }
        static int same(int value) { return value; }
        static long same(long value) { return value; }
        static float same(float value) { return value; }
        static double same(double value) { return value; }
        static Integer same(Integer value) { return value; }
        static Character same(Character value) { return value; }
        static Object same(Object value) { return value; }
        static void drop(long value) {}
        static String join(double first, Number second, short third) { return first + " " + second + " " + third; }
        private static int denied(int value) { return value; }
    }

    static <T> T pick(List<T> choices) {
        return choices.get(RANDOM.nextInt(choices.size()));
    }

    static Class<?> boxed(Class<?> type) {
        return methodType(type).wrap().returnType();
    }

    /** Mostly the type itself or a near one, so that many sites are legal. */
    static Class<?> vary(Class<?> type, int percent) {
        if (RANDOM.nextInt(100) >= percent) return type;
        if (type == void.class || RANDOM.nextBoolean()) return pick(TYPES);
        return type.isPrimitive() ? boxed(type) : methodType(type).unwrap().returnType();
    }

    static Class<?> erase(Class<?> type) {
        return !type.isPrimitive() && RANDOM.nextBoolean() ? Object.class : vary(type, 5);
    }

    static Object[] arguments(Class<?>[] types, int round) {
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            Class<?> type = types[i];
            Object[] fitting = Arrays.stream(VALUES)
                    .filter(value -> value == null ? !type.isPrimitive() : boxed(type).isInstance(value)).toArray();
            arguments[i] = fitting[round % fitting.length];
        }
        return arguments;
    }

    static Object constant(Object value) {
        if (value instanceof Class<?> type) return Type.getType(type);
        if (value instanceof MethodType type) return Type.getMethodType(type.toMethodDescriptorString());
        if (!(value instanceof Executable target)) return value;
        String holder = Type.getInternalName(target.getDeclaringClass());
        if (target instanceof Constructor<?> constructor)
            return new Handle(Opcodes.H_NEWINVOKESPECIAL, holder, "<init>", Type.getConstructorDescriptor(constructor), false);
        boolean inInterface = target.getDeclaringClass().isInterface();
        int kind = Modifier.isStatic(target.getModifiers()) ? Opcodes.H_INVOKESTATIC
                : inInterface ? Opcodes.H_INVOKEINTERFACE : Opcodes.H_INVOKEVIRTUAL;
        return new Handle(kind, holder, target.getName(), Type.getMethodDescriptor((Method) target), inInterface);
    }

    static void addSite(ClassWriter writer, String name, Method bootstrap, MethodType type, List<Object> arguments) {
        String descriptor = type.toMethodDescriptorString();
        MethodVisitor code = writer.visitMethod(Opcodes.ACC_STATIC, name, descriptor, null, null);
        int local = 0;
        for (Type parameter : Type.getArgumentTypes(descriptor)) {
            code.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), local);
            local += parameter.getSize();
        }
        code.visitInvokeDynamicInsn("call", descriptor, (Handle) constant(bootstrap),
                arguments.stream().map(CommonCallSites::constant).toArray());
        code.visitInsn(Opcodes.ARETURN);
        code.visitMaxs(local + 1, local);
    }

    static CallSite metafactory(MethodHandles.Lookup caller, String name, MethodType type, MethodType erased,
            MethodHandle target, MethodType checked) throws Exception {
        return LambdaMetafactory.metafactory(caller, name, type, erased, target, checked);
    }

    static CallSite altMetafactory(MethodHandles.Lookup caller, String name, MethodType type, Object... arguments)
            throws Exception {
        return LambdaMetafactory.altMetafactory(caller, name, type, arguments);
    }

    static CallSite makeConcatWithConstants(MethodHandles.Lookup caller, String name, MethodType type, String recipe,
            Object... constants) throws Exception {
        return StringConcatFactory.makeConcatWithConstants(caller, name, type, recipe, constants);
    }

    static Method method(Class<?> holder, String name) {
        return Arrays.stream(holder.getDeclaredMethods()).filter(m -> m.getName().equals(name)).findFirst().get();
    }

    static Object outcome(Method method, Object receiver, int round) throws Exception {
        try {
            method.setAccessible(true);
            return method.invoke(receiver, arguments(method.getParameterTypes(), round));
        } catch (InvocationTargetException e) {
            return e.getCause().getClass();
        } catch (IllegalArgumentException e) { // From 21 on, reflection blames itself for what a hidden frame throws.
            return e.getCause() instanceof NullPointerException ? NullPointerException.class : ClassCastException.class;
        }
    }

    static List<Object> behaviour(Method site) throws Exception {
        List<Object> seen = new ArrayList<>();
        for (int round = 0; round < VALUES.length; round++) {
            Object made = outcome(site, null, round);
            if (!made.getClass().isHidden()) {
                seen.add(made);
                continue;
            }
            seen.add(List.of(made.getClass().getInterfaces()));
            Method[] methods = made.getClass().getDeclaredMethods();
            Arrays.sort(methods, Comparator.comparing(Method::toString));
            for (Method method : methods) seen.add(method.getName() + " " + outcome(method, made, round));
        }
        return seen;
    }

    /** True if the site could be linked. */
    static boolean compare(Class<?> factory, String bootstrap, MethodType type, List<Object> arguments) throws Exception {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V17, 0, "Site" + siteCount++, null, "java/lang/Object", null);
        addSite(writer, "own", method(factory, bootstrap), type, arguments);
        addSite(writer, "jdk", method(CommonCallSites.class, bootstrap), type, arguments);
        Class<?> site = MethodHandles.lookup().defineClass(writer.toByteArray());
        List<Object> own = behaviour(method(site, "own")), jdk = behaviour(method(site, "jdk"));
        if (!own.equals(jdk)) throw new AssertionError(type + " " + arguments + "\n" + own + "\n" + jdk);
        return !(own.get(0) instanceof Class);
    }

    static boolean compareLambda(Executable target) throws Exception {
        MethodType type = methodType(target instanceof Method m ? m.getReturnType() : target.getDeclaringClass(),
                target.getParameterTypes());
        if (target instanceof Method && !Modifier.isStatic(target.getModifiers()))
            type = type.insertParameterTypes(0, target.getDeclaringClass());
        int captures = RANDOM.nextInt(3) == 0 ? RANDOM.nextInt(type.parameterCount() + 1) : 0;
        MethodType site = methodType(RANDOM.nextInt(20) > 0 ? Any.class : pick(List.of(Serializable.class, Object.class)));
        MethodType checked = methodType(RANDOM.nextInt(10) == 0 ? void.class : vary(type.returnType(), 50));
        for (int i = 0; i < type.parameterCount(); i++) {
            if (i < captures) site = site.appendParameterTypes(vary(type.parameterType(i), 10));
            else checked = checked.appendParameterTypes(vary(type.parameterType(i), 50));
        }
        MethodType erased = methodType(erase(checked.returnType()),
                checked.parameterList().stream().<Class<?>>map(CommonCallSites::erase).toList());
        List<Object> arguments = new ArrayList<>(List.of(erased, target, checked));
        if (RANDOM.nextInt(4) > 0) return compare(LambdaMetafactory.class, "metafactory", site, arguments);
        int flags = RANDOM.nextInt(8);
        arguments.add(flags);
        if ((flags & 2) != 0) arguments.addAll(List.of(1, pick(List.of(RandomAccess.class, Any.class, String.class))));
        if ((flags & 4) != 0) arguments.addAll(List.of(1, checked));
        return compare(LambdaMetafactory.class, "altMetafactory", site, arguments);
    }

    static boolean compareConcatenation() throws Exception {
        MethodType type = methodType(RANDOM.nextInt(20) > 0 ? String.class : Object.class);
        List<Object> arguments = new ArrayList<>();
        StringBuilder recipe = new StringBuilder();
        for (int parts = RANDOM.nextInt(7); parts > 0; parts--) {
            String part = pick(List.of("\1", "\1", "\1", "\2", "a", "\u00e9\0", "\ud83d"));
            if (RANDOM.nextInt(40) > 0) recipe.append(part);
            if (RANDOM.nextInt(40) == 0) continue;
            if (part.equals("\1")) type = type.appendParameterTypes(pick(TYPES));
            if (part.equals("\2")) arguments.add(pick(List.of("", "\1\2", "\ude00", 5)));
        }
        arguments.add(0, recipe.toString());
        return compare(StringConcatFactory.class, "makeConcatWithConstants", type, arguments);
    }

    public static void main(String[] args) throws Exception {
        checkRecords();
        checkConcatenation(200, null);
        new CommonCallSites().checkLambdas(2);
        checkThatTheJdkWasSpared();
        checkSerialization(0.5, "m");

        MethodType same = methodType(float.class, float.class);
        check(!compare(LambdaMetafactory.class, "altMetafactory", methodType(Any.class),
                List.of(same, Targets.class.getDeclaredMethod("same", float.class), same, 4, 1, same)), "a repeated bridge");

        List<Executable> targets = new ArrayList<>(List.of(Targets.class.getDeclaredMethods()));
        targets.addAll(List.of(String.class.getMethod("concat", String.class), Number.class.getMethod("longValue"),
                CharSequence.class.getMethod("length"), StringBuilder.class.getConstructor(String.class),
                List.class.getMethod("of", Object.class), Object.class.getDeclaredMethod("clone")));
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 60, lambdas = 0, concatenations = 0;
        for (int i = 0; i < 5 * rounds; i++) if (compareLambda(pick(targets))) lambdas++;
        for (int i = 0; i < rounds; i++) if (compareConcatenation()) concatenations++;
        check(lambdas > rounds && concatenations > rounds / 2, "too few legal sites");
        System.out.println("ok CommonCallSites");
    }
}
