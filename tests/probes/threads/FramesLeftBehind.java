// A virtual thread that parks again and again gets back only its youngest frames each time. The older ones still keep
// their values and monitors, show in traces, catch exceptions and count towards a stack overflow.
//
// since: 21
// flags: -Xmx64m
// exit: 0
// limit: 120
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

public class FramesLeftBehind {
    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    @SuppressWarnings("serial")
    static final class Jump extends RuntimeException {
        final int depth;

        Jump(int depth) {
            super(null, null, false, false);
            this.depth = depth;
        }
    }

    static long levelsIn(StackTraceElement[] trace) {
        return Arrays.stream(trace).filter(frame -> frame.getMethodName().equals("level")).count();
    }

    /** Wanders up and down the stack. The result must not depend on whether it yields on the way. */
    static final class Walker {
        final Random random;
        final boolean yields;
        int steps = 12_000;

        Walker(long seed, boolean yields) {
            this.random = new Random(seed);
            this.yields = yields;
        }

        long level(int depth, long wide, double real, String text) {
            int[] box = {depth};
            long sum = 0;
            while (steps-- > 0) {
                int choice = random.nextInt(100);
                if (yields && choice % 3 != 0) Thread.yield();
                if (yields && steps % 5000 == 0) System.gc();
                if (choice < 50 && depth < 150) {
                    sum = sum * 31 + descend(choice, depth + 1, wide * 3 + 1, real + 0.5, text);
                } else if (choice == 50) {
                    check(levelsIn(new Throwable().getStackTrace()) == depth + 1, "a trace lacks frames");
                } else if (choice == 51 && depth > 20) {
                    throw new Jump(depth - 11);
                } else if (choice > 58 && depth > 0) {
                    break;
                }
            }
            return sum + wide + (long) real + box[0] + text.length();
        }

        long descend(int choice, int depth, long wide, double real, String text) {
            try {
                if (choice < 10) return (long) asDouble(depth, wide, real);
                if (choice < 20) return asObject(depth, wide, text).hashCode();
                if (choice > 47 && Runtime.version().feature() >= 25) return locked(depth, wide, real, text);
                return level(depth, wide, real, text);
            } catch (Jump jump) {
                if (jump.depth < depth) throw jump;
                return wide;
            }
        }

        double asDouble(int depth, long wide, double real) {
            return level(depth, wide, real, "d" + depth) % 1000 + real;
        }

        Object asObject(int depth, long wide, String text) {
            return text + level(depth, wide, 0, "o");
        }

        long locked(int depth, long wide, double real, String text) {
            Object lock = new Object();
            synchronized (lock) {
                long result = level(depth, wide, real, text);
                check(Thread.holdsLock(lock), "a monitor is lost");
                return result;
            }
        }
    }

    static volatile boolean isAtBottom, mayEnd;

    static int level(int depth, boolean spins) {
        Thread.yield();
        if (depth > 0) return level(depth - 1, spins) + 1;
        Thread.yield();
        isAtBottom = true;
        while (!mayEnd) {
            if (!spins) LockSupport.park();
        }
        return 0;
    }

    static void checkTraceFromOutside(boolean spins) throws Exception {
        isAtBottom = mayEnd = false;
        FutureTask<Integer> task = new FutureTask<>(() -> level(99, spins));
        Thread thread = Thread.startVirtualThread(task);
        while (!isAtBottom) Thread.sleep(1);
        for (int i = 0; i < 2; i++) {
            check(levelsIn(thread.getStackTrace()) == 100, "another thread misses frames");
            System.gc();
        }
        mayEnd = true;
        LockSupport.unpark(thread);
        check(task.get() == 99, "wrong depth");
    }

    static int endless(int depth) {
        // The JDK's own code for yielding must not be what overflows.
        probe(200);
        Thread.yield();
        return depth > 5_000_000 ? 0 : endless(depth + 1) + 1;
    }

    static int probe(int depth) {
        return depth == 0 ? 0 : probe(depth - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        List<FutureTask<Long>> tasks = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            long seed = i;
            tasks.add(new FutureTask<>(() -> new Walker(seed, true).level(0, seed, 0, "")));
            Thread.startVirtualThread(tasks.get(i));
        }
        for (int i = 0; i < tasks.size(); i++)
            check(tasks.get(i).get() == new Walker(i, false).level(0, i, 0, ""), "yielding changes a result");
        checkTraceFromOutside(true);
        checkTraceFromOutside(false);
        if (System.getProperty("java.vm.name").contains("Tenure")) {
            FutureTask<Integer> task = new FutureTask<>(() -> endless(0));
            Thread.startVirtualThread(task);
            try {
                task.get();
                check(false, "no overflow");
            } catch (ExecutionException e) {
                check(e.getCause() instanceof StackOverflowError, e.toString());
            }
        }
        System.out.println("ok FramesLeftBehind");
    }
}
