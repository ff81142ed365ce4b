import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Work for the later tiers of the compiler and for its threads. The argument names the method to run. */
public class Tiered {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static List<ToIntFunction<int[]>> readers =
            List.of(a -> a[0], a -> a[1], a -> a[0] + 1, a -> a[1] + 2, a -> a.length, a -> -a[0], a -> a[0] ^ a[1]);
    static ToIntFunction<int[]> last = readers.get(6);

    static int read(ToIntFunction<int[]> reader, int value) {
        return reader.applyAsInt(new int[] {value, 3});
    }

    static long readAll() {
        long sum = 0;
        for (int i = 0; i < 50_000; i++) sum += read(readers.get(i % 6), i);
        return sum;
    }

    static int readLast(int value) {
        return read(last, value);
    }

    /** The array goes away only where the call is known to have one receiver. */
    static void contexts() {
        long sum = readAll(), before = 0;
        for (int i = 0; i < 200_000; i++) {
            if (i == 190_000) before = THREADS.getCurrentThreadAllocatedBytes();
            sum += readLast(i);
        }
        System.out.println((THREADS.getCurrentThreadAllocatedBytes() - before) / 10_000 + " bytes, sum " + sum);
    }

    /** The same, in a loop that is never left. */
    static void loopContexts() {
        long sum = readAll(), before = 0;
        for (int i = 0; i < 600_000; i++) {
            if (i % 590_000 == 0) before = THREADS.getCurrentThreadAllocatedBytes();
            sum += read(last, i);
        }
        System.out.println((THREADS.getCurrentThreadAllocatedBytes() - before) / 10_000 + " bytes, sum " + sum);
    }

    interface Rated {
        int rate();
    }

    abstract static class Base implements Rated {
        public int rate() { return 1; }
    }

    static Rated[] rated = {new Base() {}, new Base() {}, new Base() {}};

    static int rate(Rated one) {
        return one.rate();
    }

    static int rateAll(Rated... all) {
        int sum = 0;
        for (int i = 0; i < 60_000; i++) sum += rate(all[i % all.length]);
        return sum;
    }

    static void implementors() {
        System.out.print(rateAll(rated));
        System.out.print(" " + rateAll(rated[0], () -> 2));
        System.out.println(" " + rateAll(rated[1], new Base() { public int rate() { return 3; } }));
    }

    static long stir(long turns) {
        long[] state = {turns};
        for (long turn = 0; turn < turns; turn++) state[0] = state[0] * 6364136223846793005L + turn;
        return state[0];
    }

    static void longCall() {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) sum += stir(10);
        System.out.println(sum + stir(400_000_000));
    }

    public static class Copy implements IntUnaryOperator {
        public int applyAsInt(int i) { return i % 3 == 0 ? i : Integer.toString(i).length(); }
    }

    static boolean hasExtraCompiler() throws IOException {
        try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
            return tasks.anyMatch(task -> {
                try {
                    return Files.readString(task.resolve("comm")).startsWith("Extra compiler");
                } catch (IOException ended) {
                    return false;
                }
            });
        }
    }

    /** Classes die while they are being compiled. */
    static void backlog() throws Exception {
        byte[] bytes;
        try (InputStream in = Tiered.class.getResourceAsStream("Tiered$Copy.class")) {
            bytes = in.readAllBytes();
        }
        boolean isSeen = false;
        long sum = 0;
        for (int round = 0; round < 3000; round++) {
            Class<?> copy = new ClassLoader() {
                final Class<?> defined = defineClass(null, bytes, 0, bytes.length);
            }.defined;
            IntUnaryOperator work = (IntUnaryOperator) copy.getConstructor().newInstance();
            for (int i = 0; i < 30; i++) sum += work.applyAsInt(i);
            if (round % 100 == 0) isSeen |= hasExtraCompiler();
        }
        System.out.println(isSeen + " " + sum);
    }

    public static void main(String[] args) throws Exception {
        Tiered.class.getDeclaredMethod(args[0]).invoke(null);
    }
}
