// Java computes as JVMS 2.8 says, whatever floating-point mode a library leaves behind or calls it in. A caller gets its
// own mode back.
//
// flags: -Xbatch -XX:CompileThreshold=20
// exit: 0
// limit: 60

public class FloatModes {
    static double least = Double.MIN_NORMAL, tiniest = Double.MIN_VALUE, one = 1, three = 3, zero = 0;
    static String expected;
    static volatile String failure;

    static native void leaveOwnMode(Throwable thrown);
    static native boolean callInOwnMode();
    static native boolean callFromOwnThread();

    static double half(double value) { return value * 0.5; }

    static String compute() {
        double[] results = {least / 2, half(Double.MIN_NORMAL), tiniest * 4, one / three, one / zero, zero / zero,
            Math.log10(three), Math.log10(zero), Math.exp(-740 * one), StrictMath.sin(one), (float) (one / 10 + one)};
        String text = "";
        for (double result : results) text += Long.toHexString(Double.doubleToRawLongBits(result)) + " ";
        return text;
    }

    static void check(String place, int times) {
        for (int i = 0; i < times; i++) if (!compute().equals(expected)) failure = place + ": " + compute();
    }

    static void calledBack() throws InterruptedException {
        check("called back", 1);
        Thread child = new Thread(() -> check("a new thread", 1));
        child.start();
        child.join();
    }

    public static void main(String[] args) {
        expected = compute();
        System.loadLibrary("irregular");
        check("after loading", 100);
        leaveOwnMode(null);
        check("after a return", 1);
        try {
            leaveOwnMode(new IllegalStateException());
        } catch (IllegalStateException e) {
            check("after an exception", 1);
        }
        if (!callInOwnMode()) failure = "a caller has lost its mode";
        if (!callFromOwnThread()) failure = "an attached thread has lost its mode";
        if (failure != null) throw new AssertionError(failure + ", not " + expected);
        System.out.println("ok FloatModes");
    }
}
