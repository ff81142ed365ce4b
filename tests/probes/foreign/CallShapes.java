// Downcalls and upcalls, cold and hot: structs in each class of register and in memory, arguments on the stack, narrow
// results, errno, and threads that C has started. It uses only what the API had as a preview in JDK 21.
//
// flags: --enable-preview --enable-native-access=ALL-UNNAMED
// exit: 0
// limit: 60
// since: 21

import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.Arrays;

public class CallShapes {
    static {
        System.loadLibrary("foreign_shapes");
    }

    static final Linker LINKER = Linker.nativeLinker();
    static final MemoryLayout LONGS = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
    static final MemoryLayout FOUR_FLOATS = MemoryLayout.structLayout(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT);
    static final FunctionDescriptor INT_TO_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
    static final FunctionDescriptor MANY = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_DOUBLE, JAVA_SHORT,
        JAVA_FLOAT, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_BYTE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE,
        JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT, JAVA_INT);
    static final MethodHandle WEIGH = bind("weigh", MANY);
    static final MethodHandle PASS_MANY = bind("pass_many", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS));
    static final MethodHandle AS_BYTE = bind("identity", FunctionDescriptor.of(JAVA_BYTE, JAVA_LONG));
    static final MethodHandle AS_CHAR = bind("identity", FunctionDescriptor.of(JAVA_CHAR, JAVA_LONG));
    static final MethodHandle AS_BOOLEAN = bind("identity", FunctionDescriptor.of(JAVA_BOOLEAN, JAVA_LONG));
    static final MethodHandle ADD = bind("add_doubles",
        FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_DOUBLE), Linker.Option.firstVariadicArg(1));
    static final MethodHandle ADD_LATE = bind("add_late", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE,
        JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, FOUR_FLOATS));
    static final MethodHandle FAIL =
        bind("fail_with", FunctionDescriptor.of(LONGS, JAVA_INT), Linker.Option.captureCallState("errno"));
    static final MethodHandle CALL_WITH = bind("call_with", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));

    static MethodHandle bind(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().find(name).get(), descriptor, options);
    }

    /** C changes the struct: once when Java calls it, and once by way of an upcall. */
    record Struct(MethodHandle change, MethodHandle pass, MemorySegment upcall, long[] before, long[] after) {
        static Struct of(String name, MemoryLayout layout, long[] before, long[] after) {
            FunctionDescriptor descriptor = FunctionDescriptor.of(layout, layout);
            MethodHandle change = bind("change_" + name, descriptor);
            return new Struct(change, bind("pass_" + name, descriptor.insertArgumentLayouts(0, ADDRESS)),
                LINKER.upcallStub(change.bindTo(Arena.ofAuto()), descriptor, Arena.global()), before, after);
        }

        void passes(SegmentAllocator allocator) throws Throwable {
            MemorySegment value = allocator.allocate(8L * before.length, 8).copyFrom(MemorySegment.ofArray(before));
            MemorySegment direct = (MemorySegment) change.invokeExact(allocator, value);
            MemorySegment passed = (MemorySegment) pass.invokeExact(allocator, upcall, value);
            check(Arrays.equals(direct.toArray(JAVA_LONG), after) && passed.mismatch(direct) < 0, "a struct");
        }
    }

    static long bits(double value) { return Double.doubleToLongBits(value); }

    static long bits(float low, float high) { return (long) Float.floatToIntBits(high) << 32 | Float.floatToIntBits(low); }

    static void passesScalars(int round, MemorySegment weigh, Arena arena) throws Throwable {
        double expected = 0;
        for (int value : new int[] {-1, 2, -3, 4, 5, -6, 7, 8, -9, 10, 11, 12, 13, 14, 15, 16, -17})
            expected = 3 * expected + value;
        check(expected == (double) WEIGH.invokeExact((byte) -1, 2.0, (short) -3, 4f, 5L, -6, 7L, 8L, (byte) -9, 10.0, 11.0,
            12.0, 13.0, 14.0, 15.0, 16f, -17), "many arguments down");
        check(expected == (double) PASS_MANY.invokeExact(weigh), "many arguments up");
        long bits = round * 0x9e3779b97f4a7c15L;
        check((byte) AS_BYTE.invokeExact(bits) == (byte) bits && (char) AS_CHAR.invokeExact(bits) == (char) bits, "narrow");
        check((boolean) AS_BOOLEAN.invokeExact(bits & ~0xfeL) == ((bits & 1) != 0), "boolean");
        check((double) ADD.invokeExact(2, 0.5, (double) round) == round + 0.5, "variadic");
        MemorySegment late = arena.allocate(FOUR_FLOATS).copyFrom(MemorySegment.ofArray(new float[] {1, 2, 3, 4}));
        check((double) ADD_LATE.invokeExact(1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, late) == 43217, "a struct on the stack");
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
        MemorySegment pair = (MemorySegment) FAIL.invokeExact((SegmentAllocator) arena, state, round);
        check(state.get(JAVA_INT, 0) == round && pair.get(JAVA_LONG, 8) == -round, "errno");
    }

    static volatile Thread caller;

    int increment(int value) {
        caller = Thread.currentThread();
        System.gc();
        return value + 1;
    }

    /** The stub alone keeps its target alive, and only until its arena is closed. */
    static void callsFromNewThread() throws Throwable {
        WeakReference<CallShapes> target;
        try (Arena arena = Arena.ofShared()) {
            CallShapes receiver = new CallShapes();
            target = new WeakReference<>(receiver);
            MemorySegment stub = LINKER.upcallStub(
                MethodHandles.lookup().bind(receiver, "increment", INT_TO_INT.toMethodType()), INT_TO_INT, arena);
            receiver = null;
            MethodHandle call = bind("call_twice_in_new_thread", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
            check((int) call.invokeExact(stub, 5) == 7, "calls from a new thread");
            check(caller != Thread.currentThread() && caller.isDaemon(), "that thread is a daemon");
            caller.join();
        }
        System.gc();
        check(target.get() == null, "a freed stub lets go of its target");
    }

    static void makesManyStubs() throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment[] stubs = new MemorySegment[600];
            for (int i = 0; i < stubs.length; i++) {
                MethodHandle constant = MethodHandles.dropArguments(MethodHandles.constant(int.class, i), 0, int.class);
                stubs[i] = LINKER.upcallStub(constant, INT_TO_INT, arena);
            }
            for (int i = 0; i < stubs.length; i += 50) check((int) CALL_WITH.invokeExact(stubs[i], 0) == i, "a stub");
        }
    }

    public static void main(String[] args) throws Throwable {
        Struct[] structs = {
            Struct.of("mixed", MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG), new long[] {bits(1.5), 7},
                new long[] {bits(2.5), 9}),
            Struct.of("longs", LONGS, new long[] {1, -2}, new long[] {-2, 1}),
            Struct.of("doubles", MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE), new long[] {bits(1), bits(2)},
                new long[] {bits(2), bits(1)}),
            Struct.of("four_floats", FOUR_FLOATS, new long[] {bits(1, 2), bits(3, 4)}, new long[] {bits(2, 3), bits(4, 1)}),
            Struct.of("four_doubles", MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE),
                new long[] {bits(1), bits(2), bits(3), bits(4)}, new long[] {bits(2), bits(3), bits(4), bits(1)}),
            Struct.of("large", MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_LONG)),
                new long[] {1, 2, 3, 4, 5}, new long[] {1, 3, 5, 7, 9}),
        };
        MemorySegment weigh = LINKER.upcallStub(WEIGH, MANY, Arena.global());
        for (int round = 0; round < 12_000; round++) {
            try (Arena arena = Arena.ofConfined()) {
                for (Struct struct : structs) struct.passes(arena);
                passesScalars(round, weigh, arena);
            }
        }
        callsFromNewThread();
        makesManyStubs();
        System.out.println("ok CallShapes");
    }

    static void check(boolean condition, String what) {
        if (!condition) throw new AssertionError(what);
    }
}
