import java.util.function.LongConsumer;
import sun.misc.Unsafe;

/** Prints how often each atomic access throws at an odd place in an array: once interpreted, and once compiled. */
public class Misaligned {
    static final Unsafe UNSAFE = MachineCode.UNSAFE;
    static final byte[] BYTES = new byte[64];
    static final long ALIGNED = Unsafe.ARRAY_BYTE_BASE_OFFSET;

    static int faults(LongConsumer access) {
        int count = 0;
        for (int i = 0; i <= 20_000; i++) {
            try {
                access.accept(i % 20_000 == 0 ? ALIGNED + 7 : ALIGNED);
            } catch (InternalError e) {
                count++;
            }
        }
        return count;
    }

    public static void main(String[] args) {
        LongConsumer[] accesses = {
            offset -> UNSAFE.getLongVolatile(BYTES, offset),
            offset -> UNSAFE.putShortVolatile(BYTES, offset, (short) 1),
            offset -> UNSAFE.putOrderedInt(BYTES, offset, 1),
            offset -> UNSAFE.compareAndSwapInt(BYTES, offset, 0, 1),
            offset -> UNSAFE.getAndAddLong(BYTES, offset, 1),
            offset -> UNSAFE.putLong(BYTES, offset, 1),
        };
        for (LongConsumer access : accesses) System.out.println(faults(access));
    }
}
