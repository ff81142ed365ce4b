// While hot frames are parked, a new subclass is loaded and a call site gets a new target. The frames see both.
//
// flags:
// exit: 0
// limit: 60
// since: 21

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;

public class DeoptimizeParked {
  static final int THREADS = 8;
  static final int ROUNDS = 9_000;
  static final int NEW_CLASS_AT = 3_000;
  static final int NEW_TARGET_AT = 6_000;
  static final Semaphore arrived = new Semaphore(0);
  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 10));
  static final MethodHandle FACTOR = SITE.dynamicInvoker();

  public static class Shape {
    int sides() {
      return 3;
    }
  }

  public static class Square extends Shape {
    @Override
    int sides() {
      return 4;
    }
  }

  record Pair(int left, long right) {}

  static Shape shape = new Shape();

  static long step(int round, Semaphore gate) throws Throwable {
    Pair pair = new Pair(round, -round); // A compiler need never allocate it.
    arrived.release();
    gate.acquireUninterruptibly();
    long total = 0;
    for (int i = 0; i < 100; i++) {
      total += shape.sides() * (int) FACTOR.invokeExact();
    }
    return total + pair.left + pair.right;
  }

  public static void main(String[] args) throws Throwable {
    List<Semaphore> gates = new ArrayList<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      Semaphore gate = new Semaphore(0);
      gates.add(gate);
      threads.add(Thread.startVirtualThread(() -> {
        try {
          for (int round = 0; round < ROUNDS; round++) {
            long expected = 100L * (round < NEW_CLASS_AT ? 3 : 4) * (round < NEW_TARGET_AT ? 10 : 11);
            same(expected, step(round, gate), "total");
          }
        } catch (Throwable thrown) {
          thrown.printStackTrace();
          System.exit(1);
        }
      }));
    }
    for (int round = 0; round < ROUNDS; round++) {
      arrived.acquire(THREADS);
      if (round == NEW_CLASS_AT || round == NEW_TARGET_AT) {
        for (Thread thread : threads) {
          awaitState(thread, Thread.State.WAITING);
        }
        if (round == NEW_CLASS_AT) {
          shape = (Shape) Class.forName("DeoptimizeParked$Square").getConstructor().newInstance();
        } else {
          SITE.setTarget(MethodHandles.constant(int.class, 11));
          MutableCallSite.syncAll(new MutableCallSite[] {SITE});
        }
        System.gc(); // The outdated code must outlive this.
      }
      gates.forEach(Semaphore::release);
    }
    for (Thread thread : threads) {
      thread.join();
    }
    System.out.println("ok DeoptimizeParked");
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
