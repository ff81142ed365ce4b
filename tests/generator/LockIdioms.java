import java.util.List;

/** Idioms for the passes that join and remove locks and fences, in the notation of `Idioms`. */
final class LockIdioms {
    static final List<String> TEXTS = List.of("""
            Cell #c = new Cell($INT, 1, null);
            Cell #b = #c.copy();
            Cell #d = $(#c|#c|#b);
            sharedObject = #c;
            sharedCell = #d;
            int #n = $LATE ? 0 : 1 + (round & 1);
            try {
                synchronized (#c) { #c.ownInt++; }
                $(#d.ownInt /= #n|#d.ownInt += #n|#d.ownInt += 7 % #n|volatileInt = #n);
                synchronized ($(#c|#c|#d)) { #d.ownLong += #c.ownInt; }
                synchronized (#d) { #c.ownInt %= #n + $(0|1); }
            } catch (RuntimeException #e) {
                mix(#e);
            }
            mix(Thread.holdsLock(#c));
            mix(Thread.holdsLock(#d));
            mix(#c.ownInt + #d.ownLong);""", """
            Cell #c = new Cell($INT, 1, null);
            Cell #d = new Cell(2, 1, #c);
            sharedCell = #d;
            int #n = $LATE ? $INT & 3 : 1;
            try {
                for (int #i = 0; #i < $(1|5|40); #i++) $(#c|#d).add(#i);
                mix(#c.addAndShare($(#c|#c|#d), #n) + #d.addAndShare($(#c|#d), #n));
            } catch (ArithmeticException #e) {
                mix(#e);
            }
            mix(Thread.holdsLock(#c));
            mix(Thread.holdsLock(#d));
            volatileInt = #c.ownInt;
            volatileLong = #d.ownInt + $(1|volatileInt);""");
}
