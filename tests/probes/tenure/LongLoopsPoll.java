// Compiled loops that poll in strips, or not at all because they were short, must not hold up a collection once they run
// for minutes. Each worker is first compiled with short runs.
//
// flags: -Xbatch
// exit: 0
// limit: 120

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntToDoubleFunction;

public class LongLoopsPoll {
    static double slow(double x) { return 3 + 1 / (3 + 1 / (3 + 1 / (3 + 1 / (3 + 1 / x)))); }

    static double upwards(int n) {
        double x = 1;
        for (int i = 0; i < n; i++) x = slow(x);
        return x;
    }

    static double downwards(int n) {
        double x = 1;
        for (long i = n; i >= 0; i--) x = slow(x);
        return x;
    }

    /** It never ends if `n` is the largest int. */
    static double wrapping(int n) {
        double x = 1;
        for (int i = n - 50; i <= n; i += 2) x = slow(x);
        return x;
    }

    static int largest = Integer.MAX_VALUE;

    /** If `n` is the largest int, the counter is even and steps over its limit each time round. */
    static double steppingOver(int n) {
        int x = 1, limit = largest;
        for (int i = limit - 200 + n / limit; i < limit; i += 2) x = 31 * x + (i ^ x >>> 3);
        return x;
    }

    static double shortInner(int n) {
        double x = 1;
        int turns = n < 100 ? 5 : n;
        for (int round = 0; round < 20; round++)
            for (int i = 0; i < turns; i++) x = slow(x);
        return x;
    }

    public static void main(String[] args) throws InterruptedException {
        List<IntToDoubleFunction> loops = List.of(LongLoopsPoll::upwards, LongLoopsPoll::downwards,
                LongLoopsPoll::wrapping, LongLoopsPoll::steppingOver, LongLoopsPoll::shortInner);
        for (IntToDoubleFunction loop : loops)
            for (int i = 0; i < 20_000; i++) loop.applyAsDouble(i % 64 == 0 ? 100 : 50);
        CountDownLatch started = new CountDownLatch(loops.size());
        List<Thread> workers = loops.stream().map(loop -> new Thread(() -> {
            started.countDown();
            loop.applyAsDouble(Integer.MAX_VALUE);
        })).toList();
        for (Thread worker : workers) {
            worker.setDaemon(true);
            worker.start();
        }
        started.await();
        for (int i = 0; i < 2; i++) {
            Thread.sleep(20);
            System.gc();
        }
        for (Thread worker : workers)
            if (worker.getStackTrace().length == 0) throw new AssertionError("the collection waited for a loop");
        System.out.println("ok LongLoopsPoll");
    }
}
