import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Shapes of code that optimizers look for, and that chance alone would seldom write. Many are one step away from
 * what may be optimized.
 *
 * In a text, #x is a new local, $INT and its like are expressions of that Type, $(a|b) is one of its alternatives,
 * $SMALL a small constant, $LATE a condition that holds late in the run, and $BLOCK random statements, which may use
 * the locals declared so far in unindented lines.
 */
final class Idioms {
    private static final Pattern HOLE =
            Pattern.compile("(?m)^([\\w\\[\\]]+) (#\\w) =|#\\w|\\$\\(([^)]*)\\)|\\$([A-Z]+)");

    private static final List<String> TEXTS = List.of("""
            int[] #a = $INTS;
            int #k = $(0|1|-1|2) * ($INT & 3);
            for (int #i = $(0|0|1); #i $(<|<|<=) #a.length $(/ 2|- 2|>> 2|- #k|+ 0); #i += $(1|1|2|3|4)) {
                int #e = #a[$(#i|#i * 2 + 1|#i - #k|#k|#i << 1)];
                #a[$(#i|2 * #i|#i + #k|#i + 1|#a.length - 1 - #i)] $(+|^|-)= #e + #i;
            }
            mix(#a);""", """
            long[] #a = $LONGS;
            long #s = $LONG;
            for (int #i = #a.length - $(1|1|2|0); #i $(>|>=) $(0|0|1|-1); #i -= $(1|1|2|4|6)) {
                #s = #s * 31 + #a[$(#i|#i - 1|#i + 1|#i / 2)];
                if (#s < 0 && $LATE) #a[$(0|#i)] = #s;
            }
            mix(#s);""", """
            int #f = $(0x7fffffe0|0x80000000|0x7fffffff|-5) + ($INT & 15);
            byte[] #a = $BYTES;
            for (int #i = #f, #n = 0; #i $(<|<=) #f + #a.length - $(0|1) && #n < 40; #i += $(1|2|7), #n++) {
                mix(#a[#i - #f]);
            }""", """
            int #i = $INT $(% 30|>> 27|& 31|+ 0);
            char[] #a = $CHARS;
            if (#i $(>|>=) $(0|0|-1|1) $(&&|&) #i $(<|<=) #a.length) mix(#a[#i $(+ 0|- 1|- 1|+ 1)]);
            if (Integer.compareUnsigned(#i, #a.length) $(<|<=) 0) mix(#a[#i]);""", """
            int #x = $INT $(& 15|% 9|>> 28|>>> 29|+ 0);
            int #y = $INT $(& 7|% 5|>> 30|+ 0);
            if (#x $(<|<=|>|>=|==|!=) $(#y|$SMALL)) {
                int #z = #x $(+|-|*|/|%|>>|>>>|<<|&|^) $(#y|$SMALL|0x7fffffff|0x80000000);
                mix(#z $(<|<=|>|>=|==|!=) $(#y|#x|$SMALL));
                mix($(#x|#y|-#x|~#x) $(<|<=|>|>=|==|!=) $(#y|#x|$SMALL|#y + 1|#y - 1));
                mix((byte) (#x * $(8|16|37)) $(/|%|>>>) $(2|4|8));
            }
            else $BLOCK""", """
            int #x = $INT;
            int #n = $INT;
            mix(#x << $(#n|-#n|5|32) $(^|+) #x $(>>>|>>) $(-#n|#n|27|32 - #n));
            mix(#x << $(#n|-#n|5|0) | #x $(>>>|>>>|>>) $(-#n|#n|27|32 - #n));
            mix(#x + #n - $(#x|#n) + $(0x7fffffff|1) + $(0x7fffffff|-1));""", """
            long #x = $LONG;
            int #n = $INT;
            mix(#x << $(#n|5|32) | #x >>> $(-#n|27|59|32|32 - #n|64 - #n));
            mix((int) (#x $(>>> 32|>>> 33|>> 33|& 0xffffffffL|& 0x7fffffff)) $(/ 4|% 8|>> 31|< 0));
            mix((long) #n $(<|<=|==|>) $(0x7fffffffL|0x80000000L|-0x80000001L|#x));""", """
            double #x = $DOUBLE;
            float #y = $FLOAT;
            mix($(#x|#y) $(<|<=|>|>=|==|!=) $(#x|#y|0|0f) ? $(#x|#y|1) : $(#x|#y|-#x|0));
            mix(!(#y $(<|<=|>|>=) $(#x|#y|1)));
            mix($(#x|#y) $(+|-|*|/) $(0|-0f|1|-1|2|0.25f|3|0x1p-126f|0x1p127f));
            mix($(Double|Float).compare(#y, $FLOAT) $(<|<=|==|>) $(0|1|-1));""", """
            Cell #c = new Cell($INT, $DOUBLE, $(null|sharedCell));
            Cell #d = new Cell($INT, 0, #c);
            for (int #i = 0; #i < $(1|3|9); #i++) {
                #d.next.ownInt += #d.ownByte++ + #i;
                if ($BOOLEAN) #c.ownDouble -= #d.ownLong;
                if ($LATE) $(sharedCell|sharedObject|#c.next|#d.next) = $(#c|#d);
            }
            synchronized ($(#c|#d)) $BLOCK
            mix(#d.next == #c);
            mix(#c);""", """
            Cell #c = new Cell($INT, $DOUBLE, null);
            Object[] #a = {#c, $(#c|null|sharedObject), new long[] {$LONG, 1}};
            synchronized (#c) {
                synchronized ($(#c|#a)) {
                    #c.ownShort += ((long[]) #a[2])[$(0|1)]--;
                    if ($LATE) mix(#a[0] == #a[1] ^ Thread.holdsLock(#c) ^ Thread.holdsLock(#a));
                    #c.ownInt /= $INT $(& 7|+ 0|+ 1);
                }
            }
            mix(((long[]) #a[2])[0] + ((Cell) #a[0]).ownShort);""", """
            int[] #a = {$INT, $INT, 3};
            Cell #c = new Cell();
            for (int #i = 0; #i < $(2|5); #i++) {
                Cell #n = new Cell(#c.ownInt + #a[$(0|1|2)], #i, $(null|null|#c));
                #a[$(0|1|2|#i % 3)] ^= #n.ownInt;
                if ($BOOLEAN) #c = #n;
            }
            if ($LATE) $BLOCK
            mix(#a[0] + #a[1] + #c.ownLong);""", """
            Cell #c = $CELL;
            Cell #d = $BOOLEAN ? #c : $CELL;
            int[] #a = $INTS;
            int[] #b = $BOOLEAN ? #a : #d.ownInts;
            for (int #i = 0; #i < $(1|6); #i++) {
                #c.ownInt = #a[0] + #i;
                $(#d.ownInt|#b[0]|#b[#b.length - 1]|#d.ownByte|sharedCell.ownInt) += $(#c.ownInt|#a[0]|1);
                mix(#c.ownInt - #a[0]);
            }""", """
            Object #o = $OBJECT;
            if (#o.getClass() $(==|!=) $(Square|Cell|String|int[]|Object[]|Shape[]).class) mix(#o instanceof Shape);
            if ($(Shape|Operator|Object[]|Cloneable|int).class.isInstance(#o)) mix(#o instanceof $(Square|Shape[]));
            mix(#o.getClass().$(isArray|isInterface|isPrimitive)());
            mix($(Object|Object|Operator|Cloneable).class.cast(#o));""", """
            byte[] #a = $BYTES;
            byte[] #b = Arrays.copyOfRange(#a, $(0|0|1), $INT & 31);
            mix(Arrays.$(equals|mismatch|compare)(#a, #b));
            mix(Arrays.hashCode(#b));
            String #s = new String(#b, java.nio.charset.StandardCharsets.$(ISO_8859_1|UTF_8|US_ASCII)) + $STRING;
            mix(#s.$(indexOf|compareTo|equals|endsWith|lastIndexOf)($STRING));
            mix(#s.getBytes(java.nio.charset.StandardCharsets.$(ISO_8859_1|UTF_8)));
            mix(new StringBuilder(#s).append($CHAR).append($LONG).toString().toCharArray());""", """
            byte[] #a = $BYTES;
            java.nio.ByteBuffer #b = java.nio.ByteBuffer.wrap(#a).order(java.nio.ByteOrder.$(BIG|LITTLE)_ENDIAN);
            mix(#a[#a.length / 2]);
            #b.$(putInt|putLong|putFloat)(#a.length / 2 - $(0|1|3), $INT);
            mix(#a[#a.length / 2]++ + #b.$(getShort|getChar|getInt)(#a.length / 2 - $(0|1)));""", """
            java.util.concurrent.atomic.AtomicLong #a = new java.util.concurrent.atomic.AtomicLong($LONG);
            mix(#a.$(getAndAdd|getAndSet|addAndGet)($LONG));
            mix(#a.compareAndSet($BOOLEAN ? #a.get() : 1, $LONG));
            mix(#a.$(get|getPlain)());""");

