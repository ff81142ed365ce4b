// Objects that only parked frames hold survive young and full collections, when the code is cold and when it is hot.
//
// flags: -Xmx64m
// exit: 0
// limit: 60
// since: 21

import java.util.Objects;
import java.util.concurrent.Semaphore;

public class ParkedFramesMove {
  static final int THREADS = 32;
  static final int ROUNDS = 1_500;
  static final int DEPTH = 12;
  static final Semaphore arrived = new Semaphore(0);

  record Cell(long value, Cell next) {}

  static long descend(int depth, long seed, Semaphore gate) {
    Cell cell = new Cell(seed, new Cell(~seed, null));
    long[] array = {seed, depth};
    double half = seed / 2.0;
    int hash = System.identityHashCode(cell);
    // The first two arguments wait on the operand stack while the thread is parked.
    long below = add(new Cell(depth, cell), seed, depth == 0 ? pause(gate) : descend(depth - 1, seed + 7, gate));
    check(cell.value == seed && cell.next.value == ~seed, "cells");
    check(array[0] == seed && array[1] == depth, "array");
    check(half == seed / 2.0, "double");
    check(hash == System.identityHashCode(cell), "identity hash");
    return below;
  }

  static long add(Cell cell, long seed, long below) {
    check(cell.next.value == seed, "operands");
    return cell.value + below;
  }

  static long pause(Semaphore gate) {
    arrived.release();
    gate.acquireUninterruptibly();
    return 0;
  }

  public static void main(String[] args) throws Throwable {
    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
      thrown.printStackTrace();
      System.exit(1);
    });
    Semaphore[] gates = new Semaphore[THREADS];
    Thread[] threads = new Thread[THREADS];
    for (int i = 0; i < THREADS; i++) {
      Semaphore gate = gates[i] = new Semaphore(0);
      long base = (long) i << 33;
      threads[i] = Thread.startVirtualThread(() -> {
        for (int round = 0; round < ROUNDS; round++) {
          same(DEPTH * (DEPTH + 1L) / 2, descend(DEPTH, base + round, gate), "sum of depths");
        }
      });
    }
    for (int round = 0; round < ROUNDS; round++) {
      arrived.acquire(THREADS);
      if (round < 2 || round % 100 == 99) {
        for (Thread thread : threads) {
          awaitState(thread, Thread.State.WAITING);
        }
        churn(80);
        if (round % 200 != 99 && round != 0) {
          System.gc();
          churn(40);
        }
      }
      for (Semaphore gate : gates) {
        gate.release();
      }
    }
    for (Thread thread : threads) {
      thread.join();
    }
    System.out.println("ok ParkedFramesMove");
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
