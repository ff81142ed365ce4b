// Long copies, fills, checksums, ciphers, sorts and searches give the right results beside collections, before and after their
// callers have been compiled for long inputs. And a safepoint can begin and end in the middle of one.
//
// flags: -Xmx400m -Xmn8m -Xbatch -XX:CompileThreshold=100 -XX:OptimizeThreshold=400
// exit: 0
// limit: 120

import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import sun.misc.Unsafe;

public class LongWork {
    static final int LONG = 5 << 20, PIECE = 1 << 16, HUGE = 64 << 20;
    static volatile Object sink;

    /** Whether it comes out right for this input. */
    interface Check {
        boolean holds(byte[] input) throws Exception;
    }

    static Check checksum(Checksum sum) {
        return input -> {
            sum.reset();
            for (int at = 0; at < input.length; at += PIECE) sum.update(input, at, Math.min(PIECE, input.length - at));
            long expected = sum.getValue();
            sum.reset();
            sum.update(input, 0, input.length);
            return sum.getValue() == expected;
        };
    }

    static Check digest(MessageDigest digest) {
        return input -> {
            for (int at = 0; at < input.length; at += PIECE) digest.update(input, at, Math.min(PIECE, input.length - at));
            return Arrays.equals(digest.digest(), digest.digest(input));
        };
    }

    static Check cipher(String mode) throws Exception {
        Cipher there = Cipher.getInstance("AES/" + mode + "/NoPadding"), back = Cipher.getInstance(there.getAlgorithm());
        IvParameterSpec vector = mode.equals("ECB") ? null : new IvParameterSpec(new byte[16]);
        there.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"), vector);
        back.init(Cipher.DECRYPT_MODE, new SecretKeySpec(new byte[16], "AES"), vector);
        return input -> {
            byte[] expected = new byte[input.length];
            for (int at = 0; at < input.length; at += PIECE) {
                there.update(input, at, Math.min(PIECE, input.length - at), expected, at);
            }
            there.doFinal();
            return Arrays.equals(there.doFinal(input), expected) && Arrays.equals(back.doFinal(expected), input);
        };
    }

