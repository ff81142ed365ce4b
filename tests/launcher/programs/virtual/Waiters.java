import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Parks virtual threads at two places, prints "ready", and ends with its input. Argument: how many at the first. */
public class Waiters {
    static final class Treasure {}

    static final CountDownLatch gate = new CountDownLatch(1);
    static final Object held = new Object();
    static volatile Object garbage;

    static void atGate() {
        Treasure treasure = new Treasure();
        try {
            gate.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        garbage = treasure;
    }

    static void asleep() {
        synchronized (held) {
            try {
                Thread.sleep(Long.MAX_VALUE);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            threads.add(Thread.ofVirtual().name("waiter").start(Waiters::atGate));
        }
        threads.add(Thread.ofVirtual().name("sleeper").start(Waiters::asleep));
        for (Thread thread : threads) {
            while (!thread.getState().name().endsWith("WAITING")) {
                Thread.sleep(1);
            }
        }
        System.out.println("ready");
        System.in.read();
    }
}
