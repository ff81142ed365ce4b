// A suspended thread holds up nobody: neither those that allocate, nor those queued behind it for a monitor.
//
// flags: -Xmn1m
// exit: 0
// limit: 60
// until: 17

import java.util.ArrayList;
import java.util.List;

@SuppressWarnings("removal")
public class SuspendHoldsNothing {
  static final Object lock = new Object();
  static volatile Object sink;
  static volatile boolean done;

  public static void main(String[] args) throws Exception {
    allocators();
    entrants();
    waiters();
    System.out.println("ok SuspendHoldsNothing");
  }

  static Thread start(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static Thread startUntil(Thread.State state, Runnable work) throws Exception {
    Thread thread = start(work);
    while (thread.getState() != state) Thread.sleep(1);
    return thread;
  }

  /** Threads that queue for a collection are suspended as it ends. */
  static void allocators() throws Exception {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 6; i++)
      threads.add(start(() -> {
        while (!done) sink = new byte[100_000];
      }));
    for (int round = 0; round < 20; round++) {
      for (Thread thread : threads) thread.suspend();
      for (int i = 0; i < 20; i++) sink = new byte[100_000];
      for (Thread thread : threads) thread.resume();
      Thread.sleep(1);
    }
    done = true;
    for (Thread thread : threads) thread.join();
  }

  static void entrants() throws Exception {
    Runnable enter = () -> {
      synchronized (lock) {
        sink = null;
      }
    };
    Thread first, second;
    synchronized (lock) {
      first = startUntil(Thread.State.BLOCKED, enter);
      second = startUntil(Thread.State.BLOCKED, enter);
      first.suspend();
    }
    second.join();
    first.resume();
    first.join();
  }

  static void waiters() throws Exception {
    Runnable await = () -> {
      synchronized (lock) {
        try {
          lock.wait();
        } catch (InterruptedException e) {
          throw new AssertionError(e);
        }
      }
    };
    Thread first = startUntil(Thread.State.WAITING, await), second = startUntil(Thread.State.WAITING, await);
    first.suspend();
    synchronized (lock) {
      lock.notifyAll();
    }
    second.join();
    first.resume();
    first.join();
  }
}
