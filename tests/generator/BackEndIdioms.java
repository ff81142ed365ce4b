import java.util.List;

/**
 * Idioms for instruction selection and the register allocator, in the notation of `Idioms`: more live values than
 * registers, variables that trade places, and loads that may become operands.
 */
final class BackEndIdioms {
    static final List<String> TEXTS = List.of("""
            int #a = $INT;
            int #b = #a * 3, #c = #a ^ round, #d = #b + 5, #e = #c - 7, #f = #d * #e, #g = ~#f;
            long #h = $LONG;
            long #j = #h + #a, #k = #h * 9, #l = #j ^ 0x123456789abL, #m = #k >> 3, #n = #l - #m;
            double #x = $DOUBLE;
            double #y = #x * 0.3, #z = #a;
            Cell #p = new Cell(#a, #x, null), #q = new Cell(#b, #y, #p), #r = #q.copy();
            for (int #i = 0; #i < $(3|9|30); #i++) {
                int #t = #a; #a = #b; #b = #c; #c = $(#t|#t + #i|#d);
                long #u = #j; #j = #k; #k = $(#u|#u + #g|#n);
                double #w = #y; #y = #z; #z = $(#w|#w + 1.5|#x);
                Cell #s = #p; #p = #q; #q = $(#s|#r);
                if ((#i + round) % $(2|3|17) == 0) { #d += descend(#i & 3, #p); #r = new Cell(#e, #y, #q); }
                else if ($LATE) { #e ^= #q.ownInt; #l += #m; mix(opaque(#r)); }
                else { #f += #g * #d; #n ^= #l; }
                #g += #p.ownInt + (#e << $(1|2|3|4));
            }
            mix(#a + 3 * #b + 5 * #c + 7 * #d + 11 * #e + 13 * #f + #g);
            mix(#h + 3 * #j + 5 * #k + 7 * #l + 11 * #m + #n);
            mix(#x - #y * #z);
            mix(#p); mix(#q); mix(#r);""", """
            Cell #c = $LATE && (round & 1) == 0 ? null : (Cell) opaque(anyCell());
            sharedObject = #c;
            int #k = $INT;
            try {
                mix(#k $(+|-|*|&|^) #c.ownInt);
                mix(#c.ownLong $(+|-|*|^) #c.ownInt);
            } catch (NullPointerException #e) {
                mix(#e);
            }
            Cell #d = $LATE && (round & 2) == 0 ? null : sharedCell;
            try {
                #k = #d.ownInt $(+|-|*|&) #d.ownShort;
                #d.ownLong $(+|-|&|^)= $(#k|1|-129|0x100000000L);
                mix(#d.ownByte $(==|!=) $(0|-1|127|128) ? #d.ownInt : 3);
            } catch (NullPointerException #e) {
                mix(#e);
            }
            mix(#k);""", """
            int[] #a = $INTS;
            int[] #b = $(#a|sharedInts);
            int #k = $INT;
            for (int #i = 0; #i < #a.length && #i < #b.length; #i++) {
                int #v = #a[#i];
                #b[#i] $(+|-|^|&)= $(#k|#i|77);
                #k = $(#v|#k) $(+|-|*) $(#v|#a[#i]);
                if ((#k & $(1|0x80|0x100|0xff|0x80000000|#i)) $(==|!=) 0) #k += #i << $(1|2|3);
                if ($(#a[#i]|#k) $(<|<=|>|==) $(#b[#i]|5)) #k ^= 0x55;
            }
            mix(#k);
            mix(#b);""");
}
