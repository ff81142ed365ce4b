// What only a sleeping thread's stack refers to survives minor pauses, cycles and mixed pauses that pass the thread by,
// also if the thread wakes in the middle of one and moves its references into the heap.
//
// flags: -Xmx128m -Xmn2m -XX:+UseG1GC -XX:MaxTenuringThreshold=1 -XX:InitiatingHeapOccupancyPercent=0 -XX:+VerifyHeap
// exit: 0
// limit: 120

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

public class DormantStacks {
    static final int THREADS = 40;
    static final AtomicInteger intact = new AtomicInteger();
    static volatile boolean isDone;

    static void sleep(int number, Semaphore alarm, Object[] shelf) {
        int[][] own = {{number}};
        while (!isDone) {
            alarm.acquireUninterruptibly();
            int[] earlier = (int[]) shelf[number];
            if (own[0][0] != number || earlier != null && earlier[0] != number) return;
            shelf[number] = own[0];
            if (number % 2 == 0) own = new int[][] {{number}};
        }
        intact.incrementAndGet();
    }

    public static void main(String[] args) throws InterruptedException {
        Semaphore[] alarms = new Semaphore[THREADS];
        Thread[] threads = new Thread[THREADS];
        Object[] shelf = new Object[THREADS], kept = new Object[20_000];
        for (int i = 0; i < THREADS; i++) {
            int number = i;
            alarms[i] = new Semaphore(0);
            threads[i] = new Thread(() -> sleep(number, alarms[number], shelf));
            threads[i].start();
        }
        for (int i = 0; i < 600_000; i++) {
            kept[(i * 0x9e3779b9 >>> 8) % kept.length] = new byte[200];
            if (i % 2000 == 0) alarms[i / 2000 % (THREADS - 5)].release();
        }
        isDone = true;
        for (int i = 0; i < THREADS; i++) {
            alarms[i].release();
            threads[i].join();
        }
        if (intact.get() != THREADS) throw new AssertionError(intact + " threads kept their objects");
        System.out.println("ok DormantStacks");
    }
}
