package gc;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32;

/**
 * Runs {@link Cache} beside much of something that a pause could be tempted to visit, or to wait for.
 * Arguments: what, how many, and those of the cache.
 */
public final class Beside {
    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        Object kept = switch (args[0]) {
            case "threads" -> sleepers(count, 20);
            case "frames" -> sleepers(count / 3000, 3000);
            case "classes" -> classes(count);
            case "references" -> references(count);
            case "list" -> list(count);
            case "bulk" -> bulkWork(count);
            default -> throw new IllegalArgumentException(args[0]);
        };
        Cache.main(Arrays.copyOfRange(args, 2, args.length));
        Reference.reachabilityFence(kept);
    }

    interface Work {
        void run() throws Exception;
    }

    static Thread daemon(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static Object sleepers(int count, int depth) throws InterruptedException {
        CountDownLatch asleep = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            daemon(() -> sleep(depth, asleep));
        }
        asleep.await();
        return asleep;
    }

    static void sleep(int depth, CountDownLatch asleep) {
        Object local = new int[1];
        if (depth > 0) {
            sleep(depth - 1, asleep);
        } else {
            asleep.countDown();
            while (!Thread.interrupted()) {
                LockSupport.park();
            }
        }
        Reference.reachabilityFence(local);
    }

    public static final class Plugin {
        static Object state = new int[4];
    }

    /** Each has a loader of its own. A few more come and go all the time. */
    static Object classes(int count) throws IOException, ClassNotFoundException {
        byte[] bytes;
        try (InputStream in = Beside.class.getResourceAsStream("Beside$Plugin.class")) {
            bytes = in.readAllBytes();
        }
        List<Class<?>> classes = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            classes.add(plugin(bytes));
        }
        daemon(() -> {
            for (; ; Thread.sleep(20)) {
                plugin(bytes);
            }
        });
        return classes;
    }

    static Class<?> plugin(byte[] bytes) throws ClassNotFoundException {
        return Class.forName("gc.Beside$Plugin", true, new ClassLoader(null) {
            @Override
            protected Class<?> findClass(String name) {
                return defineClass(name, bytes, 0, bytes.length);
            }
        });
    }

    /** Weak references to interned strings, which die by the tenth once they are old. */
    static Object references(int count) {
        String[] strong = new String[count];
        Reference<?>[] weak = new Reference<?>[count];
        for (int i = 0; i < count; i++) {
            strong[i] = Integer.toString(i).intern();
            weak[i] = new WeakReference<>(strong[i]);
        }
        daemon(() -> {
            for (int tenth = 0; tenth < 10; tenth++) {
                Thread.sleep(400);
                Arrays.fill(strong, count / 10 * tenth, count / 10 * (tenth + 1), null);
            }
        });
        return weak;
    }

    static Object list(int count) {
        List<Object> list = new LinkedList<>();
        for (int i = 0; i < count; i++) {
            list.add(list);
        }
        return list;
    }

    /** Another thread allocates, copies, compares and digests arrays of this length. */
    static Object bulkWork(int length) {
        return daemon(() -> {
            byte[] bytes = new byte[length];
            Object[] references = new Object[length / 4];
            Arrays.fill(references, bytes);
            for (; ; Thread.sleep(100)) {
                byte[] copy = bytes.clone();
                System.arraycopy(bytes, 0, bytes, 1, length - 1);
                bytes[0] = (byte) Arrays.mismatch(bytes, copy);
                new CRC32().update(copy);
                MessageDigest.getInstance("SHA-256").update(copy);
                references = references.clone();
            }
        });
    }
}
