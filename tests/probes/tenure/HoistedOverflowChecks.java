// An overflow check that has moved out of its loop still fails where an operand has wrapped, although the result would
// fit if it had not.
//
// flags: -Xbatch -XX:CompileThreshold=50 -XX:OptimizeThreshold=400
// exit: 0
// limit: 60

import java.util.function.IntBinaryOperator;

public class HoistedOverflowChecks {
    static final int TURNS = 50;

    static int addToWrapped(int base, int other) {
        int sum = 0;
        for (int i = 0; i < TURNS; i++) sum += Math.addExact(base + i, other);
        return sum;
    }

    static int subtractWrapped(int base, int other) {
        int sum = 0;
        for (int i = 0; i < TURNS; i++) sum += Math.subtractExact(other, base + i);
        return sum;
    }

    static int addWrappedProduct(int factor, int other) {
        int sum = 0;
        for (int i = 0; i < TURNS; i++) sum += Math.addExact(other, i * factor);
        return sum;
    }

    static void expectOverflow(String name, IntBinaryOperator loop, int first, int second) {
        for (int i = 0; i < 2000; i++) loop.applyAsInt(i, 3);
        try {
            throw new AssertionError(name + " returned " + loop.applyAsInt(first, second));
        } catch (ArithmeticException expected) {
        }
    }

    public static void main(String[] args) {
        expectOverflow("addToWrapped", HoistedOverflowChecks::addToWrapped, Integer.MAX_VALUE - 10, -100);
        expectOverflow("subtractWrapped", HoistedOverflowChecks::subtractWrapped, Integer.MAX_VALUE - 10, 100);
        expectOverflow("addWrappedProduct", HoistedOverflowChecks::addWrappedProduct, 1 << 26, Integer.MIN_VALUE);
        System.out.println("ok HoistedOverflowChecks");
    }
}
