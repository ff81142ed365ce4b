import java.lang.management.ManagementFactory;
import java.lang.reflect.Constructor;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;

/** The main thread carries a virtual thread while it holds a monitor that the virtual thread wants. */
public class CarrierMonitor {
    static final Object lock = new Object();
    static final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();

    static void enter() {
        System.out.println("holds " + Thread.holdsLock(lock));
        System.gc();
        ManagementFactory.getThreadMXBean().dumpAllThreads(true, true);
        synchronized (lock) {
            System.out.println("entered " + Thread.holdsLock(lock));
        }
    }

    static void carryUnder(int otherMonitors) throws InterruptedException {
        synchronized (otherMonitors == 0 ? lock : new Object()) {
            if (otherMonitors > 0) {
                carryUnder(otherMonitors - 1);
            } else {
                tasks.take().run();
                System.out.println("carrier holds " + Thread.holdsLock(lock));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Constructor<?> builder =
                Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder").getDeclaredConstructor(Executor.class);
        builder.setAccessible(true);
        for (int otherMonitors : new int[] {0, 100}) {
            Thread thread = ((Thread.Builder) builder.newInstance((Executor) tasks::add)).start(CarrierMonitor::enter);
            carryUnder(otherMonitors);
            while (thread.isAlive()) {
                tasks.take().run();
            }
        }
    }
}
