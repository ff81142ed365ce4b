import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.HexFormat;
import java.util.function.LongSupplier;

/** Makes classes at run time, with a secret in their constants, and under the protection domain of a real one. */
public class Generator extends ClassLoader {
    public static class Template implements LongSupplier {
        static long step(long sum, int i) {
            return sum * 3 + (i ^ 0x7e3a11c0ffee5a17L) + "template-secret!".charAt(i & 15) + "#00000000".hashCode();
        }

        static long repeat(int rounds) {
            LongSupplier constant = () -> 0x7e3a11c0ffee5a17L;
            long sum = 0;
            for (int i = 0; i < rounds; i++) sum = step(sum, i) + constant.getAsLong();
            return sum;
        }

        @Override
        public long getAsLong() {
            return repeat(20_000);
        }
    }

    static String raw(String hex) {
        return new String(HexFormat.of().parseHex(hex), StandardCharsets.ISO_8859_1);
    }

    static byte[] template() throws Exception {
        return Generator.class.getResourceAsStream("Generator$Template.class").readAllBytes();
    }

    /** Runs the template as it is, claiming that it came from the given URL. */
    public static void main(String[] arguments) throws Exception {
        var domain = new ProtectionDomain(new CodeSource(new URL(arguments[0]), (CodeSigner[]) null), null);
        byte[] bytes = template();
        Class<?> type = new Generator().defineClass(null, bytes, 0, bytes.length, domain);
        System.out.println(((LongSupplier) type.getConstructor().newInstance()).getAsLong());
    }

    /** Only the first one runs. */
    static long run(int first, int count, String secret) throws Exception {
        String text = new String(template(), StandardCharsets.ISO_8859_1)
                .replace("template-secret!", secret)
                .replace(raw("7e3a11c0ffee5a17"), raw(secret));
        long sum = 0;
        for (int number = first; number < first + count; number++) {
            byte[] bytes = text.replace("#00000000", "#" + HexFormat.of().toHexDigits(number))
                    .getBytes(StandardCharsets.ISO_8859_1);
            Class<?> type = new Generator().defineClass(null, bytes, 0, bytes.length, Hot.class.getProtectionDomain());
            LongSupplier made = (LongSupplier) type.getConstructor().newInstance();
            if (number == first) sum = made.getAsLong();
        }
        return sum;
    }
}
