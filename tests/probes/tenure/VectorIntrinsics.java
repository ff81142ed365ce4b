// Each intrinsic of the Vector API gives what the API's Java code gives, for each lane type, with and without AVX-512, and when
// compiled frames that hold vectors are deoptimized. Each is reached. With the argument `all` every size of vector is tried.
//
// flags: --add-modules=jdk.incubator.vector
// exit: 0
// limit: 300

import static jdk.incubator.vector.VectorOperators.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import jdk.incubator.vector.*;

@SuppressWarnings({"rawtypes", "unchecked"})
public class VectorIntrinsics {
    static final Class<?>[] TYPES = {byte.class, short.class, int.class, long.class, float.class, double.class};
    static final double[] EDGES = {Double.NaN, -0.0, 0.0, 1 / 0.0, -1 / 0.0, 0x1p31, -0x1p31, 0x1p63, -0x1p63, 0x1p40 + 3, 0.5, -2.5, 1e-45};
    static final int LENGTH = 200, ROUNDS = 24;
    static VectorSpecies current;

    /** It is defined anew for each species, which the compiler must see as a constant. So are the operators of later releases. */
    static class Kernels {
        static final VectorSpecies S = current;
        static final Class<?> TYPE = S.elementType();
        static final boolean IS_FLOAT = TYPE == float.class || TYPE == double.class;
        static final Unary BIT_COUNT = later("BIT_COUNT"), LEADING = later("LEADING_ZEROS_COUNT"), TRAILING = later("TRAILING_ZEROS_COUNT");
        static final Unary REVERSE = later("REVERSE"), REVERSE_BYTES = later("REVERSE_BYTES");
        static final Binary SADD = later("SADD"), SSUB = later("SSUB"), SUADD = later("SUADD"), SUSUB = later("SUSUB");
        static final Binary UMIN = later("UMIN"), UMAX = later("UMAX");
        static final Comparison BELOW = unsigned("LT"), NOT_ABOVE = unsigned("LE"), ABOVE = unsigned("GT"), NOT_BELOW = unsigned("GE");
        static final VectorSpecies BYTES = S.withLanes(byte.class), SHORTS = S.withLanes(short.class), INTS = S.withLanes(int.class);
        static final VectorSpecies LONGS = S.withLanes(long.class), FLOATS = S.withLanes(float.class), DOUBLES = S.withLanes(double.class);
        static final VectorSpecies SAME_COUNT = sameCount(S);
        static final Conversion ZERO_EXTEND = Runtime.version().feature() == 17 ? null // There it throws.
            : TYPE == byte.class ? ZERO_EXTEND_B2I : TYPE == short.class ? ZERO_EXTEND_S2I : null;
        static final java.lang.invoke.MethodHandle COMPRESS = method(Vector.class, "compress", VectorMask.class),
            EXPAND = method(Vector.class, "expand", VectorMask.class), COMPRESS_MASK = method(VectorMask.class, "compress"),
            SELECT_FROM_TWO = method(Vector.class, "selectFrom", Vector.class, Vector.class);

        static Object[] arithmetic(Vector a, Vector b, VectorMask m, Inputs in) {
            return new Object[] {a.add(b), a.sub(b, m), a.mul(b), a.min(b), a.max(b), a.neg(), a.abs(), a.lanewise(NEG, m), a.max(S.zero()),
                a.min(S.broadcast(3)), a.blend(b, m), a.addIndex(1), S.broadcast(in.small)};
        }

        static Object[] ofTheKind(Vector a, Vector b, VectorMask m, Inputs in) {
            if (IS_FLOAT) return new Object[] {a.div(b), a.lanewise(SQRT), a.lanewise(FMA, b, a), a.lanewise(FMA, b, b, m), a.test(IS_NAN)};
            return new Object[] {a.lanewise(AND, b), a.lanewise(OR, b), a.lanewise(XOR, b, m), a.lanewise(NOT), a.div(b.lanewise(OR, 1))};
        }

