/** Runs one of two paths of a hot loop nearly always, as the argument says, until a line comes on standard input. */
public class Drift {
    static long sum;

    /** Too large for profiling code to inline, and with nothing at which its code could stop. */
    static int mix(int x) {
        x = (x & 1) == 0 ? x * 31 + (x >>> 3) : x * 17 ^ x >>> 5;
        return (x & 2) == 0 ? x * 13 + (x >>> 7) : x * 11 ^ x >>> 9;
    }

    static int stir(int x, int depth) {
        return depth == 0 ? x : stir(x * 31 + 7, depth - 1) ^ x;
    }

    static void spin(int rare, int turns) {
        for (int i = 0; i < turns; i++) sum += mix(i) + ((i & 1023) == 0 == (rare == 0) ? stir(i, 20) : i);
    }

    public static void main(String[] args) throws java.io.IOException {
        int rare = Integer.parseInt(args[0]);
        for (int i = 0; i < 2000; i++) spin(rare, 1025);
        while (args.length > 1 && System.in.available() == 0) spin(rare, 100_000_000);
    }
}
