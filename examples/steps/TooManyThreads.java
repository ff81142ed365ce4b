import java.util.concurrent.Semaphore;

/** OutOfMemoryError: unable to create native thread. Stacks lie outside the heap, but within the memory limit. */
// Flags: -XX:MemoryLimit=64m
public class TooManyThreads {
  public static void main(String[] args) {
    Runnable waitForEver = new Semaphore(0)::acquireUninterruptibly;
    while (true) {
      Thread thread = new Thread(waitForEver);
      thread.setDaemon(true);
      thread.start();
    }
  }
}
