/** A hot loop for the compiler's commands to act on. */
public class Commanded {
  static int small(int n) {
    return n * 3;
  }

  static long small(long n) {
    return n * 5;
  }

  /** It has a loop, so baseline code does not inline it unasked. */
  static int looping(int n) {
    int sum = 0;
    for (int i = 0; i < (n & 3); i++) sum += n;
    return sum;
  }

  static void consume(Object object, long number, double fraction) {}

  static long step(int i) {
    consume(new int[8], i * 7L, i / 3.0);
    return small(i) + small((long) i) + looping(i);
  }

  public static void main(String[] args) {
    var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
    long total = 0, before = 0;
    for (int i = 0; i < 100_000; i++) {
      if (i == 50_000) before = threads.getCurrentThreadAllocatedBytes();
      total += step(i);
    }
    System.out.println("total " + total);
    System.out.println("allocates " + (threads.getCurrentThreadAllocatedBytes() - before > 50_000 * 32));
  }
}
