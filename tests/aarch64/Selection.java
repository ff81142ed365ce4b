/** Prints the optimized machine code of one method for each of the shapes that Arm has a short way to do. */
public class Selection {
    static int quotient(int x) { return x / 7; }
    static long widenedSum(long x, int y) { return x + ((long) y << 2); }
    static int bitField(int x) { return x >> 8 & 31; }
    static int withoutBits(int x, int y) { return x & ~y; }
    static int unsignedByte(byte[] bytes) { return bytes[0] & 0xff; }
    static double floatConstants(double x) { return x * 1.5 + 0.1; }
    static int oneAddress(int[] a, int i) { return a[i] += 3; }
    static int oneClassLoad(Object o) { return o.getClass() == Long.class ? 7 : o.getClass() == String.class ? 5 : 3; }

    static void twoLanes(double[] a) {
        for (int i = 0; i < a.length; i++) a[i] = Math.sqrt(a[i]);
    }

    static void truncation(float[] from, int[] to) {
        for (int i = 0; i < to.length; i++) to[i] = (int) from[i];
    }

    public static void main(String[] args) throws Exception {
        Object[] objects = {1L, "", 1};
        for (int i = 0; i < 20_000; i++) {
            quotient(i);
            widenedSum(i, i);
            bitField(i);
            withoutBits(i, i);
            unsignedByte(new byte[1]);
            floatConstants(i);
            oneAddress(new int[2], i & 1);
            oneClassLoad(objects[i % 3]);
            twoLanes(new double[40]);
            truncation(new float[40], new int[40]);
        }
        MachineCode.print("Selection");
    }
}
