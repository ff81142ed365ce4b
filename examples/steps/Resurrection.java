import java.util.concurrent.CountDownLatch;

/** {@code finalize} can make its object reachable again, but it runs only once. */
public class Resurrection {
  static final CountDownLatch finalized = new CountDownLatch(1);
  static Resurrection saved;

  @Override
  @SuppressWarnings("deprecation")
  protected void finalize() {
    saved = this;
    finalized.countDown();
  }

  public static void main(String[] args) throws InterruptedException {
    saved = new Resurrection();
    saved = null;
    System.gc();
    finalized.await();
    Thread.sleep(100);
    System.out.println("alive: " + (saved != null));
    saved = null;
    System.gc();
    System.out.println("alive: " + (saved != null));
  }
}
