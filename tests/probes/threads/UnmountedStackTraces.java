// The stack trace of a virtual thread has its own frames, mounted or not, and none of its carrier's (JEP 444).
//
// flags:
// exit: 0
// limit: 60
// since: 21

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;

public class UnmountedStackTraces {
  static final List<String> CHAIN = List.of("inner", "middle", "middle", "middle", "outer");
  static volatile boolean spinning;

  static <T> T outer(Callable<T> body) throws Exception {
    return middle(2, body);
  }

  static <T> T middle(int more, Callable<T> body) throws Exception {
    return more == 0 ? inner(body) : middle(more - 1, body);
  }

  static <T> T inner(Callable<T> body) throws Exception {
    return body.call();
  }

  static void inspect(StackTraceElement[] trace, String what) {
    List<String> chain = new ArrayList<>();
    for (StackTraceElement element : trace) {
      check(!element.getClassName().contains("ForkJoinWorkerThread"), what + " shows a carrier's frame");
      if (element.getClassName().equals("UnmountedStackTraces") && CHAIN.contains(element.getMethodName())) {
        check(element.getLineNumber() > 0, what + " has line numbers");
        chain.add(element.getMethodName());
      }
    }
    same(CHAIN, chain, what);
  }

  static void whileIn(Thread.State state, Callable<Object> body) throws Exception {
    Thread thread = fork(() -> outer(body)).thread();
    awaitState(thread, state);
    inspect(thread.getStackTrace(), state.name());
    check(!Thread.getAllStackTraces().containsKey(thread), "getAllStackTraces leaves out virtual threads");
    thread.interrupt();
  }

  static void fromOutside() throws Exception {
    whileIn(Thread.State.WAITING, () -> new SynchronousQueue<>().take());
    whileIn(Thread.State.TIMED_WAITING, () -> {
      Thread.sleep(3_600_000);
      return null;
    });
    Object lock = new Object();
    whileIn(Thread.State.WAITING, () -> {
      synchronized (lock) {
        while (true) {
          lock.wait();
        }
      }
    });
    synchronized (lock) {
      whileIn(Thread.State.BLOCKED, () -> {
        synchronized (lock) {
          return null;
        }
      });
    }

    Task<Object> spinner = fork(() -> outer(() -> {
      for (spinning = true; spinning; ) {
        Thread.onSpinWait();
      }
      return null;
    }));
    while (!spinning) {
      Thread.sleep(1);
    }
    inspect(spinner.thread().getStackTrace(), "running");
    spinning = false;
    spinner.join();
    same(0, spinner.thread().getStackTrace().length, "frames of an ended thread");
    same(0, Thread.ofVirtual().unstarted(() -> {}).getStackTrace().length, "frames of a new thread");
  }

  static Object fromInside() throws InterruptedException {
    Thread.sleep(1);
    inspect(new Throwable().getStackTrace(), "a throwable");
    inspect(Thread.currentThread().getStackTrace(), "the own trace");
    inspect(
        StackWalker.getInstance()
            .walk(frames -> frames.map(StackWalker.StackFrame::toStackTraceElement).toArray(StackTraceElement[]::new)),
        "a walk");
    return null;
  }

  public static void main(String[] args) throws Throwable {
    for (int round = 0; round < 2; round++) {
      fromOutside();
      fork(() -> outer(UnmountedStackTraces::fromInside)).join();
      fork(() -> {
        for (int i = 0; i < 100_000; i++) {
          outer(() -> {
            Thread.yield();
            return null;
          });
        }
        return null;
      }).join();
    }
    System.out.println("ok UnmountedStackTraces");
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
