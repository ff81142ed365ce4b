import java.util.List;

/**
 * Idioms that every program has, each in a method of its own, in the notation of `Idioms`. They are for faults that show
 * only when several rare things meet. `round / 70` is 0 until late in the run, and no branch shows when that changes.
 */
final class Drills {
    private static final String FOLDING = """
            $(int|int|long) #x = (int) next();
            $(int|int|long) #y = (int) next();
            int #i = (int) next();
            long #l = next();
            mix(#i >> $(8|16|24) & $(255|65535));
            mix(#l >> $(40|48|56) & $(255|65535));
            mix(($(byte|short|char)) #i & $(0x7f|0xff|0x1ff|0xffff|0x1ffff));
            mix(#x $(<<|>>|>>|>>>) $(8|20|40) $(<<|>>|>>|>>>) $(20|30));
            mix(#i << $(8|24) $(>>|>>>) $(8|24));
            mix(#x - (#x $(+|+|-) #y));
            mix(#x - #y + $(#x|#y));
            mix(#x $(+|-|^) #y ^ $(#x|#y));
            mix((int) ((long) #i $(<<|<<|<<|>>|>>>|*|/) $(3|31|32|35)));
            mix(($(byte|short|char)) ($(byte|byte|short|char)) #i);
            mix(($(byte|short|char)) (#i & $(0x17f|0x1ff|0x17fff|0x17fff|0x1ffff)));""";

    /** In the second loop an operand wraps, though the true result would fit. */
    private static final String OVERFLOW = """
            int #k = round / 70 * $(0x7fffffe0|0x7fffffe0|-0x7fffffff) + $(0|1|16);
            int #n = 40 + below(8), #s = 0;
            try {
                for (int #i = $(0|-9); #i < #n; #i++) #s ^= Math.$(add|add|subtract|multiply)Exact(#k, #i);
            } catch (ArithmeticException #e) {
                mix(#s);
            }
            for (int #i = $(0|-9); #i < #n; #i++) #s ^= Math.subtractExact(#i + #k, #k);
            mix(#s);""";

    /** The limit of an unrolled loop comes too near to an end of `int` for the turns to be taken off it. */
    private static final String UNROLLED_LIMITS = """
            int #n = 40 + round / 70 * ($(0x80000000|0x80000001|0x7fffffff|0x7ffffffe) - 40);
            int #i = Math.max(#n, 0) - 40 - below(4), #s = 0;
            for (int #c = 0; #i < #n; #i += $(1|1|2|3)) { #s = #s * 3 + #i; if (++#c > 99) break; }
            mix(#s + #i);
            int #m = ~#n;
            #i = Math.min(#m, 0) + 40 + below(4);
            for (int #c = 0; #i > #m; #i -= $(1|1|2|3)) { #s = #s * 3 + #i; if (++#c > 99) break; }
            mix(#s + #i);""";

    /** `main` changes these fields too. */
    private static final String FINAL_FIELDS = """
            for (int #i = 0; #i < $(2|9); #i++) {
                mix(SETTINGS.$(number|wide) $(+|*|<<) #i);
                mix(SETTINGS.shape.corners());
                if ($(false|false|round == 90)) SETTINGS.change();
            }""";

    /** What is stored is young, and is read only after several collections. Each elder spans several cards. */
    private static final String BARRIERS = """
            for (int #i = 0; #i < 8; #i++) {
                Object[] #a = nextElder(), #b = nextElder(), #c = nextElder(), #d = nextElder();
                int #k = below(2), #j = 140 | below(2);
                Cell #n = new Cell(round, #i, null);
                #a[$(0|1)] = #n;
                #b[$(0|1)] = #n;
                #c[0] = #a;
                #c[$(0|0|1)] = new Cell(#i, round, null);
                #d[#k] = #a;
                #d[#j] = #n;
            }""";

    private static final String DEAD_STORES = """
            int[] #a = manyInts(0);
            Cell #c = anyCell();
            sharedCell = #c;
            Cell #d = new Cell[] {#c, anyCell()}[below(2)];
            int #j = below(2), #k = below(2), #z = 1 - round / 70;
            mix(#a[#j] + #a[#k] + #d.ownLong);
            #a[#j] = round;
            int #v = #a[#k];
            #a[#j] = 2;
            #c.ownInt = round;
            #v += #d.ownInt;
            #c.ownInt = 3;
            mix(#v);
            #c.ownInt = 4;
            #c.ownInt = $(#v / #z|#a[#z - 1]);""";

    /**
     * The copy is checked in pieces, so it may stop after it has overwritten what was loaded before it. That load has a
     * range check, whose frame state the copy must not share.
     */
    private static final String PARTIAL_COPY = """
            Object[] #f = new Object[300];
            String[] #t = new String[300];
            Arrays.fill(#f, anyString());
            Arrays.fill(#t, "before");
            #f[$(3|255|256|280|299)] = new Object[] {null, 1}[round / 70];
            String #o = #t[round];
            try {
                System.arraycopy(#f, 0, #t, 0, 300);
            } catch (ArrayStoreException #e) {
                mix(#t[2]);
            }
            mix(#o);
            mix(Arrays.hashCode(#t));""";

