import java.io.RandomAccessFile;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

/** Prints what hot code makes of everything that may differ between two runs. Properties choose what else it does. */
public class Hot {
    static final long FACTOR = Long.getLong("factor", 3);
    static final String WORD = System.getProperty("word", "plain");
    static final boolean IS_ODD = Boolean.getBoolean("odd");
    static final Base SHAPE = IS_ODD ? new Base() : new Derived();
    static final String FOLDER = System.getProperty("user.dir");
    static final String SECRET = System.getenv().getOrDefault("SECRET", "0123456789abcdef");
    static final long SECRET_NUMBER = Long.parseUnsignedLong(SECRET, 16);
    static final int[] NUMBERS = new int[Integer.getInteger("numbers", 37)];
    static final Object[] KEPT = new Object[512];
    static final List<RandomAccessFile> OWN_FILES = new ArrayList<>();

    record Link(long value, Link next) {}

    static long measure(Base shape, Derived derived, int i) {
        return shape.area(i) + derived.height + Callee.value(i);
    }

    static long constants(int i) {
        long sum = i * FACTOR + WORD.charAt(i % WORD.length()) + FOLDER.length() + (IS_ODD ? 1 : 0);
        return sum + (SECRET_NUMBER ^ i) % 1009 + SECRET.charAt(i & 15) + SECRET.hashCode() % 7;
    }

    static long numbers(int i) {
        for (int k = 0; k < NUMBERS.length; k++) NUMBERS[k] += i + k;
        return NUMBERS[i % NUMBERS.length] + Long.bitCount(i * 77L) + Integer.numberOfLeadingZeros(i);
    }

    /** Stores young objects in an old array, which only the right barrier keeps alive. */
    static long links(int i) {
        Link old = (Link) KEPT[i % KEPT.length];
        KEPT[i % KEPT.length] = new Link(i, new Link(new byte[200 + i % 3].length, null));
        return old == null ? 0 : old.value() + old.next().value();
    }

    static long work(int rounds) {
        Derived derived = new Derived();
        LongUnaryOperator mix = value -> value * 31 + FACTOR;
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum = mix.applyAsLong(sum) + measure(SHAPE, derived, i) + constants(i) + numbers(i) + links(i);
            sum += (WORD + i).length();
        }
        return sum;
    }

    static void await() throws Exception {
        System.out.println("ready");
        System.in.read();
    }

    /** Closes the cache's descriptors, and opens files that take their numbers. */
    static void takeDescriptors() throws Exception {
        String holder = Runtime.version().feature() >= 21 ? "UnixFileDispatcherImpl" : "FileDispatcherImpl";
        Method close = Class.forName("sun.nio.ch." + holder).getDeclaredMethod("closeIntFD", int.class);
        close.setAccessible(true);
        List<Integer> taken = new ArrayList<>();
        for (int number = 3; number < 32; number++) {
            Path link = Path.of("/proc/self/fd/" + number);
            if (!Files.isSymbolicLink(link)) continue;
            String name = Files.readSymbolicLink(link).toString();
            if (name.matches(".*[.](tenure-cache|archive|records)")) taken.add(number);
        }
        for (int number : taken) close.invoke(null, number);
        for (int i = 0; i < 8; i++) {
            Path file = Files.writeString(Files.createTempFile(Path.of("."), "own", ""), "own");
            OWN_FILES.add(new RandomAccessFile(file.toFile(), "rw"));
        }
        System.out.println(Class.forName("java.text.MessageFormat")); // From pages that are still closed.
    }

    public static void main(String[] arguments) throws Exception {
        if (Boolean.getBoolean("announce")) System.out.println("ready");
        if (Boolean.getBoolean("close")) takeDescriptors();
        if (System.getProperty("lock") != null) {
            OWN_FILES.add(new RandomAccessFile(System.getProperty("lock"), "rw"));
            OWN_FILES.get(0).getChannel().lock();
        }
        long sum;
        try {
            sum = Checked.widen(7);
        } catch (VerifyError | NoClassDefFoundError error) {
            System.out.println(error.getClass().getName());
            return;
        }
        sum += work(Integer.getInteger("rounds", 20_000));
        if (Boolean.getBoolean("retransform")) Patcher.retransform();
        sum += work(2_000) + Generator.run(Integer.getInteger("first", 0), Integer.getInteger("classes", 1), SECRET);
        if (Boolean.getBoolean("serve")) await();
        System.out.println(sum + " " + String.format("%,.2f", 1234.5) + " " + "title".toUpperCase());
        try {
            Optional.empty().get();
        } catch (RuntimeException absent) {
            System.out.println(absent.getMessage());
        }
        for (var file : OWN_FILES) System.out.println(file.getFilePointer() + " " + file.readLine());
    }
}

class Base {
    int width = 5;

    long area(int i) {
        return (long) width * i;
    }
}

class Middle extends Base {}

class Derived extends Middle {
    int height = 9;
}

class Callee {
    static final int MARK = 0x51ab1e01;

    static long value(int i) {
        return i % 1000 + (long) MARK;
    }
}

/** Passes the verifier only if Leaf is a Base, and makes it load both. */
class Checked {
    static long widen(int i) {
        Base shape = i > 0 ? new Leaf() : new Base();
        return shape.area(i) + shape.area(i + 1) + shape.area(i + 2);
    }
}

class Leaf extends Base {}