        static Object[] shifts(Vector a, Vector b, VectorMask m, Inputs in) {
            if (IS_FLOAT) return null;
            return new Object[] {a.lanewise(LSHL, b), a.lanewise(ASHR, b), a.lanewise(LSHR, b), a.lanewise(ROL, b), a.lanewise(ROR, b),
                a.lanewise(LSHL, 3), a.lanewise(ASHR, 5), a.lanewise(LSHR, 7), a.lanewise(ROR, 1), a.lanewise(ASHR, in.small),
                a.lanewise(LSHL, in.small, m), a.lanewise(ROL, in.small)};
        }

        static Object[] laterOperators(Vector a, Vector b, VectorMask m, Inputs in) {
            if (IS_FLOAT || BIT_COUNT == null) return null;
            Object[] bits = {a.lanewise(BIT_COUNT), a.lanewise(LEADING), a.lanewise(TRAILING), a.lanewise(REVERSE), a.lanewise(REVERSE_BYTES)};
            if (SADD == null) return bits;
            return new Object[] {bits, a.lanewise(SADD, b), a.lanewise(SSUB, b), a.lanewise(SUADD, b), a.lanewise(SUSUB, b), a.lanewise(UMIN, b),
                a.lanewise(UMAX, b)};
        }

        static Object[] laterMethods(Vector a, Vector b, VectorMask m, Inputs in) throws Throwable {
            if (COMPRESS == null) return null;
            return new Object[] {(Vector) COMPRESS.invokeExact(a, m), (Vector) EXPAND.invokeExact(a, m), (VectorMask) COMPRESS_MASK.invokeExact(m),
                SELECT_FROM_TWO == null ? null : (Vector) SELECT_FROM_TWO.invokeExact(a, b, a)};
        }

        /** These may be an ulp off, so only the leading digits count. */
        static Object[] functions(Vector a, Vector b, VectorMask m, Inputs in) {
            if (!IS_FLOAT) return null;
            Vector x = S.zero().addIndex(1).add(S.broadcast(in.lane + 1)).div(S.broadcast(37)), y = x.mul(x);
            Vector[] results = {x.lanewise(TAN), x.lanewise(TANH), x.lanewise(SIN, m), x.lanewise(SINH), x.lanewise(COS), x.lanewise(COSH),
                x.lanewise(ASIN), x.lanewise(ACOS), x.lanewise(ATAN), x.lanewise(ATAN2, y), x.lanewise(CBRT), x.lanewise(LOG), x.lanewise(LOG10),
                x.lanewise(LOG1P), x.lanewise(POW, y), x.lanewise(EXP), x.lanewise(EXPM1), x.lanewise(HYPOT, y), a.lanewise(TANH)};
            return leadingDigits(results);
        }

        static Object[] comparisons(Vector a, Vector b, VectorMask m, Inputs in) {
            Object[] signed = {a.eq(b), a.compare(NE, b), a.lt(b), a.compare(LE, b, m), a.compare(GT, b), a.compare(GE, b).toLong()};
            if (IS_FLOAT) return signed;
            return new Object[] {signed, a.compare(BELOW, b), a.compare(NOT_ABOVE, b), a.compare(ABOVE, b), a.compare(NOT_BELOW, b)};
        }

        static Object[] masks(Vector a, Vector b, VectorMask m, Inputs in) {
            VectorMask less = a.lt(b);
            boolean[] stored = new boolean[LENGTH];
            less.intoArray(stored, 3);
            return new Object[] {less.trueCount(), m.firstTrue(), m.not().lastTrue(), m.anyTrue(), m.allTrue(), less.and(m), less.or(m).toVector(),
                m.andNot(less), VectorMask.fromLong(S, in.bits), VectorMask.fromArray(S, in.flags, 1), stored, less.laneIsSet(in.lane),
                S.indexInRange(3, 3 + in.lane), less.cast(SAME_COUNT), S.maskAll(in.small > 0)};
        }

