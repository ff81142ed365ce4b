// MethodHandleProxies wraps a handle in an interface. From JDK 22 on, it defines a hidden class in a package of its own.
//
// flags:
// exit: 0
// limit: 30

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.util.function.IntBinaryOperator;

public class InterfaceInstances {
    public interface Chooser {
        int choose(int a, int b);

        default int atLeastZero(int value) {
            return choose(value, 0);
        }
    }

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    public static void main(String[] args) throws Exception {
        MethodHandle max = MethodHandles.lookup().findStatic(Math.class, "max", methodType(int.class, int.class, int.class));
        IntBinaryOperator operator = MethodHandleProxies.asInterfaceInstance(IntBinaryOperator.class, max);
        check(operator.applyAsInt(3, 8) == 8, "an interface of the JDK");
        Chooser chooser = MethodHandleProxies.asInterfaceInstance(Chooser.class, max);
        check(chooser.choose(5, 2) == 5 && chooser.atLeastZero(-4) == 0, "an interface of the program");
        check(MethodHandleProxies.wrapperInstanceTarget(chooser) == max, "the wrapped handle");
        check(MethodHandleProxies.wrapperInstanceType(chooser) == Chooser.class, "the wrapper's type");
        System.out.println("ok InterfaceInstances");
    }
}
