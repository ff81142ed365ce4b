// Frames whose removed objects do not fit the heap still give up their own locks, and only those.
//
// flags: -Xmx8m -Xbatch -XX:CompileThreshold=20 -XX:OptimizeThreshold=100 -XX:-UseGCOverheadLimit
// exit: 0
// limit: 60

public class RemovedObjectsInFullHeap {
    static final Object CALLERS = new Object(), OUTER = new Object(), INNER = new Object();
    static Object[] chain;

    static void grow(int links) {
        for (int i = 0; i < links; i++) chain = new Object[] {chain};
    }

    static synchronized long work(int links) {
        long[] removed = new long[32];
        removed[1] = links;
        synchronized (OUTER) {
            synchronized (CALLERS) {
                removed[2] = 1;
            }
            synchronized (removed) {
                synchronized (INNER) {
                    grow(links);
                }
            }
        }
        return removed[1] + removed[2];
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3000; i++) work(1);
        synchronized (CALLERS) {
            try {
                work(Integer.MAX_VALUE);
            } catch (OutOfMemoryError e) {
                chain = null;
            }
            if (!Thread.holdsLock(CALLERS)) throw new AssertionError("the caller's lock was released");
        }
        for (Object lock : new Object[] {RemovedObjectsInFullHeap.class, OUTER, INNER})
            if (Thread.holdsLock(lock)) throw new AssertionError("a lock is still held");
        System.out.println("ok RemovedObjectsInFullHeap");
    }
}