        static Object[] reductions(Vector a, Vector b, VectorMask m, Inputs in) {
            Vector exact = IS_FLOAT ? S.broadcast(2).blend(-1, m) : a; // The order of a sum of floats is free.
            Object[] all = {exact.reduceLanesToLong(ADD), exact.reduceLanesToLong(MUL), exact.reduceLanesToLong(ADD, a.lt(b)),
                reduce(a, MIN), reduce(a, MAX), a.reduceLanesToLong(MIN, m), a.reduceLanesToLong(MAX, m)};
            if (IS_FLOAT) return all;
            return new Object[] {all, a.reduceLanesToLong(AND, m), a.reduceLanesToLong(OR), a.reduceLanesToLong(XOR)};
        }

        static Object reduce(Vector a, Associative op) {
            if (TYPE == float.class) return ((FloatVector) a).reduceLanes(op);
            return TYPE == double.class ? (Object) ((DoubleVector) a).reduceLanes(op) : (Object) a.reduceLanesToLong(op);
        }

        static Object[] casts(Vector a, Vector b, VectorMask m, Inputs in) {
            return new Object[] {a.castShape(BYTES, 0), a.castShape(SHORTS, 0), a.castShape(INTS, 0), a.castShape(LONGS, 0), a.castShape(FLOATS, 0),
                a.castShape(DOUBLES, 0), a.castShape(SAME_COUNT, 0), ZERO_EXTEND == null ? null : a.convert(ZERO_EXTEND, 0)};
        }

        static Object[] reinterpretations(Vector a, Vector b, VectorMask m, Inputs in) {
            return new Object[] {a.reinterpretAsBytes(), a.reinterpretShape(ShortVector.SPECIES_64, 0), a.reinterpretShape(IntVector.SPECIES_256, 0)};
        }

        static Object[] shuffles(Vector a, Vector b, VectorMask m, Inputs in) {
            return new Object[] {a.rearrange(in.shuffle), a.rearrange(in.shuffle, m), in.shuffle.toVector(), a.slice(in.lane, b), a.slice(1),
                VectorShuffle.iota(S, in.small, 3, true), in.shuffle.toVector().selectFrom(b)};
        }

        static Object[] memory(Vector a, Vector b, VectorMask m, Inputs in) {
            Object out = Array.newInstance(TYPE, LENGTH), x = in.first;
            VectorMask inside = S.indexInRange(0, in.lane);
            int end = LENGTH - in.lane;
            if (TYPE == byte.class) {
                ByteVector v = ByteVector.fromArray(S, (byte[]) x, end, inside).withLane(1, (byte) in.small);
                v.intoArray((byte[]) out, 1);
                ((ByteVector) a).intoArray((byte[]) out, 70, m);
                return new Object[] {out, v.lane(0), ((ByteVector) a).lane(in.lane), ByteVector.fromArray(S, (byte[]) x, 2, m)};
            } else if (TYPE == short.class) {
                ShortVector v = ShortVector.fromArray(S, (short[]) x, end, inside).withLane(1, (short) in.small);
                v.intoArray((short[]) out, 1);
                ((ShortVector) a).intoArray((short[]) out, 70, m);
                return new Object[] {out, v.lane(0), ((ShortVector) a).lane(in.lane)};
            } else if (TYPE == int.class) {
                IntVector v = IntVector.fromArray(S, (int[]) x, end, inside).withLane(1, in.small);
                v.intoArray((int[]) out, 1, in.indices, 0);
                ((IntVector) a).intoArray((int[]) out, end, inside);
                return new Object[] {out, ((IntVector) a).lane(in.lane), IntVector.fromArray(S, (int[]) x, 2, in.indices, 1)};
            } else if (TYPE == long.class) {
                LongVector.fromArray(S, (long[]) x, end, inside).withLane(0, in.bits).intoArray((long[]) out, 1, m);
                return new Object[] {out, ((LongVector) a).lane(in.lane), LongVector.fromArray(S, (long[]) x, 2, in.indices, 1)};
            } else if (TYPE == float.class) {
                FloatVector.fromArray(S, (float[]) x, end, inside).withLane(1, -0f).intoArray((float[]) out, 1, m);
                return new Object[] {out, ((FloatVector) a).lane(in.lane), FloatVector.fromArray(S, (float[]) x, 2, in.indices, 1, m)};
            }
            DoubleVector.fromArray(S, (double[]) x, end, inside).withLane(0, 0.5).intoArray((double[]) out, 1, in.indices, 0);
            return new Object[] {out, ((DoubleVector) a).lane(in.lane)};
        }

