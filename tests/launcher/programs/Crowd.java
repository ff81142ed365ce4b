import java.util.concurrent.CountDownLatch;

/** Fills a small heap while many threads allocate. They keep or drop what they make, and end at their first error. */
public class Crowd {
    static volatile Object sink;
    static Object[] ballast;

    static void allocate(boolean keeps) {
        try {
            for (Object[] chain = null; ; sink = chain) chain = new Object[] {keeps ? chain : null, new byte[200]};
        } catch (OutOfMemoryError expected) {
            sink = null;
        }
    }

    /** Leaves room for a few hundred kilobytes. */
    static void fillHeap() {
        try {
            while (true) ballast = new Object[] {ballast, new byte[1000]};
        } catch (OutOfMemoryError expected) {
            for (int i = 0; i < 300; i++) ballast = (Object[]) ballast[0];
        }
    }

    public static void main(String[] args) {
        CountDownLatch start = new CountDownLatch(1);
        boolean othersKeep = args[1].equals("keep");
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            Thread thread = new Thread(() -> {
                try {
                    start.await();
                    allocate(othersKeep);
                } catch (InterruptedException | OutOfMemoryError ignored) {
                    // The thread has nothing more to do.
                }
            });
            thread.setDaemon(true);
            thread.start();
        }
        System.out.print("done ");
        Runtime runtime = Runtime.getRuntime();
        fillHeap();
        start.countDown();
        allocate(true);
        runtime.halt(0);
    }
}
