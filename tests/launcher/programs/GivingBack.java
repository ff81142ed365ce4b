import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/** Each scenario holds memory of some kind, or strains the sizing of the heap, and prints one figure. */
public class GivingBack {
    static final int KB = 1024, MB = KB * KB;
    static volatile Object kept, sink;

    static long statusMegabytes(String name) throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/status")).split(name + ":\\s*")[1].split(" ")[0]) / KB;
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    /** Waits, with a trickle of garbage, until the process is down to a size. Returns by how much it is still above. */
    static long awaitFall(long megabytes) throws Exception {
        for (int i = 0; i < 400 && statusMegabytes("RssAnon") > megabytes; i++) {
            sink = new byte[100 * KB];
            Thread.sleep(100);
        }
        return Math.max(statusMegabytes("RssAnon") - megabytes, 0);
    }

    /** Drops the data only after the idle watch has found it alive. */
    static long dropLate(int megabytes, Callable<Object> data) throws Exception {
        kept = data.call();
        Thread.sleep(3500);
        long held = statusMegabytes("RssAnon");
        kept = null;
        return awaitFall(held - megabytes);
    }

    static Object[] blocks(int megabytes) {
        Object[] blocks = new Object[megabytes * KB];
        Arrays.setAll(blocks, i -> new byte[1000]);
        return blocks;
    }

    static long heap() throws Exception {
        return dropLate(50, () -> blocks(64));
    }

    static long heapBesideGarbage() throws Exception {
        start(0, () -> {
            for (; ; Thread.sleep(100)) sink = new byte[MB];
        });
        return dropLate(80, () -> blocks(128));
    }

    static long holes() throws Exception {
        Object[] blocks = blocks(200), half = new Object[blocks.length];
        System.gc();
        long held = statusMegabytes("RssAnon");
        Arrays.setAll(half, i -> i % 5 < 3 ? blocks[i] : null);
        Arrays.fill(blocks, null);
        kept = half;
        return awaitFall(held - 60);
    }

    /** A few survivors keep malloc from shrinking by itself. */
    static long buffers() throws Exception {
        List<Object> survivors = new ArrayList<>();
        long excess = dropLate(45, () -> {
            List<Object> buffers = new ArrayList<>();
            for (int i = 0; i < 2 * KB; i++) (i % 64 == 63 ? survivors : buffers).add(ByteBuffer.allocateDirect(32 * KB));
            return buffers;
        });
        kept = survivors;
        return excess;
    }

    /** Once it has unmapped one large block, glibc puts such blocks into the threads' arenas, and keeps their tops. */
    static long largeBuffers() throws Exception {
        sink = ByteBuffer.allocateDirect(30 * MB);
        sink = null;
        System.gc();
        Thread.sleep(500);
        return dropLate(70, () -> {
            Object[] buffers = new Object[4];
            CountDownLatch made = new CountDownLatch(buffers.length);
            for (int i = 0; i < buffers.length; i++) {
                int index = i;
                new Thread(() -> {
                    buffers[index] = ByteBuffer.allocateDirect(20 * MB);
                    made.countDown();
                    while (made.getCount() > 0) LockSupport.parkNanos(1_000_000); // Each has an arena of its own.
                }).start();
            }
            made.await();
            return buffers;
        });
    }

