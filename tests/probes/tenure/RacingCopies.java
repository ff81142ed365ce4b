// A thread that reads an array while another copies into it sees only whole elements (JLS 17.7).
//
// flags: -Xmx64m
// exit: 0
// limit: 60

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import sun.misc.Unsafe;

public class RacingCopies {
    static final int LENGTH = 40_002, MARK = 0x01020304;
    static final int[] ZEROS = new int[LENGTH], MARKS = new int[LENGTH], SHARED = new int[LENGTH];
    static volatile boolean isDone;

    static void race(String name, int mark, Runnable clear, Runnable set) throws InterruptedException {
        Arrays.fill(SHARED, 0);
        isDone = false;
        Thread writer = new Thread(() -> {
            while (!isDone) {
                clear.run();
                set.run();
            }
        });
        writer.start();
        int torn = 0;
        for (long end = System.nanoTime() + 250_000_000; System.nanoTime() < end && torn == 0;)
            for (int value : SHARED) if (value != 0 && value != mark) torn = value;
        isDone = true;
        writer.join();
        if (torn != 0) throw new AssertionError(name + " has shown 0x" + Integer.toHexString(torn));
    }

    public static void main(String[] args) throws Exception {
        java.lang.reflect.Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        long base = Unsafe.ARRAY_INT_BASE_OFFSET, bytes = 4L * (LENGTH - 2);
        Arrays.fill(MARKS, MARK);
        IntBuffer swapped = ByteBuffer.allocateDirect(4 * LENGTH).order(ByteOrder.BIG_ENDIAN).asIntBuffer().put(MARKS);
        Runnable clear = () -> System.arraycopy(ZEROS, 0, SHARED, 2, LENGTH - 2);
        race("arraycopy", MARK, clear, () -> System.arraycopy(MARKS, 2, SHARED, 0, LENGTH - 2));
        race("copyMemory", MARK, clear, () -> unsafe.copyMemory(MARKS, base + 8, SHARED, base, bytes));
        race("setMemory", -1, clear, () -> unsafe.setMemory(SHARED, base + 4, bytes, (byte) -1));
        race("a swapping copy", MARK, clear, () -> swapped.get(0, SHARED));
        System.out.println("ok RacingCopies");
    }
}
