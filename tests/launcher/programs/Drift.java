/** Runs one of two paths of a hot loop nearly always, as the argument says, until a line comes on standard input. */
public class Drift {
    static long sum;

    static void spin(int rare, int turns) {
        for (int i = 0; i < turns; i++) sum += (i & 1023) == 0 == (rare == 0) ? Long.hashCode(sum) : i;
    }

    public static void main(String[] args) throws java.io.IOException {
        int rare = Integer.parseInt(args[0]);
        for (int i = 0; i < 2000; i++) spin(rare, 1025);
        while (args.length > 1 && System.in.available() == 0) spin(rare, 100_000_000);
    }
}
