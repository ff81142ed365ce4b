// Every JNI function, the calling convention and names of native methods, attached threads, and a
// StackOverflowError in a recursion that is all native. The native half is tests/native/jni_functions.c.
//
// flags: -Xmx32m
// exit: 0
// limit: 60

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Arrays;

public class JniFunctions {
    interface Greeter {
        default String greet() { return "hello"; }
    }

    static class Base {
        static int lastCall;
        boolean ownBoolean;
        byte ownByte;
        char ownChar;
        short ownShort;
        int ownInt;
        long ownLong;
        float ownFloat;
        double ownDouble;
        String ownObject;
        static boolean sharedBoolean;
        static byte sharedByte;
        static char sharedChar;
        static short sharedShort;
        static int sharedInt;
        static long sharedLong;
        static float sharedFloat;
        static double sharedDouble;
        static String sharedObject;

        Base() { ownInt = 1; }
        Base(long first, int second) { ownInt = (int) first + second; }

        void echo() { lastCall = 1; }
        boolean echo(boolean value) { lastCall = 1; return value; }
        byte echo(byte value) { lastCall = 1; return value; }
        char echo(char value) { lastCall = 1; return value; }
        short echo(short value) { lastCall = 1; return value; }
        int echo(int value) { lastCall = 1; return value; }
        long echo(long value) { lastCall = 1; return value; }
        float echo(float value) { lastCall = 1; return value; }
        double echo(double value) { lastCall = 1; return value; }
        String echo(String value) { lastCall = 1; return value; }

        static void sharedEcho() { lastCall = 3; }
        static boolean sharedEcho(boolean value) { lastCall = 3; return value; }
        static byte sharedEcho(byte value) { lastCall = 3; return value; }
        static char sharedEcho(char value) { lastCall = 3; return value; }
        static short sharedEcho(short value) { lastCall = 3; return value; }
        static int sharedEcho(int value) { lastCall = 3; return value; }
        static long sharedEcho(long value) { lastCall = 3; return value; }
        static float sharedEcho(float value) { lastCall = 3; return value; }
        static double sharedEcho(double value) { lastCall = 3; return value; }
        static String sharedEcho(String value) { lastCall = 3; return value; }

        static void fail() { throw new IllegalStateException("from Java"); }
        static native int late();
    }

    static class Derived extends Base implements Greeter {
        @Override void echo() { lastCall = 2; }
        @Override boolean echo(boolean value) { lastCall = 2; return value; }
        @Override byte echo(byte value) { lastCall = 2; return value; }
        @Override char echo(char value) { lastCall = 2; return value; }
        @Override short echo(short value) { lastCall = 2; return value; }
        @Override int echo(int value) { lastCall = 2; return value; }
        @Override long echo(long value) { lastCall = 2; return value; }
        @Override float echo(float value) { lastCall = 2; return value; }
        @Override double echo(double value) { lastCall = 2; return value; }
        @Override String echo(String value) { lastCall = 2; return value; }
    }

    static native void classes(ClassLoader loader, byte[] bytes);
    static native void objects();
    static native Base values();
    static native void arrays();
    static native void incrementInPlace(int[] array);
    static native void strings();
    static native void references(Object argument);
    static native void rethrow();
    static native void die();
    static native double weigh(boolean z, byte b, char c, short s, int i, long j, String text, float f1, double d1,
            float f2, double d2, float f3, double d3, float f4, double d4, float f5, double d5, Object none);
    static native byte narrow(int value);
    static native char narrow(long[] array, String text);
    static native float half_of\u4e2d(float value);
    static native void bind(boolean binds);
    static native int descend(int depth);
    static native void visitFromNativeThread(boolean isDaemon);

    static Thread visitor;

    static void visited() { visitor = Thread.currentThread(); }

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static void checkThrows(Class<? extends Throwable> type, Runnable action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            if (type.isInstance(thrown)) return;
            throw thrown;
        }
        throw new AssertionError("no " + type);
    }

    static void checkValues() {
        Base set = values();
        String own = Arrays.asList(set.ownBoolean, set.ownByte, (int) set.ownChar, set.ownShort, set.ownInt,
                set.ownLong, set.ownFloat, set.ownDouble, set.ownObject).toString();
        String shared = Arrays.asList(Base.sharedBoolean, Base.sharedByte, (int) Base.sharedChar, Base.sharedShort,
                Base.sharedInt, Base.sharedLong, Base.sharedFloat, Base.sharedDouble, Base.sharedObject).toString();
        check(own.equals("[true, -100, 65534, -30000, -2000000000, -1152921504606846976, -1.5, 1.0E300, text]"), own);
        check(shared.equals(own), shared);
    }

    /** Often enough for the caller to be compiled. */
    static void checkConvention() {
        double expected = 0;
        for (double value : new double[] {1, -2, 65000, -4, 5, -6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 1})
            expected = 2 * expected + value;
        for (int i = 0; i < 20_000; i++) {
            check(weigh(true, (byte) -2, (char) 65000, (short) -4, 5, -6, "seven!!", 8, 9, 10, 11, 12, 13, 14, 15, 16,
                    17, null) == expected, "arguments");
            check(narrow(0x1280) == -128 && narrow(null, null) == 0xffff && half_of\u4e2d(3) == 1.5f, "results");
        }
    }

    static void checkCriticalSectionsDuringCollections() throws InterruptedException {
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 10; i++) System.gc();
        });
        collector.start();
        while (collector.isAlive()) {
            int[] array = new int[20_000];
            for (int i = 0; i < 20; i++) incrementInPlace(array);
            check(array[0] == 20 && array[array.length - 1] == 20, "a write through a critical pointer was lost");
        }
    }

    static void checkExceptions() {
        PrintStream err = System.err;
        ByteArrayOutputStream described = new ByteArrayOutputStream();
        System.setErr(new PrintStream(described));
        checkThrows(IllegalStateException.class, JniFunctions::rethrow);
        System.setErr(err);
        check(described.toString().contains("JniFunctions.rethrow(Native Method)"), described.toString());
    }

    static void checkAttachedThreads() {
        for (boolean isDaemon : new boolean[] {false, true}) {
            visitFromNativeThread(isDaemon);
            synchronized (JniFunctions.class) {
                check(visitor.getName().equals("visitor") && visitor.isDaemon() == isDaemon && !visitor.isAlive(),
                        "visitor");
            }
        }
    }

    static void checkFatalError() throws Exception {
        Process child = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.library.path=" + System.getProperty("java.library.path"),
                "-cp", System.getProperty("java.class.path"), "JniFunctions", "die").redirectErrorStream(true).start();
        String output = new String(child.getInputStream().readAllBytes());
        check(child.waitFor() != 0 && output.contains("the library gives up"), output);
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("jni_functions");
        if (args.length > 0) die();
        try (InputStream in = JniFunctions.class.getResourceAsStream("JniFunctions$Base.class")) {
            classes(new ClassLoader() {}, in.readAllBytes());
        }
        objects();
        checkValues();
        arrays();
        strings();
        references(new String("argument"));
        checkConvention();
        checkCriticalSectionsDuringCollections();
        checkExceptions();

        checkThrows(UnsatisfiedLinkError.class, Base::late);
        bind(true);
        check(Base.late() == 42, "a registered native");
        bind(false);
        checkThrows(UnsatisfiedLinkError.class, Base::late);

        checkThrows(StackOverflowError.class, () -> descend(0));
        checkAttachedThreads();
        checkFatalError();
        System.out.println("ok JniFunctions");
    }
}
