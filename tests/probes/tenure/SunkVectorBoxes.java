// Code that is invalidated while it allocates a vector's object does not repeat the copy that came before that.
//
// flags: --add-modules=jdk.incubator.vector -Xbatch -XX:CompileThreshold=20 -XX:OptimizeThreshold=200 -XX:CollectAtEvery=10
// exit: 0
// limit: 120

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import jdk.incubator.vector.IntVector;

public class SunkVectorBoxes {
    static final int INVALIDATIONS = 30, CALLS_BETWEEN = 4000;
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle NUMBER = SITE.dynamicInvoker();

    static Object kept;
    static volatile int calls;

    static void shift(int[] cells, int count, boolean keeps) throws Throwable {
        IntVector vector = IntVector.broadcast(IntVector.SPECIES_128, (int) NUMBER.invokeExact());
        System.arraycopy(cells, 0, cells, 1, count);
        if (keeps) kept = vector;
    }

    static void invalidate() {
        for (int i = 1; i <= INVALIDATIONS; i++) {
            for (int start = calls; calls - start < CALLS_BETWEEN; ) Thread.yield();
            SITE.setTarget(MethodHandles.constant(int.class, i));
        }
    }

    public static void main(String[] args) throws Throwable {
        Thread invalidator = new Thread(SunkVectorBoxes::invalidate);
        invalidator.setDaemon(true);
        invalidator.start();
        int[] cells = {1, 0, 0};
        while (invalidator.isAlive()) {
            cells[1] = 0;
            shift(cells, cells.length - 1, calls++ % 2 == 0);
            if (cells[2] != 0) throw new AssertionError("copied twice");
        }
        System.out.println("ok SunkVectorBoxes");
    }
}
