// In hot loops that move between carriers, the current thread, its locals, its locks and its new objects stay its own.
//
// flags: -Xmx64m -Djdk.virtualThreadScheduler.parallelism=4
// exit: 0
// limit: 60
// since: 21

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class CurrentThreadAcrossYields {
  static final int STEPS = 400_000;
  static final ThreadLocal<long[]> COUNT = ThreadLocal.withInitial(() -> new long[1]);
  static final InheritableThreadLocal<String> FAMILY = new InheritableThreadLocal<>();

  record Link(long owner, int step, Link previous) {}

  static long run(Thread me, String family) {
    ReentrantLock lock = new ReentrantLock();
    lock.lock();
    long id = me.threadId();
    Link chain = null;
    for (int i = 0; i < STEPS; i++) {
      Thread before = Thread.currentThread();
      chain = new Link(id, i, i % 64 == 0 ? null : chain);
      if (i % 16 == 0) {
        Thread.yield();
      }
      if (i % 8_192 == 0) {
        LockSupport.parkNanos(10_000);
      }
      check(before == me && Thread.currentThread() == me, "current thread");
      check(COUNT.get()[0]++ == i, "thread local");
      check(FAMILY.get() == family, "inherited local");
      check(lock.isHeldByCurrentThread(), "lock owner");
      check(chain.owner == id && (chain.previous == null || chain.previous.step == i - 1), "own objects");
    }
    lock.unlock();
    return COUNT.get()[0];
  }

  public static void main(String[] args) throws Throwable {
    List<Task<Long>> tasks = new ArrayList<>();
    for (int i = 0; i < 24; i++) {
      String family = "family " + i;
      FAMILY.set(family);
      tasks.add(fork(() -> {
        check(Thread.currentThread().isVirtual() && Thread.currentThread().isDaemon(), "a virtual daemon");
        return run(Thread.currentThread(), family);
      }));
    }
    same((long) STEPS, run(Thread.currentThread(), FAMILY.get()), "steps of a platform thread");
    for (Task<Long> task : tasks) {
      same((long) STEPS, task.join(), "steps");
    }
    same(24L, tasks.stream().mapToLong(task -> task.thread().threadId()).distinct().count(), "distinct ids");
    System.out.println("ok CurrentThreadAcrossYields");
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
