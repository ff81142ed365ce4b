// Exceptions that are caught here, caught by the JDK, and not caught.
import java.util.concurrent.*;

public class Throwing {
    static void check(int score) {
        throw new IllegalArgumentException("<b>" + score + "</b>");
    }

    public static void main(String[] args) throws Exception {
        System.out.println("first");
        try {
            check(101);
        } catch (IllegalArgumentException e) {
            System.err.println("second");
        }
        ExecutorService pool = Executors.newSingleThreadExecutor(task -> new Thread(task, "pooled"));
        Future<?> future = pool.submit(() -> check(7));
        while (!future.isDone()) Thread.sleep(200);
        pool.shutdown(); // done
        String nothing = null;
        nothing.length();
    }
}
