import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Ways to use a heap, each of which drives a collector down one path. The argument names one; it ends with "done". */
public final class HeapScenarios {
    private static final int KB = 1 << 10;
    private static final int MB = 1 << 20;
    private static volatile Object garbage;
    private static volatile boolean stops;

    static void check(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError(what);
        }
    }

    static void churn(int megabytes) {
        for (int i = 0; i < megabytes * KB; i++) {
            garbage = new byte[KB - 16];
        }
    }

    static int[] block(int number, int bytes) {
        int[] block = new int[bytes / 4 - 3];
        block[0] = block[block.length - 1] = number;
        return block;
    }

    static int[][] blocks(long totalBytes, int bytes) {
        int[][] blocks = new int[(int) (totalBytes / bytes)][];
        for (int i = 0; i < blocks.length; i++) {
            blocks[i] = block(i, bytes);
        }
        return blocks;
    }

    static void checkBlocks(int[][] blocks) {
        for (int i = 0; i < blocks.length; i++) {
            check(blocks[i] == null || (blocks[i][0] == i && blocks[i][blocks[i].length - 1] == i), "block " + i);
        }
    }

    static long maxMemory() {
        return Runtime.getRuntime().maxMemory();
    }

    static long residentMegabytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4 / KB;
    }

    static long peakMegabytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/status")).split("VmHWM:\\s*")[1].split(" ")[0]) / KB;
    }

    static void garbage() {
        churn(64);
    }

    static void names() {
        ManagementFactory.getGarbageCollectorMXBeans().forEach(bean -> System.out.println(bean.getName()));
        ManagementFactory.getMemoryPoolMXBeans().forEach(bean -> System.out.println(bean.getName()));
    }

    /** Old objects die at random, so no region empties by itself. */
    static void turnover() {
        int[][] blocks = blocks(12 * MB, KB);
        Random random = new Random(1);
        for (int i = 0; i < 8 * blocks.length; i++) {
            int index = random.nextInt(blocks.length);
            blocks[index] = block(index, KB);
            garbage = new byte[4 * KB];
        }
        checkBlocks(blocks);
    }

    /** Nothing is promoted for a while, and then more than the old generation can take. */
    static void burst() {
        int[][] old = blocks(18 * MB, KB);
        System.gc();
        churn(64);
        int[][] young = blocks(7 * MB, KB);
        churn(16);
        checkBlocks(old);
        checkBlocks(young);
    }

    /** The same with the smallest objects, of which a failed promotion leaves millions in place. */
    static void burstOfSmallObjects() throws IOException {
        int[][] old = blocks(18 * MB, KB);
        System.gc();
        churn(256);
        long before = peakMegabytes();
        Object[] chain = null;
        for (int i = 0; i < 34 * MB / 16; i++) {
            chain = new Object[] {chain};
        }
        garbage = chain;
        checkBlocks(old);
        System.out.println("grew " + (peakMegabytes() - before));
    }

    /** Each array needs, at once, the room of the one before, which only a finished marking could have freed. */
    static void outrunMarking() {
        int[][] old = blocks(8 * MB, KB);
        for (int i = 0; i < 4; i++) {
            garbage = null;
            garbage = new Object[5 * MB];
        }
        checkBlocks(old);
    }

    /** Leaves the old generation full of holes, and then needs objects that are too big for them. */
    static void holes() {
        int[][] small = blocks(20 * MB, KB);
        churn(32);
        for (int i = 0; i < small.length; i += 2) {
            small[i] = null;
        }
        System.gc();
        int[][] big = blocks(12 * MB, 16 * KB);
        churn(16);
        checkBlocks(small);
        checkBlocks(big);
    }

    /** Goes on replacing old objects in a heap that is nearly full, and leaks too slowly to fill it. */
    static void slowLeak() {
        int[][] blocks = blocks(maxMemory() / 100 * 95, KB);
        Random random = new Random(1);
        List<Object> leak = new ArrayList<>();
        try {
            for (int i = 0;; i++) {
                int index = random.nextInt(blocks.length);
                blocks[index] = block(index, KB);
                if (i % 1_000 == 0) {
                    leak.add(new Object());
                }
            }
        } catch (OutOfMemoryError e) {
            checkBlocks(blocks);
        }
    }

    static void tightFit() {
        int[][] blocks = blocks(maxMemory() / 100 * 88, KB);
        Random random = new Random(1);
        for (long end = System.nanoTime() + 2_500_000_000L; System.nanoTime() < end;) {
            int index = random.nextInt(blocks.length);
            blocks[index] = block(index, KB);
        }
        checkBlocks(blocks);
    }

    static void largeArrays() {
        for (int bytes : new int[] {90 * KB, 129 * KB, 257 * KB, MB + 16, 9 * MB}) {
            checkBlocks(blocks(64L * MB / 100 * 85 + bytes, bytes));
        }
        garbage = new byte[58 * MB];
    }

    static void largeGarbage() {
        garbage = new long[3 * MB];
        System.gc();
        for (int i = 0; i < 40; i++) {
            garbage = new long[MB];
        }
    }

    static void softCache() {
        SoftReference<Object> soft = new SoftReference<>(new byte[KB]);
        for (int i = 0; i < 3; i++) {
            churn(16);
            System.gc();
        }
        System.out.println(soft.refersTo(null) ? "cleared" : "kept");
    }

    static void weakInMinor() {
        WeakReference<Object> weak = new WeakReference<>(new Object());
        churn(16);
        check(weak.refersTo(null), "cleared");
    }

    static WeakReference<Object> throwAwayClass() {
        ClassLoader loader = new ClassLoader() {};
        Object proxy = Proxy.newProxyInstance(loader, new Class<?>[] {Runnable.class}, (self, method, args) -> null);
        return new WeakReference<>(proxy.getClass());
    }

    static void unloading() {
        long before = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        WeakReference<Object> type = throwAwayClass();
        System.gc();
        check(type.refersTo(null), "cleared");
        check(ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > before, "unloaded");
    }

    /** Nothing asks for a collection but the growth of the method area. */
    static void unloadingUnasked() {
        while (ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() == 0) {
            throwAwayClass();
        }
    }

    /** Each kind of reference, with a referent that is old by the time it dies. */
    static void oldReferents() throws InterruptedException {
        CountDownLatch finalized = new CountDownLatch(1);
        Object[] referents = {new Object(), new Object(), new Object(), new Object() {
            @Override
            @SuppressWarnings("deprecation")
            protected void finalize() {
                finalized.countDown();
            }
        }};
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Set<Object> references = Set.of(new SoftReference<>(referents[0], queue),
                new WeakReference<>(referents[1], queue), new PhantomReference<>(referents[2], queue));
        System.gc();
        Thread.sleep(5); // The clock of soft references counts milliseconds.
        System.gc();
        check(queue.poll() == null && finalized.getCount() == 1, "kept");
        Arrays.fill(referents, null);
        System.gc();
        check(references.equals(Set.of(queue.remove(), queue.remove(), queue.remove())), "queued");
        finalized.await();
    }

    /** Half of the old regions end up a tenth live and the others seven tenths, in stripes. */
    static void unevenGarbage() {
        int[][] blocks = blocks(64 * MB, KB);
        System.gc();
        for (int i = 0; i < blocks.length; i++) {
            if (i % 10 >= (i / (4 * KB) % 2 == 0 ? 1 : 7)) {
                blocks[i] = null;
            }
        }
        System.gc();
        churn(64);
        checkBlocks(blocks);
    }

    /** zlib works on Java arrays in JNI critical sections, while another thread forces collections of both kinds. */
    static void pinning() throws Exception {
        Thread collector = new Thread(() -> {
            while (!stops) {
                churn(8);
                System.gc();
            }
        });
        collector.start();
        Random random = new Random(1);
        for (int round = 0; round < 30; round++) {
            byte[] plain = new byte[round % 3 == 0 ? 200 * KB : 100 * KB];
            for (int i = 0; i < plain.length; i += 3) {
                plain[i] = (byte) (i * i >> 7 & random.nextInt(4));
            }
            byte[] packed = new byte[plain.length];
            Deflater deflater = new Deflater(7);
            deflater.setInput(plain);
            deflater.finish();
            deflater.deflate(packed);
            byte[] unpacked = new byte[plain.length];
            Inflater inflater = new Inflater();
            inflater.setInput(packed);
            inflater.inflate(unpacked);
            check(Arrays.equals(plain, unpacked), "round trip");
        }
        stops = true;
        collector.join();
    }

    static void idleAfterBurst() throws Exception {
        idleAfter(() -> blocks(160 * MB, KB));
    }

    static void idleAfterOneArray() throws Exception {
        idleAfter(() -> {
            byte[] array = new byte[160 * MB];
            Arrays.fill(array, (byte) 1);
            return array;
        });
    }

    /** The few survivors lie in every region, so only moving them frees any. */
    static void idleAfterSparseBurst() throws Exception {
        int[][] kept = new int[160 * KB / 50 + 1][];
        idleAfter(() -> {
            int[][] blocks = blocks(160 * MB, KB);
            Arrays.setAll(kept, i -> blocks[50 * i]);
            return blocks;
        });
        check(kept[1][0] == 50, "kept");
    }

    static void idleAfter(Supplier<Object> burst) throws Exception {
        long before = residentMegabytes();
        garbage = burst.get();
        check(residentMegabytes() > before + 150, "grew");
        garbage = null;
        while (residentMegabytes() > before + 30) {
            Thread.sleep(100);
        }
    }

    /** Most of what Eden holds survives, so a pause is as long as Eden is big. */
    static void longPauses() {
        Object[][] recent = new Object[64][];
        for (int i = 0; i < 300; i++) {
            Object[] batch = recent[i % recent.length] = new Object[8 * KB];
            for (int k = 0; k < batch.length; k++) {
                batch[k] = new Object();
            }
        }
    }

    static long nextStep() {
        long before = Runtime.getRuntime().freeMemory();
        while (Runtime.getRuntime().freeMemory() == before) {
            garbage = new Object();
        }
        return before - Runtime.getRuntime().freeMemory();
    }

    /** The first step links, and one may be cut short by the end of a region. */
    static void edenStep() {
        nextStep();
        System.out.println(Math.max(nextStep(), nextStep()));
    }

    static void workers() throws IOException {
        System.gc();
        int count = 0;
        try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
            for (Path task : tasks.toList()) {
                count += Files.readString(task.resolve("comm")).equals("GC worker\n") ? 1 : 0;
            }
        }
        System.out.println(count);
    }

    static void oldCollectionMillis() {
        turnover();
        System.out.println("millis " + ManagementFactory.getGarbageCollectorMXBeans().get(1).getCollectionTime());
    }

    static void resident() throws IOException {
        System.out.println(residentMegabytes());
    }

    public static void main(String[] args) throws Exception {
        HeapScenarios.class.getDeclaredMethod(args[0]).invoke(null);
        System.out.println("done");
    }
}
