import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.ReentrantLock;

/** A program whose heap and threads are known, for tools to look at. It prints "ready" and then rests. */
public class Known {
  static class Base {
    short small = -2;
  }

  /** 32 bytes. */
  static class Item extends Base {
    int number;
    long wide = 0x0102030405060708L;
    Item next;
  }

  static class OnStack {}

  static class Litter {}

  static Item items;
  static long[] large = new long[300_000];
  static Class<?> guest;
  static List<byte[]> leak = new ArrayList<>();
  static Object garbage;

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 12_345; i++) {
      Item item = new Item();
      item.number = i;
      item.next = items;
      items = item;
    }
    for (int i = 0; i < large.length; i++) large[i] = i;
    guest = load("guest");
    load("passer-by");
    for (int i = 0; i < 20_000; i++) garbage = new byte[1000];
    System.gc();
    String scenario = args.length > 0 ? args[0] : "";
    if (scenario.equals("exit")) return;
    if (scenario.equals("spin")) {
      for (long end = System.nanoTime() + 2_000_000_000L; System.nanoTime() < end; ) large[0] += recurse(25);
      return;
    }
    if (scenario.equals("poll")) {
      pollCpuTimes();
      return;
    }
    deadlock();
    for (int i = 0; i < 777; i++) garbage = new Litter();
    garbage = null;
    if (scenario.equals("churn")) for (int i = 0; i < 2; i++) start("churn", Known::churn);
    OnStack local = new OnStack();
    while (scenario.equals("leak")) leak.add(new byte[1000]);
    byte[] ready = "ready\n".getBytes();
    FileOutputStream out = new FileOutputStream(FileDescriptor.out);
    try {
      while (scenario.equals("fill")) leak.add(new byte[1000]);
    } catch (OutOfMemoryError expected) {
      // The heap stays full.
    }
    out.write(ready);
    Thread.sleep(Long.MAX_VALUE);
    garbage = local;
  }

  /** Objects of all sizes and ages, locks that are never released, and classes that die. */
  static void churn() throws Exception {
    Object[] kept = new Object[4000];
    for (int i = 0; ; i++) {
      ReentrantLock lock = new ReentrantLock();
      if (i % 1000 == 0) lock.lock();
      Object rare = i % 3001 == 0 ? load("churn").getDeclaredConstructors() : i % 2003 == 0 ? new long[20_000] : null;
      kept[i & 1023 | i >> 12 & 0x800] = new Object[] {lock, new byte[i & 511], rare};
      if (i % 5000 == 0) garbage = ManagementFactory.getThreadMXBean().dumpAllThreads(false, true);
      if (i % 1000 == 0) Thread.sleep(1);
    }
  }

  /** Asks for the time of threads as they start, run and end. */
  static void pollCpuTimes() {
    ThreadMXBean bean = ManagementFactory.getThreadMXBean();
    for (int i = 0; i < 200; i++) {
      CountDownLatch wasSeen = new CountDownLatch(1);
      long id = start("polled", wasSeen::await).getId();
      while (bean.getThreadCpuTime(id) == 0) Thread.yield();
      if (bean.getThreadCpuTime(id) < 0) throw new AssertionError("a living thread has no time");
      wasSeen.countDown();
      while (bean.getThreadUserTime(id) >= 0) Thread.yield();
    }
  }

  static int recurse(int n) {
    return n < 2 ? n : recurse(n - 1) + recurse(n - 2);
  }

  static Class<?> load(String loaderName) throws Exception {
    URL[] path = {Known.class.getProtectionDomain().getCodeSource().getLocation()};
    return new URLClassLoader(loaderName, path, null).loadClass("Known$OnStack");
  }

  static void deadlock() throws Exception {
    int[] monitor = {};
    ReentrantLock lock = new ReentrantLock();
    CyclicBarrier bothHoldOne = new CyclicBarrier(2);
    Thread left = start("left", () -> {
      synchronized (monitor) {
        bothHoldOne.await();
        lock.lock();
      }
    });
    Thread right = start("right", () -> {
      lock.lock();
      bothHoldOne.await();
      synchronized (monitor) {
        garbage = null;
      }
    });
    while (!lock.hasQueuedThread(left) || left.getState() != Thread.State.WAITING
        || right.getState() != Thread.State.BLOCKED) {
      Thread.sleep(1);
    }
  }

  interface Work {
    void run() throws Exception;
  }

  static Thread start(String name, Work work) {
    Thread thread = new Thread(() -> {
      try {
        work.run();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