    /** The input has only small letters. `rare` goes near its end, and `other` is nowhere. */
    static Check text(char rare, char other) {
        return input -> {
            char[] chars = new String(input, StandardCharsets.ISO_8859_1).toCharArray();
            int place = chars.length - 9, hash = 0;
            chars[1] = (char) (rare + 1);
            chars[place] = rare;
            for (char c : chars) hash = 31 * hash + c;
            String text = new String(chars), same = new String(chars);
            chars[place]++;
            String later = new String(chars);
            return text.indexOf(rare) == place && text.indexOf(other) < 0 && text.lastIndexOf(rare + 1) == 1
                && text.indexOf(text.substring(place - 2, place + 3)) == place - 2 && text.indexOf("z" + other) < 0
                && text.equals(same) && !text.equals(later) && text.compareTo(later) == -1 && text.hashCode() == hash
                && new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).equals(text);
        };
    }

    static boolean arrays(byte[] input) {
        byte[] copy = input.clone(), zeros = new byte[input.length];
        int last = input.length - 1, hash = 1;
        for (byte b : input) hash = 31 * hash + b;
        copy[last] = 0;
        for (byte b : zeros) if (b != 0) return false;
        System.arraycopy(input, 0, zeros, 1, last);
        return Arrays.mismatch(input, copy) == last && Arrays.hashCode(input) == hash
            && Arrays.equals(zeros, 1, last + 1, input, 0, last)
            && Arrays.equals(Base64.getDecoder().decode(Base64.getEncoder().encode(input)), input);
    }

    static boolean references(byte[] input) {
        Object[] all = new Object[input.length / 4];
        for (Object element : all) if (element != null) return false;
        for (int i = 0; i < all.length; i += 7) all[i] = i;
        Object[] copy = all.clone();
        Integer[] narrow = Arrays.copyOf(all, all.length, Integer[].class);
        System.arraycopy(all, 0, all, 1, all.length - 1);
        all[0] = null;
        for (int i = 0; i < all.length - 1; i++) {
            if (copy[i] != all[i + 1] || narrow[i] != copy[i] || i % 7 == 0 && narrow[i] != i) return false;
        }
        return true;
    }

    static boolean sorting(byte[] input) {
        int[] numbers = new int[input.length / 16];
        long sum = 0;
        for (int i = 0; i < numbers.length; i++) sum += numbers[i] = i * 0x9e3779b9;
        Arrays.sort(numbers);
        for (int i = 0; i < numbers.length; i++) {
            if (i > 0 && numbers[i - 1] > numbers[i]) return false;
            sum -= numbers[i];
        }
        return sum == 0;
    }

    static byte[] letters(int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) bytes[i] = (byte) ('a' + (i * 0x9e3779b9 >>> 16) % 26);
        return bytes;
    }

    static Thread daemon(Runnable body) {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void checkResults() throws Exception {
        Map<String, Check> checks = new LinkedHashMap<>();
        for (Checksum sum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) checks.put(sum.getClass().getName(), checksum(sum));
        for (String name : new String[] {"MD5", "SHA-256"}) checks.put(name, digest(MessageDigest.getInstance(name)));
        for (String mode : new String[] {"ECB", "CBC", "CTR"}) checks.put(mode, cipher(mode));
        checks.put("Latin-1", text('\u00e0', '#'));
        checks.put("UTF-16", text('\u0410', '\u0500'));
        checks.put("arrays", LongWork::arrays);
        checks.put("references", LongWork::references);
        checks.put("sorting", LongWork::sorting);
        byte[] small = letters(256), large = letters(LONG);
        Thread collector = daemon(() -> {
            try {
                for (; ; Thread.sleep(2)) for (int i = 0; i < 40; i++) sink = new byte[100_000];
            } catch (InterruptedException e) {
                sink = null;
            }
        });
        for (Map.Entry<String, Check> check : checks.entrySet()) {
            for (int call = 1; call <= 3000; call++) {
                if (!check.getValue().holds(call % 1000 == 0 ? large : small)) throw new AssertionError(check.getKey() + " " + call);
            }
        }
        collector.interrupt();
    }

    /** `work` stores its argument from the start to the end, and `read` tells what is at so many eighths. */
    static void checkSafepointWithin(String name, IntConsumer work, IntUnaryOperator read) throws InterruptedException {
        Thread worker = daemon(() -> {
            for (int round = 1; !Thread.interrupted(); round++) work.accept(round % 100);
        });
        for (int tries = 0; ; tries++) {
            if (tries == 5000) throw new AssertionError("each safepoint waited for the " + name);
            int value = read.applyAsInt(1);
            boolean isUnderWay = read.applyAsInt(7) != value;
            Thread.getAllStackTraces();
            if (isUnderWay && read.applyAsInt(7) != value && read.applyAsInt(1) == value) break;
            Thread.sleep(1);
        }
        worker.interrupt();
        worker.join();
    }

    /** `join` is compiled for short texts first. It adds one character. */
    static void checkSafepointWithin(String name, ToIntFunction<String> join) throws InterruptedException {
        for (int i = 0; i < 5000; i++) join.applyAsInt("short");
        String text = "x".repeat(HUGE / 4);
        Thread worker = daemon(() -> {
            while (!Thread.interrupted()) if (join.applyAsInt(text) != text.length() + 1) throw new AssertionError(name);
        });
        for (int tries = 0; !Arrays.toString(worker.getStackTrace()).contains("getBytes"); tries++) {
            if (tries == 5000) throw new AssertionError("each safepoint waited for the " + name);
            Thread.sleep(1);
        }
        worker.interrupt();
        worker.join();
    }

    public static void main(String[] args) throws Exception {
        checkResults();
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        byte[] from = new byte[HUGE], to = new byte[HUGE];
        IntUnaryOperator read = eighths -> unsafe.getByteVolatile(to, Unsafe.ARRAY_BYTE_BASE_OFFSET + (long) HUGE / 8 * eighths);
        checkSafepointWithin("fill", value -> unsafe.setMemory(to, Unsafe.ARRAY_BYTE_BASE_OFFSET, HUGE, (byte) value), read);
        checkSafepointWithin("copy", value -> {
            from[HUGE / 8] = from[HUGE / 8 * 7] = (byte) value;
            System.arraycopy(from, 0, to, 0, HUGE);
        }, read);
        Integer[] source = new Integer[HUGE / 4], target = new Integer[HUGE / 4];
        target[HUGE / 32] = target[HUGE / 32 * 7] = 0;
        checkSafepointWithin("copy of references", value -> {
            source[HUGE / 32] = source[HUGE / 32 * 7] = value;
            System.arraycopy(source, 0, target, 0, source.length);
        }, eighths -> target[HUGE / 32 * eighths]);
        checkSafepointWithin("concatenation", text -> (text + "!").length());
        StringBuilder builder = new StringBuilder(HUGE / 2).append('!');
        checkSafepointWithin("appending", text -> {
            builder.setLength(1);
            return builder.append(text).length();
        });
        System.out.println("ok LongWork");
    }
}
