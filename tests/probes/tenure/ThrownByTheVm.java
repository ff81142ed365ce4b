// What the VM itself throws has HotSpot's message, and a stack trace that starts where it was thrown.
//
// flags: -Xmx32m
// exit: 0
// limit: 60

import java.util.Objects;

public class ThrownByTheVm {
    interface Action {
        void run() throws Exception;
    }

    static class Custom extends RuntimeException {
        Custom() {
            super("custom");
        }

        @Override
        public Throwable fillInStackTrace() {
            return super.fillInStackTrace();
        }
    }

    static int zero;
    static int[] missing;
    static Object sink;

    public static void main(String[] args) throws Exception {
        fullHeap();
        instructions();
        arrayCopies();
        traces();
        System.out.println("ok ThrownByTheVm");
    }

    static void instructions() {
        expect("ArithmeticException: / by zero", () -> zero %= zero);
        expect("ArrayIndexOutOfBoundsException: Index -1 out of bounds for length 2", () -> (new long[2])[zero - 1]++);
        expect("NegativeArraySizeException: -3", () -> sink = new int[zero][zero - 3]);
        expect("OutOfMemoryError: Requested array size exceeds VM limit", () -> sink = new byte[Integer.MAX_VALUE]);
        expect("OutOfMemoryError: Java heap space", () -> sink = new long[1 << 28]);
        expect("ArrayStoreException: [I", () -> ((Object[]) new String[1])[0] = new int[0]);
        expect("ClassCastException: class [I cannot be cast to class java.lang.String ([I and java.lang.String are in "
               + "module java.base of loader 'bootstrap')", () -> sink = (String) (Object) new int[0]);
        expect("CloneNotSupportedException: ThrownByTheVm", () -> new ThrownByTheVm().clone());
        expect("NullPointerException: Cannot load from int array because \"ThrownByTheVm.missing\" is null",
               () -> zero = missing[0]);
        expect("NullPointerException", () -> {
            throw new NullPointerException();
        });
        expect("NullPointerException", () -> System.arraycopy(missing, 0, missing, 0, 0));
    }

    static void arrayCopies() {
        int[] ints = new int[3];
        Object[] objects = {"a", null, 1};
        String[] strings = {"x", "y", "z"};
        String store = "ArrayStoreException: arraycopy: ", index = "ArrayIndexOutOfBoundsException: arraycopy: ";
        expectCopy(store + "source type java.lang.String is not an array", "", 0, "", 0, 0);
        expectCopy(store + "destination type java.lang.String is not an array", ints, 0, "", 0, 0);
        expectCopy(store + "type mismatch: can not copy int[] into float[]", ints, 0, new float[1], 0, 0);
        expectCopy(store + "type mismatch: can not copy object array[] into int[]", objects, 0, ints, 0, 0);
        expectCopy(store + "type mismatch: can not copy int[] into object array[]", ints, 0, objects, 0, 0);
        expectCopy(store + "type mismatch: can not copy java.lang.String[] into java.lang.Long[]", strings, 0,
                   new Long[1], 0, 1);
        expectCopy(store + "element type mismatch: can not cast one of the elements of java.lang.Object[] to the type "
                   + "of the destination array, java.lang.String", objects, 0, strings, 0, 3);
        same("a null z", String.join(" ", strings));
        expectCopy(index + "source index -1 out of bounds for int[3]", ints, -1, ints, 0, 0);
        expectCopy(index + "destination index -1 out of bounds for object array[3]", objects, 0, objects, -1, 0);
        expectCopy(index + "length -1 is negative", ints, 0, ints, 0, -1);
        expectCopy(index + "last source index 2147483649 out of bounds for int[3]", ints, 2, ints, 0,
                Integer.MAX_VALUE);
        expectCopy(index + "last destination index 4 out of bounds for int[3]", ints, 0, ints, 4, 0);
    }

    static void traces() {
        same("traces", new Custom().getStackTrace()[0].getMethodName());
        StackTraceElement[] trace = thrownBy(() -> System.arraycopy("", 0, "", 0, 0)).getStackTrace();
        same("java.base/java.lang.System.arraycopy(Native Method)", trace[0].toString());
        same("ThrownByTheVm.java", trace[1].getFileName());
        same("app", trace[1].getClassLoaderName());
        same("thrownBy", trace[2].getMethodName()); // The lambda's hidden class is left out.
        trace = thrownBy(ThrownByTheVm::recurse).getStackTrace();
        same(1024, trace.length);
        same("recurse", trace[0].getMethodName());
    }

    static void recurse() {
        recurse();
    }

    /** Even with no room left for the error itself, it says where it was thrown. */
    static void fullHeap() {
        Object[] chain = null;
        try {
            while (true) chain = new Object[] {chain};
        } catch (OutOfMemoryError e) {
            chain = null;
            same("fullHeap", e.getStackTrace()[0].getMethodName());
        }
    }

    static Throwable thrownBy(Action action) {
        try {
            action.run();
        } catch (Throwable e) {
            return e;
        }
        throw new AssertionError("nothing was thrown");
    }

    static void expect(String text, Action action) {
        same("java.lang." + text, thrownBy(action).toString());
    }

    static void expectCopy(String text, Object from, int fromIndex, Object to, int toIndex, int count) {
        expect(text, () -> System.arraycopy(from, fromIndex, to, toIndex, count));
    }

    static void same(Object expected, Object found) {
        if (!Objects.equals(expected, found)) throw new AssertionError("expected " + expected + ", found " + found);
    }
}
