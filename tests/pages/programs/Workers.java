// One thread sleeps, one wants a lock that main has, and one has ended.
public class Workers {
    static Thread start(String name, Thread.State awaited, Runnable task) throws InterruptedException {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != awaited) Thread.sleep(20);
        return thread;
    }

    public static void main(String[] args) throws Exception {
        Workers lock = new Workers();
        synchronized (lock) {
            start("brief", Thread.State.TERMINATED, () -> {});
            start("sleeper", Thread.State.TIMED_WAITING, () -> {
                try {
                    Thread.sleep(1000000);
                } catch (InterruptedException e) {
                }
            });
            start("rival", Thread.State.BLOCKED, () -> {
                synchronized (lock) {}
            });
            System.exit(0); // all there
        }
    }
}
