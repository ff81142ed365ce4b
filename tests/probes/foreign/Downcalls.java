// Calls into the C library, cold and hot: scalars, structs by value, variadic arguments and errno.
//
// flags: --enable-native-access=ALL-UNNAMED
// exit: 0
// limit: 60
// since: 25

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

public class Downcalls {
  static final int EBADF = 9;
  static final int ERANGE = 34;
  static final StructLayout INTS = MemoryLayout.structLayout(JAVA_INT, JAVA_INT);
  static final StructLayout LONGS = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
  // The ABI passes a complex number as a struct of its two parts.
  static final StructLayout FLOATS = MemoryLayout.structLayout(JAVA_FLOAT, JAVA_FLOAT);
  static final StructLayout DOUBLES = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE);
  static final Linker.Option CAPTURE = Linker.Option.captureCallState("errno");
  static final long ERRNO =
      Linker.Option.captureStateLayout().byteOffset(MemoryLayout.PathElement.groupElement("errno"));

  static final MethodHandle LABS = downcall("labs", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
  static final MethodHandle HTONS = downcall("htons", FunctionDescriptor.of(JAVA_SHORT, JAVA_SHORT));
  static final MethodHandle LDEXPF = downcall("ldexpf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_INT));
  static final MethodHandle DIV = downcall("div", FunctionDescriptor.of(INTS, JAVA_INT, JAVA_INT));
  static final MethodHandle LDIV = downcall("ldiv", FunctionDescriptor.of(LONGS, JAVA_LONG, JAVA_LONG));
  static final MethodHandle CONJF = downcall("conjf", FunctionDescriptor.of(FLOATS, FLOATS));
  static final MethodHandle CONJ = downcall("conj", FunctionDescriptor.of(DOUBLES, DOUBLES));
  static final MethodHandle CLOSE = downcall("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), CAPTURE);
  static final MethodHandle STRTOL =
      downcall("strtol", FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, JAVA_INT), CAPTURE);

  static void scalars(int i) throws Throwable {
    same((1L << 40) + i, (long) LABS.invokeExact(-(1L << 40) - i), "labs");
    same(Short.reverseBytes((short) i), (short) HTONS.invokeExact((short) i), "htons");
    same(i / 8f, (float) LDEXPF.invokeExact((float) i, -3), "ldexpf");
  }

  static void structs(int i, SegmentAllocator space) throws Throwable {
    MemorySegment result = (MemorySegment) DIV.invokeExact(space, -i, 7);
    check(result.get(JAVA_INT, 0) == -i / 7 && result.get(JAVA_INT, 4) == -i % 7, "div");
    long big = Long.MAX_VALUE - i;
    result = (MemorySegment) LDIV.invokeExact(space, big, 5_000_000_000L);
    check(result.get(JAVA_LONG, 0) == big / 5_000_000_000L && result.get(JAVA_LONG, 8) == big % 5_000_000_000L, "ldiv");
    result = (MemorySegment) CONJF.invokeExact(space, space.allocateFrom(JAVA_FLOAT, i, 0.5f));
    check(result.get(JAVA_FLOAT, 0) == i && result.get(JAVA_FLOAT, 4) == -0.5f, "conjf");
    result = (MemorySegment) CONJ.invokeExact(space, space.allocateFrom(JAVA_DOUBLE, 0.25, i));
    check(result.get(JAVA_DOUBLE, 0) == 0.25 && result.get(JAVA_DOUBLE, 8) == -i, "conj");
  }

  static void errors(Arena arena) throws Throwable {
    MemorySegment first = arena.allocate(Linker.Option.captureStateLayout());
    MemorySegment second = arena.allocate(Linker.Option.captureStateLayout());
    same(-1, (int) CLOSE.invokeExact(first, -1), "close");
    MemorySegment digits = arena.allocateFrom("99999999999999999999999");
    same(Long.MAX_VALUE, (long) STRTOL.invokeExact(second, digits, MemorySegment.NULL, 10), "strtol");
    same(EBADF, first.get(JAVA_INT, ERRNO), "errno of close");
    same(ERANGE, second.get(JAVA_INT, ERRNO), "errno of strtol");
  }

  /** Enough pairs overflow both sets of argument registers. */
  static void variadic(int pairs, Arena arena) throws Throwable {
    FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS);
    MemorySegment buffer = arena.allocate(1_000);
    MemorySegment format = arena.allocateFrom("%ld %.2f ".repeat(pairs) + "%s");
    List<Object> values = new ArrayList<>(List.of(buffer, 1_000L, format));
    StringBuilder expected = new StringBuilder();
    for (int i = 0; i < pairs; i++) {
      type = type.appendArgumentLayouts(JAVA_LONG, JAVA_DOUBLE);
      values.add(-(1L << 35) - i);
      values.add(i + 0.25);
      expected.append(-(1L << 35) - i).append(' ').append(i).append(".25 ");
    }
    values.add(arena.allocateFrom("end"));
    expected.append("end");
    MethodHandle snprintf =
        downcall("snprintf", type.appendArgumentLayouts(ADDRESS), Linker.Option.firstVariadicArg(3));
    same(expected.length(), snprintf.invokeWithArguments(values), "length");
    same(expected.toString(), buffer.getString(0).replace(',', '.'), "text"); // The locale picks the decimal mark.
  }

  public static void main(String[] args) throws Throwable {
    for (int i = 0; i < 100_000; i++) {
      try (Arena arena = Arena.ofConfined()) {
        scalars(i);
        structs(i, arena);
        errors(arena);
        if (i <= 12) {
          variadic(i, arena);
        }
      }
    }
    System.out.println("ok Downcalls");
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
