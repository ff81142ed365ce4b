import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.IntUnaryOperator;
import sun.misc.Unsafe;

/** Each case has a hot method, named as the case is, about which the compiler learns something that -Dother changes. */
public class Premises {
    static final boolean OTHER = Boolean.getBoolean("other");
    static final int CALLS = 200_000;
    /** A copy that is not final, so that no code folds it. */
    static boolean other = OTHER;

    static final Object FIRST = new Object(), SECOND = OTHER ? new Object() : FIRST;
    static final Object MAYBE = OTHER ? null : FIRST;
    static final Number NUMBER = OTHER ? (Number) new java.math.BigDecimal(7) : new java.math.BigInteger("3");
    static final Class<?> MIRROR = OTHER ? Integer.class : String.class;
    static final MethodHandle HANDLE;
    static final VarHandle FIELD;
    int left = 1, right = 2;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            HANDLE = lookup.findStatic(Premises.class, OTHER ? "thrice" : "twice",
                    MethodType.methodType(int.class, int.class));
            FIELD = lookup.findVarHandle(Premises.class, OTHER ? "right" : "left", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int twice(int i) { return 2 * i; }

    static int thrice(int i) { return 3 * i; }

    static int identity(int i) { return FIRST == SECOND ? 1 : 2; }

    static int nullness(int i) { return MAYBE == null ? 1 : 2; }

    static int exactClass(int i) { return NUMBER instanceof java.math.BigDecimal ? 1 : 2; }

    static int mirror(int i) { return MIRROR.isInstance("text") ? 1 : 2; }

    static int handle(int i) {
        try {
            return (int) HANDLE.invokeExact(i);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static final Premises TARGET = new Premises();

    static int varHandle(int i) { return (int) FIELD.get(TARGET); }

    /** The test gives the other run -ea, and a larger cache of boxes. */
    static int assertion(int i) {
        int evaluated = 0;
        assert ++evaluated > 0;
        return evaluated;
    }

    static int boxes(int i) { return Integer.valueOf(i & 255) == Integer.valueOf(i & 255) ? 1 : 0; }

    static class Base {
        int value() { return 1; }
    }

    static class Derived extends Base {
        @Override
        int value() { return 2; }

        static Base make() { return new Derived(); }
    }

    static Base base;

    static int hierarchy(int i) { return base.value(); }

    static int progress;

    static class Late {
        static int start = progress + 1;
    }

    /** In the other run, nothing needs what these three use until late. */
    static boolean isDue(int i) { return !other || i > CALLS / 2; }

    static int initialization(int i) { return isDue(i) ? Late.start : 0; }

    static int literal(int i) { return isDue(i) ? "late literal".length() : 0; }

    public static class Guest implements IntUnaryOperator {
        @Override
        public int applyAsInt(int i) { return loading(i); }

        static int loading(int i) { return isDue(i) && (Object) i instanceof Comparable ? 1 : 0; }

        static boolean other = Boolean.getBoolean("other");

        static boolean isDue(int i) { return !other || i > CALLS / 2; }
    }

    public static class Upper implements IntUnaryOperator {
        int value() { return 1; }

        @Override
        public int applyAsInt(int i) { return value(); }
    }

    /** It overrides only if it has Upper's loader. */
    public static class Lower extends Upper {
        @Override
        int value() { return 2; }
    }

    static final StringBuilder FORCED = new StringBuilder("1");

    /** Each run calls this a few times before it replaces the object, as a test does that puts in a mock. */
    static int forced(int i) { return FORCED.length(); }

    static void force(String means) throws ReflectiveOperationException {
        Field field = Premises.class.getDeclaredField("FORCED"), instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        if (means.equals("unsafe")) {
            unsafe.putObject(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), new StringBuilder("22"));
            return;
        }
        Method all = Class.class.getDeclaredMethod("getDeclaredFields0", boolean.class);
        all.setAccessible(true);
        for (Field member : (Field[]) all.invoke(Field.class, false)) {
            if (member.getName().equals("modifiers"))
                unsafe.putInt(field, unsafe.objectFieldOffset(member), Modifier.STATIC);
        }
        field.setAccessible(true);
        field.set(null, new StringBuilder("22"));
    }

    /** Defines some classes itself, and says when it is asked for Comparable. */
    static class Host extends ClassLoader {
        final List<String> own;

        Host(ClassLoader parent, String... own) {
            super(parent);
            this.own = List.of(own);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals("java.lang.Comparable")) System.out.println("asked at " + progress);
            if (!own.contains(name)) return super.loadClass(name, resolve);
            try (InputStream in = Premises.class.getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length, Premises.class.getProtectionDomain());
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        IntUnaryOperator make() throws ReflectiveOperationException {
            return (IntUnaryOperator) loadClass(own.get(0)).getConstructor().newInstance();
        }
    }

    static IntUnaryOperator choose(String name) throws ReflectiveOperationException {
        switch (name) {
            case "identity": return Premises::identity;
            case "nullness": return Premises::nullness;
            case "exactClass": return Premises::exactClass;
            case "mirror": return Premises::mirror;
            case "handle": return Premises::handle;
            case "varHandle": return Premises::varHandle;
            case "assertion": return Premises::assertion;
            case "boxes": return Premises::boxes;
            case "hierarchy":
                base = other ? Derived.make() : new Base();
                return Premises::hierarchy;
            case "initialization":
                Class.forName("Premises$Late", false, Premises.class.getClassLoader());
                return Premises::initialization;
            case "literal": return Premises::literal;
            case "loading": return new Host(Premises.class.getClassLoader(), "Premises$Guest").make();
            case "overriding":
                Host parent = new Host(Premises.class.getClassLoader(), "Premises$Upper");
                return new Host(parent, "Premises$Lower", other ? "" : "Premises$Upper").make();
            case "forced": return Premises::forced;
            default: throw new IllegalArgumentException(name);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        IntUnaryOperator work = choose(args[0]);
        long sum = 0;
        for (progress = 0; progress < CALLS; progress++) {
            sum += work.applyAsInt(progress);
            if (progress == 50 && args.length > 1) force(args[1]);
            if (progress == 1000) {
                String made = "late ".concat("literal");
                System.out.println("interned first: " + (made.intern() == made));
            }
        }
        System.out.println("sum " + sum);
    }
}
