// Thread.stop ends a thread that computes, sleeps, waits or parks; Thread.suspend holds one until resume.
//
// flags:
// exit: 0
// limit: 60
// until: 17

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

@SuppressWarnings({"deprecation", "removal"})
public class StopAndSuspend {
  static final Object lock = new Object();
  static volatile long count;
  static volatile Throwable caught;

  interface Step {
    void run() throws InterruptedException;
  }

  static Thread repeat(Step step) throws InterruptedException {
    CountDownLatch running = new CountDownLatch(1);
    Thread thread = new Thread(() -> {
      try {
        synchronized (lock) {
          running.countDown();
          while (true) {
            step.run();
          }
        }
      } catch (Throwable thrown) {
        caught = thrown;
      }
    });
    thread.start();
    running.await();
    Thread.sleep(50);
    return thread;
  }

  static void stop(Thread thread) throws InterruptedException {
    caught = null;
    thread.stop();
    thread.join();
    check(caught instanceof ThreadDeath, "caught " + caught);
    synchronized (lock) {
      count = 0;
    }
  }

  public static void main(String[] args) throws Exception {
    stop(repeat(() -> count++));
    stop(repeat(() -> Thread.sleep(600_000)));
    stop(repeat(lock::wait));
    stop(repeat(LockSupport::park));

    Thread counter = repeat(() -> count++);
    counter.suspend();
    long held = count;
    System.gc();
    Thread.sleep(50);
    check(count == held, "ran while suspended");
    counter.resume();
    while (count == held) {
      Thread.yield();
    }
    stop(counter);

    Thread unborn = new Thread(() -> count = 1);
    unborn.stop();
    unborn.start();
    unborn.join();
    check(count == 0, "ran although it was stopped before its start");
    System.out.println("ok StopAndSuspend");
  }

  static void check(boolean condition, String failure) {
    if (!condition) {
      throw new AssertionError(failure);
    }
  }
}
