// Each intrinsic and each kind of vector or unrolled loop gives what its Java body gives, at all small lengths and alignments.
// The same work runs interpreted, compiled, and compiled for a processor with nothing beyond SSE2. It must reach every intrinsic.
//
// flags: -Xmx64m
// exit: 0
// limit: 120

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PrivilegedAction;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.spec.NamedParameterSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class Intrinsics {
    static final int LONGEST = 100; // Past the length at which AVX2 takes over, by more than a vector.
    static final long[] EDGES = {0, 1, -1, 2, -2, 31, 32, 63, 64, 255, 0x8000, Integer.MAX_VALUE, Integer.MIN_VALUE,
        0xffffffffL, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE, 0x0123456789abcdefL};
    static final double[] REALS = {0, -0.0, 0.5, -0.5, 1.5, -2.5, 1e300, -1e-320, 0x1p52, Double.NaN, 1 / 0.0, -1 / 0.0};
    static final Class<?>[] TYPES = {Object.class, String.class, CharSequence.class, int.class, int[].class,
        Object[].class, String[].class, Number.class, Integer.class};
    static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    static final VarHandle OBJECTS = MethodHandles.arrayElementVarHandle(Object[].class);
    static final Random random = new Random(1);
    static final byte[] ALL_ONES = "\u00ff".repeat(20_000).getBytes(StandardCharsets.ISO_8859_1);
    static long sum;

    interface Section {
        void run(int length, int offset) throws Throwable;
    }

    static void add(long value) { sum = sum * 1000003 + value; }
    static void add(boolean value) { add(value ? 1 : 0); }
    static void add(double value) { add(Double.doubleToLongBits(value)); }
    static void add(byte[] bytes) { for (byte b : bytes) add(b); }
    static void add(String text) { for (int i = 0; i < text.length(); i++) add(text.charAt(i)); }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    static void numbers(int i, int j) {
        long a = EDGES[i % EDGES.length], b = EDGES[(i / 3 + 2 * j) % EDGES.length];
        int m = (int) a, n = (int) b;
        add(Integer.numberOfLeadingZeros(m) + 99 * Integer.numberOfTrailingZeros(m) + 9999 * Integer.bitCount(m));
        add(Long.numberOfLeadingZeros(a) + 99 * Long.numberOfTrailingZeros(a) + 9999 * Long.bitCount(a));
        add(Integer.reverseBytes(m) ^ Long.reverseBytes(a) ^ Math.multiplyHigh(a, b));
        add(Integer.rotateLeft(m, n) + 3 * Integer.rotateRight(m, n) + Long.rotateLeft(a, n) + 3 * Long.rotateRight(a, n));
        add(Math.min(m, n) + 3L * Math.max(m, n) + 5 * Math.min(a, b) + 7 * Math.max(a, b) + Math.abs(m) + Math.abs(a));
        double x = REALS[i % REALS.length], y = REALS[(i / 5 + j) % REALS.length];
        for (double value : new double[] {Math.sqrt(x), Math.rint(x), Math.floor(x), Math.ceil(x), Math.abs(x),
                 Math.abs((float) x), Math.fma(x, y, 0.1), Math.fma((float) x, (float) y, 0.1f), Math.sin(x), Math.log(x),
                 Math.atan2(x, y), Double.longBitsToDouble(a), Float.intBitsToFloat(m), StrictMath.sqrt(y), Math.cos(x),
                 Math.tan(x), Math.asin(x), Math.acos(x), Math.atan(x), Math.log10(x), Math.log1p(x), Math.expm1(x),
                 Math.exp(x), Math.pow(x, y), Math.pow(x, 2), StrictMath.sin(x), StrictMath.cos(x), StrictMath.tan(x),
                 StrictMath.log(x), StrictMath.log10(x),
                 Math.sinh(x), Math.cosh(x), Math.tanh(x), Float.floatToRawIntBits(m / 3f), x % y, x % b, a % y,
                 (double) a % b})
            add(value);
    }

    /** The probes ShortTexts and CompiledBuiltins have more cases of these. */
    static void smallCalls(int length, int offset) {
        long edge = EDGES[length % EDGES.length];
        double real = REALS[length % REALS.length] + offset / 4.0;
        add(Math.round(real) + Math.round((float) real) + Math.multiplyExact(edge >> 9, (long) offset));
        add(new StringBuilder(Long.toString(edge)).append(edge).append(offset).reverse() + Integer.toString(length).concat("."));
        String plain = "a".repeat(length % 20) + offset, wide = plain + "\u20ac";
        add(plain.compareTo(wide) + 3 * wide.compareTo(plain) + plain.lastIndexOf('a', length - 9));
        add(new StringBuilder(wide).compareTo(new StringBuilder(wide).insert(offset % 2, 'a')));
        add(Arrays.equals(plain.getBytes(), ("a".repeat(length % 20) + 3).getBytes()));
        Object[] objects = Arrays.copyOfRange(Arrays.copyOf(TYPES, length + 9), offset, length + 12);
        add(Array.getLength(Arrays.copyOfRange(Arrays.copyOf(objects, 9, Class[].class), offset, 9, Object[].class)));
        Class<?> type = TYPES[offset];
        add(type.getModifiers() + String.valueOf(type.getSuperclass()));
        int[] ints = new int[length + 9];
        ByteBuffer.allocateDirect(4 * ints.length).put(bytes(4 * ints.length)).flip().asIntBuffer().get(ints);
        add(Arrays.hashCode(ints));
        long[] longs = random.longs(length).toArray();
        double[] doubles = random.doubles(length).toArray();
        float[] floats = new float[length];
        for (int i = 0; i < length; i++) floats[i] = ints[i];
        Arrays.sort(ints);
        Arrays.sort(longs);
        Arrays.sort(floats);
        Arrays.sort(doubles);
        add(Arrays.hashCode(ints) + Arrays.hashCode(longs) + Arrays.hashCode(floats) + Arrays.hashCode(doubles));
    }

    /** Of two numbers, or of one; a constant if this JDK lacks the method. */
    static MethodHandle later(Class<?> holder, String name, Class<?> result, Class<?>... parameters) {
        MethodType type = MethodType.methodType(result, parameters);
        try {
            return MethodHandles.lookup().findStatic(holder, name, type);
        } catch (ReflectiveOperationException e) {
            return MethodHandles.empty(type);
        }
    }

    static final MethodHandle COMPRESS_INT = later(Integer.class, "compress", int.class, int.class, int.class);
    static final MethodHandle EXPAND_INT = later(Integer.class, "expand", int.class, int.class, int.class);
    static final MethodHandle COMPRESS_LONG = later(Long.class, "compress", long.class, long.class, long.class);
    static final MethodHandle EXPAND_LONG = later(Long.class, "expand", long.class, long.class, long.class);
    static final MethodHandle TO_HALF = later(Float.class, "floatToFloat16", short.class, float.class);
    static final MethodHandle FROM_HALF = later(Float.class, "float16ToFloat", float.class, short.class);

    /** Overflows and NaNs come late, as each turns its intrinsic off. */
    static void singleInstructions(int length, int offset) throws Throwable {
        long a = random.nextLong(), b = EDGES[length % EDGES.length] ^ (offset > 4 ? random.nextLong() : 0);
        add((int) COMPRESS_INT.invokeExact((int) a, (int) b) + 3L * (int) EXPAND_INT.invokeExact((int) a, (int) b));
        add((long) COMPRESS_LONG.invokeExact(a, b) + 3 * (long) EXPAND_LONG.invokeExact(a, b));
        add(Math.signum(REALS[length % REALS.length]) + 3 * Math.signum((float) REALS[length % REALS.length]));
        double x = REALS[length % REALS.length], y = REALS[(length / 12 + offset) % REALS.length];
        for (double value : new double[] {Math.min(x, y), Math.max(x, y), Math.min((float) x, (float) y), Math.max((float) x, (float) y)})
            add(value);
        boolean isLate = length > 80;
        add((short) TO_HALF.invokeExact(isLate ? Float.intBitsToFloat((int) b) : Math.scalb((short) a / 3f, length - 60)));
        add(Float.floatToRawIntBits((float) FROM_HALF.invokeExact((short) (isLate ? a : a & ~0x400))));
        if (!isLate) {
            a >>= 50;
            b >>= 50;
        }
        for (int kind = 0; kind < 6; kind++)
            try {
                add(kind == 0 ? Math.addExact(a, b) : kind == 1 ? Math.subtractExact(a, b) : kind == 2 ? Math.multiplyExact(a, b)
                        : kind == 3 ? Math.addExact((int) a, (int) b) : kind == 4 ? Math.subtractExact((int) a, (int) b)
                        : Math.multiplyExact((int) a, (int) b));
            } catch (ArithmeticException e) {
                add(e.getMessage());
            }
        long edge = isLate ? Long.MAX_VALUE + (a & 1) : a;
        int narrowEdge = isLate ? Integer.MAX_VALUE + ((int) b & 1) : (int) b;
        for (int kind = 0; kind < 6; kind++)
            try {
                add(kind == 0 ? Math.incrementExact(edge) : kind == 1 ? Math.decrementExact(edge) : kind == 2 ? Math.negateExact(edge)
                        : kind == 3 ? Math.incrementExact(narrowEdge) : kind == 4 ? Math.decrementExact(narrowEdge)
                        : Math.negateExact(narrowEdge));
            } catch (ArithmeticException e) {
                add(e.getMessage());
            }
    }

    static void objects(int i, int j) {
        Class<?> type = TYPES[i % TYPES.length], other = TYPES[j % TYPES.length];
        Object value = new Object[] {"text", 1, new int[i], new String[j], null}[i % 5];
        add(type.isInstance(value));
        add(type.isAssignableFrom(other));
        add((type.isArray() ? 1 : 0) + (type.isPrimitive() ? 2 : 0) + (type.isInterface() ? 4 : 0) + (type.isHidden() ? 8 : 0));
        add(Array.newInstance(type, i).getClass().getComponentType() == type);
        add(value == null ? System.identityHashCode(value) == 0 : value.getClass() == String.class);
        if (type.isInstance(value)) add(type.cast(value) == value);
        add(Objects.checkIndex(j, i + j + 1));
        add(Objects.checkIndex((long) j << 32, (i + j + 1L) << 32));
        add(int[].class.getComponentType() == type);
        add(type.hashCode() == System.identityHashCode(type));
        add(new WeakReference<Object>(type).refersTo(other));
        add(new WeakReference<Object>(type).get() == other);
        add(new PhantomReference<Object>(type, null).refersTo(other));
        add(Thread.currentThread().getName());
        long before = System.nanoTime();
        VarHandle.acquireFence();
        VarHandle.releaseFence();
        VarHandle.fullFence();
        Thread.onSpinWait();
        Reference.reachabilityFence(value);
        add(System.nanoTime() >= before);
    }

    static final MethodHandle COPY_UNLESS_EMPTY = copyUnlessEmpty();

    static MethodHandle copyUnlessEmpty() {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            return MethodHandles.guardWithTest(lookup.findVirtual(String.class, "isEmpty", MethodType.methodType(boolean.class)),
                MethodHandles.identity(String.class), lookup.findConstructor(String.class, MethodType.methodType(void.class, String.class)));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    @SuppressWarnings("removal")
    static void handles(int length, int offset) throws Throwable {
        String text = "a".repeat(offset), copy = (String) COPY_UNLESS_EMPTY.invokeExact(text);
        add(copy + (copy == text));
        add(AccessController.doPrivileged((PrivilegedAction<Integer>) () -> length));
        if (Runtime.version().feature() >= 25) return; // It keeps no contexts.
        AccessControlContext context = new AccessControlContext(AccessController.getContext(), (current, assigned) -> current);
        add(AccessController.doPrivileged((PrivilegedAction<Boolean>) () ->
            AccessController.getContext().getDomainCombiner() == context.getDomainCombiner(), context));
    }

    /** Through reflection, because JDK 17 has neither these threads nor scoped values. */
    static void virtualThreads(int length, int offset) throws Exception {
        if (Runtime.version().feature() < 21 || offset > 0) return;
        Class<?> type = Class.forName("java.lang.ScopedValue");
        Object key = type.getMethod("newInstance").invoke(null);
        Object binding = type.getMethod("where", type, Object.class).invoke(null, key, length);
        Runnable reader = () -> {
            for (int i = 0; i < 3; i++) {
                Thread.yield();
                Thread.currentThread().interrupt();
                add(Thread.interrupted());
                for (int park = 0; park < 2; park++) LockSupport.parkNanos(1); // The interrupt has left a permit.
                add((int) (Integer) call(type, "get", key));
            }
        };
        Runnable binder = () -> call(binding.getClass(), "run", binding, reader);
        ((Thread) call(Thread.class, "startVirtualThread", null, binder)).join();
    }

    static Object call(Class<?> type, String name, Object receiver, Runnable... task) {
        try {
            return task.length == 0 ? type.getMethod(name).invoke(receiver)
                    : type.getMethod(name, Runnable.class).invoke(receiver, task[0]);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void atomics(int length, int offset) {
        int[] ints = {length, offset};
        long[] longs = {length, offset};
        Object[] objects = {"a", "b"};
        add((boolean) INTS.compareAndSet(ints, 0, offset, 7));
        add((int) INTS.getAndAdd(ints, 1, length) + 3 * (int) INTS.getAndSet(ints, 0, -1) + (int) INTS.getAcquire(ints, 1));
        add((long) LONGS.compareAndExchange(longs, 1, (long) length, 9L) + (long) LONGS.getAndAdd(longs, 1, 1L << 40) + longs[1]);
        add((boolean) OBJECTS.compareAndSet(objects, length & 1, "a", "c"));
        add((String) OBJECTS.getAndSet(objects, offset & 1, "d") + objects[0] + objects[1]);
        ByteBuffer buffer = length % 2 == 0 ? ByteBuffer.allocate(32) : ByteBuffer.allocateDirect(32);
        buffer.order(length % 4 < 2 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN).putLong(offset, random.nextLong());
        add(buffer.getInt(offset + 1) + buffer.getShort(offset + 3) + buffer.getChar(offset + 2) + buffer.get(offset + 7));
    }

    /** Unsafe's accessors, for one type of element and in every access mode. */
    static void accessModes(int length, int offset) throws Throwable {
        if (length >= 16) return;
        Object[] values = {(byte) -offset, (short) (-999 * offset), (char) (9999 * offset), -offset << 20,
            (long) -offset << 40, offset / -3f, offset / -3.0, "abcdefghi".substring(offset).intern()};
        Object value = values[length % 8];
        Class<?> type = MethodType.methodType(value.getClass()).unwrap().returnType();
        Object array = Array.newInstance(type, 3);
        VarHandle elements = MethodHandles.arrayElementVarHandle(array.getClass());
        for (VarHandle.AccessMode mode : VarHandle.AccessMode.values()) {
            if (!elements.isAccessModeSupported(mode)) continue;
            List<Object> arguments = new ArrayList<>(List.of(array, 1));
            int count = elements.accessModeType(mode).parameterCount();
            if (count == 4) arguments.add(Array.get(array, length / 8));
            if (count > 2) arguments.add(value);
            add(String.valueOf(elements.toMethodHandle(mode).invokeWithArguments(arguments)));
            for (int i = 0; i < 3; i++) add(String.valueOf(Array.get(array, i)));
        }
    }

    static void copies(int length, int offset) {
        byte[] a = bytes(length + 9), b = a.clone();
        System.arraycopy(a, offset, a, 4, length);
        add(a);
        add(Arrays.mismatch(a, offset, offset + length, b, offset, offset + length));
        long[] longs = random.longs(length + 9).toArray(), copy = longs.clone();
        System.arraycopy(longs, 4, longs, offset, length);
        add(Arrays.hashCode(longs) + Arrays.mismatch(longs, copy));
        Object[] mixed = new Object[length + 9];
        Arrays.setAll(mixed, i -> "s" + i);
        String[] strings = new String[length + 9];
        System.arraycopy(mixed, offset, strings, 1, length);
        add(Arrays.hashCode(strings));
    }

    static void hashes(int length, int offset) {
        byte[] bytes = bytes(length + offset);
        char[] chars = new char[length];
        short[] shorts = new short[length];
        for (int i = 0; i < length; i++) chars[i] = (char) (shorts[i] = (short) random.nextInt());
        add(Arrays.hashCode(offset == 0 ? null : bytes) + 3L * Arrays.hashCode(chars) + 5L * Arrays.hashCode(shorts));
        add(Arrays.hashCode(random.ints(length).toArray()));
        add(new String(bytes, StandardCharsets.ISO_8859_1).hashCode() + 3L * new String(chars).hashCode());
    }

    /** Finds a change or a pattern at every distance from the start and from the end. */
    static void searches(int length, int offset) {
        for (String filler : new String[] {"a", "\u0161"}) {
            String before = filler.repeat(length + offset), after = filler.repeat(random.nextInt(LONGEST));
            String middle = "x" + "\u00e9".repeat(offset * offset / 2) + (length % 2 == 0 ? "y" : "\u0179");
            String text = before + "xay" + middle + after, other = before + "xay" + middle.replace('x', '\u00f8') + after;
            add(text.indexOf(middle) + 999 * text.indexOf(middle, offset) + 999999 * other.indexOf(middle));
            add(text.indexOf('y', offset) + 999 * text.indexOf(0x178) + 999999 * text.indexOf(-offset - 1));
            add(new StringBuilder(text).indexOf(after + "z", offset) + 999 * text.indexOf("a", offset));
            add(text.compareTo(other) + 99999 * before.compareTo(text));
            add(text.equals(other) || !before.equals(text.substring(0, length + offset)));
            char[] a = text.toCharArray(), b = new char[a.length + offset];
            other.getChars(offset, a.length, b, 2 * offset);
            add(Arrays.mismatch(a, offset, a.length, b, 2 * offset, b.length) + Arrays.hashCode(b));
        }
    }

    static void strings(int length, int offset) {
        char[] chars = new char[length + offset];
        for (int i = 0; i < chars.length; i++) chars[i] = (char) ('a' + random.nextInt(3));
        String plain = new String(chars, offset, length);
        if (length > 0) chars[offset + random.nextInt(length)] = "b\u00e9\u20ac".charAt(offset % 3);
        String text = new String(chars, offset, length);
        add(text.equals(plain));
        add(text.compareTo(plain) + 99 * plain.compareTo(text + "a") + text.hashCode());
        add(text.indexOf('\u00e9') + 99 * text.indexOf('c', offset) + 9999 * plain.indexOf("abca".substring(offset % 4), offset));
        add(new String(text.toCharArray()) + new StringBuilder(text).append('\u20ac').substring(0, length));
        for (Charset charset : List.of(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII)) {
            add(new String(text.getBytes(charset), charset));
            add(charset.encode(CharBuffer.wrap(chars, offset, length)).hashCode());
        }
    }

    static void digests(int length, int offset) throws Exception {
        byte[] data = bytes(4 * length + offset);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            checksum.update(data, 0, offset);
            checksum.update(length);
            checksum.update(data, offset, 4 * length - Math.min(length, offset));
            checksum.update(ByteBuffer.allocateDirect(data.length).put(data).position(offset));
            if (length == LONGEST) checksum.update(ALL_ONES, offset, ALL_ONES.length - offset);
            add(checksum.getValue());
        }
        MessageDigest digest = MessageDigest.getInstance(List.of("SHA-256", "SHA-512", "SHA-224", "SHA-384", "SHA-1", "MD5").get(length % 6));
        digest.update(data, 0, offset);
        digest.update(data, offset, 3 * length);
        add(digest.digest());
    }

    /** Feeds the cipher in two parts. The output lies before its input, on it or after it, in the same array. */
    static void crypt(Cipher cipher, int length, int offset) throws Exception {
        byte[] data = bytes(length + 64);
        int split = length * offset / 8, shift = 20 * (offset % 3);
        int done = cipher.update(data.clone(), 20, split, data, shift);
        add(cipher.doFinal(data, 20 + split, length - split, data, shift + done));
        add(data);
    }

    static void ciphers(int length, int offset) throws Exception {
        if (length % 4 != 1) return;
        SecretKeySpec key = new SecretKeySpec(bytes(16 + 8 * (length % 3)), "AES");
        String mode = List.of("GCM", "CTR", "CBC", "ECB", "CTR", "CBC", "ECB").get(length % 7);
        byte[] start = bytes(16);
        if (offset == 4) Arrays.fill(start, length % 9, 16, (byte) -1); // The counter carries, or wraps.
        Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
        cipher.init(mode.equals("GCM") || random.nextBoolean() ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE, key,
            mode.equals("GCM") ? new GCMParameterSpec(128, start, 0, 12) : mode.equals("ECB") ? null : new IvParameterSpec(start));
        crypt(cipher, mode.endsWith("C") || mode.endsWith("B") ? length / 4 * 16 : 5 * length + offset, offset);
        if (length % 5 == 0) {
            cipher = Cipher.getInstance("DES/CTR/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(bytes(8), "DES"), new IvParameterSpec(bytes(8)));
            crypt(cipher, length, offset);
        }
        cipher = Cipher.getInstance("ChaCha20-Poly1305");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(bytes(32), "ChaCha20"), new IvParameterSpec(bytes(12)));
        cipher.updateAAD(ALL_ONES, 0, length);
        crypt(cipher, length > 90 ? 1100 : length, offset);
    }

    /** Keys and signatures follow from the seed. Decapsulation is reached through reflection, as JDK 17 lacks it. */
    static void lattices(int length, int offset) throws Exception {
        if (Runtime.version().feature() < 25 || length % 50 != 0 || offset > 1) return;
        SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG");
        seeded.setSeed(bytes(8));
        KeyPairGenerator generator = KeyPairGenerator.getInstance("ML-DSA");
        generator.initialize(new NamedParameterSpec("ML-DSA-44"), seeded);
        KeyPair keys = generator.generateKeyPair();
        Signature signer = Signature.getInstance("ML-DSA");
        signer.initSign(keys.getPrivate(), seeded);
        byte[] signature = signer.sign();
        signer.initVerify(keys.getPublic());
        add(signature);
        add(signer.verify(signature));
        generator = KeyPairGenerator.getInstance("ML-KEM");
        generator.initialize(new NamedParameterSpec("ML-KEM-768"), seeded);
        keys = generator.generateKeyPair();
        add(keys.getPublic().getEncoded());
        Object kem = Class.forName("javax.crypto.KEM").getMethod("getInstance", String.class).invoke(null, "ML-KEM");
        Object opener = kem.getClass().getMethod("newDecapsulator", PrivateKey.class).invoke(kem, keys.getPrivate());
        Object sealer = kem.getClass().getMethod("newEncapsulator", PublicKey.class, SecureRandom.class).invoke(kem, keys.getPublic(), seeded);
        Object sealed = sealer.getClass().getMethod("encapsulate").invoke(sealer);
        byte[] message = (byte[]) sealed.getClass().getMethod("encapsulation").invoke(sealed);
        add(message);
        add(((Key) opener.getClass().getMethod("decapsulate", byte[].class).invoke(opener, message)).getEncoded());
    }

    static void base64(int length, int offset) {
        int kind = offset % 3;
        byte[] text = List.of(Base64.getEncoder(), Base64.getUrlEncoder().withoutPadding(), Base64.getMimeEncoder()).get(kind).encode(bytes(2 * length + offset));
        add(text);
        if (offset > 5) text[random.nextInt(text.length)] = (byte) random.nextInt();
        byte[] output = offset == 3 ? text : new byte[text.length];
        try {
            add(List.of(Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder()).get(kind).decode(text, output));
        } catch (IllegalArgumentException e) {
            add(e.getMessage());
        }
        add(output);
    }

    static void bigIntegers(int length, int offset) {
        BigInteger a = new BigInteger(24 * length + offset, random), b = new BigInteger(32 * offset + 40, random);
        add(a.multiply(b).hashCode() + a.pow(2).hashCode());
        add(a.shiftLeft(length + offset).hashCode() + a.shiftRight(length + offset).hashCode());
        BigInteger allOnes = BigInteger.ONE.shiftLeft(32 * (length % 12 + 1)).subtract(BigInteger.ONE);
        add(a.modPow(BigInteger.valueOf(23), offset % 2 == 0 ? allOnes : b.setBit(0)).hashCode());
        if (length == LONGEST && offset < 2) // Too long for the product's intrinsic.
            add(a.pow(7).modPow(BigInteger.TWO, new BigInteger(16_500, random).setBit(0)).hashCode());
    }

    static void stencil(int[] from, int[] to, int shift, int end) {
        for (int i = 1; i < end; i++) to[i + shift] = (from[i - 1] + 2 * from[i] * from[i + 1] ^ shift) >> 2;
    }

    static void axpy(double[] x, double[] y, double a, int start, int end) {
        for (int i = start; i < end; i++) y[i] = Math.sqrt(Math.abs(a)) + y[i] / 3 - a * x[i];
    }

    static void reductions(int[] ints, long[] longs, int start, int end) {
        int total = 5, least = 1 << 30, most = start;
        long parity = 3, all = -1;
        for (int i = start; i < end; i++) total += ints[i] >>> 1;
        for (int i = start; i < end; i++) least = Math.min(least, ints[i]);
        for (int i = start; i < end; i++) most = Math.max(ints[i], most);
        for (int i = start; i < end; i++) parity ^= longs[i] << 3;
        for (int i = start; i < end; i++) all &= longs[i] | ~(1L << 40);
        add(total + 3L * least + 5L * most + parity + all);
    }

    static void narrowLanes(byte[] bytes, char[] chars, float[] floats, int shift, int end) {
        for (int i = 0; i < end; i++) bytes[i + shift] = (byte) (bytes[i + 4] - shift);
        for (int i = 0; i < end; i++) chars[i] = (char) (chars[i + shift] * 31 + 40000);
        for (int i = 0; i < end; i++) floats[i] = floats[i] * 0.1f + end;
    }

    static void loops(int length, int offset) {
        int end = LONGEST - length, size = end + 10;
        int[] ints = random.ints(size).toArray(), others = new int[size];
        stencil(ints, length % 2 == 0 ? ints : others, offset, end);
        add(Arrays.hashCode(ints) + Arrays.hashCode(others));
        double[] x = random.doubles(size).toArray(), y = length % 2 == 0 ? x : x.clone();
        axpy(x, y, 0.3, offset, end);
        add(Arrays.hashCode(y));
        reductions(ints, random.longs(size).toArray(), offset, end);
        byte[] bytes = bytes(size);
        char[] chars = new char[size];
        float[] floats = new float[size];
        Arrays.fill(chars, offset, size, (char) -offset);
        Arrays.fill(floats, offset, size, 1.5f);
        narrowLanes(bytes, chars, floats, offset, end);
        add(Arrays.hashCode(bytes) + Arrays.hashCode(chars) + Arrays.hashCode(floats));
    }

    static int find(int[] ints, int wanted, int start) {
        for (int i = start; i < ints.length; i++) if (ints[i] == wanted) return i;
        return -1;
    }

    static long counting(int start, int end) {
        long total = 0;
        for (int i = start; i < end; i++) total = total * 3 + i;
        for (int i = end; i >= start && i != Integer.MIN_VALUE; i--) total = total * 5 + i;
        for (int i = start; i <= end && i >= start; i += 3) total = total * 7 + i;
        int up = start, down = end;
        while (up < end) up++;
        while (down > start) down--;
        return total + up + 3L * down;
    }

    static void tally(byte[] bytes, int[] counts, int start) {
        int older = 0, old = 1;
        for (int i = start; i < bytes.length; i++) {
            int next = older + counts[bytes[i] & 127]++;
            older = old;
            old = bytes[i] == 0 ? -next : next;
        }
        for (int i = bytes.length - 1; i > start; i -= 2) {
            if (bytes[i] == 1) add(Integer.toString(i));
            bytes[i] += bytes[i - 1];
        }
        add(older + 3L * old);
    }

    static void unrolledLoops(int length, int offset) {
        int turns = LONGEST - length;
        int[] ints = random.ints(turns + 10).toArray(), counts = new int[length == LONGEST - 9 ? 120 : 128];
        add(find(ints, ints[ints.length - 1 - offset], 1) + 999 * find(ints, 0, offset));
        add(counting(offset, turns) + counting(Integer.MIN_VALUE, Integer.MIN_VALUE + turns));
        add(counting(Integer.MAX_VALUE - offset - turns, Integer.MAX_VALUE - offset));
        byte[] bytes = bytes(2 * turns + 10);
        try {
            tally(bytes, counts, offset);
        } catch (ArrayIndexOutOfBoundsException e) {
            add(e.getMessage());
        }
        add(Arrays.hashCode(bytes) + 3L * Arrays.hashCode(counts));
    }

    /** What the intrinsics leave to the Java code. These come last, as each one turns its intrinsic off. */
    static void refusals(int length, int offset) {
        Object[] mixed = {"a", offset % 2 == 0 ? "b" : 2, "c"};
        String[] strings = new String[3];
        for (Runnable attempt : List.<Runnable>of(() -> System.arraycopy(mixed, 0, strings, 0, 3),
                 () -> System.arraycopy(new int[4], offset - 2, new int[4], 0, length % 6 - 1),
                 () -> System.arraycopy(new int[4], 0, offset > 4 ? null : new long[4], 0, 1),
                 () -> Array.newInstance(offset > 6 ? void.class : String.class, length - 3),
                 () -> String.class.cast(mixed[1]), () -> Objects.checkIndex(offset - 1, length - 1),
                 () -> stencil(new int[LONGEST], new int[LONGEST], offset - 3, length + 5)))
            try {
                attempt.run();
            } catch (RuntimeException e) {
                add(e.toString());
            }
        add(Arrays.hashCode(strings));
    }

    static void run(String name, Section section) throws Throwable {
        for (int round = 0; round < 3; round++)
            for (int length = 0; length <= LONGEST; length++)
                for (int offset = round % 2; offset < 9; offset += 2) section.run(length, offset);
        System.out.println(name + " " + sum);
        sum = 0;
    }

    static List<String> results(String flags) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(List.of(flags.split(" ")));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Intrinsics", "work"));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        List<String> lines = process.inputReader().lines().toList();
        if (process.waitFor() != 0) throw new AssertionError(flags + ": " + lines);
        return lines;
    }

    /** Takes the lines of one kind out of the output of PrintIntrinsics. */
    static Set<String> take(List<String> lines, String prefix) {
        Set<String> names = new TreeSet<>();
        for (String line : lines) if (line.startsWith(prefix)) names.add(line.substring(prefix.length()));
        lines.removeIf(line -> line.startsWith(prefix));
        return names;
    }

    public static void main(String[] args) throws Throwable {
        if (args.length > 0) {
            run("numbers", Intrinsics::numbers);
            run("small calls", Intrinsics::smallCalls);
            run("single instructions", Intrinsics::singleInstructions);
            run("objects", Intrinsics::objects);
            run("handles", Intrinsics::handles);
            run("virtual threads", Intrinsics::virtualThreads);
            run("atomics", Intrinsics::atomics);
            run("access modes", Intrinsics::accessModes);
            run("loops", Intrinsics::loops);
            run("unrolled loops", Intrinsics::unrolledLoops);
            run("copies", Intrinsics::copies);
            run("hashes", Intrinsics::hashes);
            run("searches", Intrinsics::searches);
            run("strings", Intrinsics::strings);
            run("digests", Intrinsics::digests);
            run("ciphers", Intrinsics::ciphers);
            run("lattices", Intrinsics::lattices);
            run("base64", Intrinsics::base64);
            run("big integers", Intrinsics::bigIntegers);
            run("refusals", Intrinsics::refusals);
            return;
        }
        List<String> expected = results("-Xint");
        String early = "-Xbatch -XX:CompileThreshold=2 -XX:OptimizeThreshold=16 -XX:+VerifyIR";
        for (String flags : List.of(early + " -XX:+PrintIntrinsics", early + " -XX:-UseCpuFeatures")) {
            List<String> found = new ArrayList<>(results(flags));
            take(found, "intrinsic unsupported: "); // By this processor.
            Set<String> missed = take(found, "intrinsic known: ");
            if (Runtime.version().feature() == 21) missed.removeIf(name -> name.contains("Continuation.")); // It never pins.
            if (Arrays.stream(Reference.class.getDeclaredMethods()).noneMatch(method -> method.getName().equals("get0")))
                missed.removeIf(name -> name.contains("Reference.get0")); // It came with an update.
            missed.removeIf(name -> name.contains("VectorSupport.")); // They have a probe of their own.
            boolean wasListed = missed.removeAll(take(found, "intrinsic used: "));
            if (flags.endsWith("Intrinsics") && (!wasListed || !missed.isEmpty())) throw new AssertionError("not reached: " + missed);
            if (!found.equals(expected)) throw new AssertionError(flags + ": " + found + ", not " + expected);
        }
        System.out.println("ok Intrinsics");
    }
}
