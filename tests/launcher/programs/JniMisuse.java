/** Loads the library that its first argument names, and makes the misuse that its second does. */
public class JniMisuse {
    static int shared;
    int own;

    void take(double number, String text) {}

    static void fail() {
        throw new IllegalStateException();
    }

    native void misuse(String name);

    public static void main(String[] args) {
        System.load(args[0]);
        new JniMisuse().misuse(args[1]);
        System.out.println("done");
    }
}
