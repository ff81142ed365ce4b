import java.lang.reflect.Field;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import sun.misc.Unsafe;

/** Prints the size of a page, and a byte of a file that it maps from an odd place. */
public class Pages {
    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        long sum = 0;
        for (int i = 0; i < 100_000; i++) sum += unsafe.pageSize();
        try (FileChannel file = FileChannel.open(Path.of(args[0]))) {
            MappedByteBuffer mapped = file.map(FileChannel.MapMode.READ_ONLY, 70_001, 10).load();
            System.out.println(sum / 100_000 + " " + mapped.get(0));
        }
    }
}
