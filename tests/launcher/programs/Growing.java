import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Changes what it holds in the way that its argument names, once it has read a line. Each piece has 10 KB. */
public class Growing {
  record Order(byte[] data) implements Runnable {
    Order() {
      this(new byte[10_000]);
    }

    @Override
    public void run() {}
  }

  record Invoice(byte[] data) {}

  record Shop(List<Object> orders) {}

  static final List<Object> large = new ArrayList<>();
  static final List<Object> small = new ArrayList<>();
  static Shop before = new Shop(new ArrayList<>());
  static Shop after;
  static final ExecutorService busy = stuckPool();
  static final ExecutorService quiet = stuckPool();

  static ExecutorService stuckPool() {
    ExecutorService pool = Executors.newFixedThreadPool(1);
    pool.submit(
        () -> {
          new CountDownLatch(1).await();
          return null;
        });
    return pool;
  }

  static void change(String way, int i) {
    switch (way) {
      case "beside" -> small.add(new Order());
      case "moved" -> small.add(large.remove(0));
      case "replaced" -> large.set(i, new Invoice(new byte[10_000]));
      case "queued" -> quiet.execute(new Order());
      case "renamed" -> {
        after = i == 0 ? before : after;
        before = null;
      }
      default -> throw new IllegalArgumentException(way);
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 500; i++) {
      large.add(new Order());
      before.orders().add(new Order());
      busy.execute(new Order());
    }
    System.out.println("ready");
    System.in.read();
    for (int i = 0; i < 100; i++) change(args[0], i);
    System.out.println("changed");
    System.in.read();
  }
}
