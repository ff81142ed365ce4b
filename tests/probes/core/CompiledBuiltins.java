// Class queries, cloning, reflective booleans, rounding and Unsafe's copies give the same results and exceptions from
// compiled code, also for the cases that turn up only after it has been compiled.
//
// flags: -Xmx64m -Xbatch
// exit: 0
// limit: 120

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

public class CompiledBuiltins {
    static class Shape implements Cloneable {
        byte tiny = -3;
        long wide = 1L << 40;
        volatile double real = 0.5;
        final Object name = "shape";
        boolean flag;

        Shape copy() throws CloneNotSupportedException { return (Shape) clone(); }
    }

    static class Square extends Shape {
        char letter = '\u20ac';
    }

    static class Single {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static final Class<?>[] TYPES = {Object.class, String.class, List.class, int.class, void.class, int[].class,
        Shape[][].class, Square.class, Map.Entry.class, Thread.State.class};
    static final double[] REALS = {0.49999999999999994, 0.5, -0.5, -0.5000000000000001, -1e-20, 2.5, -2.5, 0x1p52 + 1,
        0x1p52 - 0.5, 0.49999997f, 0x1p23 + 1, 0x1p31, -0x1p31, 1e300, -1e300};
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(256);

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static void refuses(Class<?> expected, Callable<?> action) {
        try {
            action.call();
        } catch (Exception e) {
            check(expected.isInstance(e), e.toString());
            return;
        }
        throw new AssertionError("no " + expected);
    }

    static List<Object> describe(Class<?> type) {
        return Arrays.asList(type.getSuperclass(), type.getModifiers(), type.getComponentType(), type.isEnum());
    }

    static int length(Object array) { return Array.getLength(array); }
    static long product(long a, long b) { return Math.multiplyExact(a, b); }
    static Object[] range(Object[] array, int from, int to) { return Arrays.copyOfRange(array, from, to); }
    static String[] strings(Object[] array, int length) { return Arrays.copyOf(array, length, String[].class); }

    static int[] copyTwo(int[] from, int index) {
        int[] to = new int[4];
        System.arraycopy(from, index, to, index, 2);
        return to;
    }

    static void clones(Shape shape, int round) throws Exception {
        shape.flag = round % 2 == 0;
        int hash = shape.hashCode();
        Shape copy = shape.copy();
        shape.wide++;
        check(copy != shape && copy.getClass() == shape.getClass() && copy.tiny == -3 && copy.wide == 1L << 40
                && copy.real == 0.5 && copy.name == "shape" && copy.flag == shape.flag, "fields");
        check(!(copy instanceof Square square) || square.letter == '\u20ac', "a subclass's field");
        check(hash == System.identityHashCode(shape) && hash != 0, "hash");
    }

    static void booleans(Field field, Shape shape, boolean value) throws Exception {
        field.setBoolean(shape, value);
        check(shape.flag == value && field.getBoolean(shape) == value, "boolean");
    }

    static void buffers(int round) {
        byte[] bytes = new byte[round % 100], back = new byte[bytes.length];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (i + round);
        DIRECT.clear().put(round % 7, bytes).get(round % 7, back);
        check(Arrays.equals(bytes, back) && DIRECT.slice(round % 7, bytes.length).equals(ByteBuffer.wrap(bytes)), "bytes");
        int[] ints = new int[20];
        DIRECT.asIntBuffer().get(ints);
        check(ints[round % 20] == DIRECT.getInt(round % 20 * 4), "swapped ints");
    }

    static long rounded(BigDecimal exact, long least, long most) {
        BigDecimal whole = exact.add(new BigDecimal(0.5)).setScale(0, RoundingMode.FLOOR);
        return whole.max(BigDecimal.valueOf(least)).min(BigDecimal.valueOf(most)).longValue();
    }

    static void rounding(double real, long expected, long expectedOfFloat) {
        check(Math.round(real) == expected && Math.round((float) real) == expectedOfFloat, "rounding");
    }

    public static void main(String[] args) throws Exception {
        List<List<Object>> described = new ArrayList<>();
        for (Class<?> type : TYPES) described.add(describe(type));
        check(described.get(2).get(0) == null && described.get(8).get(1).equals(0x609), described.toString());
        long[][] roundings = new long[REALS.length][];
        for (int i = 0; i < REALS.length; i++)
            roundings[i] = new long[] {rounded(new BigDecimal(REALS[i]), Long.MIN_VALUE, Long.MAX_VALUE),
                rounded(new BigDecimal((float) Math.max(-1e30, Math.min(1e30, REALS[i]))), Integer.MIN_VALUE, Integer.MAX_VALUE)};
        Field flag = Shape.class.getDeclaredField("flag");
        Object[] words = {"a", "b", null}, many = new Object[600];
        Arrays.fill(many, "a");
        for (int round = 0; round < 24_000; round++) {
            boolean isLate = round >= 12_000 && round % 100 == 0;
            check(describe(TYPES[round % TYPES.length]).equals(described.get(round % TYPES.length)), "class");
            check(length(round % 2 == 0 ? words : new long[3]) == 3, "length");
            clones(isLate ? new Square() : new Shape(), round);
            booleans(flag, new Shape(), round % 3 == 0);
            buffers(round);
            rounding(REALS[round % REALS.length], roundings[round % REALS.length][0], roundings[round % REALS.length][1]);
            check(product(round, -1L << 40) == (long) -round << 40, "product");
            check(range(words, 1, 5).length == 4 && strings(words, 2)[1] == "b" && copyTwo(new int[] {1, 2, 3}, 1)[2] == 3, "copies");
            if (!isLate) continue;
            rounding(Double.NaN, 0, 0);
            refuses(NullPointerException.class, () -> length(null));
            refuses(IllegalArgumentException.class, () -> length("text"));
            refuses(CloneNotSupportedException.class, () -> new Single().copy());
            refuses(ArithmeticException.class, () -> product(Long.MIN_VALUE, -1));
            refuses(ArithmeticException.class, () -> product(1L << 32, 1L << 31));
            int turn = round / 100;
            if (turn % 2 == 0) refuses(IllegalArgumentException.class, () -> range(words, 2, 1));
            refuses(ArrayIndexOutOfBoundsException.class, () -> range(words, 4, 4));
            refuses(ArrayStoreException.class, () -> strings(new Object[] {"a", 1}, 2));
            refuses(NegativeArraySizeException.class, () -> strings(words, -1));
            refuses(ArrayIndexOutOfBoundsException.class, () -> copyTwo(new int[3], 2));
            refuses(ArrayIndexOutOfBoundsException.class, () -> copyTwo(new int[9], -1));
            String[] target = new String[600];
            many[500] = round;
            refuses(ArrayStoreException.class, () -> { System.arraycopy(many, 0, target, 0, 600); return null; });
            check(target[499] == "a" && target[500] == null && target[501] == null, "the part before the misfit");
        }
        System.out.println("ok CompiledBuiltins");
    }
}
