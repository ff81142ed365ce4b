import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import sun.misc.Unsafe;

/** Has 64 threads do one thing at a time, and prints the pauses and the VM's atomic instructions for each. */
public class ManyCores {
    static final int THREADS = 64;
    static final Unsafe UNSAFE = WideHeap.unsafe();
    static final String[] WORDS = IntStream.range(0, 1000).mapToObj(i -> "word" + i).toArray(String[]::new);

    interface Action {
        Object run(int i) throws Exception;
    }

    static final Map<String, Action> ACTIONS = Map.of(
            "small", i -> new byte[1024 - 16],
            "large", i -> new byte[256 * 1024 - 16],
            "throw", ManyCores::thrown,
            "intern", i -> WORDS[i % WORDS.length].intern(),
            "forName", i -> Class.forName(i % 2 == 0 ? "java.util.HashMap" : "ManyCores"),
            "malloc", i -> {
                UNSAFE.freeMemory(UNSAFE.allocateMemory(64));
                return null;
            },
            "jni", i -> {
                doNothing();
                return null;
            });

    static Action action;
    static int repeats;

    static native void watch(long[] offsets);

    static native long[] hits();

    static native void doNothing();

    static native void protectCards(boolean isOn);

    /** Stores the same references again and again, at last with the card table read-only. */
    static class Cards {
        static final Object[] TABLE = new Object[1000];

        static void store(int i) {
            TABLE[i % TABLE.length] = TABLE;
        }

        public static void main(String[] args) {
            System.loadLibrary("atomic_counts");
            for (boolean isProtected : new boolean[] {false, false, true}) {
                protectCards(isProtected);
                for (int i = 0; i < 50_000; i++) store(i);
                protectCards(false);
            }
        }
    }

    static Object thrown(int i) {
        try {
            return i % 2 == 0 ? WORDS[-i - 1] : (Integer) (Object) WORDS[0];
        } catch (RuntimeException e) {
            return e;
        }
    }

    static void work(Phaser phaser) {
        Object[] latest = new Object[1];
        while (phaser.arriveAndAwaitAdvance() >= 0) {
            try {
                for (int i = 0; i < repeats; i++) latest[0] = action.run(i);
            } catch (Exception e) {
                e.printStackTrace();
            }
            latest[0] = null;
            phaser.arriveAndAwaitAdvance();
        }
    }

    static long pauses() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }

    /** The arguments are the instructions' offsets, and then phases such as small=1000000. */
    public static void main(String[] args) {
        Phaser phaser = new Phaser(THREADS + 1);
        for (int i = 0; i < THREADS; i++) new Thread(() -> work(phaser)).start();
        System.loadLibrary("atomic_counts");
        watch(Arrays.stream(args[0].split(",")).filter(word -> !word.isEmpty()).mapToLong(Long::parseLong).toArray());
        for (String phase : Arrays.copyOfRange(args, 1, args.length)) {
            action = ACTIONS.get(phase.split("=")[0]);
            repeats = Integer.parseInt(phase.split("=")[1]) / THREADS;
            long pauses = pauses();
            long[] before = hits();
            phaser.arriveAndAwaitAdvance();
            phaser.arriveAndAwaitAdvance();
            long[] after = hits();
            Arrays.setAll(after, i -> after[i] - before[i]);
            System.out.println(pauses() - pauses + " " + Arrays.toString(after));
        }
        phaser.forceTermination();
    }
}
