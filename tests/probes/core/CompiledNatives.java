// Compiled code calls JNI functions directly. Arguments and results of every kind arrive, and a call survives a
// collection, a deoptimization, an exception, a stack overflow and a new binding.
//
// flags: -Xbatch -XX:CompileThreshold=100
// exit: 0
// limit: 60

import java.lang.ref.WeakReference;
import java.util.concurrent.FutureTask;

public class CompiledNatives {
    static final int ROUNDS = 20_000;
    static final int LOCKED = -1, NOTHING = 0, COLLECT = 1, THROW = 2, LOAD_SUBCLASS = 3, TRACE = 4, RECURSE = 5;

    static native boolean asBoolean(long bits);
    static native byte asByte(long bits);
    static native char asChar(long bits);
    static native short asShort(long bits);
    static native int asInt(long bits);
    static native long asLong(long bits);
    static native float half(float value);
    native Object self();
    static native Object ownClass();
    native double weigh(byte a, double b, Object c, float d, long e, char f, short g, Object h, double i, double j,
        double k, double l, double m, double n, float o, int p, double q, boolean r, Object s);
    static native Object callBack(Object kept, int action);
    static native double callBackForDouble(double value, int action);
    static native void litter(Object object, int references, int frames);
    static native int version();
    static native void rebind(boolean toSecond);
    static synchronized native void locked();

    static class Shape {
        int sides() { return 3; }
    }

    static class Square extends Shape {
        @Override int sides() { return 4; }
    }

    static Shape shape = new Shape();

    static void calledBack(int action) throws Exception {
        switch (action) {
            case LOCKED -> check(Thread.holdsLock(CompiledNatives.class), "the lock is held");
            case COLLECT -> System.gc();
            case THROW -> throw new IllegalStateException();
            case LOAD_SUBCLASS ->
                shape = (Shape) Class.forName("CompiledNatives$Square").getDeclaredConstructor().newInstance();
            case TRACE -> {
                StackTraceElement[] trace = new Throwable().getStackTrace();
                check(trace[1].isNativeMethod() && trace[1].getMethodName().equals("callBack"), "the native frame");
                check(trace[2].getMethodName().equals("callsBack"), "its caller");
            }
            case RECURSE -> callBack(null, RECURSE);
            default -> { }
        }
    }

    static void passesValues(CompiledNatives receiver, int round) {
        long bits = round * 0x9e3779b97f4a7c15L;
        check(asBoolean(bits & ~0xfeL) == ((bits & 1) != 0), "boolean");
        check(asByte(bits) == (byte) bits && asChar(bits) == (char) bits && asShort(bits) == (short) bits, "narrow");
        check(asInt(bits) == (int) bits && asLong(bits) == bits && half(round) == round / 2f, "wide");
        check(receiver.self() == receiver && ownClass() == CompiledNatives.class, "receivers");
        double expected = 0;
        for (double value : new double[] {-1, 2, 3, 4, round, 65_000, -7, round & 1, 9, 10, 11, 12, 13, 14, 15, -16, 17, 1, 19})
            expected = 3 * expected + value;
        check(expected == receiver.weigh((byte) -1, 2, new int[3], 4, round, (char) 65_000, (short) -7,
            (round & 1) == 0 ? null : "", 9, 10, 11, 12, 13, 14, 15, -16, 17, true, new long[19]), "many arguments");
    }

    static void callsBack(int action) {
        int[] passed = {1}, held = {action};
        try {
            check(callBack(passed, action) == passed && action != THROW, "the result");
        } catch (IllegalStateException thrown) {
            check(action == THROW, "an exception");
        }
        check(held[0] == action, "the caller's object");
    }

    static double sidesAfter(int action) { return callBackForDouble(0.5, action) + shape.sides(); }

    static WeakReference<Object> litters(int round) {
        Object object = new Object();
        litter(object, round % 100 == 0 ? 600 : 2, round % 3);
        return new WeakReference<>(object);
    }

    static int currentVersion() { return version(); }

    /** So many calls that the VM changes how it stops their thread, which must still never run during a collection. */
    static void callsDuringCollections() throws Exception {
        FutureTask<?> calls = new FutureTask<>(() -> {
            int[][] recent = new int[64][];
            for (int i = 0; i < 8_000_000; i++) {
                int[] old = recent[asInt(i) & 63];
                check(old == null || old[0] == i - 64, "an object that has moved");
                recent[i & 63] = new int[] {i};
            }
        }, null);
        new Thread(calls).start();
        for (; !calls.isDone(); Thread.sleep(1)) System.gc();
        calls.get();
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("compiled_natives");
        for (int round = 0; round < ROUNDS; round++) {
            passesValues(new CompiledNatives(), round);
            callsBack(round % 2_000 == 0 ? COLLECT : round % 50 == 1 ? THROW : round % 50 == 2 ? TRACE : NOTHING);
            check(sidesAfter(NOTHING) == 3.5 && currentVersion() == 1, "before any change");
            locked();
            WeakReference<Object> litter = litters(round);
            if (round < ROUNDS - 3) continue;
            System.gc();
            check(litter.get() == null, "local references end with the call");
        }
        check(sidesAfter(LOAD_SUBCLASS) == 4.5, "a result for a deoptimized caller");
        rebind(true);
        check(currentVersion() == 2, "RegisterNatives");
        rebind(false);
        check(currentVersion() == 1, "UnregisterNatives");
        for (int i = 0; i < 5; i++) {
            try {
                callBack(null, RECURSE);
                check(false, "no overflow");
            } catch (StackOverflowError expected) {
                callsBack(TRACE);
            }
        }
        callsDuringCollections();
        System.out.println("ok CompiledNatives");
    }

    static void check(boolean condition, String what) {
        if (!condition) throw new AssertionError(what);
    }
}
