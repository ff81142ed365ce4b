// Scoped values nest, end with their scope by any exit, and stay with their thread when a carrier is shared.
//
// flags: -Djdk.virtualThreadScheduler.parallelism=1
// exit: 0
// limit: 60
// since: 25

import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

public class ScopedValues {
  static final ScopedValue<Integer> LEVEL = ScopedValue.newInstance();
  static final ScopedValue<String> OWNER = ScopedValue.newInstance();
  static final List<ScopedValue<Integer>> MANY = new ArrayList<>();

  static int nest(int level, String owner) {
    if (level == 5) {
      Thread.yield();
      return OWNER.get() == owner ? 0 : -1_000;
    }
    return ScopedValue.where(LEVEL, level).call(() -> {
      int before = LEVEL.get();
      int below = nest(level + 1, owner);
      check(before == level && LEVEL.get() == level, "the binding of this level");
      return below + level;
    });
  }

  static Object work(int id) {
    String owner = "thread " + id;
    ScopedValue.Carrier bindings = ScopedValue.where(OWNER, owner);
    for (int i = 0; i < MANY.size(); i++) {
      bindings = bindings.where(MANY.get(i), id * 100 + i);
    }
    bindings.run(() -> {
      for (int i = 0; i < 10_000; i++) {
        same(10, nest(0, owner), "sum of levels");
        check(!LEVEL.isBound(), "unbound after a return");
        int key = i % MANY.size();
        same(id * 100 + key, MANY.get(key).get(), "one of many");
      }
      fails(ArithmeticException.class, () -> ScopedValue.where(OWNER, "another").run(() -> {
        same("another", OWNER.get(), "rebound");
        Thread.yield();
        throw new ArithmeticException();
      }), "an exception leaves the scope");
      same(owner, OWNER.get(), "restored after an exception");
    });
    return fails(NoSuchElementException.class, OWNER::get, "outside every scope");
  }

  public static void main(String[] args) throws Throwable {
    for (int i = 0; i < 40; i++) {
      MANY.add(ScopedValue.newInstance());
    }
    List<Task<Object>> tasks = new ArrayList<>();
    for (int i = 1; i <= 10; i++) {
      int id = i;
      tasks.add(fork(() -> work(id)));
    }
    work(0);
    for (Task<Object> task : tasks) {
      task.join();
    }
    check(!ScopedValue.where(OWNER, "main").call(() -> fork(OWNER::isBound).join()), "a plain child inherits nothing");
    System.out.println("ok ScopedValues");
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
