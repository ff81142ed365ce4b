// An interrupt ends each kind of wait in a virtual thread, and never reaches another thread on the same carrier.
//
// flags: -Djdk.virtualThreadScheduler.parallelism=1
// exit: 0
// limit: 60
// since: 21

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class VirtualInterrupts {
  static void interruptible(String what, Thread.State state, Action wait) throws Exception {
    Callable<Boolean> body = () -> {
      fails(InterruptedException.class, wait, what);
      return Thread.currentThread().isInterrupted();
    };
    Task<Boolean> during = fork(body);
    awaitState(during.thread(), state);
    during.thread().interrupt();
    check(!during.join(), what + " clears the status");

    Task<Boolean> before = fork(() -> {
      Thread.currentThread().interrupt();
      return body.call();
    });
    check(!before.join(), what + " clears an earlier status");
  }

  static void waitOn(Object lock, long millis) throws InterruptedException {
    synchronized (lock) {
      try {
        while (true) {
          lock.wait(millis);
        }
      } finally {
        check(Thread.holdsLock(lock), "wait throws with the monitor held");
      }
    }
  }

  public static void main(String[] args) throws Throwable {
    Thread main = Thread.currentThread();
    Object lock = new Object();
    ReentrantLock held = new ReentrantLock();
    held.lock();
    interruptible("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Duration.ofHours(1)));
    interruptible("wait", Thread.State.WAITING, () -> waitOn(lock, 0));
    interruptible("timed wait", Thread.State.TIMED_WAITING, () -> waitOn(lock, 3_600_000));
    interruptible("join", Thread.State.WAITING, main::join);
    interruptible("take", Thread.State.WAITING, new ArrayBlockingQueue<>(1)::take);
    interruptible("lock", Thread.State.WAITING, held::lockInterruptibly);

    Task<Boolean> parker = fork(() -> {
      while (!Thread.currentThread().isInterrupted()) {
        LockSupport.park(lock);
      }
      LockSupport.park(); // Returns at once, and keeps the status.
      return Thread.interrupted() && !Thread.interrupted();
    });
    awaitState(parker.thread(), Thread.State.WAITING);
    same(lock, LockSupport.getBlocker(parker.thread()), "blocker");
    parker.thread().interrupt();
    check(parker.join(), "park keeps the status");

    Task<Boolean> entrant;
    synchronized (lock) {
      entrant = fork(() -> {
        synchronized (lock) {
          return Thread.interrupted();
        }
      });
      awaitState(entrant.thread(), Thread.State.BLOCKED);
      entrant.thread().interrupt();
      Thread.sleep(50);
      check(!entrant.result().isDone(), "an interrupt does not open a monitor");
    }
    check(entrant.join(), "entering keeps the status");

    List<Task<Object>> neighbours = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      boolean interrupted = i % 2 == 0;
      neighbours.add(fork(() -> {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
        for (int j = 0; j < 20_000; j++) {
          Thread.yield();
          check(Thread.currentThread().isInterrupted() == interrupted, "own status");
          if (!interrupted && j % 1_000 == 0) {
            synchronized (lock) {
              lock.wait(1);
            }
          }
        }
        return null;
      }));
    }
    for (Task<Object> neighbour : neighbours) {
      neighbour.join();
    }
    System.out.println("ok VirtualInterrupts");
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
