// An object that is only locked is not allocated, even if the synchronized block can trap or make a call.
//
// flags: -Xmixed -Xbatch -XX:CompileThreshold=20 -XX:OptimizeThreshold=100
// exit: 0
// limit: 60

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

public class ScalarLocks {
    static final int CALLS = 20_000;
    static int[] table = new int[16];

    static int read(int index) {
        synchronized (new Object()) {
            synchronized (new Object()) {
                return table[index & 15]++;
            }
        }
    }

    public static void main(String[] args) {
        ThreadMXBean bean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long bytes = Long.MAX_VALUE;
        for (int round = 0; round < 20 && bytes >= CALLS; round++) {
            long before = bean.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < CALLS; i++) read(i);
            bytes = bean.getCurrentThreadAllocatedBytes() - before;
        }
        if (bytes >= CALLS) throw new AssertionError(bytes + " bytes were allocated");
        System.out.println("ok ScalarLocks");
    }
}
