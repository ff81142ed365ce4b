import java.lang.invoke.MethodHandles;
import java.util.function.IntUnaryOperator;

/** Work for the tests of the compiler's policies and flags. */
public class Compiled {
    Compiled next;
    int value = 1;

    static int valueOf(Compiled link) { return link == null ? 0 : link.value; }

    public static class Step implements IntUnaryOperator {
        @Override
        public int applyAsInt(int x) { return x < 0 ? -x : x + 1; }
    }

    static int callCopies(int count, MethodHandles.Lookup.ClassOption... options) throws Exception {
        byte[] bytes = Compiled.class.getResourceAsStream("Compiled$Step.class").readAllBytes();
        int x = 0;
        for (int copy = 0; copy < count; copy++) {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true, options).lookupClass();
            IntUnaryOperator step = (IntUnaryOperator) type.getConstructor().newInstance();
            for (int i = 0; i < 300; i++) x = step.applyAsInt(x);
        }
        System.gc();
        return x;
    }

    public static void main(String[] args) throws Exception {
        int sum = 0;
        Compiled link = new Compiled();
        switch (args[0]) {
            case "late-null" -> {
                for (int i = 0; i < 200_000; i++) sum += valueOf(i < 100_000 ? link : link.next);
            }
            case "kept-copies" -> sum = callCopies(1500, MethodHandles.Lookup.ClassOption.STRONG);
            default -> sum = callCopies(20);
        }
        System.out.println("sum " + sum);
    }
}
