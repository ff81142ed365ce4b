// A virtual thread whose frames do not fit the heap parks on its carrier, and loses nothing.
//
// flags: -Xmx32m -Xss4m
// exit: 0
// limit: 60
// since: 21

import java.util.concurrent.locks.LockSupport;

public class YieldOnFullHeap {
  static final int DEPTH = 20_000;
  static volatile boolean isDeep, isFull, isReleased;
  static volatile long sum;
  static Object[] ballast;

  static long descend(int depth, long mine) {
    if (depth > 0) {
      return descend(depth - 1, mine + 3) ^ mine * depth;
    }
    isDeep = true;
    while (!isFull) {
      Thread.onSpinWait();
    }
    while (!isReleased) {
      LockSupport.park();
    }
    return 0;
  }

  static void fill() {
    try {
      while (true) {
        ballast = new Object[] {ballast, new byte[4_000]};
      }
    } catch (OutOfMemoryError expected) {
      for (int i = 0; i < 8; i++) { // Room for small things, but not for the frames.
        ballast = (Object[]) ballast[0];
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Thread warm = Thread.startVirtualThread(() -> LockSupport.parkNanos(1_000_000));
    warm.join();
    Thread thread = Thread.startVirtualThread(() -> sum = descend(DEPTH, 1L << 40));
    while (!isDeep || thread.getState() == Thread.State.WAITING) {
      Thread.sleep(1);
    }
    fill();
    isFull = true;
    while (thread.getState() != Thread.State.WAITING) {
      Thread.sleep(1);
    }
    ballast = null;
    String description = thread.toString();
    isReleased = true;
    LockSupport.unpark(thread);
    thread.join();
    if (!description.contains("@")) {
      throw new AssertionError("it has left its carrier: " + description);
    }
    if (sum != descend(DEPTH, 1L << 40)) {
      throw new AssertionError("the frames have changed");
    }
    System.out.println("ok YieldOnFullHeap");
  }
}
