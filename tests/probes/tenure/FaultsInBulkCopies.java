// Compiled copies and comparisons of a mapped file that has been cut short throw InternalError at once.
//
// flags: -Xbatch
// exit: 0
// limit: 60

import static java.nio.file.StandardOpenOption.*;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.List;

public class FaultsInBulkCopies {
    public static void main(String[] args) throws Exception {
        try (FileChannel file = FileChannel.open(Files.createTempFile("mapped", ".bin"), READ, WRITE, DELETE_ON_CLOSE)) {
            ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 400), zeros = ByteBuffer.allocate(400);
            List<Runnable> accesses = List.of(() -> mapped.get(0, new byte[100]), () -> mapped.put(0, new byte[24]),
                    () -> mapped.asIntBuffer().get(new int[50]), () -> mapped.mismatch(zeros));
            for (int i = 0; i < 8_000; i++) accesses.forEach(Runnable::run);
            file.truncate(0);
            for (int i = 0; i < 400; i++) {
                try {
                    accesses.get(i % accesses.size()).run();
                } catch (InternalError expected) {
                    continue;
                }
                throw new AssertionError("no error from access " + i);
            }
        }
        System.out.println("ok FaultsInBulkCopies");
    }
}
