// Entering nested loops from the inside gives the compiler a graph without proper loops. It must still cope with a
// loop there that it has just proved unreachable, in which a value depends on nothing but itself.
//
// flags: -Xbatch -XX:CompileThreshold=10 -XX:OptimizeThreshold=0
// exit: 0
// limit: 60

public class DeadLoopAfterReplacement {
    static int nested(int size) {
        int bits = size;
        for (int outer = 0; outer < size; outer++) {
            for (int middle = 0; middle < size; middle++) {
                for (int inner = 0; inner < 200; inner++) bits += inner;
                if (middle == size - 2) break; // A second way into the cycle of the two outer loops.
                if (bits > middle && bits < middle)
                    for (int never = 0; never < size; never++) bits &= 0xff0;
            }
        }
        return bits;
    }

    public static void main(String[] args) {
        int found = nested(30);
        if (found != 30 + 30 * 29 * 19900) throw new AssertionError(found);
        System.out.println("ok DeadLoopAfterReplacement");
    }
}
