// Many virtual threads wait at once, each on an object of its own. Then virtual threads, pinned ones and platform
// threads all contend for one monitor, with too few carriers for the pinned ones to leave any free.
//
// flags: -Xmx512m -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2
// exit: 0
// limit: 120
// since: 25

import java.util.ArrayList;
import java.util.List;

public class ManyMonitors {
  static class Cell {
    boolean isSet;
    int count;

    synchronized void await() {
      try {
        while (!isSet) {
          wait();
        }
      } catch (InterruptedException thrown) {
        throw new AssertionError(thrown);
      }
      count++;
    }

    synchronized void set() {
      isSet = true;
      notify();
    }

    /** A thread that is preempted in here makes the others queue. */
    synchronized void add() {
      int before = count;
      for (int i = 0; i < 20; i++) {
        Thread.onSpinWait();
      }
      count = before + 1;
    }
  }

  static final int ADDS = 20_000;
  static final Cell shared = new Cell();

  static void addMany() {
    for (int i = 0; i < ADDS; i++) {
      shared.add();
    }
  }

  static class FirstPinned {
    static {
      addMany();
    }
  }

  static class SecondPinned {
    static {
      addMany();
    }
  }

  public static void main(String[] args) throws Exception {
    List<Cell> cells = new ArrayList<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 50_000; i++) {
      cells.add(new Cell());
      threads.add(Thread.startVirtualThread(cells.get(i)::await));
    }
    for (Thread thread : threads) {
      while (thread.getState() != Thread.State.WAITING) {
        Thread.sleep(1);
      }
    }
    System.gc();
    cells.forEach(Cell::set);
    for (int i = 0; i < threads.size(); i++) {
      threads.get(i).join();
      check(cells.get(i).count == 1, "each thread woke once");
    }

    threads.clear();
    synchronized (shared) {
      for (int i = 0; i < 6; i++) {
        threads.add(Thread.startVirtualThread(ManyMonitors::addMany));
        awaitBlocked(threads.getLast());
      }
      for (Runnable pinned : List.<Runnable>of(() -> new FirstPinned(), () -> new SecondPinned())) {
        threads.add(Thread.startVirtualThread(pinned));
        awaitBlocked(threads.getLast());
      }
      threads.add(Thread.ofPlatform().start(ManyMonitors::addMany));
    }
    for (Thread thread : threads) {
      thread.join();
    }
    check(shared.count == threads.size() * ADDS, "count " + shared.count);
    System.out.println("ok ManyMonitors");
  }

  static void awaitBlocked(Thread thread) throws InterruptedException {
    while (thread.getState() != Thread.State.BLOCKED) {
      Thread.sleep(1);
    }
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
