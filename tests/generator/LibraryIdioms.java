import java.util.List;

/** Idioms for intrinsics, in the notation of `Idioms`: concatenations, short strings, checked arithmetic and small copies. */
final class LibraryIdioms {
    static final List<String> TEXTS = List.of("""
            String #s = $LATE ? $(null|"\\u0161"|"") : anyString();
            char #c = (char) below($(200|300));
            Object #o = $LATE ? #c : #s;
            String #t = new String$(Builder|Builder|Buffer)($(|8|"\\u00e9"|"a" + #s)).append(#s).append($INT)
                    .append($LATE ? anyString() : "-").append($(#c|$LONG|#c < 99|#o))
                    .append(100 / ($INT & 63)).toString();
            mix(#t);
            mix($INT + #t + $("a text of 19 letters"|'x'|$LONG|$DOUBLE|"abc") + #s);""", """
            String #s = "$(|abcde|0123456789abc|\\u0161)" + below(12);
            String #t = "$(|abcde|0123456789abc|\\u0161)" + below(12);
            mix(#s.equals(#t) ^ #s.equals("$(1|abcde1|0123456789abc11)"));
            mix(#s.compareTo(#t) + #t.indexOf('1', below(4)) + #s.lastIndexOf('1', below(20)));
            StringBuilder #b = new StringBuilder(#s);
            for (int #i = 0; #i < $(1|5); #i++) #b.append($(#t|#i|$LONG)).append("$(,|12345678|\\u20ac)");
            mix(#b.toString());""", """
            int #i = $LATE ? $INT : $INT >> 18;
            long #l = $LATE ? $LONG : $LONG >> 40;
            mix(Math.$(add|subtract|multiply)Exact(#i, $(#i|-1|4093|Integer.MIN_VALUE)));
            mix(Math.$(add|subtract|multiply)Exact($(#l|3L|Long.MAX_VALUE), #l));
            mix(Math.round(Math.signum($DOUBLE) * #i / 2) + Math.round(#l / 2f));""", """
            int[] #a = manyInts($INT);
            int[] #f = new int[] {1, 2, 3, 4, 5, 6, 7, 8, 9}.clone();
            int[] #b = $(#a|#a|new int[9]|#f);
            int #i = $LATE ? 7 : below(2);
            mix(#b[#i + 1]);
            System.arraycopy(#a, $(0|1|#i), #b, #i, $(1|2|3|7|#i + 5));
            mix(#b[#i + 1] - #b[2]);
            mix(#b);
            Object[] #c = java.util.Arrays.copyOfRange(new Object[] {"a", anyObject(), #a}, $(0|#i), $(2|5));
            mix(java.util.Arrays.copyOf(#c, $(1|3), $(Object|Object|String)[].class)[0]);""");
}