    /** These values are needed only on a rarer path, or after the loop. The loads among them must not sink past the store. */
    private static final String SINKING = """
            int[] #a = manyInts(0);
            int #s = 0, #t = 0, #i = 0;
            do {
                int #v = #a[#i], #w = #a[#i + 1] $(*|+|^|<<) 5;
                #t = #i $(*|+|^|<<) 7;
                #a[#i] = #a[#i + 1] = #s + #i * round;
                if (below($(3|5)) == 0) { mix(#v); #s += #w; }
            } while (++#i < #a.length - 1);
            mix(#s + #t);""";

    /** Operations that some processor does in one instruction, or by a multiplication, and near misses of them. */
    private static final String SELECTION = """
            int #i = (int) next();
            int #j = (int) next() >> $(0|20|29);
            long #l = next();
            mix(#l $(+|-) ((long) (#i ^ 1) << $(0|1|3|4|5)));
            mix(#l $(+|-) ((long) (#i >>> 1) << $(0|2|4|5)));
            mix($(#i|#l) $(&|^) ~(#j + 1));
            mix(#i $(>>|>>>) $(3|24|27|28) & $(15|31|255|254));
            mix(#l $(>>|>>>) $(7|32|57|60) & $(15|127|0xffffffffL));
            mix((int) (#l $(>>>|>>) $(31|32|40)) + 1L);
            mix($(#i|#i|#l|#l) $(/|%) $(2|3|7|-7|16|-16|641|0x7fffffff|0x80000000));
            mix((#i >>> 1) $(/|%) $(3|7|-10|0x7fffffff));
            mix((#l | #j) $(/|%) $(0x100000001L|-1000000007L|0x7fffffffffffffffL|0x8000000000000000L));
            mix(#i < #j ? $(0|1|-1|2|#i) : $(0|1|-1|#j));
            mix(#l > #i ? $(0L|1L|-1L|0xffffffffL) : $(0L|1L|-1L|#l));
            double #x = (#i & 3) / (double) (#j & 1);
            mix(#x $(==|!=|<|>=) $(1|2|#j) ? $(#x|0.0|0.125|31.0) : $(-0.0|1.0|32.0|0.1|0.1171875));
            mix((float) #x * $(0.5f|-1.9375f|1.03125f|17f|1e10f));""";

    /** An element's address, and an object's class, are needed again after a branch or a collection. */
    private static final String SHARED_STEPS = """
            byte[] #a = new byte[9];
            short[] #b = new short[9];
            for (int #i = 0; #i < 8; #i++) {
                int #k = below(8);
                #a[#k] = (byte) next();
                if ((#a[#k] & 1) == 0) #b[#k] = (short) next(); else #b[#k + 1] += #a[#i];
                Object #o = opaque(#k < 3 ? #a : #k < 7 ? #b : null);
                if ((#i & 2) == 0) sharedObject = new long[#i];
                mix((#a[#k + 1] & $(255|255|65535)) + (#b[#k] & $(65535|65535|255)));
                mix(#o instanceof byte[] ? 1 : #o instanceof short[] ? 2 : 3);
            }""";

    /** Each is a type, and the mask that makes it unsigned. */
    private static final List<List<String>> LANES = List.of(List.of("byte", ""), List.of("byte", " & 255"),
            List.of("short", ""), List.of("short", " & 65535"), List.of("char", ""));
    private static final List<String> SIGNED_OPERATIONS = List.of("X $(<|<=|>|>=) Y ? 1 : 2", "Math.$(min|max)(X, Y)",
            "Math.abs(X)", "X >> $(1|3|7)", "X >>> $(3|20|27|31)");

    private Drills() {}

    static List<String> texts(Dice dice) {
        return List.of(FOLDING, OVERFLOW, UNROLLED_LIMITS, FINAL_FIELDS, BARRIERS, DEAD_STORES, PARTIAL_COPY,
                narrowLanes(dice), SINKING, SELECTION, SHARED_STEPS);
    }

    /** Vector loops whose results depend on whether a narrow lane is signed. */
    private static String narrowLanes(Dice dice) {
        List<String> lane = dice.pick(LANES);
        StringBuilder text = new StringBuilder("""
                T[] #a = new T[160], #b = new T[160], #c = new T[160];
                long #x = next();
                int #r = 0;
                for (int #i = 0; #i < #a.length; #i++) { #a[#i] = (T) (#x * #i >> 9); #b[#i] = (T) (#x * #i >> 30); }
                for (int #i = 0; #i < #a.length - 1; #i += 2) #r += (X ^ 5) * #a[#i + 1];
                mix(#r);
                """);
        for (String operation : SIGNED_OPERATIONS)
            text.append("for (int #i = 0; #i < #a.length; #i++) #c[#i] = (T) (" + operation + ");\nmix(Arrays.hashCode(#c));\n");
        return text.toString().replace("X", "(#a[#i]" + lane.get(1) + ")").replace("Y", "(#b[#i]" + lane.get(1) + ")")
                .replace("T", lane.get(0));
    }
}