    /** An empty class with many texts in its constant pool. */
    static byte[] wordyClass(int number) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        int texts = 1000;
        out.writeLong(0xCAFEBABE_0000_003DL);
        out.writeShort(5 + texts);
        for (int i = 0; i < 2; i++) {
            out.writeByte(1);
            out.writeUTF(i == 0 ? "Wordy" : "java/lang/Object");
            out.writeByte(7);
            out.writeShort(2 * i + 1);
        }
        for (int i = 0; i < texts; i++) {
            out.writeByte(1);
            out.writeUTF("x".repeat(200) + (number * texts + i));
        }
        for (int value : new int[] {0x21, 2, 4, 0, 0, 0, 0}) out.writeShort(value);
        return bytes.toByteArray();
    }

    static class Loader extends ClassLoader {
        Loader(byte[] file) {
            defineClass(null, file, 0, file.length);
        }
    }

    static long loaders() throws Exception {
        return dropLate(30, () -> {
            List<Object> loaders = new ArrayList<>();
            for (int i = 0; i < 200; i++) loaders.add(new Loader(wordyClass(i)));
            return loaders;
        });
    }

    static int descend(int depth, Object argument, Callable<?> atBottom) throws Exception {
        if (depth > 0) return descend(depth - 1, argument, atBottom) + argument.hashCode();
        atBottom.call();
        return 0;
    }

    static FutureTask<?> start(long stackBytes, Callable<?> body) {
        FutureTask<?> task = new FutureTask<>(body);
        Thread thread = new Thread(null, task, "sleeper", stackBytes);
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    /** Each thread goes deep once, and then sleeps some way down, in frames that must stay as they are. */
    static long stacks() throws Exception {
        long before = statusMegabytes("RssAnon");
        Pipe pipe = Pipe.open();
        CountDownLatch shallow = new CountDownLatch(2), end = new CountDownLatch(1);
        Callable<?> parked = () -> {
            end.await();
            return null;
        };
        List<FutureTask<?>> sleepers = new ArrayList<>();
        for (Callable<?> sleep : List.<Callable<?>>of(parked, () -> pipe.source().read(ByteBuffer.allocate(1)))) {
            sleepers.add(start(40 * MB, () -> {
                descend(100_000, "", () -> null);
                try {
                    descend(Integer.MAX_VALUE, "", null);
                } catch (StackOverflowError expected) {
                    shallow.countDown();
                }
                return descend(5000, 1, sleep);
            }));
        }
        shallow.await();
        long excess = awaitFall(before + 25);
        end.countDown();
        pipe.sink().close();
        for (FutureTask<?> sleeper : sleepers) if (!sleeper.get().equals(5000)) throw new AssertionError();
        return excess;
    }

    static long asleep() throws Exception {
        kept = blocks(40);
        long before = collections();
        Thread.sleep(7000);
        return collections() - before;
    }

    static long awake() throws Exception {
        kept = blocks(40);
        long before = collections();
        for (int i = 0; i < 70; i++) Thread.sleep(100);
        return collections() - before;
    }

    static long deflaters() throws Exception {
        for (int i = 0; i < 3000; i++) {
            Deflater deflater = new Deflater();
            deflater.setInput(new byte[100]);
            deflater.finish();
            deflater.deflate(new byte[200]);
        }
        return statusMegabytes("VmHWM");
    }

    static class WhileHeld {}

    static class Afterwards {}

    static long interned() throws Exception {
        String[] strings = new String[1_500_000], few = new String[strings.length / 50];
        for (int i = 0; i < strings.length; i++) strings[i] = Integer.toString(i).intern();
        sink = new WhileHeld();
        for (int i = 0; i < few.length; i++) few[i] = strings[50 * i];
        strings = null;
        System.gc();
        sink = new Afterwards();
        for (int i = 0; i < few.length; i++) if (few[i] != Integer.toString(50 * i).intern()) throw new AssertionError();
        return statusMegabytes("RssAnon");
    }

    static long collectionsFor(int megabytes, Runnable eachMegabyte) {
        long before = collections();
        for (int i = 0; i < megabytes; i++) {
            eachMegabyte.run();
            for (int j = 0; j < KB; j++) sink = new byte[1000];
        }
        return collections() - before;
    }

    static long besideDeepStacks() throws Exception {
        CountDownLatch deep = new CountDownLatch(1);
        start(200 * MB, () -> descend(1_000_000, "", () -> {
            for (deep.countDown(); ; ) LockSupport.park();
        }));
        deep.await();
        return collectionsFor(80, () -> {});
    }

    static long besideDirtyCards() {
        Object[] table = new Object[4 * MB];
        System.gc();
        return collectionsFor(80, () -> {
            for (int i = 0; i < table.length; i += 128) table[i] = table;
        });
    }

    static long arrays() {
        int kilobytes = Integer.getInteger("kilobytes");
        List<byte[]> arrays = new ArrayList<>(10_000);
        try {
            for (;;) arrays.add(new byte[kilobytes * KB]);
        } catch (OutOfMemoryError expected) {
            int count = arrays.size();
            arrays.clear();
            return 100L * count * kilobytes * KB / Runtime.getRuntime().maxMemory();
        }
    }

    static void work() {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += Integer.toString(i).hashCode();
        sink = sum;
    }

    static boolean hasThread(String name) throws IOException {
        for (String id : new File("/proc/self/task").list()) {
            try (FileInputStream in = new FileInputStream("/proc/self/task/" + id + "/comm")) {
                if (new String(in.readAllBytes()).equals(name + "\n")) return true;
            } catch (IOException ended) {
                continue;
            }
        }
        return false;
    }

    /** Returns the VM's threads that are still missing after a shortage. */
    static List<String> shortage() throws Exception {
        work();
        Thread.sleep(300);
        new File("shortage").delete();
        List<String> missing = new ArrayList<>(List.of("Compiler", "Perf counters", "GC idle watch", "GC cycle", "GC worker"));
        for (int i = 0; i < 100 && !missing.isEmpty(); i++) {
            work();
            for (String name : List.copyOf(missing)) if (hasThread(name)) missing.remove(name);
            Thread.sleep(100);
        }
        return missing;
    }

    /** Spends its time in code that an earlier run did not reach. */
    static long spin() {
        work();
        long turns = 0, end = System.nanoTime() + Integer.getInteger("seconds") * 1_000_000_000L;
        while (System.nanoTime() < end) turns++;
        return turns;
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("shortage")) new File("shortage").createNewFile();
        System.out.println(GivingBack.class.getDeclaredMethod(args[0]).invoke(null));
    }
}
