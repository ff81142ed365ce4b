// Critical downcalls read and write Java arrays in place while another thread keeps the collector moving them.
//
// flags: -Xmx32m --enable-native-access=ALL-UNNAMED
// exit: 0
// limit: 60
// since: 25

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

public class CriticalHeapSegments {
  static final Linker.Option HEAP = Linker.Option.critical(true);
  static final FunctionDescriptor LENGTH = FunctionDescriptor.of(JAVA_LONG, ADDRESS);
  static final MethodHandle STRLEN = downcall("strlen", LENGTH, HEAP);
  static final MethodHandle MEMCPY = downcall("memcpy", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG), HEAP);
  static final MethodHandle MEMSET = downcall("memset", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_LONG), HEAP);
  static final MethodHandle FREXP = downcall("frexp", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, ADDRESS), HEAP);
  static volatile boolean done;

  static void step(int i, MemorySegment outside) throws Throwable {
    int length = i % 200;
    byte[] text = new byte[length + 4];
    MEMSET.invokeExact(MemorySegment.ofArray(text).asSlice(3), (int) 'x', (long) length);
    check(text[2] == 0 && text[length + 3] == 0, "memset stays inside its slice");
    same((long) length, (long) STRLEN.invokeExact(MemorySegment.ofArray(text).asSlice(3)), "strlen");

    long[] longs = {-1, i, (long) i << 32};
    int[] ints = new int[5];
    MEMCPY.invokeExact(outside, MemorySegment.ofArray(longs).asSlice(8), 16L);
    MEMCPY.invokeExact(MemorySegment.ofArray(ints).asSlice(4), outside, 16L);
    check(ints[0] == 0 && ints[1] == i && ints[2] == 0 && ints[3] == 0 && ints[4] == i, "copies between kinds");

    int[] exponent = {-1}; // A compiler must not keep this value across the call.
    same(0.75, (double) FREXP.invokeExact(Math.scalb(0.75, length), MemorySegment.ofArray(exponent)), "frexp");
    same(length, exponent[0], "exponent");
  }

  public static void main(String[] args) throws Throwable {
    Thread collector = Thread.ofPlatform().daemon().start(() -> {
      while (!done) {
        churn(64);
        System.gc();
        LockSupport.parkNanos(10_000_000);
      }
    });
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment outside = arena.allocate(16);
      for (int i = 0; i < 500_000; i++) {
        step(i, outside);
      }
    }
    done = true;
    collector.join();

    MemorySegment empty = MemorySegment.ofArray(new byte[1]);
    MethodHandle outsideOnly = downcall("strlen", LENGTH, Linker.Option.critical(false));
    for (MethodHandle strict : List.of(downcall("strlen", LENGTH), outsideOnly)) {
      fails(IllegalArgumentException.class, () -> strict.invoke(empty), "a heap segment where none is allowed");
    }
    System.out.println("ok CriticalHeapSegments");
  }

  static volatile Object garbage;

  static void churn(int megabytes) {
    for (int i = 0; i < megabytes * 1_024; i++) {
      garbage = new byte[1_000];
    }
  }

  static MethodHandle downcall(String name, FunctionDescriptor type, Linker.Option... options) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type, options);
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

  static void same(Object expected, Object actual, String what) {
    if (!Objects.equals(expected, actual)) {
      throw new AssertionError(what + ": expected " + expected + ", got " + actual);
    }
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
