/** Its pairs are allocated in `make`, and first escape in `keep`, where compiled code may put the allocation. */
public class MovedAllocation {
    record Pair(Object left, Object right) {}

    static Object kept;
    static int count;

    static Pair make(int i) {
        return new Pair(new byte[i & 7], "right");
    }

    static void keep(Pair pair) {
        count++;
        kept = pair;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 20_000_000; i++) keep(make(i));
    }
}
