// Optimized code allocates an object only on the paths where it escapes, and keeps the identity of each object and box.
//
// flags: -Xmixed -Xbatch -XX:CompileThreshold=200 -XX:OptimizeThreshold=2000
// exit: 0
// limit: 120

import java.lang.management.ManagementFactory;
import java.util.function.IntUnaryOperator;

public class PartialEscapes {
    static final int CALLS = 20_000;
    static Object kept;
    static boolean isLate;

    static final class Pair {
        int first;
        Object second;

        Pair(int first, Object second) {
            this.first = first;
            this.second = second;
        }
    }

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static int escapesSeldom(int i) {
        Pair inner = new Pair(i, null), outer = new Pair(1, inner);
        inner.first++;
        if (i % 64 != 0) return outer.first + inner.first;
        kept = outer;
        check(((Pair) kept).second == inner && inner.first == i + 1, "the moved objects");
        return i + 2;
    }

    static int escapesLocked(int i) {
        Pair pair = new Pair(i, null);
        synchronized (pair) {
            if (i % 64 != 0) return pair.first + 2;
            kept = pair;
            check(Thread.holdsLock(kept), "the moved lock");
            return i + 2;
        }
    }

    static int merges(int i) {
        Pair pair = (i & 1) == 0 ? new Pair(i, "even") : new Pair(i, "odd");
        for (int turn = 0; turn < 4; turn++) if (turn % 2 == 0) pair = new Pair(pair.first + 1, pair.second);
        return pair.first;
    }

    static int boxes(int i) {
        Long sum = (long) i;
        for (int turn = 0; turn < 4; turn++) sum += turn % 2;
        if (isLate) check((sum == Long.valueOf(i + 2)) == (i + 2 < 128), "a box after a trap");
        return sum.intValue();
    }

    static int comparesBoxes(int i) {
        Integer box = i % 256;
        return i + (box == kept ? 1 : 0) + (i % 256 == 5 ? 1 : 2);
    }

    static int keepsAliases(int i) {
        Pair one = new Pair(0, null), other = new Pair(0, null), either = (i & 1) == 0 ? one : other;
        either.first = 2;
        return i + one.first + other.first;
    }

    static long allocated() {
        return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
    }

    /** Returns the bytes that a call allocates, once it is optimized. */
    static long run(IntUnaryOperator work) {
        long before = 0;
        for (int i = 0; i < 3 * CALLS; i++) {
            if (i == 2 * CALLS) before = allocated();
            check(work.applyAsInt(i % CALLS) == i % CALLS + 2, "the result");
        }
        return (allocated() - before) / CALLS;
    }

    static void expectFew(IntUnaryOperator work, String what) {
        long bytes = run(work);
        check(bytes < 4, what + " allocates " + bytes + " bytes");
    }

    public static void main(String[] args) {
        expectFew(PartialEscapes::escapesSeldom, "escapesSeldom");
        expectFew(PartialEscapes::escapesLocked, "escapesLocked");
        expectFew(PartialEscapes::merges, "merges");
        expectFew(PartialEscapes::boxes, "boxes");
        kept = 5;
        expectFew(PartialEscapes::comparesBoxes, "comparesBoxes");
        run(PartialEscapes::keepsAliases);
        isLate = true;
        for (int i = 122; i < 130; i++) boxes(i);
        System.out.println("ok PartialEscapes");
    }
}
