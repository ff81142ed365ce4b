// Compiled code compares, searches, hashes, copies and concatenates short strings and arrays as plain loops do.
//
// flags: -Xmx64m -Xbatch
// exit: 0
// limit: 120

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

public class ShortTexts {
    static final Random random = new Random(1);
    static final long[] NUMBERS = new long[4 * 19 + 4];
    static final int ROUNDS = 12_000;

    static void check(boolean holds, String what, Object first, Object second) {
        if (!holds) throw new AssertionError(Arrays.asList(what, first, second));
    }

    static String text(int length, boolean isWide) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) chars[i] = "\0aab\u00e9\u00ff".charAt(random.nextInt(random.nextInt(4) == 0 ? 6 : 3));
        if (isWide && length > 0) chars[random.nextInt(length)] = "\u0100\u0161\uff61".charAt(random.nextInt(3));
        return new String(chars);
    }

    /** The same but for one character or its end, as a rule. */
    static String relative(String text, boolean isWide) {
        char[] chars = Arrays.copyOf(text.toCharArray(), Math.max(0, text.length() + (random.nextInt(5) - 2) / 2));
        if (chars.length > 0 && random.nextInt(4) > 0) chars[random.nextInt(chars.length)] = text(1, isWide).charAt(0);
        return new String(chars);
    }

    static int order(String a, String b) {
        for (int i = 0; i < a.length() && i < b.length(); i++)
            if (a.charAt(i) != b.charAt(i)) return a.charAt(i) - b.charAt(i);
        return a.length() - b.length();
    }

    static void comparisons(String a, String b) {
        int order = order(a, b);
        check(a.compareTo(b) == order && a.equals(b) == (order == 0), "order", a, b);
        check(a.equals("aaa") == (order(a, "aaa") == 0) && "".equals(a) == a.isEmpty(), "constant", a, b);
    }

    static void searches(String text, char wanted, int from) {
        int first = -1, last = -1, pair = -1, hash = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == wanted && i >= from && first < 0) first = i;
            if (c == wanted && i <= from) last = i;
            if (i > Math.max(from, 0) && pair < 0 && c == 'b' && text.charAt(i - 1) == '\0') pair = i - 1;
            hash = 31 * hash + c;
        }
        check(text.indexOf(wanted, from) == first && text.lastIndexOf(wanted, from) == last, "char", text, from);
        check(text.indexOf("\0b", from) == pair && text.hashCode() == hash, "pair or hash", text, from);
        check(order(new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8), text) == 0, "UTF-8", text, 0);
    }

    static void copies(int from, int to, int count) {
        byte[] bytes = new byte[80];
        char[] chars = new char[80];
        long[] longs = new long[80];
        Object[] objects = new Object[80];
        for (int i = 0; i < 80; i++) objects[i] = (int) (longs[i] = chars[i] = (char) (bytes[i] = (byte) i));
        Integer[] some = Arrays.copyOfRange(objects, from, from + 2 * count, Integer[].class);
        Object[] longer = Arrays.copyOf(some, 2 * count + to);
        for (int i = 0; i < longer.length; i++)
            check(longer[i] == (i < some.length && from + i < 80 ? objects[from + i] : null), "copyOf", from, count);
        check(longer.getClass() == Integer[].class, "class", longer, 0);
        if (count == 3) {
            System.arraycopy(bytes, from, bytes, to, 3);
            System.arraycopy(chars, from, chars, to, 3);
            System.arraycopy(longs, from, longs, to, 3);
        } else if (count == 13) {
            System.arraycopy(bytes, from, bytes, to, 13);
            System.arraycopy(chars, from, chars, to, 13);
            System.arraycopy(longs, from, longs, to, 13);
        } else {
            System.arraycopy(bytes, from, bytes, to, count);
            System.arraycopy(chars, from, chars, to, count);
            System.arraycopy(longs, from, longs, to, count);
        }
        System.arraycopy(objects, from, objects, to, count);
        for (int i = 0; i < 80; i++) {
            int expected = i >= to && i < to + count ? i - to + from : i;
            if (bytes[i] != expected || chars[i] != expected || longs[i] != expected || (int) objects[i] != expected)
                check(false, "copy", from + " " + to, count);
        }
    }

    static String digits(long value) {
        char[] chars = new char[20];
        int start = 20;
        for (long rest = value; rest != 0 || start == 20; rest /= 10) chars[--start] = (char) ('0' + Math.abs(rest % 10));
        if (value < 0) chars[--start] = '-';
        return new String(chars, start, 20 - start);
    }

    /** It also compares the encodings, since equals does. */
    static void same(String found, String... parts) {
        char[] chars = new char[400];
        int length = 0;
        for (String part : parts)
            for (char c : (part == null ? "null" : part).toCharArray()) chars[length++] = c;
        check(found.equals(new String(chars, 0, length)), "concatenation", found, new String(chars, 0, length));
    }

    static String pair(String a, String b) { return a + b; }
    static String mixed(String a, char c, int i, long l) { return "<" + a + c + i + ", and a text of more than 32 bytes: " + l + "/>"; }
    static String converted(Object a, double d, boolean z, byte b) { return a + "=" + d + z + b; }
    static String wideText(String a, int i) { return i + "\u20ac" + a; }

    static void concatenations(String a, String b, char c, long number) {
        String whole = digits(number), low = digits((int) number), letter = String.valueOf(c);
        same(pair(a, b), a, b);
        same(mixed(a, c, (int) number, number), "<", a, letter, low, ", and a text of more than 32 bytes: ", whole, "/>");
        same(converted(b, 0.5, number < 0, (byte) number), b, "=0.5", number < 0 ? "true" : "false", digits((byte) number));
        same(wideText(a, (int) number), low, "\u20ac", a);
        same(Integer.toString((int) number), low);
        same(Long.toString(number), whole);
        StringBuilder builder = new StringBuilder(c % 40);
        for (int i = 0; i < 2; i++) builder.append(a).append((int) number).append("--").append(b).append(number);
        same(builder.toString(), a, low, "--", b, whole, a, low, "--", b, whole);
    }

    public static void main(String[] args) {
        int count = 0;
        for (long power = 1; count < 4 * 19; power *= 10)
            for (long number : new long[] {power, power - 1, -power, 1 - power}) NUMBERS[count++] = number;
        for (long number : new long[] {Long.MIN_VALUE, Long.MAX_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE}) NUMBERS[count++] = number;
        // The code is optimized for Latin-1 first, and then meets wide characters and nulls.
        for (int round = 0; round < 2 * ROUNDS; round++) {
            boolean isLate = round >= ROUNDS;
            String a = text(random.nextInt(round % 8 == 0 ? 70 : 20), isLate && random.nextBoolean());
            String b = relative(a, isLate && random.nextBoolean());
            char c = text(1, isLate && round % 3 == 0).charAt(0);
            comparisons(a, b);
            searches(a, round % 7 == 0 && a.length() < 32 ? (char) a.length() : c, random.nextInt(a.length() + 4) - 2);
            copies(random.nextInt(10), random.nextInt(10), random.nextInt(round % 2 == 0 ? 15 : 70));
            concatenations(isLate && round % 11 == 0 ? null : a, isLate && round % 13 == 0 ? null : b, c,
                    round % 2 == 0 ? NUMBERS[random.nextInt(count)] : random.nextLong() >> round);
        }
        System.out.println("ok ShortTexts");
    }
}
