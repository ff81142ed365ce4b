import java.nio.ByteBuffer;
import java.util.Arrays;

/** Copying, filling, comparing and sorting arrays, from a few elements to megabytes. */
final class Copies {
    static byte[] bytes = Inputs.bytes(1, 1 << 20), other = bytes.clone(), scratch = new byte[4096];
    static int[] lengths = Inputs.ints(2, 2000, 40), ints = Inputs.ints(3, 10_000, 1 << 30);
    static Object[] objects = Inputs.words(4, 20_000, Inputs.LATIN);
    static ByteBuffer direct = ByteBuffer.allocateDirect(65_536);

    @Bench
    static long shortBytes() {
        long sum = 0;
        for (int length : lengths) {
            System.arraycopy(bytes, length, scratch, 3 * length, length);
            System.arraycopy(bytes, 2 * length, scratch, 200, 16);
            sum += scratch[200];
        }
        return sum;
    }

    @Bench
    static long shortFills() {
        long sum = 0;
        for (int length : lengths) {
            Arrays.fill(scratch, 0, length + 1, (byte) length);
            sum += scratch[0];
        }
        return sum;
    }

    @Bench
    static long shortComparisons() {
        long sum = 0;
        for (int length : lengths) {
            if (Arrays.equals(bytes, 0, length, other, 0, length)) sum++;
            sum += Arrays.compareUnsigned(bytes, length, 2 * length, other, 1, length + 1);
        }
        return sum;
    }

    @Bench
    static long shiftReferences() {
        Object[] row = Arrays.copyOf(objects, 64);
        for (int length : lengths) System.arraycopy(row, 0, row, 1, length);
        return row[41].hashCode();
    }

    @Bench(wall = true)
    static long growing() {
        byte[] buffer = Arrays.copyOf(bytes, 1024);
        while (buffer.length < 1 << 20) buffer = Arrays.copyOf(buffer, 2 * buffer.length);
        return buffer[77] + bytes.clone()[78] + Arrays.copyOf(objects, 30_000).length;
    }

    @Bench
    static long longComparisons() {
        return Arrays.mismatch(bytes, other) + Arrays.hashCode(ints);
    }

    @Bench
    static long directViews() {
        int[] back = new int[ints.length];
        direct.clear().asIntBuffer().put(ints).flip().get(back);
        return back[9999] + direct.compareTo(direct.duplicate());
    }

    @Bench
    static long sortInts() {
        int[] sorted = ints.clone();
        Arrays.sort(sorted);
        return sorted[5000];
    }
}
