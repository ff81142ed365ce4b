import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

// The program that Debugger examines. Each scene first runs often with nobody looking, so that it can be compiled.
public class Debuggee {
    static int rounds;
    static volatile long ticks;
    static final Object lock = new Object();
    static int calls;
    int balance;

    static class Box {
        int content;
    }

    static String locals(int i, long l, String text) {
        float f = i * 0.5f;
        double d = l * 0.25;
        boolean z = i > 0;
        byte b = (byte) i;
        char c = (char) ('a' + i);
        short s = (short) -i;
        int unused = i * 1000;
        List<String> generic = null;
        Stop.here();
        return i + " " + l + " " + f + " " + d + " " + z + " " + b + " " + c + " " + s + " " + text;
    }

    static int removed(int n) {
        Box box = new Box();
        Box alias = box;
        box.content = n;
        synchronized (box) {
            Stop.here();
        }
        return box.content * 1000 + alias.content;
    }

    static int inner(int n, long wide, String text) {
        calls++;
        synchronized (lock) {
            Stop.here();
        }
        return n + (int) wide + text.length();
    }

    static int outer(int n) {
        calls = 0;
        return 1000 * inner(n, 10, "abc") + calls;
    }

    static int sum(int n) {
        int total = 0;
        for (int i = 0; i < n; i++) {
            total += i; // The line of the breakpoint.
        }
        return total;
    }

    static int twice(int n) {
        return 2 * n;
    }

    static int steps(int n) {
        Stop.here();
        int first = twice(n);
        int second = twice(first);
        return second;
    }

    int deposit(int amount) {
        balance += amount;
        return balance;
    }

    static int divide(int n) {
        try {
            return 1 / n;
        } catch (ArithmeticException ignored) {
            return -1;
        }
    }

    static int throwing(int n) {
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            return divide(n);
        }
    }

    static final RuntimeException SHARED = new IllegalArgumentException();

    static int fail(int n) {
        if (n >= 0) throw SHARED;
        return n;
    }

    static int retry(int times) {
        int caught = 0;
        for (int i = 0; i < times; i++) {
            try {
                caught += fail(i);
            } catch (IllegalArgumentException e) {
                caught += 10;
            }
        }
        return caught;
    }

    static void failIf(boolean fails) {
        if (fails) throw SHARED;
    }

    // The handler's class is resolved, and the box is made, only while the exception is on its way.
    static int pass(int n, boolean fails) {
        Box box = new Box();
        box.content = n;
        try {
            failIf(fails);
        } catch (java.nio.BufferOverflowException e) {
            return -box.content;
        }
        return box.content;
    }

    static int passing(int n) {
        int result;
        try {
            result = pass(n, Stop.isArmed);
        } catch (IllegalArgumentException e) {
            result = n;
        }
        Stop.here();
        return result;
    }

    static long spin(long limit) {
        long turns = 0;
        while (turns < limit) {
            ticks = turns++;
        }
        return limit;
    }

    static String contended() {
        synchronized (lock) {
            if (Stop.isArmed) {
                Thread contender = new Thread(() -> {
                    synchronized (lock) {
                        lock.notify();
                    }
                }, "contender");
                contender.start();
                while (contender.getState() != Thread.State.BLOCKED) Thread.onSpinWait();
                Stop.here();
                try {
                    lock.wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
        }
        return "notified";
    }

    static boolean blank() {
        try {
            java.lang.reflect.Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            Object text = ((sun.misc.Unsafe) field.get(null)).allocateInstance(String.class);
            Stop.here();
            return text != null;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Thread parked;
    static volatile int parkedResult;

    static void parkWith(int kept) {
        int doubled = 2 * kept;
        while (kept == 21 && parkedResult == 0) LockSupport.park();
        parkedResult = doubled;
    }

    static int parking() {
        if (!Stop.isArmed) return 0;
        parked = start(() -> parkWith(21), true);
        while (parked.getState() != Thread.State.WAITING) Thread.yield();
        Stop.here();
        parkedResult = -1;
        LockSupport.unpark(parked);
        join(parked);
        return parkedResult;
    }

    static void begin(String scene) {}

    static void play(String scene, Supplier<Object> body) {
        for (int i = 0; i < rounds; i++) body.get();
        begin(scene);
        Stop.isArmed = true;
        Object result = body.get();
        Stop.isArmed = false;
        System.out.println(scene + ": " + result);
    }

    static Thread start(Runnable task, boolean isVirtual) {
        try {
            if (isVirtual) return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static volatile int beats;

    static void playAll(boolean isVirtual) {
        play("locals", () -> locals(3, 1L << 40, "old"));
        play("removed", () -> removed(7));
        play("pop", () -> outer(5));
        play("return", () -> outer(5) + " " + Thread.holdsLock(lock));
        play("spin", () -> spin(Stop.isArmed ? Long.MAX_VALUE : 20));
        play("breakpoint", () -> sum(10));
        start(() -> {
            for (; ; LockSupport.parkNanos(100_000)) beats++;
        }, false);
        play("steps", () -> steps(4));
        play("watch", () -> new Debuggee().deposit(8));
        play("exceptions", () -> throwing(0));
        play("rethrows", () -> retry(6));
        play("passing", () -> passing(9));
        play("methods", () -> twice(sum(4)));
        play("evaluate", () -> steps(1));
        play("blank", Debuggee::blank);
        play("swap", Swapped::twice);
        if (isVirtual) play("parked", Debuggee::parking);
        else play("monitors", Debuggee::contended);
    }

    public static void main(String[] args) {
        rounds = Integer.parseInt(args[0]);
        Stop.here();
        boolean isVirtual = args.length > 1;
        join(start(() -> playAll(isVirtual), isVirtual));
    }
}

class Stop {
    static volatile boolean isArmed;

    static void hit() {}

    static void here() {
        if (isArmed) hit();
    }
}
