/** Crashes in the way that the first argument names, on a thread with a long name. The second is libfaults.so. */
public class Crashes {
  static native int fault(String way);

  static long spin(long rounds) {
    long value = 1;
    for (long i = 0; i < rounds; i++) value = value * 31 + i;
    return value;
  }

  static void spinOften() {
    long sum = fault("later");
    for (int i = 0; i <= 50_000; i++) sum += spin(10 + i / 50_000 * (Long.MAX_VALUE - 10));
    System.out.println(sum);
  }

  public static void main(String[] args) {
    System.load(args[1]);
    System.gc();
    Runnable crash = args[0].equals("compiled") ? Crashes::spinOften : () -> fault(args[0]);
    new Thread(crash, "request-worker-número-17\nforged").start();
  }
}
