// Entering, notifying or asking about a lock costs no more while many others are held.
//
// flags: -Xmx256m
// exit: 0
// limit: 120

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;

public class ManyHeldLocks {
  static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  static final int MANY = 60_000;
  static final Object FOREIGN = new Object();
  static Object[] locks = new Object[MANY];

  static void check(boolean holds, String what) {
    if (!holds) throw new AssertionError(what);
  }

  static void under(int count, Runnable body) {
    if (count == 0) {
      body.run();
      return;
    }
    synchronized (locks[count - 1]) {
      under(count - 1, body);
    }
  }

  /** The least time of a few tries to use MANY locks while `held` are held. */
  static long nanosUnder(int held) {
    long[] least = {Long.MAX_VALUE};
    under(
        held,
        () -> {
          for (int attempt = 0; attempt < 3; attempt++) {
            long start = THREADS.getCurrentThreadCpuTime();
            for (int i = 0; i < MANY; i++) {
              Object lock = locks[i % held];
              synchronized (lock) {
                lock.notify();
              }
              check(Thread.holdsLock(lock) && !Thread.holdsLock(FOREIGN), "holdsLock");
            }
            least[0] = Math.min(least[0], THREADS.getCurrentThreadCpuTime() - start);
            System.gc();
          }
          ThreadInfo own =
              THREADS.getThreadInfo(new long[] {Thread.currentThread().getId()}, true, false)[0];
          check(own.getLockedMonitors().length == held, "monitors in the dump");
        });
    return least[0];
  }

  static void run() {
    for (int i = 0; i < MANY; i++) locks[i] = new Object();
    long shallow = nanosUnder(100), deep = nanosUnder(MANY);
    check(deep < 50 * shallow, shallow + " ns under few locks, " + deep + " under many");
    // A lock that has been given up is not held, wherever it lay on the stack.
    Object first = locks[0];
    under(100, () -> check(Thread.holdsLock(first), "held"));
    locks[0] = new Object();
    Thread rival = new Thread(() -> holdForEver(first));
    rival.setDaemon(true);
    rival.start();
    while (rival.getState() != Thread.State.WAITING) Thread.yield();
    under(100, () -> check(!Thread.holdsLock(first), "given up"));
    System.out.println("ok ManyHeldLocks");
  }

  static void holdForEver(Object lock) {
    synchronized (lock) {
      while (true) java.util.concurrent.locks.LockSupport.park();
    }
  }

  public static void main(String[] args) throws Exception {
    synchronized (FOREIGN) {
      Thread deep = new Thread(null, ManyHeldLocks::run, "deep", 128 << 20);
      deep.start();
      deep.join();
    }
  }
}
