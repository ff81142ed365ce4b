// With one carrier, virtual threads block on, wait on and park inside monitors without holding up others (JEP 491).
//
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// exit: 0
// limit: 60
// since: 25

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

public class MonitorsUnmount {
  static int counter;
  static int turn;

  static void ownerParks() throws Exception {
    Object lock = new Object();
    Semaphore gate = new Semaphore(0);
    Task<Boolean> owner = fork(() -> {
      synchronized (lock) {
        synchronized (lock) {
          gate.acquire();
        }
        return Thread.holdsLock(lock);
      }
    });
    awaitState(owner.thread(), Thread.State.WAITING);
    fork(() -> {
      check(!Thread.holdsLock(lock), "the carrier is not the owner");
      return fails(IllegalMonitorStateException.class, lock::notify, "notify by another thread");
    }).join();

    List<Task<Integer>> entrants = new ArrayList<>();
    for (int i = 0; i < 1_000; i++) {
      entrants.add(fork(() -> {
        synchronized (lock) {
          return ++counter;
        }
      }));
    }
    for (Task<Integer> entrant : entrants) {
      awaitState(entrant.thread(), Thread.State.BLOCKED);
    }
    System.gc();
    same(0, counter, "entries while the owner is parked");
    fork(() -> {
      gate.release();
      return null;
    });
    check(owner.join(), "the owner still holds the outer entry");
    long sum = 0;
    for (Task<Integer> entrant : entrants) {
      sum += entrant.join();
    }
    same(500_500L, sum, "each entrant had its own turn");
  }

  static synchronized void incrementSlowly() {
    int seen = counter;
    Thread.yield();
    counter = seen + 1;
  }

  static void synchronizedMethods() throws Exception {
    counter = 0;
    List<Task<Object>> tasks = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      tasks.add(fork(() -> {
        for (int j = 0; j < 10_000; j++) {
          incrementSlowly();
        }
        return null;
      }));
    }
    for (Task<Object> task : tasks) {
      task.join();
    }
    same(80_000, counter, "increments");
  }

  static void takeTurns() throws Exception {
    Object lock = new Object();
    List<Task<Boolean>> players = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      int me = i;
      players.add(fork(() -> {
        for (int j = 0; j < 10_000; j++) {
          synchronized (lock) {
            synchronized (lock) { // wait gives up both entries, and restores them.
              while (turn % 3 != me) {
                lock.wait();
              }
            }
            turn++;
            lock.notifyAll();
          }
        }
        return Thread.holdsLock(lock);
      }));
    }
    for (Task<Boolean> player : players) {
      check(!player.join(), "the monitor is free at the end");
    }
    same(30_000, turn, "turns");
  }

  /** If each kept the carrier, these would take 200 seconds. */
  static void timedWaits() throws Exception {
    Object lock = new Object();
    List<Task<Boolean>> tasks = new ArrayList<>();
    for (int i = 0; i < 1_000; i++) {
      tasks.add(fork(() -> {
        synchronized (lock) {
          lock.wait(200);
          return Thread.holdsLock(lock);
        }
      }));
    }
    for (Task<Boolean> task : tasks) {
      check(task.join(), "the monitor is held after a timeout");
    }
  }

  public static void main(String[] args) throws Throwable {
    ownerParks();
    synchronizedMethods();
    takeTurns();
    timedWaits();
    System.out.println("ok MonitorsUnmount");
  }

  record Task<T>(Thread thread, FutureTask<T> result) {
    T join() throws Exception {
      thread.join();
      return result.get();
    }
  }

  /** Runs the body in a new virtual thread. */
  static <T> Task<T> fork(Callable<T> body) {
    FutureTask<T> result = new FutureTask<>(body);
    return new Task<>(Thread.startVirtualThread(result), result);
  }

  static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
    while (thread.getState() != state) {
      check(thread.isAlive(), "a thread ended before it was " + state);
      Thread.sleep(1);
    }
  }

  interface Action {
    void run() throws Throwable;
  }

  static <T extends Throwable> T fails(Class<T> expected, Action action, String what) {
    try {
      action.run();
    } catch (Throwable thrown) {
      if (expected.isInstance(thrown)) {
        return expected.cast(thrown);
      }
      throw new AssertionError(what + ": threw " + thrown, thrown);
    }
    throw new AssertionError(what + ": no " + expected.getSimpleName());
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
