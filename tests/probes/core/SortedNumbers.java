// Compiled code sorts ranges of each length and pattern, of each type of number, and touches nothing around them.
//
// flags: -Xmx64m -Xbatch -XX:CompileThreshold=10
// exit: 0
// limit: 120

import java.util.Arrays;
import java.util.Random;

public class SortedNumbers {
    static final Random random = new Random(1);
    static final double[] SPECIAL = {Double.NaN, -0.0, 0.0, 1 / 0.0, -1 / 0.0, Double.MIN_VALUE, -1e300, 1e300};

    static double element(int pattern, int i, int length) {
        return switch (pattern) {
            case 0 -> random.nextGaussian() * 1e9;
            case 1 -> random.nextInt(3);
            case 2 -> i;
            case 3 -> -i;
            case 4 -> Math.min(i, length - i) % 97;
            case 5 -> i == length - 5 ? -1 : i;
            default -> random.nextBoolean() ? SPECIAL[random.nextInt(SPECIAL.length)] : random.nextInt(99) - 50;
        };
    }

    /** Boxes are sorted by other code. */
    static void sort(int length, int pattern, boolean inParallel) {
        int from = random.nextInt(4), to = from + length, all = to + 3;
        int[] ints = new int[all];
        long[] longs = new long[all];
        float[] floats = new float[all];
        double[] doubles = new double[all];
        Double[] expected = new Double[all];
        for (int i = 0; i < all; i++) {
            double value = expected[i] = doubles[i] = element(pattern, i, length);
            floats[i] = (float) value;
            ints[i] = Double.isNaN(value) ? Integer.MAX_VALUE : (int) value;
            longs[i] = Double.isNaN(value) ? Long.MAX_VALUE : (long) (value * 1e9);
        }
        Arrays.sort(expected, from, to);
        Arrays.sort(floats, from, to);
        Arrays.sort(doubles, from, to);
        Arrays.sort(longs, from, to);
        if (inParallel) Arrays.parallelSort(ints, from, to);
        else Arrays.sort(ints, from, to);
        for (int i = 0; i < all; i++) {
            double value = expected[i];
            if (Double.compare(doubles[i], value) != 0 || Float.compare(floats[i], (float) value) != 0
                    || ints[i] != (Double.isNaN(value) ? Integer.MAX_VALUE : (int) value)
                    || longs[i] != (Double.isNaN(value) ? Long.MAX_VALUE : (long) (value * 1e9)))
                throw new AssertionError("pattern " + pattern + ", length " + length + ", index " + i);
        }
    }

    public static void main(String[] args) {
        for (int length = 400; length >= 0; length--)
            for (int pattern = 0; pattern < 7; pattern++) sort(length, pattern, false);
        for (int pattern = 0; pattern < 7; pattern++) sort(20_000 + pattern, pattern, pattern % 2 == 0);
        System.out.println("ok SortedNumbers");
    }
}
