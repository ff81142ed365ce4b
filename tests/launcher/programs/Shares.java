import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Shares MODE SECONDS: does two kinds of work in turn, and prints the share of the first, as it has measured that. */
public class Shares {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static long state = 1, first, second, deadline;
    static Object sink;

    static long mixOnce(long x) {
        return (x ^ x >>> 29) * 0x9e3779b97f4a7c15L;
    }

    static long once(long x) {
        return mixOnce(mixOnce(mixOnce(mixOnce(x))));
    }

    static long thrice(long x) {
        return once(once(once(x)));
    }

    static long single(long x) {
        return once(x);
    }

    /** Each step waits for the one before, so the inlined calls take 3 and 1 parts of the time. */
    static void hotLoop() {
        long x = state;
        for (int i = 0; i < 100_000; i++) {
            x = thrice(x);
            x = single(x);
        }
        state = x;
        first += 3;
        second++;
    }

    static void spin(int steps) {
        for (int i = 0; i < steps; i++) state = mixOnce(state);
    }

    static void heavy() {
        spin(700_000);
    }

    static void light() {
        spin(300_000);
    }

    static void cpu() {
        long start = THREADS.getCurrentThreadCpuTime();
        heavy();
        long middle = THREADS.getCurrentThreadCpuTime();
        light();
        first += middle - start;
        second += THREADS.getCurrentThreadCpuTime() - middle;
    }

    static void manySmall() {
        for (int i = 0; i < 250; i++) sink = new long[2];
    }

    static void oneLarge() {
        sink = new byte[23_984];
    }

    static void allocation() {
        manySmall();
        oneLarge();
        first += 250 * 32;
        second += 24_000;
    }

    static void nap() {
        LockSupport.parkNanos(30_000_000);
    }

    static void doze() throws InterruptedException {
        Thread.sleep(15);
    }

    static void wall() throws InterruptedException {
        long start = System.nanoTime();
        nap();
        long middle = System.nanoTime();
        doze();
        first += middle - start;
        second += System.nanoTime() - middle;
    }

    static void awaitMonitor() {
        long start = System.nanoTime();
        synchronized (MONITOR) {
            first += System.nanoTime() - start;
        }
    }

    static void awaitLock() {
        long start = System.nanoTime();
        LOCK.lock();
        second += System.nanoTime() - start;
        LOCK.unlock();
    }

    static Thread start(boolean isVirtual, Runnable work) throws Exception {
        if (isVirtual) return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work);
        Thread thread = new Thread(work);
        thread.start();
        return thread;
    }

    static void locks(boolean isVirtual) throws Exception {
        Thread waiter;
        synchronized (MONITOR) {
            waiter = start(isVirtual, Shares::awaitMonitor);
            Thread.sleep(60);
        }
        waiter.join();
        LOCK.lock();
        waiter = start(isVirtual, Shares::awaitLock);
        Thread.sleep(20);
        LOCK.unlock();
        waiter.join();
    }

    static void descend(int depth) {
        if (depth > 0) descend(depth - 1);
        else java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
    }

    /** The thread parks on top of frames that an earlier wait has left in the heap. */
    static void waitAtEachDepth(int depth) {
        descend(20);
        if (depth > 0) waitAtEachDepth(depth - 1);
        first = second = 1;
    }

    /** Each new copy of the hidden class is compiled, and then meets a case that it has never seen. */
    static void traps() throws Exception {
        byte[] file = Shares.class.getResourceAsStream("Shares$Fickle.class").readAllBytes();
        var type = java.lang.invoke.MethodHandles.lookup().defineHiddenClass(file, true).lookupClass();
        var fickle = (java.util.function.IntUnaryOperator) type.getDeclaredConstructor().newInstance();
        for (int i = 0; i < 20_000; i++) state += fickle.applyAsInt(i);
        for (int i = 0; i < 20; i++) state += fickle.applyAsInt(-1);
        first = second = 1;
    }

    static class Fickle implements java.util.function.IntUnaryOperator {
        public int applyAsInt(int x) {
            return x < 0 ? String.valueOf(x).length() : x;
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        for (deadline = System.nanoTime() + (long) (Double.parseDouble(args[1]) * 1e9); System.nanoTime() < deadline; )
            switch (args[0]) {
                case "inlined" -> hotLoop();
                case "cpu" -> cpu();
                case "allocation" -> allocation();
                case "wall" -> wall();
                case "locks" -> locks(false);
                case "virtual" -> locks(true);
                case "deep" -> start(true, () -> waitAtEachDepth(30)).join();
                case "traps" -> traps();
                default -> throw new IllegalArgumentException(args[0]);
            }
        System.out.println(100.0 * first / (first + second));
    }
}
