// reflect.Array, the conversions of Method.invoke, annotations, nested classes, stack walks, and a truncated mapping.
//
// flags: -Xmx32m
// exit: 0
// limit: 60

import java.io.RandomAccessFile;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

public class ReflectionCorners {
    interface Action {
        void run() throws Exception;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Tag {
        long number() default 1L << 40;
        String[] words();
    }

    sealed interface Shape permits Square {}

    private record Square(@Tag(words = {"side", "\u4e2d"}) List<Double> sides) implements Shape {}

    static void check(boolean holds, Object what) {
        if (!holds) throw new AssertionError(what);
    }

    static void checkThrows(Class<? extends Throwable> type, Action action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            if (thrown.getClass() == type) return;
            throw new AssertionError(thrown);
        }
        throw new AssertionError("no " + type);
    }

    static void checkArrays() {
        Object longs = Array.newInstance(long.class, 2), strings = Array.newInstance(String.class, 1);
        Array.set(longs, 0, 'a');
        Array.setInt(longs, 1, -1);
        check(Array.getLength(longs) == 2 && Array.get(longs, 0).equals(97L) && Array.getFloat(longs, 1) == -1, "widening");
        check(((byte[][][]) Array.newInstance(byte[].class, 2, 3))[1].length == 3, "dimensions");
        checkThrows(IllegalArgumentException.class, () -> Array.set(longs, 0, 1.0));
        checkThrows(IllegalArgumentException.class, () -> Array.getInt(longs, 0));
        checkThrows(IllegalArgumentException.class, () -> Array.set(strings, 0, 1));
        checkThrows(IllegalArgumentException.class, () -> Array.getLength("text"));
        checkThrows(IllegalArgumentException.class, () -> Array.newInstance(void.class, 1));
        checkThrows(NullPointerException.class, () -> Array.get(null, 0));
        checkThrows(ArrayIndexOutOfBoundsException.class, () -> Array.get(strings, -1));
        checkThrows(NegativeArraySizeException.class, () -> Array.newInstance(int.class, -1));
    }

    static double divide(long dividend, int divisor, double offset) { return dividend / divisor + offset; }

    /** Often enough for the JDK to go over from the VM's accessor to a generated one. */
    static void checkInvocation() throws Exception {
        Method divide = ReflectionCorners.class.getDeclaredMethod("divide", long.class, int.class, double.class);
        for (int i = 0; i < 20; i++) {
            check(divide.invoke(null, 7, (byte) 2, 0.5f).equals(3.5), "result");
            checkThrows(InvocationTargetException.class, () -> divide.invoke(null, 1, 0, 0));
            checkThrows(IllegalArgumentException.class, () -> divide.invoke(null, 1, 1L, 0));
            checkThrows(IllegalArgumentException.class, () -> divide.invoke(null, 1, null, 0));
            checkThrows(IllegalArgumentException.class, () -> divide.invoke(null));
        }
    }

    static void checkDeclarations() {
        var sides = Square.class.getRecordComponents()[0];
        Tag tag = sides.getAnnotation(Tag.class);
        check(tag.number() == 1L << 40 && tag.words()[1].equals("\u4e2d"), tag);
        check(sides.getGenericType().toString().equals("java.util.List<java.lang.Double>"), sides);
        check(Modifier.toString(Square.class.getModifiers()).equals("private static final"), "modifiers");
        check(Shape.class.getPermittedSubclasses()[0] == Square.class, "permitted");
        check(Square.class.getDeclaringClass() == ReflectionCorners.class, "declaring class");
        check(new Object() {}.getClass().getEnclosingMethod().getName().equals("checkDeclarations"), "enclosing");
    }

    /** More frames than one batch holds. */
    static long framesAt(int depth) {
        if (depth > 0) return framesAt(depth - 1);
        return StackWalker.getInstance().walk(Stream::count);
    }

    static Class<?> caller() {
        return StackWalker.getInstance(Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE)).getCallerClass();
    }

    static void checkTruncatedMapping() throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
            MappedByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
            for (int i = 0; i < 100_000; i++) check(buffer.getInt(8192) == 0, "a new file");
            file.setLength(0);
            checkThrows(InternalError.class, () -> {
                buffer.getInt(8192);
                Thread.sleep(1); // HotSpot delivers the error late.
            });
        }
    }

    public static void main(String[] args) throws Exception {
        checkArrays();
        checkInvocation();
        checkDeclarations();
        check(framesAt(1000) == 1002, "frames");
        check(ReflectionCorners.class.getDeclaredMethod("caller").invoke(null) == ReflectionCorners.class, "caller");
        checkTruncatedMapping();
        System.out.println("ok ReflectionCorners");
    }
}
