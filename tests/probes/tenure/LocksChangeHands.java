// Monitors exclude and wake as threads come and go. A thread that locks alone does so without atomic instructions, and
// no thread unlocks with one. Neither may lose an update or leave an entrant asleep.
//
// flags:
// exit: 0
// limit: 120
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

public class LocksChangeHands {
    static final class Counter {
        long count;

        synchronized void add() {
            count++;
        }

        synchronized void addTwice() {
            add();
            add();
        }
    }

    static volatile boolean mustEnd;

    static ThreadFactory virtualThreads() throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }

    static void addMany(Counter counter, int pairs) {
        for (int i = 0; i < pairs && !mustEnd; i++) counter.addTwice();
    }

    /** The main thread never stops locking, and the others break in after it has been alone for a while. */
    static void checkVisitors(ThreadFactory factory) throws InterruptedException {
        Counter counter = new Counter();
        long expected = 0;
        for (int round = 0; round < 30; round++) {
            addMany(counter, 200_000);
            List<Thread> visitors = new ArrayList<>();
            for (int i = 0; i < 1 + round % 3; i++) visitors.add(factory.newThread(() -> addMany(counter, 20_000)));
            visitors.forEach(Thread::start);
            addMany(counter, 100_000);
            for (Thread visitor : visitors) visitor.join();
            expected += 2 * (300_000 + 20_000 * visitors.size());
        }
        if (counter.count != expected) throw new AssertionError("lost " + (expected - counter.count) + " updates");
    }

    /** After the owner's only unlock nobody else would wake the entrant, so the sweep of delays aims at that moment. */
    static void checkLastUnlocks(ThreadFactory factory) throws InterruptedException {
        Object lock = new Object();
        AtomicInteger turn = new AtomicInteger();
        long deadline = System.nanoTime() + 500_000_000;
        Thread entrant = factory.newThread(() -> {
            while (!mustEnd) {
                if (turn.get() % 2 == 0) continue;
                synchronized (lock) {
                    turn.incrementAndGet();
                }
            }
        });
        entrant.start();
        for (int round = 0; System.nanoTime() < deadline; round++) {
            synchronized (lock) {
                turn.incrementAndGet();
                for (int i = round % 600; i > 0; i--) Thread.onSpinWait();
            }
            while (turn.get() % 2 != 0) Thread.yield();
        }
        mustEnd = true;
        entrant.join();
        mustEnd = false;
    }

    public static void main(String[] args) throws Exception {
        List<ThreadFactory> factories = new ArrayList<>(List.of(Thread::new));
        if (Runtime.version().feature() >= 21) factories.add(virtualThreads());
        for (ThreadFactory factory : factories) {
            checkVisitors(factory);
            checkLastUnlocks(factory);
        }
        System.out.println("ok LocksChangeHands");
    }
}
