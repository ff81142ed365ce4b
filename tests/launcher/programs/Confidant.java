import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.LongAccumulator;

/** Hot methods that each read a number from outside by way of a static final. */
public class Confidant {
    static final int NUMBER = Integer.getInteger("number");
    static final LongAccumulator LARGEST = new LongAccumulator(Math::max, NUMBER);
    static final AtomicIntegerArray COUNTS = new AtomicIntegerArray(NUMBER);
    static long sum;

    static void number() { sum += NUMBER; }

    static void identity() { sum += LARGEST.getThenReset(); }

    static void length() { sum += COUNTS.length(); }

    public static void main(String[] args) {
        for (int i = 0; i < 20_000; i++) {
            number();
            identity();
            length();
        }
        System.out.println(sum);
    }
}
