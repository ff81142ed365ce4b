import java.util.concurrent.locks.LockSupport;

/** Parks virtual threads, makes them old, and then makes garbage. Argument: how many. */
public class YoungPauses {
    static volatile Object garbage;

    static void parkUnder(int depth) {
        while (depth == 0) {
            LockSupport.park();
        }
        parkUnder(depth - 1);
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[Integer.parseInt(args[0])];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Thread.startVirtualThread(() -> parkUnder(5));
        }
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
        }
        System.gc();
        for (int i = 0; i < 400_000; i++) {
            garbage = new byte[1000];
        }
    }
}
