// Each shape of loop that the vectorizer takes gives what the interpreter gives, at all small lengths and alignments, with
// arrays that overlap and indices that run out of range. That holds with and without AVX-512, and each of them is vectorized.
//
// flags: -Xmx64m
// exit: 0
// limit: 180

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A method `vectorX` must be vectorized, and `wideX` only with AVX-512. `scalarX` need only be right. */
public class VectorLoops {
    static final int SIZE = 700, MARGIN = 8;
    static final double[] EDGES = {Double.NaN, -0.0, 0.0, 1 / 0.0, -1 / 0.0, 0x1p31, -0x1p31, 0x1p63, -0x1p63, 0x1p31 - 1, 0.5, -2.5, 1e-45};

    byte[] b, b2;
    short[] s;
    char[] c;
    int[] a, a2;
    long[] l, l2;
    float[] f, f2;
    double[] d, d2;
    boolean[] z;
    int from, to, k, total, cursor;

    VectorLoops(Random random) {
        b = new byte[SIZE];
        s = new short[SIZE];
        c = new char[SIZE];
        a = new int[SIZE];
        l = new long[SIZE];
        f = new float[SIZE];
        d = new double[SIZE];
        z = new boolean[SIZE];
        for (int i = 0; i < SIZE; i++) {
            long bits = random.nextInt(8) == 0 ? (1L << (8 << random.nextInt(4)) - 1) - random.nextInt(2) : random.nextLong() >> random.nextInt(64);
            l[i] = bits;
            a[i] = (int) bits;
            c[i] = (char) (s[i] = (short) bits);
            b[i] = (byte) bits;
            z[i] = (bits & 2) == 0;
            f[i] = (float) (d[i] = random.nextInt(12) == 0 ? EDGES[random.nextInt(EDGES.length)] : bits / 7.0);
        }
    }

    /** The second array of each kind is sometimes the first. */
    VectorLoops(VectorLoops x, VectorLoops y, boolean overlaps) {
        b = x.b.clone();
        s = x.s.clone();
        c = y.c.clone();
        a = x.a.clone();
        l = x.l.clone();
        f = x.f.clone();
        d = x.d.clone();
        z = x.z.clone();
        b2 = overlaps ? b : y.b.clone();
        a2 = overlaps ? a : y.a.clone();
        l2 = overlaps ? l : y.l.clone();
        f2 = overlaps ? f : y.f.clone();
        d2 = overlaps ? d : y.d.clone();
    }

