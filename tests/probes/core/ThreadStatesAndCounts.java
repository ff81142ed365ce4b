// ThreadMXBean's states, owners and counts in each way of waiting, and that the shortest park sleeps.
//
// flags:
// exit: 0
// limit: 120

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

public class ThreadStatesAndCounts {
  static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  interface Step {
    void run() throws Exception;
  }

  static void check(boolean holds, String what) {
    if (!holds) throw new AssertionError(what);
  }

  static ThreadInfo info(Thread thread) {
    return THREADS.getThreadInfo(thread.getId());
  }

  static Thread start(Thread.State until, Step step) {
    Thread thread =
        new Thread(
            () -> {
              try {
                step.run();
              } catch (Exception e) {
                throw new AssertionError(e);
              }
            });
    thread.start();
    while (thread.getState() != until) Thread.yield();
    return thread;
  }

  static void waits(int expected, String what, Step step) throws Exception {
    long before = info(Thread.currentThread()).getWaitedCount();
    try {
      step.run();
    } catch (InterruptedException | IllegalMonitorStateException | IllegalArgumentException e) {
      // Only the count matters.
    }
    long count = info(Thread.currentThread()).getWaitedCount() - before;
    check(count == expected, what + " counts " + count);
  }

  static void counts() throws Exception {
    Thread self = Thread.currentThread();
    Object lock = new Object();
    waits(1, "sleep", () -> Thread.sleep(1));
    waits(1, "sleep(0)", () -> Thread.sleep(0));
    waits(1, "a timed park", () -> LockSupport.parkNanos(1));
    waits(1, "a park until the past", () -> LockSupport.parkUntil(1));
    LockSupport.unpark(self);
    waits(1, "a park with a permit", LockSupport::park);
    self.interrupt();
    waits(0, "an interrupted sleep", () -> Thread.sleep(1));
    waits(1, "a wait without the lock", lock::wait);
    synchronized (lock) {
      waits(1, "a timed wait", () -> lock.wait(1));
      self.interrupt();
      waits(1, "an interrupted wait", lock::wait);
    }
  }

  static void notified() throws Exception {
    StringBuilder lock = new StringBuilder();
    Thread waiter =
        start(
            Thread.State.WAITING,
            () -> {
              synchronized (lock) {
                while (lock.length() == 0) lock.wait();
              }
            });
    long self = Thread.currentThread().getId();
    synchronized (lock) {
      ThreadInfo waiting = info(waiter);
      check(waiting.getLockOwnerId() == self, "the owner of a monitor that is waited on");
      lock.append('x').notify();
      ThreadInfo entering = info(waiter);
      check(entering.getThreadState() == Thread.State.BLOCKED, "a notified thread is blocked");
      check(entering.getLockOwnerId() == self && !entering.isInNative(), "by the notifier");
      check(entering.getBlockedCount() == waiting.getBlockedCount() + 1, "and counts that");
    }
    ThreadInfo free = info(waiter);
    check(
        free == null
            || free.getThreadState() != Thread.State.BLOCKED
            || free.getLockOwnerId() != -1,
        "blocked on a monitor that has no owner");
    waiter.join();
    check(info(waiter) == null && THREADS.getThreadCpuTime(waiter.getId()) == -1, "it has ended");
  }

  static class Slow {
    static {
      Thread waiter = new Thread(ThreadStatesAndCounts::initializeSlow);
      waiter.start();
      while (!isIn(waiter, "forName0")) Thread.yield();
      LockSupport.parkNanos(50_000_000);
      check(info(waiter).getThreadState() == Thread.State.RUNNABLE, "waiting for a class");
      for (int i = 0; info(waiter).isInNative(); i++) {
        check(i < 1000, "waiting for a class is not native code");
        LockSupport.parkNanos(10_000_000);
      }
    }
  }

  static boolean isIn(Thread thread, String method) {
    StackTraceElement[] trace = thread.getStackTrace();
    return trace.length > 0 && trace[0].getMethodName().equals(method);
  }

  static void initializeSlow() {
    try {
      Class.forName("ThreadStatesAndCounts$Slow");
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  static void inNative() throws Exception {
    initializeSlow();
    Pipe pipe = Pipe.open();
    Thread reader = start(Thread.State.RUNNABLE, () -> pipe.source().read(ByteBuffer.allocate(1)));
    while (!isIn(reader, "read0") || !info(reader).isInNative()) Thread.yield();
    pipe.sink().close();
  }

  static long sleeps() throws Exception {
    for (String line : Files.readAllLines(Path.of("/proc/thread-self/status"))) {
      if (line.startsWith("voluntary")) return Long.parseLong(line.replaceAll("\\D", ""));
    }
    throw new AssertionError("no count of context switches");
  }

  public static void main(String[] args) throws Exception {
    counts();
    inNative();
    for (int i = 0; i < 50; i++) notified();
    long before = sleeps();
    for (int i = 0; i < 400; i++) LockSupport.parkNanos(1);
    check(sleeps() - before >= 100, "parkNanos(1) spins");
    System.out.println("ok ThreadStatesAndCounts");
  }
}
