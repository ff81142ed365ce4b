// Compiled code does not make an exception that its handler drops, yet takes the same handler as the interpreter, and
// any exception that the program can see is whole.
//
// flags: -Xmx32m -Xbatch -XX:CompileThreshold=2 -XX:OptimizeThreshold=50 -XX:+VerifyIR
// exit: 0
// limit: 60

public class UnusedExceptions {
    static final int KINDS = 6;
    static final Object LOCK = new Object();
    static int[] none;
    static Object sink = "text";
    static int finished;

    static int fail(int kind, int zero) {
        if (kind == 0) return 1 / zero;
        if (kind == 1) return none.length;
        if (kind == 2) return (new int[zero])[0];
        return failByType(kind, zero);
    }

    static int failByType(int kind, int zero) {
        if (kind == 3) return (Integer) sink;
        if (kind == 4) ((Object[]) new Integer[1])[0] = sink;
        return new long[zero - 1].length;
    }

    static int byOwnClass(int kind, int zero) {
        int step = 10;
        try {
            step = 20;
            return fail(kind, zero);
        } catch (IllegalStateException | StringIndexOutOfBoundsException | Error e) {
            return -1;
        } catch (ArithmeticException e) {
            return step;
        } catch (NullPointerException e) {
            return step + 1;
        } catch (IndexOutOfBoundsException e) {
            return step + 2;
        } catch (ClassCastException e) {
            return step + 3;
        } catch (ArrayStoreException e) {
            return step + 4;
        } catch (NegativeArraySizeException e) {
            return step + 5;
        }
    }

    static synchronized int locked(int zero) { return 1 / zero; }

    static void throughCleanup(int zero) {
        try {
            locked(zero);
        } catch (Throwable e) {
            finished++;
        }
        try {
            synchronized (LOCK) {
                try {
                    finished += 1 / zero;
                } finally {
                    finished++;
                }
            }
        } catch (Exception e) {
            finished++;
        }
    }

    static RuntimeException kept(int kind, int zero) {
        try {
            fail(kind, zero);
            return null;
        } catch (RuntimeException e) {
            return e;
        }
    }

    static void require(boolean holds, Object what) {
        if (!holds) throw new AssertionError(what);
    }

    public static void main(String[] args) {
        int zero = args.length;
        String[] texts = new String[KINDS];
        for (int i = 0; i < 6000; i++) {
            int kind = i % KINDS;
            require(byOwnClass(kind, zero) == 20 + kind, kind);
            throughCleanup(zero);
            require(finished == 3 * (i + 1) && !Thread.holdsLock(LOCK) && !Thread.holdsLock(UnusedExceptions.class), i);
            RuntimeException e = kept(kind, zero);
            String text = e + " at " + e.getStackTrace()[0];
            if (i < KINDS) texts[kind] = text;
            require(text.equals(texts[kind]), text);
        }
        long free = Runtime.getRuntime().freeMemory();
        int changes = 0;
        for (int i = 0; i < 200_000; i++) {
            try {
                finished += i % zero;
            } catch (ArithmeticException e) {
                finished--;
            }
            if (i % 1000 == 0 && free != (free = Runtime.getRuntime().freeMemory())) changes++;
        }
        require(changes < 20 || System.getProperty("java.vm.info").contains("interpreted"), changes);
        System.out.println("ok UnusedExceptions");
    }
}
