import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.StringTokenizer;
import java.util.UUID;

/** Building, cutting and recoding text, short and long. */
final class Texts {
    static String[] words = Inputs.words(1, 2000, Inputs.LATIN), greek = Inputs.words(2, 2000, Inputs.GREEK);
    static String[] lines = Inputs.text(3, 2000, Inputs.LATIN).split("\n");
    static String book = Inputs.text(4, 20_000, Inputs.LATIN), copy = new String(book.toCharArray());
    static String greekBook = Inputs.text(5, 20_000, Inputs.GREEK);
    static long[] numbers = Inputs.longs(6, 2000);

    @Bench
    static long concatenation() {
        long sum = 0;
        for (int i = 1; i < words.length; i++) {
            String path = "/users/" + words[i] + "/items/" + i + '?' + words[i - 1];
            Support.sink = path;
            sum += path.length();
        }
        return sum;
    }

    @Bench
    static long wideConcatenation() {
        long sum = 0;
        for (int i = 0; i < words.length; i++) {
            String label = words[i] + ": " + greek[i] + " (" + i + ')';
            Support.sink = label;
            sum += label.length();
        }
        return sum;
    }

    @Bench
    static long longBuilder() {
        StringBuilder json = new StringBuilder();
        for (int i = 0; i < words.length; i++) {
            json.append("{\"name\":\"").append(words[i]).append("\",\"id\":").append(i);
            json.append('}').append(',');
        }
        return json.toString().length();
    }

    @Bench
    static long substringKeys() {
        long sum = 0;
        for (String line : lines)
            for (int start = 0, end; (end = line.indexOf(' ', start)) >= 0; start = end + 1)
                sum += line.substring(start, end).hashCode();
        return sum;
    }

    @Bench
    static long charArrays() {
        long sum = 0;
        for (int i = 0; i < words.length; i++) {
            char[] chars = (i % 4 == 0 ? greek : words)[i].toCharArray();
            chars[0]++;
            sum += new String(chars).length();
        }
        return sum;
    }

    @Bench
    static long prefixesAndCase() {
        long sum = 0;
        for (int i = 1; i < words.length; i++) {
            String word = words[i], other = words[i - 1];
            if (word.startsWith("e") || word.endsWith("ta") || word.equalsIgnoreCase(other)) sum++;
            if (word.contains("an")) sum += word.compareToIgnoreCase(other);
            sum += word.toLowerCase(Locale.ROOT).strip().length();
        }
        return sum;
    }

    @Bench
    static long stringSwitch() {
        long sum = 0;
        for (String word : words)
            sum += switch (word.substring(0, 2)) {
                case "ee", "et", "ta" -> 1;
                case "an", "in", "on" -> 2;
                default -> 3;
            };
        return sum;
    }

    @Bench
    static long characterClasses() {
        long sum = 0;
        for (String line : lines)
            for (int i = 0; i < line.length(); i++) {
                char c = line.charAt(i);
                if (Character.isWhitespace(c) || Character.isDigit(c) || Character.isUpperCase(c)) sum += i;
                if (Character.isLowerCase(c)) sum++;
            }
        return sum;
    }

    @Bench
    static long integersToText() {
        long sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            String text = Long.toString(numbers[i] >> i), other = Integer.toString((int) numbers[i] >> i);
            Support.sink = i % 2 == 0 ? text : other;
            sum += text.length() + other.length();
        }
        return sum;
    }

    @Bench
    static long longScans() {
        return (book.equals(copy) ? 1 : 0) + book.compareTo(copy) + book.indexOf('!') + book.indexOf("teatime")
                + greekBook.indexOf('!') + greekBook.indexOf("αβγδε");
    }

    @Bench
    static long longRecoding() {
        return new String(book.getBytes(UTF_8), UTF_8).length() + new String(book.toCharArray()).length()
                + new String(greekBook.toCharArray()).length() + book.getBytes(ISO_8859_1).length;
    }

    @Bench
    static long tokensAndJoiner() {
        long sum = 0;
        for (String line : lines) {
            StringJoiner joiner = new StringJoiner(", ", "[", "]");
            for (StringTokenizer tokens = new StringTokenizer(line); tokens.hasMoreTokens(); ) joiner.add(tokens.nextToken());
            sum += joiner.toString().length();
        }
        return sum;
    }

    @Bench
    static long identifiersAndAmounts() {
        DecimalFormat format = new DecimalFormat("#,##0.00", DecimalFormatSymbols.getInstance(Locale.ROOT));
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            sum += UUID.fromString(new UUID(numbers[i], numbers[i + 1]).toString()).hashCode();
            sum += format.format(numbers[i] % 100_000_000 / 100.0).length() + Long.toHexString(numbers[i]).length();
        }
        return sum;
    }
}
