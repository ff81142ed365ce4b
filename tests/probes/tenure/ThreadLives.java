// A thread shows the state that it is in, to itself and to others, and is in its group exactly while it lives.
//
// flags:
// exit: 0
// limit: 60

import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

public class ThreadLives {
  static final Object lock = new Object();

  interface Blocker {
    void run() throws InterruptedException;
  }

  static Thread blocked(Thread.State state, String topMethod, Blocker blocker) {
    Thread thread = new Thread(() -> {
      try {
        blocker.run();
      } catch (InterruptedException expected) {
        return;
      }
    });
    check(thread.getState() == Thread.State.NEW && thread.getStackTrace().length == 0, "new");
    thread.start();
    while (thread.getState() != state || !thread.getStackTrace()[0].getMethodName().startsWith(topMethod)) {
      Thread.yield();
    }
    return thread;
  }

  static void waitOnLock(long millis) throws InterruptedException {
    synchronized (lock) {
      lock.wait(millis);
    }
  }

  static void parkUntilInterrupted() {
    while (!Thread.interrupted()) {
      LockSupport.park();
    }
  }

  static synchronized void enter() {}

  public static void main(String[] args) throws Exception {
    check(Thread.activeCount() == 1, "the main thread is in its group once");
    Thread[] threads;
    synchronized (ThreadLives.class) {
      threads = new Thread[] {
        blocked(Thread.State.TIMED_WAITING, "sleep", () -> Thread.sleep(600_000)),
        blocked(Thread.State.WAITING, "wait", () -> waitOnLock(0)),
        blocked(Thread.State.TIMED_WAITING, "wait", () -> waitOnLock(Long.MAX_VALUE)),
        blocked(Thread.State.WAITING, "park", ThreadLives::parkUntilInterrupted),
        blocked(Thread.State.BLOCKED, "enter", ThreadLives::enter),
      };
      check(Thread.getAllStackTraces().keySet().containsAll(Arrays.asList(threads)), "all are listed");
      check(Thread.activeCount() == 1 + threads.length, "all are in the group");
    }
    for (Thread thread : threads) {
      thread.interrupt();
      thread.join();
      check(thread.getState() == Thread.State.TERMINATED && !thread.isAlive(), "ended");
    }
    check(Thread.activeCount() == 1, "none is left in the group");
    System.out.println("ok ThreadLives");
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
