import java.util.List;

/** Idioms for the scalar loop passes, in the notation of `Idioms`. Their loops are long enough to be worth optimizing. */
final class LoopIdioms {
    static final List<String> TEXTS = List.of("""
            int[] #a = manyInts($INT);
            int #n = #a.length - $(4|4|5|6) + ($LATE ? $(0|4|7|-99) : 0);
            int #i = $(0|1|2);
            long #s = 0;
            for (; #i $(+ 0|+ 0|+ 1|+ 3|- 1) $(<|<=|!=) #n; #i += $(1|1|1|2|3)) {
                #s = #s * 3 + #a[#i];
                $(#a[#i + 1] ^= #i|#a[#i] = 1|#s++);
                if (#s % $(3|41|977) == 1) $(break|continue|#i++|#s >>= 1);
                #s ^= #i;
            }
            mix(#s + #i);
            mix(#a);""", """
            int[] #a = manyInts($INT);
            int #i = #a.length - $(1|2) + ($LATE ? $(0|2|-99) : 0);
            int #s = $INT;
            do {
                #s += #a[$(#i|#i - 1|#a.length - 1 - #i)] ^ #i;
                if (#s == $(7|#i)) break;
            } while ($(--#i|#i--|--#i - 1) $(>|>=|!=) $(1|2));
            mix(#s + #i);""", """
            int #n = 0x7fffffff - ($LATE ? $(0|1|2) : 9);
            int #c = 0;
            int #i = #n - 20 - ($INT & 31);
            for (; #i $(+ 0|+ 0|+ 2|- 2) $(<|<=|!=) #n; #i += $(1|1|2|5)) if ((#c += 1 + (#i >>> 31)) > 99) break;
            mix(#i + #c * 999L);
            for (#i = -#n + 30, #c = 0; #i $(+ 0|+ 0|+ 2|- 3) $(>|>=|!=) ~#n; #i -= $(1|1|2|5))
                if ((#c += 1 + (~#i >>> 31)) > 99) break;
            mix(#i + #c * 999L);""", """
            int[] #a = manyInts($INT);
            long #b = $LATE ? $(0|0x7ffffff0L|0x100000000L|-0x80000008L|0x7fffffffffffffe8L) : $(0|5);
            long #s = 0;
            long #i = #b + $(0|1);
            for (; #i $(<|<=|!=) #b + #a.length - $(2|2|0); #i += $(1|1|2)) {
                #s += #a[(int) (#i - #b)] ^ #i;
                #s += java.util.Objects.checkIndex($(#i - #b|#i * 4 - #b * 4|#i|#i << 3), 8L * #a.length - $(0|20));
            }
            mix(#s + #i);
            for (#i = #a.length - 1; #i $(>|>=|!=) $(0|#b); #i--) #a[(int) $(#i|#i + 0)] += (int) (#i $(+|*|<<) $(3|33));
            for (int #j = 0; #j < #b + #a.length; #j++) #s -= #a[#j];
            mix(#a);
            mix(#s);""", """
            int[] #a = manyInts($INT);
            int #t = 0;
            int #u = -1;
            #o: for (int #k = 0; #k < 3; #k++) {
                int #i = #k;
                while (#i < #a.length) {
                    try {
                        #u = #a[#i++] % $(5|61|997);
                        #t += 100 / #u;
                    } catch (ArithmeticException #e) {
                        $(continue|break|continue #o|break #o);
                    }
                    if (#u == 3) $(continue|break|continue #o|break #o);
                    #t ^= #u;
                }
                #t += #i;
            }
            mix(#t * 31 + #u);""");

    private LoopIdioms() {}
}
