// JDK 17's CLinker, cold and hot. It has one way for calls that fit in registers, and another for the rest.
//
// flags: --add-modules=jdk.incubator.foreign --enable-native-access=ALL-UNNAMED
// exit: 0
// limit: 60
// until: 17

import static java.lang.invoke.MethodType.methodType;
import static jdk.incubator.foreign.CLinker.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import jdk.incubator.foreign.*;

public class IncubatingLinker {
    static {
        System.loadLibrary("foreign_shapes");
    }

    static final CLinker LINKER = CLinker.getInstance();
    static final MemoryLayout MIXED = MemoryLayout.structLayout(C_DOUBLE, C_LONG);
    static final MethodType MANY_TYPE = MethodType.fromMethodDescriptorString("(BDSFJIJJBDDDDDDFI)D", null);
    static final FunctionDescriptor MANY = FunctionDescriptor.of(C_DOUBLE, C_CHAR, C_DOUBLE, C_SHORT, C_FLOAT, C_LONG,
        C_INT, C_LONG, C_LONG, C_CHAR, C_DOUBLE, C_DOUBLE, C_DOUBLE, C_DOUBLE, C_DOUBLE, C_DOUBLE, C_FLOAT, C_INT);
    static final MethodHandle AS_BYTE = bind("identity", methodType(byte.class, long.class),
        FunctionDescriptor.of(C_CHAR, C_LONG).withAttribute(FunctionDescriptor.TRIVIAL_ATTRIBUTE_NAME, true));
    static final MethodHandle ADD = bind("add_doubles", methodType(double.class, int.class, double.class, double.class),
        FunctionDescriptor.of(C_DOUBLE, C_INT, asVarArg(C_DOUBLE), asVarArg(C_DOUBLE)));
    static final MethodHandle PASS_MANY =
        bind("pass_many", methodType(double.class, MemoryAddress.class), FunctionDescriptor.of(C_DOUBLE, C_POINTER));
    static final MethodHandle PASS_MIXED = bind("pass_mixed",
        methodType(MemorySegment.class, MemoryAddress.class, MemorySegment.class),
        FunctionDescriptor.of(MIXED, C_POINTER, MIXED));

    static MethodHandle bind(String name, MethodType type, FunctionDescriptor descriptor) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().lookup(name).get(), type, descriptor);
    }

    static MethodHandle caller(String name) {
        return bind(name, methodType(int.class, MemoryAddress.class, int.class),
            FunctionDescriptor.of(C_INT, C_POINTER, C_INT));
    }

    static int increment(int value) {
        if (value % 4_000 == 0) System.gc();
        return value + 1;
    }

    /** C changes the struct by way of an upcall. */
    static MemorySegment passed(String name, MemoryLayout layout, MemorySegment content, ResourceScope scope) throws Throwable {
        SegmentAllocator allocator = SegmentAllocator.ofScope(scope);
        MethodType type = methodType(MemorySegment.class, MemorySegment.class);
        FunctionDescriptor change = FunctionDescriptor.of(layout, layout);
        MemorySegment value = allocator.allocate(layout);
        value.copyFrom(content);
        MemoryAddress upcall = LINKER.upcallStub(bind("change_" + name, type, change).bindTo(allocator), change, scope);
        return (MemorySegment) bind("pass_" + name, type.insertParameterTypes(0, MemoryAddress.class),
            FunctionDescriptor.of(layout, C_POINTER, layout)).invokeExact(allocator, upcall, value);
    }

    static void passesWideStructs(ResourceScope scope) throws Throwable {
        MemorySegment floats = passed("four_floats", MemoryLayout.structLayout(C_FLOAT, C_FLOAT, C_FLOAT, C_FLOAT),
            MemorySegment.ofArray(new float[] {1, 2, 3, 4}), scope);
        check(Arrays.equals(floats.toFloatArray(), new float[] {2, 3, 4, 1}), "four floats");
        MemorySegment doubles = passed("four_doubles", MemoryLayout.structLayout(C_DOUBLE, C_DOUBLE, C_DOUBLE, C_DOUBLE),
            MemorySegment.ofArray(new double[] {1, 2, 3, 4}), scope);
        check(Arrays.equals(doubles.toDoubleArray(), new double[] {2, 3, 4, 1}), "four doubles");
        MemorySegment large = passed("large", MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, C_LONG)),
            MemorySegment.ofArray(new long[] {1, 2, 3, 4, 5}), scope);
        check(Arrays.equals(large.toLongArray(), new long[] {1, 3, 5, 7, 9}), "a struct in memory");
    }

    public static void main(String[] args) throws Throwable {
        double weight = 0;
        for (int value : new int[] {-1, 2, -3, 4, 5, -6, 7, 8, -9, 10, 11, 12, 13, 14, 15, 16, -17})
            weight = 3 * weight + value;
        try (ResourceScope scope = ResourceScope.newSharedScope()) {
            SegmentAllocator allocator = SegmentAllocator.arenaAllocator(scope);
            FunctionDescriptor mixed = FunctionDescriptor.of(MIXED, MIXED);
            MemoryAddress change = LINKER.upcallStub(
                bind("change_mixed", methodType(MemorySegment.class, MemorySegment.class), mixed).bindTo(allocator),
                mixed, scope);
            MemoryAddress weigh = LINKER.upcallStub(bind("weigh", MANY_TYPE, MANY), MANY, scope);
            MemoryAddress increment = LINKER.upcallStub(
                MethodHandles.lookup().findStatic(IncubatingLinker.class, "increment", methodType(int.class, int.class)),
                FunctionDescriptor.of(C_INT, C_INT), scope);
            MethodHandle call = caller("call_with");
            MemorySegment value = allocator.allocate(MIXED);
            for (int round = 0; round < 12_000; round++) {
                check((byte) AS_BYTE.invokeExact((long) round) == (byte) round, "a trivial call");
                check((double) ADD.invokeExact(2, 0.5, (double) round) == round + 0.5, "variadic");
                check((int) call.invokeExact(increment, round) == round + 1, "an upcall in registers");
                check((double) PASS_MANY.invokeExact(weigh) == weight, "arguments on the stack");
                value = (MemorySegment) PASS_MIXED.invokeExact(allocator, change, value);
                check(MemoryAccess.getDouble(value) == round + 1, "a struct's double");
                check(MemoryAccess.getLongAtOffset(value, 8) == 2 * round + 2, "a struct's long");
            }
            passesWideStructs(scope);
            check((int) caller("call_twice_in_new_thread").invokeExact(increment, 0) == 2, "calls from a new thread");
        }
        System.out.println("ok IncubatingLinker");
    }

    static void check(boolean condition, String what) {
        if (!condition) throw new AssertionError(what);
    }
}
