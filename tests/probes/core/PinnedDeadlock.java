// ThreadMXBean finds no cycle that has a virtual thread, and does not blame a pinned one's carrier.
//
// since: 21
// flags:
// exit: 0
// limit: 60
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

public class PinnedDeadlock {
  static final Object left = new Object(), right = new Object();
  static final AtomicInteger holders = new AtomicInteger();

  static void lockBoth(Object first, Object second) {
    synchronized (first) {
      holders.incrementAndGet();
      while (holders.get() < 2) Thread.onSpinWait();
      synchronized (second) {
        throw new AssertionError("no deadlock");
      }
    }
  }

  // A class's initializer pins the thread that runs it.
  static class Pin {
    static {
      lockBoth(left, right);
    }
  }

  public static void main(String[] args) throws InterruptedException {
    Thread virtual = Thread.startVirtualThread(() -> new Pin());
    Thread platform = Thread.ofPlatform().daemon().start(() -> lockBoth(right, left));
    for (Thread thread : new Thread[] {virtual, platform})
      while (holders.get() < 2 || thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
    long[] found = ManagementFactory.getThreadMXBean().findDeadlockedThreads();
    if (found != null) throw new AssertionError(Arrays.toString(found));
    System.out.println("ok PinnedDeadlock");
  }
}