    long vectorCopy() { for (int i = from; i < to; i++) a[i] = a2[i + k]; return 0; }
    long vectorCopyDown() { for (int i = to - 1; i >= from; i--) a[i + k] = a2[i] + 128; return 0; }
    long vectorStoreThenLoad() { for (int i = from; i < to; i++) { a[i] = i; l[i] = a2[i + k]; } return 0; }
    long vectorInclusive() { int i = from; for (; i <= to; i++) b[i] += b2[i + k] * 3; return i; }
    long vectorUnequal() { for (int i = from; i != to; i++) l[i] = l2[i] * l[i] - (l2[i] >> 7); return 0; }
    long vectorTestAtEnd() { int i = from; do s[i] ^= c[i]; while (++i < to); return i; }
    long vectorTwoCounters() { int j = from + k; for (int i = from; i < to; i++, j++) d[j] = d2[i] / 3 + 1; return j; }
    long vectorLongIndex() { long sum = 0; for (long i = from; i < to; i++) sum += a[(int) i] ^ i; return sum; }
    long vectorCounterDown() { for (int i = to; i > from; i--) { s[i] = (short) (i * 5); b[i] = (byte) -i; } return 0; }
    long vectorWrappingCounter() { int j = Integer.MAX_VALUE - 40; for (int i = from; i < to; i++, j += 3) l[i] = j; return j; }
    long vectorStencil() { for (int i = from; i < to; i++) f[i] = 0.25f * (f2[i - 1] + f2[i + 1] + f2[i - k] + f2[i + k]); return 0; }
    long vectorFarBehind() { for (int i = from + 5; i < to; i++) a[i] = a[i - 5] + 1; return 0; }
    long vectorAhead() { for (int i = from; i < to; i++) b[i] = (byte) (b[i + 1] - b[i]); return 0; }
    long vectorFixedElement() { for (int i = from; i < to; i++) d[i] += d2[20 + k * 3] * 0.5; return 0; }
    long vectorFixedElementDown() { for (int i = to; i >= from; i--) a[i] += a2[20 + k * 3]; return 0; }
    long vectorByteShifts() { for (int i = from; i < to; i++) b[i] = (byte) ((b[i] >> 1) + (b2[i] >>> 3) + (b2[i] << 5) + ((b[i] & 255) >> 2)); return 0; }
    long vectorLongShiftsOfBytes() { for (int i = from; i < to; i++) b[i] = (byte) ((b[i] >> 9) + (b2[i] >>> 27) + (b2[i] << 9) + ((b[i] & 255) >> 8)); return 0; }
    long vectorShortShifts() { for (int i = from; i < to; i++) s[i] = (short) ((s[i] >> 2) * 3 + (c[i] >> 3) + (s[i] >>> 17)); return 0; }
    long vectorAverage() { for (int i = from; i < to; i++) b[i] = (byte) ((b[i] & 255) + (b2[i] & 255) + 1 >> 1); return 0; }
    long vectorVariableShifts() { for (int i = from; i < to; i++) l[i] = (l[i] >> a[i]) + (a[i] << a2[i]) + (l2[i] >>> k) + (a[i] >> k); return 0; }
    long vectorRotations() { for (int i = from; i < to; i++) l[i] = Long.rotateLeft(l[i], a[i]) + Integer.rotateLeft(a[i], 7); return 0; }
    long vectorBitCounts() { for (int i = from; i < to; i++) a[i] = Long.bitCount(l[i]) + 99 * Integer.numberOfLeadingZeros(a[i]) + 9999 * Long.numberOfTrailingZeros(l[i]) + Integer.reverseBytes(a[i]); return 0; }
    long vectorQuotients() { for (int i = from; i < to; i++) a[i] = a[i] / 7 + a2[i] % 1000 + a[i] / 16 + a2[i] % 8 + a2[i] / 0x7fffffff + (int) (l[i] / 1024); return 0; }
    long vectorNarrowExtremes() { for (int i = from; i < to; i++) b[i] = (byte) (Math.max(b[i], b2[i]) + Math.min(b[i] & 255, b2[i] & 255) + Math.abs(b2[i])); return 0; }
    long vectorClamp() { for (int i = from; i < to; i++) s[i] = (short) Math.max(-32768, Math.min(32767, s[i] + c[i] * k)); return 0; }
    long vectorExtremes() { for (int i = from; i < to; i++) l[i] = Math.max(l[i], l2[i]) + Math.abs(l2[i]) + Math.abs(a[i]) + Math.min(a[i], k); return 0; }
    long vectorFloatExtremes() { for (int i = from; i < to; i++) { f[i] = Math.max(f[i], f2[i]); d[i] = Math.min(d[i], d2[i]); } return 0; }
    long vectorRectifier() { for (int i = from; i < to; i++) { f[i] = Math.max(f2[i], 0); d[i] = Math.min(1, Math.min(-0.0, d2[i])); } return 0; }
    long vectorFloatFunctions() { for (int i = from; i < to; i++) f[i] = Math.fma(-f[i], (float) Math.sqrt(f2[i]), Math.abs(f2[i])); return 0; }
    long vectorRounding() { for (int i = from; i < to; i++) d[i] = Math.floor(d[i]) * Math.ceil(d2[i]) + Math.rint(d[i]) + Math.sqrt(d2[i]); return 0; }
    long vectorFloatsToInts() { for (int i = from; i < to; i++) { a[i] = (int) f[i]; b[i] = (byte) d[i]; c[i] = (char) f2[i]; } return 0; }
    long vectorIntsToFloats() { for (int i = from; i < to; i++) { f[i] = a[i] + (float) d[i]; d2[i] = (double) b[i] * c[i] + f2[i]; } return 0; }
    long wideLongsAndFloats() { for (int i = from; i < to; i++) { l2[i] = (long) f[i] ^ (long) d[i]; f[i] = l[i]; d[i] = l[i]; } return 0; }
    long vectorWidening() { for (int i = from; i < to; i++) { l[i] = b[i] + (long) c[i] + (short) a[i] + (char) s[i]; b2[i] = (byte) l2[i]; } return 0; }
    long vectorRawBits() { for (int i = from; i < to; i++) f[i] = Float.intBitsToFloat(Float.floatToRawIntBits(f2[i]) & 0x3fffffff); return 0; }
    long vectorChoice() { for (int i = from; i < to; i++) f[i] = f[i] < f2[i] ? f2[i] * 2 : !(f[i] >= 0) ? 1 : f[i] == f2[i] ? 3 : 4; return 0; }
    long vectorUpperCase() { for (int i = from; i < to; i++) { int x = b2[i]; b[i] = (byte) (x >= 'a' && x <= 'z' || x == 0 ? x - 32 : x); } return 0; }
    long vectorUnsignedTest() { for (int i = from; i < to; i++) z[i] = c[i] > 40000 ^ (b[i] & 255) < 200; return 0; }
    long vectorConditionalStore() { for (int i = from; i < to; i++) if (a2[i + k] > 0) a[i] = 1; else l[i] = 2; return 0; }
    long wideConditionalByteStore() { for (int i = to; i > from; i--) if (z[i]) b[i] = b2[i + k]; return 0; }
    long vectorGuardedLoad() { for (int i = from; i < to; i++) { int j = i + 300; a[i] = j < SIZE ? (int) l[j] : -1; } return 0; }
    long vectorSums() { int x = k; long y = 1; for (int i = from; i < to; i++) { x += b[i] * b2[i]; y = y - a[i] + l[i]; } return x + y; }
    long vectorBitwiseReductions() { int x = -1, y = 0, w = k; for (int i = to; i > from; i--) { x &= a[i] | ~(1 << i); y |= a[i] & 1 << i; w ^= a[i]; } return x + 3L * y + 5L * w; }
    long vectorProduct() { long x = 3; for (int i = from; i < to; i++) x *= l[i] | 1; return x; }
    long vectorNarrowSums() { byte x = 1; char y = 2; for (int i = from; i < to; i++) { x += b[i]; y -= s[i]; } return x * 100_000L + y; }
    long vectorLeastAndMost() { int x = k; long y = 0; for (int i = from; i < to; i++) { if (a[i] > x) x = a[i]; y = Math.min(l[i], y); } return x + y; }
    long vectorLeastFloat() { double x = 5; for (int i = from; i < to; i++) x = Math.min(x, d[i] != d[i] && i % 64 != 0 ? 0.0 : d[i]); return Double.doubleToLongBits(x); }
    long vectorCount() { int x = 0; for (int i = from; i < to; i++) if (b[i] < 0 && f[i] > -100) x++; return x; }
    long vectorSumOfSquares() { long x = 0; for (int i = from; i < to; i++) x += (long) i * i; return x; }
    long vectorSearch() { int i = from, wanted = a[to]; while (a[i] != wanted) i++; return i; }
    long vectorSearchDown() { for (int i = to; i >= from; i--) if (b[i] == 77 || s[i] == 32767 && k < 0) return i; return -1; }
    long vectorSearchOutOfRange() { int i = SIZE - (to - from); while (l[i] != k + 12345) i++; return i; }
    long vectorCopyUntil() { int i = from; for (; i < to; i++) { byte x = b2[i + k]; if (x == 77) break; b[i] = x; } return i; }
    long vectorCostlyFloatSum() { double x = 0.1; for (int i = to; i > from; i--) x += Math.sqrt(c[i] + 0.3); return Double.doubleToLongBits(x); }
    long vectorCostlyFloatProduct() { float x = 1; for (int i = from; i < to; i++) x *= 1 + b[i] / 999f; return Float.floatToIntBits(x); }
    long vectorSumInField() { for (int i = from; i < to; i++) total += a[i] * a2[i]; return total; }
    long vectorIndexInField() { cursor = from + k; for (int i = from; i < to; i++) b[cursor++] = b2[i]; return cursor; }
    long vectorSearchByField() { cursor = from; for (int i = from; i < to; i++) { cursor += 2; if (b[i] == 77) break; } return cursor; }
    long vectorTwoSearches() { for (int i = from; i < to; i++) { if (b[i] == 77) break; if (b2[i] == 11) return -i; } return 1; }
    long scalarSharedField() { VectorLoops other = k > 0 ? this : new VectorLoops(this, this, true); for (int i = from; i < to; i++) { total += a[i]; other.total ^= i; } return total; }
    long vectorPivot() { for (int i = from; i < to; i++) if (a[from + k * k] + a2[i] < a[i]) a[i] = a[from + k * k] + a2[i]; return 0; }
    long vectorUnrolledInPlace() { for (int i = from; i < to - 1; i += 2) { f[i] = f[i] * 3 + 1; f[i + 1] = f[i + 1] * 3 + 1; } return 0; }
    long vectorUnrolledCopy() { int i = from, j = from + k; for (; i < to - 3; i += 4, j += 4) { b[i] = (byte) ~b2[j]; b[i + 1] = (byte) ~b2[j + 1]; b[i + 2] = (byte) ~b2[j + 2]; b[i + 3] = (byte) ~b2[j + 3]; } return i + j; }
    long vectorUnrolledLoadsFirst() { for (int i = from, j = from + k; i < to - 1; i += 2, j += 2) { int x = a2[j], y = a2[j + 1]; a[i + 1] = y + 1; a[i] = x + 1; } return 0; }
    long scalarUnrolledSwap() { for (int i = from; i < to - 1; i += 2) { int x = a2[i], y = a2[i + 1]; a[i] = y; a[i + 1] = x; } return 0; }
    long scalarUnrolledOutOfOrder() { for (int i = from; i < to - 1; i += 2) { a[i] = 1; a2[i] = 2; a2[i + 1] = 2; a[i + 1] = 1; } return 0; }
    long scalarEveryOther() { for (int i = from; i < to; i += 2) a[i] = a2[i] + 1; return 0; }
    long vectorPairs() { for (int i = from / 2; i < to / 2; i++) a[i] += s[2 * i] * c[2 * i + 1] - s[2 * i + 1] * c[2 * i]; return 0; }
    long vectorPixels() { for (int i = from / 4; i < to / 4; i++) b[i] = (byte) ((b2[4 * i] & 255) + 2 * b2[4 * i + 1] + b2[4 * i + 3] >> 2); return 0; }
    long vectorComplex() { for (int i = from / 2; i < to / 2; i++) f[i] = f2[2 * i] * f2[2 * i + 1]; return 0; }
    long scalarFloatSum() { float x = 0; for (int i = from; i < to; i++) x += a[i]; return Float.floatToIntBits(x); }
    long scalarPrefixSum() { int x = 0; for (int i = from; i < to; i++) a[i] = x += a2[i]; return x; }
    long scalarRecurrence() { for (int i = from; i < to; i++) a[i + 1] = a[i] + 1; return 0; }
    long scalarMixedReduction() { int x = 1; for (int i = from; i < to; i++) x = z[i] ? x + a[i] : x ^ a2[i]; return x; }
    long scalarSelfDependent() { int x = 1; for (int i = from; i < to; i++) if (x > 0) x += a[i]; else x -= 1; return x; }
    long scalarResetSum() { int x = 1; for (int i = from; i < to; i++) x = z[i] ? x + a[i] : 0; return x; }
    long scalarNegatedSum() { int x = 1; for (int i = from; i < to; i++) x = a[i] - x; return x; }
    long scalarReversal() { for (int i = from; i < to; i++) a[i] = a2[SIZE - 1 - i]; return 0; }

