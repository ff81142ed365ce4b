// Runs some of Debuggee's methods until they are compiled and stored.
public class Warm {
    static void finish(int total) {
        System.out.println(total);
    }

    public static void main(String[] args) {
        int total = 0;
        for (int i = 0; i < 2000; i++) {
            Debuggee.locals(3, 4, "text");
            Debuggee.throwing(0);
            total += Debuggee.sum(10);
        }
        finish(total);
    }
}
