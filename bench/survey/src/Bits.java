/** The small methods of Math and the boxes, one step after another on varied input. */
final class Bits {
    static long[] longs = Inputs.longs(1, 4000);
    static double[] doubles = Inputs.doubles(2, 4000, -20, 20);

    @Bench
    static long exactArithmetic() {
        long sum = 0;
        for (long value : longs) {
            int low = Math.incrementExact(Math.negateExact(Math.multiplyExact((int) value >> 20, 1000)));
            sum = Math.addExact(sum, Math.subtractExact(Math.multiplyExact(value >> 30, 100_000L), Math.decrementExact(low)));
        }
        return sum;
    }

    @Bench
    static long unsigned() {
        long sum = 0;
        for (long value : longs) {
            sum += Long.compareUnsigned(value, sum) + Integer.compareUnsigned((int) value, 1 << 30);
            sum += Long.divideUnsigned(value, value >>> 40 | 1) + Integer.remainderUnsigned((int) value, 1000);
        }
        return sum;
    }

    @Bench
    static long reversals() {
        long sum = 0;
        for (long value : longs)
            sum += Long.reverse(value) + Integer.reverse((int) value) + Short.reverseBytes((short) value)
                    + Character.reverseBytes((char) value);
        return sum;
    }

    @Bench
    static long signs() {
        double sum = 0;
        long bits = 0;
        for (double value : doubles) {
            sum += Math.signum(value) + Math.copySign(2, value) + Math.signum((float) value);
            if (Double.isFinite(value) && !Float.isInfinite((float) value))
                bits += Double.doubleToLongBits(value) + Float.floatToIntBits((float) value);
        }
        return (long) sum + bits;
    }

    @Bench
    static long rarerFunctions() {
        double sum = 0;
        for (double value : doubles) sum += Math.atan2(value, 3) + Math.tanh(value) + Math.cbrt(value) + Math.hypot(value, 2);
        return Math.round(sum);
    }

    @Bench
    static long tanAndLog10() {
        double sum = 0;
        for (double value : doubles) sum += Math.tan(value / 20) + Math.log10(value + 21);
        return Math.round(sum);
    }
}
