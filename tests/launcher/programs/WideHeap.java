import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import sun.misc.Unsafe;

/** Uses references in every way that has to decode one, and says how they are encoded. */
public class WideHeap {
    static final int GIANT_LENGTH = 1 << 30; // Of longs: 8 GB, of which only the ends are touched.
    static final Unsafe UNSAFE = unsafe();
    static final long NEXT = offsetOfNext();

    interface Weighed {
        int weight();
    }

    static class Link implements Weighed {
        Link next;
        int number;

        public int weight() {
            return number;
        }
    }

    static class Heavy extends Link {
        int more = 1;

        public int weight() {
            return number + more;
        }
    }

    static Link kept;
    static Object sink;

    static Unsafe unsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long offsetOfNext() {
        try {
            return UNSAFE.objectFieldOffset(Link.class.getDeclaredField("next"));
        } catch (NoSuchFieldException e) {
            throw new AssertionError(e);
        }
    }

    static void check(boolean condition, String what) {
        if (!condition) throw new AssertionError(what);
    }

    static int numberOf(Link link) {
        try {
            return link.number;
        } catch (NullPointerException e) {
            return -1;
        }
    }

    /** The base is an array in some calls, and null in others. */
    static long exchange(Object base, long offset, long value) {
        long old = UNSAFE.getLong(base, offset);
        UNSAFE.putLong(base, offset, value);
        return old;
    }

    static long use(Object[] table, int i, long[] cell, long address) {
        Link link = i % 3 == 0 ? new Heavy() : new Link();
        link.number = i;
        Object earlier = table[i * 4099 & table.length - 1];
        table[i * 4099 & table.length - 1] = link;
        long sum = earlier instanceof Weighed weighed ? weighed.weight() : 0;
        synchronized (link) {
            check(UNSAFE.compareAndSwapObject(link, NEXT, null, earlier), "a swap");
        }
        if (link.next != null) link.next.next = null;
        sum += numberOf(i < 30_000 ? link : link.next);
        return sum + (i % 2 == 0 ? exchange(cell, Unsafe.ARRAY_LONG_BASE_OFFSET, i) : exchange(null, address, i));
    }

    static long churn() {
        Object[] table = new Object[1 << 16];
        long[] cell = new long[1];
        long address = UNSAFE.allocateMemory(8), sum = 0;
        UNSAFE.putLong(address, 0);
        System.gc(); // The table is old from here on, so only its cards keep the links alive.
        for (int i = 0; i < 200_000; i++) {
            sum += use(table, i, cell, address);
            sink = new byte[i & 511];
        }
        kept = (Link) table[0];
        return sum;
    }

    /** The JDK's natives pin these arrays, and get their addresses through JNI. */
    static long throughNativeCode() throws Exception {
        byte[] text = "wide ".repeat(500).getBytes(), packed = new byte[text.length], again = new byte[text.length];
        Deflater deflater = new Deflater();
        deflater.setInput(text);
        deflater.finish();
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, deflater.deflate(packed));
        inflater.inflate(again);
        CRC32 checksum = new CRC32();
        checksum.update(again);
        return checksum.getValue();
    }

    static List<long[]> fillSparsely(int count) {
        List<long[]> giants = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            long[] giant = new long[GIANT_LENGTH];
            giant[0] = giant[GIANT_LENGTH - 1] = i + 1;
            giants.add(giant);
        }
        return giants;
    }

    static long bytesOfPlainObject() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 10_000; i++) sink = new Object();
        return (threads.getCurrentThreadAllocatedBytes() - before) / 10_000;
    }

    /** The arguments are the number of giant arrays, and maybe a file for a heap dump. */
    public static void main(String[] args) throws Exception {
        List<long[]> giants = fillSparsely(Integer.parseInt(args[0]));
        WeakReference<Object> weak = new WeakReference<>(new Link());
        System.out.println(churn() + " " + throughNativeCode());
        check(weak.get() == null, "a weak reference is cleared");
        for (int i = 0; i < giants.size(); i++) {
            long[] giant = giants.get(i);
            long last = UNSAFE.getLong(giant, Unsafe.ARRAY_LONG_BASE_OFFSET + 8L * (GIANT_LENGTH - 1));
            check(giant[0] == i + 1 && giant[GIANT_LENGTH / 2] == 0 && last == i + 1, "giant " + i);
        }
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        String alignment = vm.getVMOption("ObjectAlignmentInBytes").getValue();
        long gigabytes = Math.round(Runtime.getRuntime().maxMemory() / (double) (1 << 30));
        System.out.println(gigabytes + " GB, aligned to " + alignment + ", an object has " + bytesOfPlainObject() + ", "
                + System.getProperty("java.vm.compressedOopsMode"));
        if (args.length > 1) vm.dumpHeap(args[1], true);
    }
}
