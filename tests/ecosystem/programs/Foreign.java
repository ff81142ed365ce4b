import com.sun.jna.*;
import com.sun.jna.ptr.*;
import java.util.Arrays;

/** Calls the C library through JNA, which calls back, also from a thread that C has made. */
public class Foreign {
    public interface Comparison extends Callback {
        int invoke(Pointer first, Pointer second);
    }

    public interface Body extends Callback {
        Pointer invoke(Pointer argument);
    }

    @Structure.FieldOrder({"quotient", "remainder"})
    public static class Division extends Structure implements Structure.ByValue {
        public int quotient, remainder;
    }

    public interface C extends Library {
        long strlen(String text);
        int snprintf(byte[] text, long size, String format, Object... values);
        void qsort(Pointer items, long count, long size, Comparison comparison);
        Division div(int dividend, int divisor);
        int close(int descriptor) throws LastErrorException;
        int pthread_create(LongByReference thread, Pointer attributes, Body body, Pointer argument);
        int pthread_join(long thread, PointerByReference result);
    }

    static native double pow(double base, double exponent);

    public static void main(String[] arguments) {
        System.out.println(System.getProperty("java.vm.name"));
        C c = Native.load("c", C.class);
        Native.register(Foreign.class, "m");
        byte[] text = new byte[16];
        c.snprintf(text, text.length, "%.1f|%s", 1.5, "x");
        System.out.println(c.strlen("hello") + " " + pow(2, 10) + " " + Native.toString(text));

        Memory items = new Memory(5 * Integer.BYTES);
        for (int i = 0; i < 2000; i++) {
            items.write(0, new int[] {8, 3, 5, 1, 2}, 0, 5);
            c.qsort(items, 5, Integer.BYTES, (first, second) -> first.getInt(0) - second.getInt(0));
        }
        System.out.println(Arrays.toString(items.getIntArray(0, 5)));

        Division division = c.div(17, 5);
        System.out.println(division.quotient + " " + division.remainder);
        try {
            c.close(-1);
        } catch (LastErrorException e) {
            System.out.println("errno " + e.getErrorCode());
        }

        LongByReference thread = new LongByReference();
        PointerByReference result = new PointerByReference();
        Body body = argument -> argument.share(7);
        c.pthread_create(thread, null, body, new Pointer(70));
        c.pthread_join(thread.getValue(), result);
        java.lang.ref.Reference.reachabilityFence(body);
        System.out.println("thread " + Pointer.nativeValue(result.getValue()));
    }
}
