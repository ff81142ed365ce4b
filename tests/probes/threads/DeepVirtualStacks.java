// Virtual threads park deep in a recursion and at every level on the way back, and recover from StackOverflowError.
//
// flags: -Xmx256m
// exit: 0
// limit: 60
// since: 21

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

public class DeepVirtualStacks {
  static final int DEPTH = 2_000;
  static final int THREADS = 100;

  static long descend(int depth, CountDownLatch all) throws InterruptedException {
    Long mine = 1_000L + depth;
    if (depth == 0) {
      all.countDown();
      all.await();
      return 0;
    }
    long below = descend(depth - 1, all);
    Thread.yield();
    return below + mine;
  }

  /** Counts its frames in and out. It yields only near the root, so the library never runs out of stack. */
  static void overflow(int depth, int[] counts) {
    counts[0]++;
    try {
      if (depth < 500 && depth % 50 == 0) {
        Thread.yield();
      }
      overflow(depth + 1, counts);
    } finally {
      counts[1]++;
    }
  }

  public static void main(String[] args) throws Throwable {
    for (int round = 0; round < 2; round++) {
      CountDownLatch all = new CountDownLatch(THREADS + 1);
      List<Task<Long>> tasks = new ArrayList<>();
      for (int i = 0; i < THREADS; i++) {
        tasks.add(fork(() -> descend(DEPTH, all)));
      }
      for (Task<Long> task : tasks) {
        awaitState(task.thread(), Thread.State.WAITING);
      }
      System.gc();
      all.countDown();
      for (Task<Long> task : tasks) {
        same(1_000L * DEPTH + DEPTH * (DEPTH + 1L) / 2, task.join(), "sum");
      }
    }

    List<Task<Long>> tasks = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      tasks.add(fork(() -> {
        for (int j = 0; j < 5; j++) {
          int[] counts = new int[2];
          fails(StackOverflowError.class, () -> overflow(0, counts), "endless recursion");
          same(counts[0], counts[1], "finally blocks");
          Thread.sleep(1);
        }
        return descend(DEPTH, new CountDownLatch(1));
      }));
    }
    for (Task<Long> task : tasks) {
      same(1_000L * DEPTH + DEPTH * (DEPTH + 1L) / 2, task.join(), "sum after overflows");
    }
    System.out.println("ok DeepVirtualStacks");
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
