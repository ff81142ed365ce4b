import java.io.ByteArrayOutputStream;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Defines the class in the deflated file args[0] as if it came from the URL args[1], then inflates it in odd ways. */
public class Unpacker extends ClassLoader {
    static byte[] drain(Inflater inflater, int step, boolean isDirect) throws DataFormatException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] part = new byte[step];
        ByteBuffer direct = ByteBuffer.allocateDirect(step);
        while (!inflater.finished()) {
            int count = isDirect && all.size() > 0 ? inflater.inflate(direct.clear()) : inflater.inflate(part);
            if (isDirect && all.size() > 0) direct.flip().get(part, 0, count);
            if (count == 0 && inflater.needsInput()) break;
            all.write(part, 0, count);
        }
        return all.toByteArray();
    }

    static void show(Inflater inflater, byte[] input, int step, boolean isDirect) {
        inflater.reset();
        inflater.setInput(input);
        try {
            byte[] output = drain(inflater, step, isDirect);
            System.out.println(Arrays.hashCode(output) + " " + inflater.finished() + " " + inflater.getRemaining() + " "
                    + inflater.getBytesRead() + " " + inflater.getBytesWritten() + " " + inflater.inflate(new byte[9]));
        } catch (DataFormatException e) {
            System.out.println(e);
        }
    }

    /** Prints what can be seen after each call. `twist` is what happens after the second. */
    static void trace(byte[] input, int piece, int[] steps, String twist) {
        Inflater inflater = new Inflater(true);
        StringBuilder seen = new StringBuilder();
        try {
            for (int call = 0, given = 0; !inflater.finished() && call < 500; call++) {
                if (inflater.needsInput() && given < input.length) {
                    inflater.setInput(input, given, Math.min(piece, input.length - given));
                    given += piece;
                }
                byte[] part = new byte[steps[Math.min(call, steps.length - 1)]];
                seen.append(inflater.inflate(part) + " " + Arrays.hashCode(part) + " " + inflater.getBytesRead() + " "
                        + inflater.getRemaining() + " " + inflater.getAdler() + ";");
                if (call == 1 && twist.equals("dictionary")) inflater.setDictionary(new byte[40_000]);
                if (call == 1 && twist.equals("other input")) inflater.setInput(new byte[inflater.getRemaining()]);
            }
        } catch (DataFormatException e) {
            seen.append(e);
        }
        inflater.end();
        System.out.println(piece + " " + Arrays.toString(steps) + " " + twist + " " + seen.toString().hashCode());
    }

    public static void main(String[] args) throws Exception {
        byte[] deflated = Files.readAllBytes(Path.of(args[0]));
        Inflater inflater = new Inflater(true);
        inflater.setInput(deflated);
        byte[] bytes = drain(inflater, 1024, false);
        ProtectionDomain domain = new ProtectionDomain(new CodeSource(new URL(args[1]), (Certificate[]) null), null);
        try {
            System.out.println(new Unpacker().defineClass(null, bytes, 0, bytes.length, domain).getName());
        } catch (ClassFormatError e) {
            System.out.println(e);
        }
        Inflater[] unfinished = new Inflater[Integer.getInteger("unfinished", 0)];
        for (int i = 0; i < unfinished.length; i++) {
            unfinished[i] = new Inflater(true);
            unfinished[i].setInput(deflated);
            unfinished[i].inflate(new byte[1024]);
        }
        for (Inflater each : unfinished) each.end();
        for (int step : new int[] {1, bytes.length - 1, bytes.length, 1 << 20}) {
            show(inflater, deflated, step, false);
            show(inflater, deflated, step, true);
        }
        inflater.reset();
        inflater.setInput(deflated);
        inflater.inflate(new byte[100]); // This stream is given up.
        show(inflater, Arrays.copyOf(deflated, deflated.length - 5), 500, false);
        show(inflater, Arrays.copyOf(deflated, deflated.length + 5), 500, false);
        show(new Inflater(), deflated, 500, false);
        inflater.end();
        for (int piece : new int[] {1 << 20, 8192, 9000})
            for (int[] steps : new int[][] {{1024}, {0, 1024, 2048, 0, 4096}, {1024, 1024, 700}, {8192}, {1 << 20}})
                trace(deflated, piece, steps, "");
        for (String twist : new String[] {"dictionary", "other input"}) trace(deflated, 1 << 20, new int[] {1024}, twist);
    }
}
