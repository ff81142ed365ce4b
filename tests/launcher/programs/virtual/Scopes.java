import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Uses continuations as the JDK itself does not: nested, pinned by a count, and walked while they are parked. */
public class Scopes {
    static final ContinuationScope OUTER = new ContinuationScope("outer");
    static final ContinuationScope INNER = new ContinuationScope("inner");

    static void innermost() {
        Continuation.yield(INNER);
        Continuation.yield(OUTER);
        System.out.println("inner ends");
    }

    static void outermost() {
        Continuation inner = new Continuation(INNER, Scopes::innermost);
        while (!inner.isDone()) {
            inner.run();
            System.out.println("in outer");
        }
    }

    static void tryYield() {
        try {
            System.out.println(Continuation.isPinned(OUTER));
            Continuation.yield(OUTER);
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
    }

    static class Initializer {
        static {
            tryYield();
        }
    }

    static void pinned() {
        Continuation.pin();
        tryYield();
        Continuation.unpin();
        new Initializer();
        throw new ArithmeticException("passed up");
    }

    public static void main(String[] args) {
        Continuation outer = new Continuation(OUTER, Scopes::outermost);
        outer.run();
        List<String> own = new ArrayList<>();
        Arrays.stream(outer.getStackTrace())
                .filter(frame -> frame.getClassName().equals("Scopes"))
                .forEach(frame -> own.add(frame.getMethodName()));
        System.out.println(own);
        System.gc();
        outer.run();
        System.out.println(outer.isDone());
        try {
            new Continuation(OUTER, Scopes::pinned).run();
        } catch (ArithmeticException e) {
            System.out.println(e.getMessage());
        }
    }
}
