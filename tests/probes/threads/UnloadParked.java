// A class stays loaded while only a parked frame uses it, and is unloaded once that thread has ended.
//
// flags: -Xmx64m
// exit: 0
// limit: 60
// since: 21

import java.io.InputStream;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

public class UnloadParked {
  public static class Guest implements Function<Runnable, Object> {
    static long[] calls = {0};

    @Override
    public Object apply(Runnable pause) {
      return work(pause);
    }

    static Object work(Runnable pause) {
      pause.run();
      return List.of(++calls[0], Guest.class.getClassLoader());
    }
  }

  static class Definer extends ClassLoader {
    Definer() {
      super(null);
    }

    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  static volatile WeakReference<ClassLoader> loader;

  @SuppressWarnings("unchecked")
  static Function<Runnable, Object> newGuest(int warmCalls, Runnable pause) throws Exception {
    Definer definer = new Definer();
    loader = new WeakReference<>(definer);
    try (InputStream in = UnloadParked.class.getResourceAsStream("UnloadParked$Guest.class")) {
      var guest = (Function<Runnable, Object>) definer.define(in.readAllBytes()).getConstructor().newInstance();
      for (int i = 0; i < warmCalls; i++) {
        guest.apply(pause);
      }
      return guest;
    }
  }

  static void scenario(int warmCalls) throws Exception {
    Semaphore gate = new Semaphore(warmCalls);
    CountDownLatch last = new CountDownLatch(warmCalls + 1);
    Runnable pause = () -> {
      last.countDown();
      Thread.yield();
      gate.acquireUninterruptibly();
    };
    Task<Boolean> task = fork(() -> {
      Object result = newGuest(warmCalls, pause).apply(pause);
      return result.equals(List.of(warmCalls + 1L, loader.get()));
    });
    last.await();
    awaitState(task.thread(), Thread.State.WAITING);
    for (int i = 0; i < 3; i++) {
      churn(40);
      System.gc();
    }
    check(!loader.refersTo(null), "the loader of a parked frame is alive");
    gate.release();
    check(task.join(), "the class kept its state");
    gcUntil(() -> loader.refersTo(null), "the loader dies after the thread");
    Reference.reachabilityFence(task); // An ended thread holds no frames.
  }

  public static void main(String[] args) throws Throwable {
    scenario(0);
    scenario(100_000);
    scenario(100_000);
    System.out.println("ok UnloadParked");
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

  static volatile Object garbage;

  static void churn(int megabytes) {
    for (int i = 0; i < megabytes * 1_024; i++) {
      garbage = new byte[1_000];
    }
  }

  /** Collects until the condition holds. */
  static void gcUntil(BooleanSupplier condition, String what) throws InterruptedException {
    for (int i = 0; i < 100 && !condition.getAsBoolean(); i++) {
      System.gc();
      Thread.sleep(10);
    }
    check(condition.getAsBoolean(), what);
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
