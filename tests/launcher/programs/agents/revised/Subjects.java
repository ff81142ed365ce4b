import java.util.function.IntSupplier;

/** The second version: other results, other constants, and methods in another order. */
class Subjects {}

interface Defaulted {
    default int inherited() { return 2; }
}

class Leaf implements Defaulted {
    static int state;

    static int fail(String text) { return Integer.parseInt("12" + text); }

    static String during(Runnable action) { return "new"; }

    static long spin(IntSupplier goesOn) { return 0; }

    int virtual() { return 2; }

    static int fixed() { return 2; }

    static IntSupplier lambda() { return () -> 2; }
}

record Names(java.util.List<Long> names) {}

@Label(value = "new class", numbers = {3, 4})
class Annotated {
    @Deprecated(since = "now")
    @Label(value = "new method", numbers = 1L << 50)
    void method(@Label("new parameter") int parameter) { System.out.println("more constants"); }
}
