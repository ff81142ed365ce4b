// Compiled methods that have never made a call check no stack limit. If each of a long chain traps into the
// interpreter, and that calls the next, the chain still ends in StackOverflowError.
//
// flags: -Xbatch -XX:CompileThreshold=2
// exit: 0
// limit: 60

import java.lang.invoke.MethodHandles;
import java.util.function.IntUnaryOperator;

public class OverflowInTraps {
    public static class Link implements IntUnaryOperator {
        final IntUnaryOperator next;

        public Link(IntUnaryOperator next) { this.next = next; }

        public int applyAsInt(int sign) {
            return sign < 0 ? next.applyAsInt(sign) + 1 : 0;
        }
    }

    static int endless(int sign) { return endless(sign) + 1; }

    static IntUnaryOperator chain(int length) throws Exception {
        byte[] bytes = OverflowInTraps.class.getResourceAsStream("OverflowInTraps$Link.class").readAllBytes();
        IntUnaryOperator first = OverflowInTraps::endless;
        for (int i = 0; i < length; i++) {
            Class<?> copy = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            first = (IntUnaryOperator) copy.getConstructors()[0].newInstance(first);
            for (int call = 0; call < 5; call++) first.applyAsInt(0);
        }
        return first;
    }

    static boolean hasOverflowed;

    public static void main(String[] args) throws Exception {
        IntUnaryOperator chain = chain(2000);
        Thread small = new Thread(null, () -> {
            try {
                chain.applyAsInt(-1);
            } catch (StackOverflowError e) {
                hasOverflowed = true;
            }
        }, "small", 140 << 10);
        small.start();
        small.join();
        if (!hasOverflowed) throw new AssertionError("no overflow");
        System.out.println("ok OverflowInTraps");
    }
}
