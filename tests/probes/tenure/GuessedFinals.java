// The hottest code takes the final fields of constant objects for constants, and still sees every store into one.
//
// flags: -Xmixed -Xbatch -XX:CompileThreshold=20 -XX:OptimizeThreshold=200 -XX:ReoptimizeThreshold=10
// exit: 0
// limit: 60

import java.lang.reflect.Field;
import java.util.function.IntUnaryOperator;

public class GuessedFinals {
    static final class Settings {
        final int divisor;
        final long offset;
        final IntUnaryOperator step;
        final Settings next;

        Settings(int divisor, long offset, IntUnaryOperator step, Settings next) {
            this.divisor = divisor;
            this.offset = offset;
            this.step = step;
            this.next = next;
        }
    }

    static final Settings SETTINGS = new Settings(3, 1L << 40, i -> i + 1, new Settings(5, 0, null, null));

    static long compute(int i) {
        return i < 0 ? 0 : SETTINGS.step.applyAsInt(i) / SETTINGS.divisor + SETTINGS.offset + SETTINGS.next.divisor;
    }

    static void expect(String field, Object value, long result) throws ReflectiveOperationException {
        Field found = Settings.class.getDeclaredField(field);
        found.setAccessible(true);
        found.set(SETTINGS, value);
        for (int i = 0; i < 30_000; i++) if (compute(29) != result) throw new AssertionError(field + " at " + i);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        expect("divisor", 3, (1L << 40) + 15);
        expect("divisor", 10, (1L << 40) + 8);
        expect("offset", 100L, 108);
        expect("step", (IntUnaryOperator) i -> i * 10, 134);
        expect("next", new Settings(-1, 0, null, null), 128);
        System.out.println("ok GuessedFinals");
    }
}