    private final Dice dice;
    private final Scope scope;
    private final Supplier<String> block;
    private final Map<String, String> names = new HashMap<>();
    private final List<Scope.Variable> declared = new ArrayList<>();

    /** `block` makes random statements in `scope`. */
    Idioms(Dice dice, Scope scope, Supplier<String> block) {
        this.dice = dice;
        this.scope = scope;
        this.block = block;
    }

    String any() {
        if (dice.percent(12)) return fill(new VectorIdioms(dice).text()) + "\n";
        if (dice.percent(8)) return fill(dice.pick(LockIdioms.TEXTS)) + "\n";
        if (dice.percent(10)) return fill(dice.pick(BackEndIdioms.TEXTS)) + "\n";
        if (dice.percent(12)) return fill(dice.pick(LibraryIdioms.TEXTS)) + "\n";
        return fill(dice.pick(dice.percent(25) ? LoopIdioms.TEXTS : dice.percent(25) ? EscapeIdioms.TEXTS : TEXTS)) + "\n";
    }

    String fill(String text) {
        return HOLE.matcher(text).replaceAll(hole -> Matcher.quoteReplacement(
                hole.group(1) != null ? declaration(hole.group(1), hole.group(2))
                        : hole.group(3) != null ? fill(dice.pick(List.of(hole.group(3).split("\\|"))))
                        : hole.group(4) != null ? part(hole.group(4)) : local(hole.group())));
    }

    private String local(String key) {
        return names.computeIfAbsent(key, unused -> scope.newName("v"));
    }

    /** The local comes into use only in a block, which is after its initializer. */
    private String declaration(String source, String key) {
        Type.ALL.stream().filter(type -> type.source.equals(source))
                .forEach(type -> declared.add(new Scope.Variable(type, local(key), false)));
        return source + " " + local(key) + " =";
    }

    private String part(String name) {
        Expressions values = new Expressions(dice, scope);
        return switch (name) {
            case "SMALL" -> "(" + dice.between(-2, 9) + ")";
            case "LATE" -> values.isLate();
            case "BLOCK" -> {
                scope.variables.addAll(declared);
                yield block.get();
            }
            default -> values.of(Type.valueOf(name), dice.between(0, 1));
        };
    }
}
