// A frame whose removed objects do not fit the heap still runs its finally and catch blocks, with all that they use.
//
// flags: -Xmx8m -Xbatch -XX:CompileThreshold=20 -XX:OptimizeThreshold=100 -XX:-UseGCOverheadLimit
// exit: 0
// limit: 60

public class HandlersInFullHeap {
    static final class Lease {
        int units;
    }

    static Object[] chain;
    static int open;

    static void grow(int links) {
        for (int i = 0; i < links; i++) chain = new Object[] {chain};
    }

    static long withFinally(int links) {
        long[] removed = new long[32];
        removed[1] = links;
        Lease lease = new Lease();
        open += lease.units = 3;
        try {
            grow(links);
        } finally {
            open -= lease.units;
        }
        return removed[1];
    }

    static boolean tryToGrow(int links) {
        try {
            grow(links);
            return true;
        } catch (OutOfMemoryError e) {
            chain = null;
            return false;
        }
    }

    /** It may get the error although its callee has caught that, but never goes on without its array. */
    static long aroundCatch(int links) {
        long[] removed = new long[32];
        removed[1] = links;
        open++;
        try {
            tryToGrow(links);
            if (chain != null && links > 1) open = -100;
            return removed[1];
        } finally {
            open--;
        }
    }

    static final IllegalStateException FULL = new IllegalStateException();

    static void growOrComplain(int links) {
        try {
            grow(links);
        } catch (OutOfMemoryError e) {
            chain = null;
            throw FULL;
        }
    }

    /** The handler of another exception may use a removed object, so it must not run without that. */
    static long aroundOtherException(int links) {
        long[] removed = new long[32];
        removed[1] = links;
        try {
            growOrComplain(links);
        } catch (IllegalStateException e) {
            removed[2]++;
        }
        return removed[1];
    }

    static long withRemovedLocks(int links) {
        long[] outer = new long[32], inner = new long[32];
        open++;
        try {
            synchronized (outer) {
                synchronized (FULL) {
                    synchronized (inner) {
                        grow(links);
                    }
                }
            }
        } finally {
            open -= Thread.holdsLock(FULL) ? 0 : 1;
        }
        return links;
    }

    static long inLoop(int links) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += withFinally(i == 19_999 ? links : 0);
        return sum;
    }

    static void check(String name, java.util.function.IntToLongFunction work, int warmUps) {
        for (int i = 0; i < warmUps; i++) work.applyAsLong(1);
        try {
            if (work.applyAsLong(Integer.MAX_VALUE) != Integer.MAX_VALUE) open = -200;
        } catch (OutOfMemoryError e) {
            chain = null;
        }
        if (open != 0) throw new AssertionError(name + ": " + open + " left open");
    }

    public static void main(String[] args) {
        check("finally", HandlersInFullHeap::withFinally, 3000);
        check("catch", HandlersInFullHeap::aroundCatch, 3000);
        check("other exception", HandlersInFullHeap::aroundOtherException, 3000);
        check("locks", HandlersInFullHeap::withRemovedLocks, 3000);
        check("loop", HandlersInFullHeap::inLoop, 0);
        System.out.println("ok HandlersInFullHeap");
    }
}
