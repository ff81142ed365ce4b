import java.lang.annotation.*;
import java.util.function.IntSupplier;

/** The first version of the classes that Scenarios changes. revised/ has the second. */
class Subjects {}

@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD, ElementType.PARAMETER, ElementType.TYPE_USE})
@interface Label {
    String value();

    long[] numbers() default {};
}

interface Defaulted {
    default int inherited() { return 1; }
}

class Leaf implements Defaulted {
    static int state;

    static int fixed() { return 1; }

    int virtual() { return 1; }

    static IntSupplier lambda() { return () -> 1; }

    static String during(Runnable action) {
        Object kept = new int[] {7};
        action.run();
        System.gc();
        return "old " + ((int[]) kept)[0] + " calls " + fixed();
    }

    static long spin(IntSupplier goesOn) {
        long turns = 0;
        while (goesOn.getAsInt() != 0) turns += fixed();
        return -turns;
    }

    static int fail(String text) { return text.length(); }
}

@Label("old class")
class Annotated {
    @Label(value = "old method", numbers = 1L << 40)
    void method(@Label("old parameter") int parameter) {}
}

class Heir extends Annotated {}

record Names(java.util.List<String> names) {}

class Greeting {
    static String text() { return "a-b-c"; }
}

class Wrapped {
    static native int answer();
}
