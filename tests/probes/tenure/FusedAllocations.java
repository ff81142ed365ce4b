// Optimized code makes no builder for an append chain, and no clone that it only reads.
//
// flags: -Xmx64m -Xbatch
// exit: 0
// limit: 60

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.IntConsumer;

public class FusedAllocations {
    static final class Point implements Cloneable {
        int x = 1, y = 2;

        Point copy() {
            try {
                return (Point) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static final int CALLS = 20_000;
    static final int STRING_BYTES = 64; // With an array of 20 characters.
    static String word = "word";
    static Point point = new Point();
    static Object sink;
    static int sum;

    static long leastBytesPerCall(IntConsumer action) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 30; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < CALLS; i++) action.accept(i);
            least = Math.min(least, (threads.getCurrentThreadAllocatedBytes() - before) / CALLS);
        }
        return least;
    }

    public static void main(String[] args) {
        List<String> flags = ManagementFactory.getRuntimeMXBean().getInputArguments();
        if (flags.stream().noneMatch(flag -> flag.matches("-Xint|-Xcomp|.*(TieredStopAtLevel|DeoptimizeAtRandom).*"))) {
            long chained = leastBytesPerCall(i -> sink = new StringBuilder().append("a longer text, ").append(word).append(i % 10).toString());
            long cloned = leastBytesPerCall(i -> sum += point.copy().y);
            if (chained > STRING_BYTES || cloned > 0) throw new AssertionError(List.of(chained, cloned));
        }
        System.out.println("ok FusedAllocations");
    }
}
