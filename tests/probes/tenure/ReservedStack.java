// A lock's method that meets the end of the stack finishes its work, and StackOverflowError is thrown when it returns
// (JEP 270). That error comes only then, and never later.
//
// flags: -Xbatch -Xss256k
// exit: 0
// limit: 60

import java.util.concurrent.locks.ReentrantLock;

public class ReservedStack {
    static final ReentrantLock LOCK = new ReentrantLock();
    static final StackOverflowError[] ERRORS = new StackOverflowError[100_000];
    static int errors, returns, levelsLeft;

    /** Locks once at each of the deepest levels. */
    static void dive() {
        try {
            dive();
        } catch (StackOverflowError e) {
            levelsLeft = 100;
        }
        if (levelsLeft-- <= 0) return;
        try {
            LOCK.lock();
            returns++;
        } catch (StackOverflowError e) {
            ERRORS[errors++] = e;
        }
    }

    static int round() {
        errors = returns = 0;
        dive();
        int delayed = 0;
        for (int i = 0; i < errors; i++) if (String.valueOf(ERRORS[i].getMessage()).startsWith("Delayed")) delayed++;
        int held = LOCK.getHoldCount();
        if (held != returns + delayed) throw new AssertionError(held + " holds after " + returns + " returns and " + delayed + " delays");
        for (; held > 0; held--) LOCK.unlock();
        return delayed;
    }

    public static void main(String[] args) {
        int delayed = 0;
        for (int i = 0; i < 30; i++) {
            delayed += round();
            for (int turn = 0; turn < i * i * 10; turn++) {
                LOCK.lock();
                LOCK.unlock();
            }
        }
        if (delayed == 0) throw new AssertionError("no error was delayed");
        System.out.println("ok ReservedStack");
    }
}
