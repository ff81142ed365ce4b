import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Has the JDK's native code, the kernel or a thread dump take much memory in one step. */
public class HiddenCopies {
    static final int MB = 1 << 20;

    /** It takes twice as much in UTF-8 as in the heap. */
    static String hugeName() {
        return "\u00e9".repeat(24 * MB);
    }

    /** The VM records why it has failed. */
    static class Failing {
        static {
            if (MB > 0) throw new IllegalStateException(hugeName());
        }
    }

    static void failToInitialize() {
        try {
            new Failing();
        } catch (ExceptionInInitializerError expected) {
            if (expected.getCause().getMessage().length() != 24 * MB) throw expected;
        }
    }

    static void writePrivately(int bytes) throws IOException {
        try (FileChannel file = FileChannel.open(Path.of("mapped"), CREATE, READ, WRITE)) {
            ByteBuffer pages = file.map(FileChannel.MapMode.PRIVATE, 0, bytes);
            for (int at = 0; at < bytes; at += 4096) pages.put(at, (byte) 1);
        }
    }

    static void mapWithoutWriting(FileChannel.MapMode mode, int bytes) throws IOException {
        try (FileChannel file = FileChannel.open(Path.of("mapped"), CREATE, READ, WRITE)) {
            file.map(mode, 0, bytes).get(0);
        }
    }

    static void descendThroughFramesWhoseLinesInAThreadDumpAreManyTimesLongerThanTheFramesThemselves(
            int depth, CountDownLatch arrived) {
        if (depth > 0) {
            descendThroughFramesWhoseLinesInAThreadDumpAreManyTimesLongerThanTheFramesThemselves(depth - 1, arrived);
        }
        arrived.countDown();
        while (true) LockSupport.park();
    }

    static void parkDeepStacks(int count) throws InterruptedException {
        for (int i = 1; i <= count; i++) {
            CountDownLatch arrived = new CountDownLatch(1);
            Runnable task = () ->
                    descendThroughFramesWhoseLinesInAThreadDumpAreManyTimesLongerThanTheFramesThemselves(1000, arrived);
            new Thread(task, i == count ? "last" : "deep").start();
            arrived.await();
        }
    }

    public static void main(String[] args) throws Exception {
        try {
            switch (args[0]) {
                case "open" -> new FileInputStream(hugeName()).close();
                case "exists" -> new File(hugeName()).exists();
                case "class" -> Class.forName(hugeName());
                case "message" -> failToInitialize();
                case "private" -> writePrivately(100 * MB);
                case "shared" -> mapWithoutWriting(FileChannel.MapMode.READ_WRITE, 100 * MB);
                case "unmapped" -> {
                    for (int i = 0; i < 10; i++) mapWithoutWriting(FileChannel.MapMode.PRIVATE, 20 * MB);
                    writePrivately(20 * MB);
                }
                default -> parkDeepStacks(200);
            }
            System.out.println("ready");
        } catch (OutOfMemoryError | IOException e) {
            Throwable cause = e instanceof IOException ? e.getCause() : e;
            System.out.println(cause instanceof OutOfMemoryError ? "refused" : "failed");
        }
    }
}