        /** Vectors, a mask and a shuffle go round a loop, in which the frame may be deoptimized. */
        static Object[] loop(Vector a, Vector b, VectorMask m, Inputs in) {
            Vector sum = S.zero(), other = a;
            VectorMask seen = S.maskAll(false);
            VectorShuffle turn = VectorShuffle.iota(S, 1, 1, true);
            for (int i = 0; i < 9; i++) {
                Vector next = S.fromArray(in.first, i);
                seen = seen.not().and(next.lt(b));
                if (in.flags[i]) sum = sum.max(next).rearrange(turn);
                if (i == in.lane) other = sum;
            }
            return new Object[] {sum, seen, other};
        }
    }

    static class Inputs {
        Object first, second;
        boolean[] flags = new boolean[LENGTH];
        int[] indices = new int[LENGTH];
        VectorShuffle shuffle;
        long bits;
        int small, lane;

        Inputs(VectorSpecies species, Random random, int round) {
            first = Array.newInstance(species.elementType(), LENGTH);
            second = Array.newInstance(species.elementType(), LENGTH);
            for (int i = 0; i < LENGTH; i++) {
                fill(first, i, random);
                fill(second, i, random);
                if (random.nextInt(6) == 0) Array.set(second, i, Array.get(first, i));
                flags[i] = round % 8 != 0 && (round % 8 == 1 || random.nextBoolean());
                indices[i] = random.nextInt(100);
            }
            shuffle = VectorShuffle.fromOp(species, i -> indices[i] % species.length());
            bits = random.nextLong();
            small = random.nextInt(200) - 100;
            lane = random.nextInt(species.length());
        }

        static void fill(Object array, int i, Random random) {
            int bits = array instanceof byte[] ? 8 : array instanceof short[] ? 16 : array instanceof int[] ? 32 : 64;
            long x = random.nextInt(5) == 0 ? (1L << bits - 1) - random.nextInt(2) : random.nextLong() >> random.nextInt(64);
            double y = random.nextInt(6) == 0 ? EDGES[random.nextInt(EDGES.length)] : x / 7.0;
            Array.set(array, i, array instanceof byte[] ? (Object) (byte) x : array instanceof short[] ? (Object) (short) x
                : array instanceof int[] ? (Object) (int) x : array instanceof long[] ? (Object) x
                : array instanceof float[] ? (Object) (float) y : (Object) y);
        }
    }

