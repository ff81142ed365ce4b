// ThreadMXBean: states, locks and their owners, the frame of each monitor, deadlocks, times and allocation.
//
// flags: -Xmx64m
// exit: 0
// limit: 60

import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

public class ManagementThreads {
    static final com.sun.management.ThreadMXBean BEAN =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static volatile Object sink;

    static void check(boolean holds, Object what) {
        if (!holds) throw new AssertionError(what);
    }

    static void until(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) LockSupport.parkNanos(1_000_000);
    }

    static Thread start(Runnable body) {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static ThreadInfo info(Thread thread) {
        return BEAN.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
    }

    static class Holder {
        final Object first = new int[0], second = new long[0], awaited = new char[0];
        final ReentrantLock lock = new ReentrantLock();

        synchronized void outer() {
            lock.lock();
            synchronized (first) {
                middle(this);
            }
        }

        static synchronized void middle(Holder holder) {
            holder.inner();
        }

        void inner() {
            synchronized (second) {
                synchronized (awaited) {
                    try {
                        awaited.wait();
                    } catch (InterruptedException expected) {
                        // The way out.
                    }
                }
            }
        }
    }

    @SuppressWarnings("removal")
    static void checkHeldLocks() throws Exception {
        BEAN.setThreadContentionMonitoringEnabled(true);
        Holder holder = new Holder();
        Thread waiter = start(holder::outer);
        until(() -> waiter.getState() == Thread.State.WAITING);
        Thread blocked = start(holder::outer);
        until(() -> blocked.getState() == Thread.State.BLOCKED);
        Thread parked = start(holder.lock::lock);
        until(() -> holder.lock.hasQueuedThread(parked) && parked.getState() == Thread.State.WAITING);

        ThreadInfo info = info(waiter);
        String[] held = new String[info.getLockedMonitors().length];
        int i = 0;
        for (MonitorInfo monitor : info.getLockedMonitors())
            held[i++] = monitor.getClassName() + " in " + monitor.getLockedStackFrame().getMethodName();
        Arrays.sort(held);
        check(Arrays.toString(held).equals(
                "[ManagementThreads$Holder in outer, [I in outer, [J in inner, java.lang.Class in middle]"), info);
        check(info.getLockInfo().getIdentityHashCode() == System.identityHashCode(holder.awaited), info);
        check(info.getLockOwnerId() == -1 && info.getWaitedCount() == 1, info);
        check(info.getLockedSynchronizers().length == 1, info);
        check(BEAN.getThreadInfo(waiter.getId(), 2).getStackTrace().length == 2, "depth limit");
        check(BEAN.getThreadInfo(waiter.getId()).getStackTrace().length == 0, "no trace");

        info = info(blocked);
        check(info.getLockOwnerId() == waiter.getId() && info.getBlockedCount() >= 1, info);
        check(info.getLockedMonitors().length == 0 && info.getStackTrace()[0].getMethodName().equals("outer"), info);
        check(info(parked).getLockOwnerId() == waiter.getId(), info(parked));
        until(() -> info(blocked).getBlockedTime() > 0 && info(waiter).getWaitedTime() > 0);
        check(BEAN.findDeadlockedThreads() == null, "a chain is no deadlock");

        if (Runtime.version().feature() == 17) { // Later releases cannot suspend a thread.
            Thread.class.getMethod("suspend").invoke(parked);
            check(info(parked).isSuspended() && !info(waiter).isSuspended(), "suspended");
            Thread.class.getMethod("resume").invoke(parked);
        }

        BEAN.setThreadContentionMonitoringEnabled(false);
        check(info(blocked).getBlockedTime() == -1, "times when switched off");
        waiter.interrupt();
        waiter.join();
        check(info(waiter) == null && BEAN.getThreadCpuTime(waiter.getId()) == -1, "a dead thread");
    }

    static void meet(CountDownLatch latch) {
        latch.countDown();
        until(() -> latch.getCount() == 0);
    }

    static Thread lockBoth(Object first, Object second, CountDownLatch latch) {
        return start(() -> {
            synchronized (first) {
                meet(latch);
                synchronized (second) {
                    throw new AssertionError("no deadlock");
                }
            }
        });
    }

    static boolean areExactly(long[] ids, Thread... threads) {
        return ids != null && Arrays.equals(Arrays.stream(ids).sorted().toArray(),
                Arrays.stream(threads).mapToLong(Thread::getId).toArray());
    }

    static void checkDeadlocks() {
        Object a = new Object(), b = new Object(), c = new Object();
        CountDownLatch monitors = new CountDownLatch(2), mixed = new CountDownLatch(2);
        Thread first = lockBoth(a, b, monitors), second = lockBoth(b, a, monitors);
        until(() -> areExactly(BEAN.findMonitorDeadlockedThreads(), first, second));

        ReentrantLock lock = new ReentrantLock();
        Thread third = start(() -> {
            lock.lock();
            meet(mixed);
            synchronized (c) {
                throw new AssertionError("no deadlock");
            }
        });
        Thread fourth = start(() -> {
            synchronized (c) {
                meet(mixed);
                lock.lock();
            }
        });
        until(() -> areExactly(BEAN.findDeadlockedThreads(), first, second, third, fourth));
        check(areExactly(BEAN.findMonitorDeadlockedThreads(), first, second), "monitors only");
    }

    static void checkUsage() throws InterruptedException {
        long id = Thread.currentThread().getId(), cpu = BEAN.getCurrentThreadCpuTime();
        until(() -> BEAN.getThreadCpuTime(new long[] {id})[0] > cpu);
        long user = BEAN.getCurrentThreadUserTime();
        check(user >= 0 && user <= BEAN.getCurrentThreadCpuTime() + 20_000_000, "user time");

        long before = BEAN.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 100; i++) sink = new byte[100_000];
        long bytes = BEAN.getThreadAllocatedBytes(new long[] {id})[0] - before;
        check(bytes >= 10_000_000 && bytes < 10_100_000, bytes);

        long started = BEAN.getTotalStartedThreadCount();
        start(() -> {}).join();
        check(BEAN.getTotalStartedThreadCount() > started, "started");
        check(BEAN.getDaemonThreadCount() < BEAN.getThreadCount(), "daemons");
        check(BEAN.getThreadCount() <= BEAN.getPeakThreadCount(), "peak");
        check(Arrays.stream(BEAN.dumpAllThreads(true, true)).anyMatch(info -> info.getThreadId() == id), "dump");
    }

    public static void main(String[] args) throws Exception {
        checkHeldLocks();
        checkDeadlocks();
        checkUsage();
        System.out.println("ok ManagementThreads");
    }
}
