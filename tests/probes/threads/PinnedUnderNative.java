// A virtual thread can block under a native frame or an initializer, and frees its carrier again afterwards.
// Reflection and method handles do not pin it (JEP 444).
//
// flags: --enable-native-access=ALL-UNNAMED -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// exit: 0
// limit: 60
// since: 25

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

public class PinnedUnderNative {
  static final Semaphore gate = new Semaphore(0);
  static final Object lock = new Object();
  static boolean notified;
  static volatile Thread seen;

  static class Slow {
    static final int VALUE;

    static {
      gate.acquireUninterruptibly();
      VALUE = 42;
    }
  }

  static int compare(MemorySegment left, MemorySegment right) throws InterruptedException {
    seen = Thread.currentThread();
    int[] mine = {left.get(JAVA_INT, 0), right.get(JAVA_INT, 0)};
    Thread.yield();
    Thread.sleep(2);
    synchronized (lock) {
      while (!notified) {
        lock.wait();
      }
    }
    return Integer.compare(mine[0], mine[1]);
  }

  static int comparator(MemorySegment left, MemorySegment right) {
    try {
      return compare(left, right);
    } catch (InterruptedException thrown) {
      throw new AssertionError(thrown);
    }
  }

  static int[] sort(int... values) {
    MethodHandle qsort = downcall("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));
    MemoryLayout element = ADDRESS.withTargetLayout(JAVA_INT);
    FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, element, element);
    try (Arena arena = Arena.ofConfined()) {
      MethodHandle target =
          MethodHandles.lookup().findStatic(PinnedUnderNative.class, "comparator", type.toMethodType());
      MemorySegment array = arena.allocateFrom(JAVA_INT, values);
      qsort.invokeExact(array, (long) values.length, 4L, Linker.nativeLinker().upcallStub(target, type, arena));
      return array.toArray(JAVA_INT);
    } catch (Throwable thrown) {
      throw new AssertionError(thrown);
    }
  }

  public static int meet(CountDownLatch all) throws InterruptedException {
    all.countDown();
    all.await();
    return 1;
  }

  /** Ends only if the caller and a new thread can both be parked. */
  static void meetAnother() throws Exception {
    CountDownLatch both = new CountDownLatch(2);
    fork(() -> meet(both));
    meet(both);
  }

  public static void main(String[] args) throws Throwable {
    Task<Integer> initializer = fork(() -> {
      int value = Slow.VALUE;
      meetAnother();
      return value;
    });
    awaitState(initializer.thread(), Thread.State.WAITING);
    System.gc();
    gate.release();
    same(42, initializer.join(), "value");

    Task<int[]> sorter = fork(() -> {
      int[] sorted = sort(5, 3, 9, 1, 7);
      meetAnother();
      return sorted;
    });
    while (seen == null) {
      check(sorter.thread().isAlive(), "the sort reaches its comparator");
      Thread.sleep(1);
    }
    awaitState(sorter.thread(), Thread.State.WAITING);
    System.gc();
    synchronized (lock) {
      notified = true;
      lock.notify();
    }
    same("[1, 3, 5, 7, 9]", Arrays.toString(sorter.join()), "sorted");
    same(sorter.thread(), seen, "the current thread in an upcall");

    Method method = PinnedUnderNative.class.getMethod("meet", CountDownLatch.class);
    MethodHandle handle = MethodHandles.lookup().unreflect(method);
    CountDownLatch all = new CountDownLatch(100);
    List<Task<Object>> tasks = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      tasks.add(fork(() -> method.invoke(null, all)));
      tasks.add(fork(() -> {
        try {
          return (int) handle.invokeExact(all);
        } catch (Throwable thrown) {
          throw new AssertionError(thrown);
        }
      }));
    }
    for (Task<Object> task : tasks) {
      same(1, task.join(), "result");
    }
    System.out.println("ok PinnedUnderNative");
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

  static MethodHandle downcall(String name, FunctionDescriptor type, Linker.Option... options) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type, options);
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
