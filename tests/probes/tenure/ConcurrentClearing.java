// While a cycle clears references beside the program, all references to one object still go at once, none to a living
// object goes, each is queued once, and a finalizer finds the weak references to its object cleared.
//
// flags: -Xmx128m -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent -XX:+VerifyHeap
// exit: 0
// limit: 120

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;

public class ConcurrentClearing {
    static final int COUNT = 30_000, ROUNDS = 6;
    static final AtomicReference<String> failure = new AtomicReference<>();
    static final Semaphore finalized = new Semaphore(0);
    static volatile boolean isDone;
    static Object[] strong;

    static final class Mortal {
        final Reference<?>[] weak;

        Mortal(Reference<?>[] weak) {
            this.weak = weak;
        }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            if (weak[0].get() != null || !weak[weak.length - 1].refersTo(null)) failure.set("a finalizer ran first");
            finalized.release();
        }
    }

    /** Until one has gone it only compares, which keeps nothing alive. */
    static void watch(Reference<?>[] weak, Reference<?>[] lasting) {
        while (!isDone) {
            if (!weak[0].refersTo(null) && !weak[COUNT / 2].refersTo(null) && !weak[COUNT - 1].refersTo(null)) continue;
            for (int i = 0; i < COUNT; i += 7) {
                if (i % 2 == 0 ? weak[i].get() != null : !weak[i].refersTo(null)) failure.set("reference " + i + " outlived another");
                if (lasting[i].get() == null) failure.set("a living object was lost");
            }
        }
    }

    static void round(boolean hasFinalizer) throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<?>[] weak = new Reference<?>[COUNT], lasting = new Reference<?>[COUNT];
        strong = new Object[] {hasFinalizer ? new Mortal(weak) : new Object()};
        for (int i = 0; i < COUNT; i++) {
            weak[i] = new WeakReference<>(strong[0], queue);
            lasting[i] = new WeakReference<>(queue);
        }
        System.gc();
        isDone = false;
        Thread watcher = new Thread(() -> watch(weak, lasting));
        watcher.start();
        strong = null;
        System.gc();
        for (int i = 0; i < COUNT; i++) {
            if (queue.remove(60_000) == null) throw new AssertionError("only " + i + " were queued");
        }
        if (hasFinalizer) finalized.acquire();
        isDone = true;
        watcher.join();
        if (queue.poll() != null) throw new AssertionError("too many were queued");
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < ROUNDS; i++) round(i % 2 == 1);
        if (failure.get() != null) throw new AssertionError(failure.get());
        System.out.println("ok ConcurrentClearing");
    }
}
