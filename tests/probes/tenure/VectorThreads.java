// Vectors that compiled code keeps in registers survive collections, and a virtual thread's parking at a call or a monitor.
// They are not allocated for each turn of a loop, not even in code for on-stack replacement.
//
// flags: --add-modules=jdk.incubator.vector -Xmx32m -Xbatch
// exit: 0
// limit: 120
// since: 21

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

public class VectorThreads {
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
    static final Object LOCK = new Object();
    static volatile Object garbage;

    static long expected(int step, int turns) {
        return (long) step * turns * INTS.length() * (INTS.length() - 1) / 2;
    }

    static long disturbed(int step, int turns) {
        IntVector sum = IntVector.zero(INTS), steps = sum.addIndex(step);
        for (int i = 0; i < turns; i++) {
            sum = sum.add(steps);
            garbage = new int[40];
            if (i % 64 == 0) Thread.yield();
            synchronized (LOCK) {
                if (i % 128 == 1) Thread.yield();
            }
        }
        return sum.reduceLanes(VectorOperators.ADD);
    }

    static IntVector quiet(IntVector sum, int turns) {
        for (int i = 0; i < turns; i++) sum = sum.addIndex(1);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        if (Files.readString(Path.of("/proc/cpuinfo")).contains("avx2")) {
            var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
            int turns = 10_000_000;
            long before = threads.getCurrentThreadAllocatedBytes();
            if (quiet(IntVector.zero(INTS), turns).reduceLanes(VectorOperators.ADD) != expected(1, turns)) throw new AssertionError("sum");
            long bytes = threads.getCurrentThreadAllocatedBytes() - before;
            if (bytes > 8L * turns) throw new AssertionError(bytes + " bytes");
        }
        List<Future<Long>> sums = new ArrayList<>();
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 100; i++) {
                int step = i;
                sums.add(executor.submit(() -> disturbed(step, 5000)));
            }
        }
        for (int i = 0; i < sums.size(); i++)
            if (sums.get(i).get() != expected(i, 5000)) throw new AssertionError("thread " + i);
        System.out.println("ok VectorThreads");
    }
}