    long checksum() {
        return Arrays.hashCode(new int[] {
            Arrays.hashCode(b), Arrays.hashCode(b2), Arrays.hashCode(s), Arrays.hashCode(c), Arrays.hashCode(a), Arrays.hashCode(a2),
            Arrays.hashCode(l), Arrays.hashCode(l2), Arrays.hashCode(f), Arrays.hashCode(f2), Arrays.hashCode(d), Arrays.hashCode(d2),
            Arrays.hashCode(z)});
    }

    static List<Method> loops() {
        return Arrays.stream(VectorLoops.class.getDeclaredMethods()).filter(method -> method.getName().matches("(vector|wide|scalar)[A-Z].*"))
            .sorted(Comparator.comparing(Method::getName)).toList();
    }

    /** The first rounds are long, so that the loops look worth the trouble. The last ones leave the arrays. */
    static void work() throws Throwable {
        Random random = new Random(1);
        VectorLoops x = new VectorLoops(random), y = new VectorLoops(random);
        for (Method loop : loops()) {
            MethodHandle handle = MethodHandles.lookup().unreflect(loop);
            long sum = 0;
            for (int round = 0; round < 170; round++) {
                VectorLoops data = new VectorLoops(x, y, round % 3 == 0);
                data.k = random.nextInt(2 * MARGIN - 4) - MARGIN + 2;
                data.from = MARGIN + random.nextInt(64);
                data.to = data.from + (round < 40 || round >= 120 ? 520 + random.nextInt(90) : round - 40);
                if (round >= 165) data.to = SIZE + 1;
                try {
                    sum = sum * 31 + (long) handle.invokeExact(data);
                } catch (ArrayIndexOutOfBoundsException e) {
                    sum += e.getMessage().hashCode();
                }
                sum += data.checksum();
            }
            System.out.println(loop.getName() + " " + sum);
        }
    }

