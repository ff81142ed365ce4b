// A million virtual threads are parked at once, live through a collection, and each finishes its own sum.
//
// flags: -Xms1536m -Xmx1536m
// exit: 0
// limit: 120
// since: 21

import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

public class MillionParked {
  final LongAdder total = new LongAdder();
  volatile boolean released;

  void work(int id) {
    long[] mine = {id};
    while (!released) {
      LockSupport.park();
    }
    total.add(mine[0] + id);
  }

  void run(int count, boolean collect) throws InterruptedException {
    Thread[] threads = new Thread[count];
    for (int i = 0; i < count; i++) {
      int id = i;
      threads[i] = Thread.startVirtualThread(() -> work(id));
    }
    for (Thread thread : threads) {
      awaitState(thread, Thread.State.WAITING);
    }
    if (collect) {
      System.gc();
    }
    released = true;
    for (Thread thread : threads) {
      LockSupport.unpark(thread);
    }
    for (Thread thread : threads) {
      thread.join();
    }
    same((long) count * (count - 1), total.sum(), "total");
  }

  public static void main(String[] args) throws Throwable {
    // Small rounds show a compiler the way out of the park, and so spare it a million deoptimizations.
    for (int i = 0; i < 100; i++) {
      new MillionParked().run(500, false);
    }
    new MillionParked().run(1_000_000, true);
    System.out.println("ok MillionParked");
  }

  static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
    while (thread.getState() != state) {
      check(thread.isAlive(), "a thread ended before it was " + state);
      Thread.sleep(1);
    }
  }

  static void same(Object expected, Object actual, String what) {
    if (!Objects.equals(expected, actual)) {
      throw new AssertionError(what + ": expected " + expected + ", got " + actual);
    }
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
