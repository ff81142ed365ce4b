import java.util.List;

/** Idioms for the scalar loop passes, in the notation of `Idioms`. Their loops are long enough to be worth optimizing. */
final class LoopIdioms {
    /** `round / 70` is 0 until late in the run, and no branch shows the compiler when that changes. */
    static final List<String> TEXTS = List.of("""
            int[] #a = manyInts($INT);
            int #n = #a.length / 3;
            int #p = #a.length - 3 * #n + 2 + round / 70 * $(1|1|2|-9);
            int #q = 2 * #n - 2 - round / 70 * $(0|0|1|-99);
            for (int #i = 0; #i < #n; #i++, #p += 3, #q -= 2) mix(#a[#p] + #a[#q]);""", """
            int[] #a = manyInts($INT);
            int #k = round / 70 * $(1|-1|3|0x7ffffff0);
            int #s = 0;
            for (int #i = 0; #i < #a.length; #i++) {
                if ($(#i + #k >= #a.length|#i + #k < 0|#a.length - #i <= #k|#i * 4L + #k > 4L * #a.length - 4)) #s -= 1000;
                #s += #a[#i];
            }
            mix(#s);""", """
            int[] #a = manyInts($INT);
            int #k = 8 * ($INT & 7) + round / 70 * $(0|1|2|4);
            int #s = 0;
            for (int #i = 0; #i < #a.length; #i += $(1|2|4)) {
                if ((#k + $(#i * 4|#i * 8L|#i * 2|#i) & $(1|3|7)) != 0) #s -= 1000;
                #s += #a[#i];
            }
            for (int #i = 0, #n = 1 + round / 70 * 30; #i < #n; #i += $(1|2)) if ((#i & $(1|3)) != 0) #s++;
            mix(#s);""", """
            int[] #a = manyInts(40);
            int[] #b = new int[][] {manyInts(40), #a}[round / 70];
            int #k = $INT & 15;
            for (int #i = 0; #i < 60; #i++) #b[#i] += #a[$(#k|3)] + #i;
            mix(#b);""", """
            $(int|long) #k = round / 70 * $(0x7fffffe0|-0x7fffffff|0x8000000) + $(0|1|16);
            long #s = 0;
            for (int #i = $(0|-9), #n = 20 + ($INT & 31); #i < #n; #i++) {
                #s += Math.$(add|subtract|multiply)Exact($(#k|#k|#i|0|1|0x4000000), #i);
                #s ^= Math.$(add|subtract|multiply)Exact($(#i|#i & 15|#i * 1L), $(16|1|0|#k * 0x100000000L|#k));
            }
            mix(#s);""", """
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
            mix(#t * 31 + #u);""", """
            int[] #a = manyInts($INT);
            int[] #b = $BOOLEAN ? #a : manyInts(1);
            int #n = $(4|5|#a.length >> 3);
            int #m = #a.length / #n - $(1|1|2) + ($LATE ? $(0|1|2|-99) : 0);
            int #p = $(0|1|3);
            for (int #i = $(0|1|1), #j = #a.length - 1; #i $(<|<=) $(#m|#m|#j); #i += $(1|1|2|3|#n), #j -= $(1|2)) {
                mix(#a[$(#i * #n + 1|#n * #i - #n|#j|#j - #i|#p|#i / 2|#i >>> 1|#m - #i|-#i * -2|#i * 0x40000001)]);
                if (#i $(>|<|!=) $(2|#m - 3)) #a[$(#i - 3|#i + 3|#p - 1|#j + 2)]++;
                if ($(#i|#j|#i + 0x7ffffff0|#i * 4L) $(<|>=) $(-1|1|#a.length|#m * 4)) #b[0]++;
                if (($(#i * 4|#i * 6|#p|#j * 8L) + #n & $(1|3|7)) $(!=|==) 0) #b[0]--;
                #p += $(1|2|4|#n);
            }
            mix(#a);
            mix(#b);""", """
            int[] #a = manyInts($INT);
            int[] #b = $(true|false|$LATE|$BOOLEAN) ? #a : manyInts(63);
            Cell #c = new Cell();
            Cell #d = $BOOLEAN ? #c : sharedCell;
            int #k = ($INT & 15) + ($LATE ? $(0|0|99) : 0);
            sharedObject = #c;
            for (int #i = $(1|2); #i < #a.length - ($LATE ? $(2|99) : 2); #i += $(1|1|2)) {
                $(#b[#i]|#b[#i - 1]|#b[#k]|#d.ownInt|#c.ownLong|#a[#i + 1]) $(+|^|)= #i;
                $(#a[#i]|#a[#i]|#a[#k]|#c.ownInt|#c.ownByte) $(+|)= $(#a[#i - 1]|#a[#i - 1]|#a[#k]|#c.ownInt) * 3 + #b[$(#k|#i|#i + 1)];
                if ($(false|false|#i % 7 == 0|#i == 20)) $(#b[#i]|#d.ownInt|#c.ownInt|#b[#k]) -= 5;
            }
            #c.ownShort = 1;
            mix($(#d.ownShort|#a[#k]|0));
            #c.ownShort = 2;
            mix(#c);
            mix(#a);
            mix(#b);""", """
            int[] #a = manyInts($INT);
            boolean #f = $BOOLEAN;
            Object #o = $OBJECT;
            int #m = $INT & 3;
            $(int|long) #h = $INT;
            for (int #i = 0; #i < #a.length; #i++) {
                if ($(#f|#m == 1|#o == null|#m > 0)) #h $(+|^)= #a[#i];
                else if (#o instanceof $(Cell|Square)) #h -= #o instanceof Cell #c ? #c.ownInt : #m;
                else #a[#i] = 60 / $(#m|7);
            }
            for (int #v : #a) #h = $(#h * 31 + #v|#h + #v|#h ^ #v|#v + #h << 3|#h * 5 ^ #v|#h * 3|#v - #h|#h & #v + #m);
            mix(#h);""", """
            int[] #a = manyInts($INT);
            int[] #v = new int[$(3|4)];
            int #s = 0;
            for (int #i = 2; #i < #a.length - 8; #i++) {
                int #t = $(-1|0|#s);
                for (int #j = $(0|-1|2); #j $(<|<=|!=) $(2|4|#i % 5 + 2); #j += $(1|1|2)) {
                    #v[$(#j + 1 & 1|#j|2)] += #a[#i + #j];
                    if ((#a[#i + #j] & 7) == 0) { #t = #i + #j; break; }
                }
                if (#t $(<|<=|==) $(0|-1)) #s++; else #s += #a[#t & 15];
                Object #o = (#s & 1) == 0 ? $(null|"even"|#a) : $(null|"odd"|sharedObject);
                if (#o $(== null|instanceof String)) #s ^= #i;
            }
            mix(#s + #v[0] * 3 + #v[1] * 5 + #v[2]);""", """
            $(int|long) #x = $INT;
            long #s = 0;
            for (int #i = 0; #i < 20 && #x $(>|!=|>=) $(0|0|-30); #i++) {
                #s = #s * 7 + #x % $(10|10|7|4) + #x / $(10|7|4);
                if ((#x >> $(26|28|#i)) $(/|%) $(4|8|6) $(==|!=) 0) #s++;
                #x = #x % $(2|4) $(==|==|!=) $(0|0|1) ? #x / $(2|4|8) : #x * $(3|-3) + 1;
            }
            mix(#s + #x);""", """
            $(int|long) #x = $INT;
            long #s = 0;
            for (int #i = 0, #n = 20 + ($INT & 31); #i < #n; #i++) {
                #x = #x * $(1103515245|69069|-7) + $(12345|1) $(+ 0|& 0x7fffffff|& 0xffff|& 0xff0f);
                #s += #x >>> 3;
                #x = #x * $(1664525|5) + $(11|-1) $(+ 0|& 0x7fffffff|& 0xffff|& 0xff0f);
            }
            mix(#s + #x);""", """
            int[] #a = manyInts($INT);
            int #l = 0;
            int #h = #a.length - 1;
            long #s = 0;
            while (#l <= #h) {
                int #m = #l + #h >>> 1;
                #s += #m;
                if (#a[#m] $(<|>=) $(0|#l|#a[#h])) #l = $(#m|#l) + 1;
                else #h = $(#m|#h) - 1;
            }
            for (int #v : #a) #s += #v >= 0 ? #v $(/ 4|% 8|>> 3|& 7) : (byte) #v;
            mix(#s + #l);""", """
            int[] #a = manyInts($INT);
            int #i = $LATE ? $(-1|0|#a.length - 3|#a.length - 2|0x7fffffff) : 1 + ($INT & 15);
            sharedInt = #a[#i $(+ 0|+ 1|+ 3)];
            #a[#i + 2] = sharedInt++;
            mix(#a[#i $(- 1|+ 1|+ 2)] + #a[#i] + #a[$(#i + 3|#i - 1|23|24)] + #a[0] + #a[$(1|25)]);""", """
            $(int|long) #x = $INT * 0x10001;
            $(int|long) #y = $INT;
            mix((#x $(<<|>>|>>>) $(8|20|40)) $(<<|>>|>>>) $(8|20|30));
            mix(#x >> $(24|16|56|8) & $(255|65535|127));
            mix((#x $(*|+|^|&) $(7|-1|0x10001)) $(*|+|^|&) $(9|-1|6));
            mix((#x $(+|-|^) #y) $(+|-|^) $(#x|#y|-#y));
            mix($(#x|#y|#x + 7) $(+|-|^) (#x $(+|-|^) $(#y|3)));
            mix((#x $(-|^) #y) $(==|!=|<) 0);
            mix(($(byte|short|char)) ($(byte|short|char|int)) (#x & $(0xff|0xffff|0x7f|0x1fff)));""", """
            int[] #a = manyInts($INT);
            int #i = 0;
            int #r = 1;
            while (true) {
                if (#i < #a.length - #r) {
                    #a[#i + $(#r|0)] += #a[#i] ^ #r;
                    #i += $(1|#r);
                    continue;
                }
                if (++#r > 4) break;
                #i = $(0|#r|#r - 3);
            }
            mix(#a);""");

    private LoopIdioms() {}
}