    static List<String> results(String flags, Path errors) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(List.of(flags.split(" ")));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "VectorLoops", "work"));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
        builder.environment().put("TENURE_CACHE", "off");
        Process process = builder.start();
        List<String> lines = process.inputReader().lines().toList();
        if (process.waitFor() != 0) throw new AssertionError(flags + ": " + lines);
        return lines;
    }

    static Set<String> vectorized(String graphs) {
        Set<String> names = new TreeSet<>();
        for (String graph : graphs.split("== ")) {
            Matcher poll = Pattern.compile("poll \\[(\\w+)@").matcher(graph);
            if (graph.contains(" vector") && poll.find()) names.add(poll.group(1));
        }
        return names;
    }

    public static void main(String[] args) throws Throwable {
        if (args.length > 0) {
            work();
            return;
        }
        Path errors = Path.of("errors");
        String processor = Files.readString(Path.of("/proc/cpuinfo"));
        List<String> expected = results("-XX:CompileCommand=quiet -XX:CompileCommand=exclude,VectorLoops::* -XX:DisablePasses=vectorize", errors);
        for (String flag : List.of("-XX:+UseAVX512", "-XX:-UseAVX512")) {
            List<String> found = results("-Xbatch -XX:CompileThreshold=5 -XX:OptimizeThreshold=300 -XX:+VerifyIR -XX:PrintIR=VectorLoops. " + flag, errors);
            List<String> wrong = expected.stream().filter(line -> !found.contains(line)).toList();
            if (!wrong.isEmpty()) throw new AssertionError(flag + " does not give " + wrong);
            boolean isWide = flag.contains("+") && processor.contains("avx512_vbmi2");
            Set<String> done = vectorized(Files.readString(errors));
            List<String> missed = loops().stream().map(Method::getName).filter(name -> name.startsWith("vector") || isWide && name.startsWith("wide"))
                .filter(name -> !done.contains(name)).toList();
            if (processor.contains("avx2") && !missed.isEmpty()) throw new AssertionError(flag + " does not vectorize " + missed);
        }
        System.out.println("ok VectorLoops");
    }
}
