// A shared arena is closed, and its memory freed or its file unmapped, while hot loops in other threads read it.
// They see the right values until they get an IllegalStateException.
//
// flags:
// exit: 0
// limit: 60
// since: 25

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

public class CloseSharedArena {
  static final int LONGS = 32 * 1_024;
  static final long SUM = LONGS * (LONGS - 1L) / 2;

  static long sum(MemorySegment segment) {
    long total = 0;
    for (int i = 0; i < LONGS; i++) {
      total += segment.getAtIndex(JAVA_LONG, i);
    }
    return total;
  }

  /** Nothing in this loop synchronizes, so a compiler may check only once that the segment is alive. */
  static void readUntilClosed(MemorySegment segment) {
    while (true) {
      check(sum(segment) == SUM, "sum");
    }
  }

  static void close(Arena arena) {
    while (arena.scope().isAlive()) {
      try {
        arena.close();
      } catch (IllegalStateException inUse) {
        Thread.yield(); // The specification lets a close fail during an access.
      }
    }
  }

  static void race(Arena arena, MemorySegment segment, int millis) throws Exception {
    for (int i = 0; i < LONGS; i++) {
      segment.setAtIndex(JAVA_LONG, i, i);
    }
    if (segment.isMapped()) {
      segment.force();
    }
    CountDownLatch started = new CountDownLatch(2);
    List<FutureTask<?>> readers = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      FutureTask<?> reader = new FutureTask<>(() -> {
        started.countDown();
        return fails(IllegalStateException.class, () -> readUntilClosed(segment), "reading");
      });
      Thread.ofPlatform().daemon().start(reader);
      readers.add(reader);
    }
    started.await();
    Thread.sleep(millis);
    close(arena);
    for (FutureTask<?> reader : readers) {
      reader.get();
    }
    fails(IllegalStateException.class, () -> segment.get(JAVA_BYTE, 0), "access after the close");
    fails(IllegalStateException.class, arena::close, "a second close");
  }

  public static void main(String[] args) throws Throwable {
    for (int round = 0; round < 20; round++) {
      int millis = round % 5 == 1 ? 150 : 5;
      Arena arena = Arena.ofShared();
      race(arena, arena.allocate(JAVA_LONG, LONGS), millis);

      Path file = Files.createFile(Path.of("mapped" + round));
      Arena mapping = Arena.ofShared();
      MemorySegment mapped;
      try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
        mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8L * LONGS, mapping);
      }
      race(mapping, mapped, millis);
      ByteBuffer stored = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder());
      for (int i = 0; i < LONGS; i++) {
        check(stored.getLong() == i, "the file has what was written");
      }
      Files.delete(file);
    }
    System.out.println("ok CloseSharedArena");
  }

  interface Action {
    void run() throws Throwable;
  }

  static <T extends Throwable> T fails(Class<T> expected, Action action, String what) {
    try {
      action.run();
    } catch (Throwable thrown) {
      if (expected.isInstance(thrown)) {
        return expected.cast(thrown);
      }
      throw new AssertionError(what + ": threw " + thrown, thrown);
    }
    throw new AssertionError(what + ": no " + expected.getSimpleName());
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