    static <T> T later(String name) {
        try {
            return (T) VectorOperators.class.getField(name).get(null);
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    static Comparison unsigned(String relation) {
        return later("U" + relation) != null ? later("U" + relation) : later("UNSIGNED_" + relation);
    }

    static java.lang.invoke.MethodHandle method(Class<?> holder, String name, Class<?>... parameters) {
        try {
            return MethodHandles.publicLookup().unreflect(holder.getMethod(name, parameters));
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    /** One with as many lanes, of another type. */
    static VectorSpecies sameCount(VectorSpecies species) {
        for (int i = TYPES.length; i-- > 0; ) {
            int bits = VectorSpecies.elementSize(TYPES[i]) * species.length();
            if (TYPES[i] != species.elementType() && bits >= 64 && bits <= 256) return VectorSpecies.of(TYPES[i], VectorShape.forBitSize(bits));
        }
        return species;
    }

    static Object[] leadingDigits(Vector[] vectors) {
        return Arrays.stream(vectors).map(v -> Arrays.stream(v.toDoubleArray()).map(x -> Math.rint(x * 9.87)).toArray()).toArray();
    }

    static Object plain(Object result) {
        if (result instanceof Object[] several) return Arrays.stream(several).map(VectorIntrinsics::plain).toArray();
        return result instanceof Vector v ? v.toArray() : result instanceof VectorMask m ? m.toArray()
            : result instanceof VectorShuffle s ? s.toArray() : result;
    }

    static void work(Class<?> type, int bits) throws Exception {
        current = VectorSpecies.of(type, VectorShape.forBitSize(bits));
        byte[] code = VectorIntrinsics.class.getResourceAsStream("VectorIntrinsics$Kernels.class").readAllBytes();
        Method[] kernels = MethodHandles.lookup().defineHiddenClass(code, true).lookupClass().getDeclaredMethods();
        Arrays.sort(kernels, Comparator.comparing(Method::getName));
        Random random = new Random(bits);
        List<Inputs> inputs = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) inputs.add(new Inputs(current, random, round));
        for (Method kernel : kernels) {
            if (kernel.getParameterCount() != 4) continue;
            List<Integer> hashes = new ArrayList<>();
            for (Inputs in : inputs) {
                Object results = plain(kernel.invoke(null, current.fromArray(in.first, 0), current.fromArray(in.second, 0), current.loadMask(in.flags, 0), in));
                for (int i = 0; results != null && i < ((Object[]) results).length; i++) {
                    if (i == hashes.size()) hashes.add(0);
                    hashes.set(i, 31 * hashes.get(i) + Arrays.deepHashCode(new Object[] {((Object[]) results)[i]}));
                }
            }
            for (int i = 0; i < hashes.size(); i++) System.out.println(type + " " + bits + " " + kernel.getName() + " " + i + ": " + hashes.get(i));
        }
    }

    static List<String> results(String flags, String species) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "--add-modules=jdk.incubator.vector"));
        command.addAll(List.of((flags + " -cp " + System.getProperty("java.class.path") + " VectorIntrinsics " + species).split(" ")));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("TENURE_CACHE", "off");
        Process process = builder.start();
        List<String> lines = new ArrayList<>(process.inputReader().lines().toList());
        if (process.waitFor() != 0) throw new AssertionError(flags + ": " + lines.subList(Math.max(0, lines.size() - 30), lines.size()));
        return lines;
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 1) {
            for (String species : args) work(TYPES["BSIJFD".indexOf(species.charAt(0))], Integer.parseInt(species.substring(1)));
            return;
        }
        String wide = "B512 S512 I512 J512 F512 D128", narrow = "B256 S256 I64 J256 F128 D256";
        if (args.length == 1) {
            narrow = "B64 S64 I64 J64 F64 D64 B128 S128 I128 J128 F128 D128 B256 S256 I256 J256 F256 D256";
            wide = narrow + " B512 S512 I512 J512 F512 D512";
        }
        String optimized = "-Xbatch -XX:CompileThreshold=6 -XX:OptimizeThreshold=0 -XX:+VerifyIR -XX:+PrintIntrinsics ";
        Set<String> missed = new TreeSet<>(), used = new TreeSet<>();
        for (String[] run : new String[][] {{"-XX:+UseAVX512", wide}, {"-XX:-UseAVX512", narrow}, 
                {"-XX:DeoptimizeAtRandom=300", "S128 F256"}, {"-XX:OptimizeThreshold=6", "B128 D256"}}) {
            List<String> found = results(optimized + run[0], run[1]), wrong = results("-Xint", run[1]);
            wrong.removeAll(new TreeSet<>(found));
            if (!wrong.isEmpty()) throw new AssertionError(run[0] + " does not give " + wrong);
            for (String line : found)
                if (line.contains("VectorSupport.") && !line.contains("unsupported")) (line.contains("used: ") ? used : missed).add(line.split(": ")[1]);
        }
        missed.removeAll(used);
        // Arm has neither the JDK's library of vector functions nor a masked store.
        if (System.getProperty("os.arch").equals("aarch64")) missed.removeIf(name -> name.matches(".*\\.(library|storeMasked).*"));
        if (!missed.isEmpty() || used.isEmpty() && Files.readString(Path.of("/proc/cpuinfo")).contains("avx2")) throw new AssertionError("not reached: " + missed);
        System.out.println("ok VectorIntrinsics");
    }
}
