import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** Every choice that the generator makes. A seed gives the same choices on every run. */
final class Dice {
    record Choice<T>(int weight, Supplier<T> make) {}

    private final Random random;

    Dice(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong()); // Near seeds would start alike.
    }

    static <T> Choice<T> weigh(int weight, Supplier<T> make) {
        return new Choice<>(weight, make);
    }

    int between(int low, int high) {
        return low + random.nextInt(high - low + 1);
    }

    long anyLong() {
        return random.nextLong();
    }

    boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    /** One of the words of a text. */
    String word(String words) {
        return pick(List.of(words.split(" ")));
    }

    @SafeVarargs
    final <T> T choose(Choice<T>... choices) {
        int total = 0;
        for (Choice<T> choice : choices) total += choice.weight();
        int left = random.nextInt(total);
        for (Choice<T> choice : choices)
            if ((left -= choice.weight()) < 0) return choice.make().get();
        throw new AssertionError();
    }
}
