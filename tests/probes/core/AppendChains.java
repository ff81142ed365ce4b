// A chain of appends gives the same string when it is compiled, also if the code that computes a part throws, takes a
// branch for the first time, or loads a class that invalidates the chain's own code.
//
// flags: -Xmx64m -Xbatch
// exit: 0
// limit: 120

public class AppendChains {
    static class Source {
        String next(int round) { return "s"; }
    }

    static class LateSource extends Source {
        @Override
        String next(int round) { return "late\u20ac"; }
    }

    record Label(String text) {
        @Override
        public String toString() { return text; }
    }

    static final int ROUNDS = 10_000;
    static Source source = new Source();
    static int calls;
    static Object leaked;

    static void same(String found, Object... parts) {
        String[] texts = new String[parts.length];
        for (int i = 0; i < parts.length; i++) texts[i] = String.valueOf(String.valueOf(parts[i]));
        if (!found.equals(String.join("", texts))) throw new AssertionError(found + ", not " + String.join("|", texts));
    }

    static String part(int round) {
        calls++;
        if (round == ROUNDS + 100) source = new LateSource();
        if (round == ROUNDS + 200) System.gc();
        if (round > 2 * ROUNDS && round % 10 == 0) throw new IllegalStateException();
        return source.next(round);
    }

    static String plain(String text, char c, int round) {
        return new StringBuilder().append("app.").append(text).append(c).append(round).append(-1L << round)
                .append(part(round)).append(round > ROUNDS + 300 ? "late" : "early").toString();
    }

    static String nested(String text, Object object, int round) {
        return new StringBuffer(text).append(round % 2 == 0)
                .append(new StringBuilder(round % 9).append(text + round).append(object).append(part(round)).toString()).toString();
    }

    static String alone(String text, int capacity) { return new StringBuilder(capacity).append(text).toString(); }
    static String started(String text) { return new StringBuilder(text).append('.').toString(); }

    /** These only look like chains. */
    static String either(boolean first) { return (first ? new StringBuilder("a") : new StringBuilder("b")).append(1).toString(); }
    static String leaking(String text) { return ((StringBuilder) (leaked = new StringBuilder().append(text))).append(2).toString(); }
    static String reversed(String text) { return new StringBuilder().append(text).append("ab").reverse().toString(); }

    static void refuses(Class<?> expected, Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            if (expected.isInstance(e)) return;
        }
        throw new AssertionError("no " + expected);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3 * ROUNDS; i++) {
            int round = i;
            boolean isLate = round > ROUNDS + 400;
            String text = isLate && round % 5 == 0 ? "\u0161" : "text", given = isLate && round % 7 == 0 ? null : text;
            char c = isLate && round % 3 == 0 ? '\u0100' : '\u00ff';
            Object object = !isLate ? round : round % 4 == 0 ? null : new Label(given);
            if (round > 2 * ROUNDS && round % 10 == 0) {
                refuses(IllegalStateException.class, () -> plain(text, c, round));
                refuses(IllegalStateException.class, () -> nested(text, object, round));
                refuses(NegativeArraySizeException.class, () -> alone(text, -1));
                refuses(NullPointerException.class, () -> started(null));
            } else {
                same(plain(given, c, round), "app.", given, c, round, -1L << round, source.next(round), round > ROUNDS + 300 ? "late" : "early");
                same(nested(text, object, round), text, round % 2 == 0, text, round, object, source.next(round));
            }
            if (calls != 2 * round + 2) throw new AssertionError("a part was computed twice in round " + round);
            same(alone(isLate ? "" : text, 4), isLate ? "" : text);
            same(started(text), text, '.');
            same(either(round % 2 == 0), round % 2 == 0 ? "a1" : "b1");
            same(leaking(text), leaked);
            same(reversed("x"), "bax");
        }
        System.out.println("ok AppendChains");
    }
}
