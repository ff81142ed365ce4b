// A dump looks at each lock once, and not once for each thread.
//
// flags: -Xmx256m
// exit: 0
// limit: 120

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.locks.ReentrantLock;

public class DumpsOfManyThreads {
  static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  static final ReentrantLock[] LOCKS = new ReentrantLock[200_000];

  static long nanosToDump() {
    long least = Long.MAX_VALUE;
    for (int attempt = 0; attempt < 3; attempt++) {
      long start = THREADS.getCurrentThreadCpuTime();
      ThreadInfo[] infos = THREADS.dumpAllThreads(true, true, 0);
      least = Math.min(least, THREADS.getCurrentThreadCpuTime() - start);
      if (infos[0].getLockedSynchronizers().length != LOCKS.length) throw new AssertionError();
    }
    return least;
  }

  public static void main(String[] args) {
    for (int i = 0; i < LOCKS.length; i++) {
      LOCKS[i] = new ReentrantLock();
      LOCKS[i].lock();
    }
    long few = nanosToDump();
    for (int i = 0; i < 1500; i++) {
      Thread waiter = new Thread(LOCKS[i]::lock);
      waiter.setDaemon(true);
      waiter.start();
    }
    long many = nanosToDump();
    if (many > 8 * few) throw new AssertionError(few + " ns for few threads, " + many + " for many");
    System.out.println("ok DumpsOfManyThreads");
  }
}
