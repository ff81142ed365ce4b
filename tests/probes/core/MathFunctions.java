// Math's functions have Java's special cases, are exact where people count on it, and give the same bits by every route.
//
// flags: -Xbatch
// exit: 0
// limit: 60

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.function.DoubleUnaryOperator;

public class MathFunctions {
    static final double INFINITY = Double.POSITIVE_INFINITY;
    static final double[] SPECIAL = {0, -0.0, 1, -1, INFINITY, -INFINITY, Double.NaN, Double.longBitsToDouble(0x7ff0000000000001L)};
    static final double[] PLAIN = {0.5, -0.5, 2, -2, 3, -3, 0x1p53, -0x1p53, Double.MAX_VALUE};

    static void expect(double found, double expected, String what) {
        if (Double.compare(found, expected) != 0) throw new AssertionError(what + " is " + found + ", not " + expected);
    }

    static void checkPower(double x, double y) { expect(Math.pow(x, y), StrictMath.pow(x, y), x + "^" + y); }

    static void checkRoutes(String name, DoubleUnaryOperator direct, DoubleUnaryOperator strict) throws Throwable {
        Method method = Math.class.getMethod(name, double.class);
        MethodHandle handle = MethodHandles.lookup().unreflect(method);
        double[] first = new double[200];
        for (int i = 0; i < 50 * first.length; i++) {
            double x = i % first.length * 0.37, found = direct.applyAsDouble(x), near = strict.applyAsDouble(x);
            if (i < first.length) first[i] = found;
            expect(found, first[i % first.length], name);
            expect((double) handle.invokeExact(x), found, name);
            expect((Double) method.invoke(null, x), found, name);
            if (Math.abs(found - near) > 2 * Math.ulp(near)) throw new AssertionError(name + "(" + x + ") is " + found);
        }
        for (double x : SPECIAL) if (Math.abs(x) != 1) expect(direct.applyAsDouble(x), strict.applyAsDouble(x), name + "(" + x + ")");
    }

    public static void main(String[] args) throws Throwable {
        for (int n = -22; n <= 22; n++) expect(Math.pow(10, n), Double.parseDouble("1e" + n), "10^" + n);
        for (int n = 0; n <= 22; n++) expect(Math.log10(Double.parseDouble("1e" + n)), n, "log10(1e" + n + ")");
        expect(Math.exp(1), Math.E, "exp(1)");
        expect(Math.log(Math.E), 1, "log(E)");
        expect(StrictMath.exp(1), 0x1.5bf0a8b14576ap1, "StrictMath.exp(1)");
        for (double special : SPECIAL) {
            for (double other : SPECIAL) checkPower(special, other);
            for (double plain : PLAIN) checkPower(special, plain);
            for (double plain : PLAIN) checkPower(plain, special);
        }
        checkPower(-2, 0.5);
        checkRoutes("sin", x -> Math.sin(x), StrictMath::sin);
        checkRoutes("cos", x -> Math.cos(x), StrictMath::cos);
        checkRoutes("tan", x -> Math.tan(x), StrictMath::tan);
        checkRoutes("exp", x -> Math.exp(x), StrictMath::exp);
        checkRoutes("log", x -> Math.log(x), StrictMath::log);
        checkRoutes("log10", x -> Math.log10(x), StrictMath::log10);
        System.out.println("ok MathFunctions");
    }
}
