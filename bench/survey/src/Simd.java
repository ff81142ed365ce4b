/** Loops that a vectorizer can take, over long and short arrays. */
final class Simd {
    static int[] ints = Inputs.ints(1, 4096, 1 << 20), others = Inputs.ints(2, 4096, 1 << 20), out = new int[4096];
    static long[] longs = new long[4096];
    static float[] floats = Inputs.floats(3, 4096), floatsOut = new float[4096];
    static double[] doubles = Inputs.doubles(4, 4096, -1, 1), doublesOut = new double[4096];
    static byte[] bytes = Inputs.bytes(5, 4096), bytesOut = new byte[4096];
    static char[] chars = new char[4096];
    static int passes = 20, few = 12, some = 40, tiny = 5;
    static java.nio.ByteBuffer direct = java.nio.ByteBuffer.allocateDirect(16_384).order(java.nio.ByteOrder.nativeOrder());

    @Bench
    static long inclusive() {
        for (int pass = 0; pass < passes; pass++)
            for (int i = 1; i <= out.length - 1; i++) out[i] = ints[i] * pass + others[i - 1];
        return out[77];
    }

    @Bench
    static long absoluteDifference() {
        int sum = 0;
        for (int pass = 0; pass < passes; pass++)
            for (int i = 0; i < ints.length; i++) sum += Math.abs(ints[i] - others[i]);
        return sum;
    }

    @Bench
    static long conversions() {
        for (int pass = 0; pass < passes; pass++) {
            for (int i = 0; i < ints.length; i++) doublesOut[i] = ints[i];
            for (int i = 0; i < ints.length; i++) out[i] = (int) (floats[i] * 1000);
        }
        return out[5] + (long) doublesOut[9];
    }

    @Bench
    static long widenAndNarrow() {
        for (int pass = 0; pass < passes; pass++) {
            for (int i = 0; i < bytes.length; i++) chars[i] = (char) (bytes[i] & 0xff);
            for (int i = 0; i < bytes.length; i++) bytesOut[i] = (byte) ints[i];
        }
        return chars[5] + bytesOut[9];
    }

    @Bench
    static long threshold() {
        for (int pass = 0; pass < passes; pass++)
            for (int i = 0; i < floats.length; i++) floatsOut[i] = floats[i] > 0.5f ? floats[i] : 0;
        return Float.floatToIntBits(floatsOut[3] + floatsOut[4]);
    }

    @Bench
    static long polynomial() {
        for (int pass = 0; pass < passes; pass++)
            for (int i = 0; i < doubles.length; i++) {
                double x = doubles[i];
                doublesOut[i] = 1 + x * (1 + x * (0.5 + x * (1 / 6.0 + x * (1 / 24.0 + x * (1 / 120.0 + x * (1 / 720.0 + x / 5040))))));
            }
        return Double.doubleToLongBits(doublesOut[7]);
    }

    @Bench
    static long byteDot() {
        int sum = 0;
        for (int pass = 0; pass < passes; pass++)
            for (int i = 0; i < bytes.length; i++) sum += bytes[i] * bytes[i];
        return sum;
    }

    @Bench
    static long bitCounts() {
        long sum = 0;
        for (int pass = 0; pass < passes; pass++) {
            for (int i = 0; i < longs.length; i++) longs[i] = (long) ints[i] * others[i];
            for (long value : longs) sum += Long.bitCount(value);
        }
        return sum;
    }

    @Bench
    static long unrolledByHand() {
        int[] a = ints, b = others, c = out;
        for (int pass = 0; pass < passes; pass++)
            for (int i = 0; i < c.length; i += 4) {
                c[i] = a[i] + b[i];
                c[i + 1] = a[i + 1] + b[i + 1];
                c[i + 2] = a[i + 2] + b[i + 2];
                c[i + 3] = a[i + 3] + b[i + 3];
            }
        return c[77];
    }

    @Bench
    static long directBuffer() {
        java.nio.ByteBuffer buffer = direct;
        int sum = 0;
        for (int pass = 0; pass < passes; pass++) {
            for (int i = 0; i < ints.length; i++) buffer.putInt(4 * i, ints[i] + pass);
            for (int i = 0; i < ints.length; i++) sum += buffer.getInt(4 * i);
        }
        return sum;
    }

    static void addRow(int[] to, int[] from, int start, int count) {
        for (int i = start; i < start + count; i++) to[i] = from[i] + 7;
    }

    static int sumRow(int[] from, int start, int count) {
        int sum = 0;
        for (int i = start; i < start + count; i++) sum += from[i];
        return sum;
    }

    @Bench
    static long rowsOf12() {
        long sum = 0;
        for (int start = 0; start < 4000; start++) {
            addRow(out, ints, start * 37 & 2047, few);
            sum += sumRow(others, start, few);
        }
        return sum + out[9];
    }

    @Bench
    static long rowsOf40() {
        long sum = 0;
        for (int start = 0; start < 4000; start++) {
            addRow(out, ints, start * 37 & 2047, some);
            sum += sumRow(others, start, some);
        }
        return sum + out[9];
    }

    @Bench
    static long rowsOf5() {
        long sum = 0;
        for (int start = 0; start < 4000; start++) {
            addRow(out, ints, start * 37 & 2047, tiny);
            sum += sumRow(others, start, tiny);
        }
        return sum + out[9];
    }
}
