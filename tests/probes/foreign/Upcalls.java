// qsort calls back into Java, which allocates and collects while Java frames with references lie below the C frames.
//
// flags: -Xmx32m --enable-native-access=ALL-UNNAMED
// exit: 0
// limit: 60
// since: 25

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;

public class Upcalls {
  static final MemoryLayout ELEMENT = ADDRESS.withTargetLayout(JAVA_INT);
  static final FunctionDescriptor COMPARATOR = FunctionDescriptor.of(JAVA_INT, ELEMENT, ELEMENT);
  static final MethodHandle QSORT =
      downcall("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));

  /** Orders indexes by their texts. Only its stub refers to it. */
  static class Order {
    final String[] texts;
    final Thread caller = Thread.currentThread();
    int calls;

    Order(String[] texts) {
      this.texts = texts.clone();
    }

    int compare(MemorySegment left, MemorySegment right) {
      String first = new String(texts[left.get(JAVA_INT, 0)]);
      if (calls++ % 15_000 == 0) {
        churn(10);
        System.gc();
        check(Thread.currentThread() == caller, "the upcall runs in the caller's thread");
        check(
            Arrays.stream(new Throwable().getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("sort")),
            "a trace goes on below the C frames");
      }
      garbage = new long[16];
      return first.compareTo(texts[right.get(JAVA_INT, 0)]);
    }
  }

  static MemorySegment stub(String[] texts, Arena arena) throws ReflectiveOperationException {
    MethodHandle target = MethodHandles.lookup().bind(new Order(texts), "compare", COMPARATOR.toMethodType());
    return Linker.nativeLinker().upcallStub(target, COMPARATOR, arena);
  }

  static void sort(int count, Random random) throws Throwable {
    String[] texts = new String[count];
    int[] indexes = new int[count];
    for (int i = 0; i < count; i++) {
      texts[i] = Long.toHexString(random.nextLong());
      indexes[i] = i;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment array = arena.allocateFrom(JAVA_INT, indexes);
      QSORT.invokeExact(array, (long) count, 4L, stub(texts, arena));
      String[] expected = texts.clone();
      Arrays.sort(expected);
      for (int i = 0; i < count; i++) {
        same(expected[i], texts[array.getAtIndex(JAVA_INT, i)], "element");
      }
    }
  }

  public static void main(String[] args) throws Throwable {
    Random random = new Random(7);
    for (int count : new int[] {2, 3, 100, 20_000, 5, 20_000}) {
      sort(count, random);
    }
    System.out.println("ok Upcalls");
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
