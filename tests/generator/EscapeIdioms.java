import java.util.List;

/** Idioms for escape analysis and inlining, in the notation of `Idioms`: objects that escape seldom, or meet in phis. */
final class EscapeIdioms {
    static final List<String> TEXTS = List.of("""
            Cell #c = new Cell($INT, $DOUBLE, null);
            long[] #a = {$LONG, 0, 5};
            Cell #d = new Cell(3, 0, #c);
            #d.ownObject = #a;
            if ((next() & $(3|7|15)) == 0) {
                sharedObject = $(#c|#d|#a);
                #a[1] += #c.ownInt++;
                if ((next() & 1) == 0) #d.ownLong--;
                mix(sharedObject == #d.next ^ sharedObject == #d.ownObject);
                mix(opaque(#d) instanceof Cell #e ? #e.ownInt + #e.next.ownLong + ((long[]) #e.ownObject)[2] : 0);
                sharedCell = #d;
            } else {
                mix(#d.next.ownInt + #a[$(0|1|2)]);
            }""", """
            Cell #c = new Cell($INT, 1, null);
            Cell #d = $(#c|#c|sharedCell);
            for (int #i = 0; #i < $(3|12|20); #i++) {
                if ((next() & 3) != 0) #c = new Cell(#c.ownInt * 3 + #i, #c.ownDouble / 2, null);
                $(#c.ownShort++|#d.ownInt++|#d = #c|checksum += #c == #d ? 1 : 2|#c.ownLong ^= #d.ownInt);
                if ($LATE && #i == 2) mix(#c == #d);
            }
            mix(#c.ownInt + #c.ownLong + #c.ownShort + #c.ownDouble $(+ #d.ownInt|+ 0));
            if ((next() & 7) == 0) sharedCell = #c;""", """
            Cell #c = new Cell($INT, 1, null);
            Cell #d = new Cell($INT, 2, null);
            Cell #e = (next() & 1) == 0 ? #c : #d;
            #e.ownInt += 7;
            mix(#e.ownInt $(+ #c.ownInt|- #d.ownInt|+ 0|+ 0));
            int[] #a = (next() & 1) == 0 ? new int[] {#e.ownInt, 1} : new int[] {2, $(3|3, 4)};
            if ($LATE) mix(#a);
            mix(#a[0] * #a[1] + #a.length);""", """
            Cell #c = new Cell($INT, $DOUBLE, null);
            synchronized (#c) {
                #c.ownInt++;
                if ((next() & 7) == 0) {
                    sharedObject = #c;
                    mix(Thread.holdsLock(sharedObject));
                    mix(#c.ownInt /= $INT & 3);
                    throw FAILURE;
                }
            }
            mix(#c.ownInt);""", """
            Cell #c = new Cell($INT, 1, new Cell(descend($(0|3), anyCell()), $DOUBLE, anyCell()));
            #c.ownObject = new Object[] {anyCell(), $(#c.next|#c.next|#c|null), anyString()};
            if ($LATE) mix(#c.next);
            #c.ownInt += 7 / (below(40) $(+ 1|- 1));
            for (int #i = 0; #i < $(0|1|3); #i++) #c.next = anyCell();
            nextElder()[$(0|141)] = #c;
            #c.next.ownObject = anyCell();
            mix(#c.next);
            mix(#c.ownObject instanceof Object[] #a ? #a[0] : #c.ownObject);""", """
            Long #s = (long) ($INT >> $(0|24|24));
            Integer #n = $INT >> $(0|23|24);
            Character #c = (char) ($INT & $(127|255));
            Integer #m = $(#n|#n + 0|127|128);
            for (int #i = 0; #i < $(2|9); #i++) {
                #s += #n + #c >> $(0|7);
                if ((next() & 1) == 0) #n = #n $(+|-) #i;
                if ($LATE) mix(#n == #m ^ #s == opaque(#s + 0));
            }
            mix(sharedObject == #n ^ sharedObject == #c ^ #s.equals(sharedObject));
            if ((next() & 3) == 0) sharedObject = $(#n|#s|#c|#m);
            mix(#s + #n);""", """
            int #k = $(5|127|128|-128) + (round & 1);
            Object #o = new java.util.concurrent.atomic.AtomicReference<Object>(#k).getAndSet(null);
            Integer #b = #k - (int) (next() & 1);
            mix(#b $(==|!=) #o);""", """
            Object #o = $(anyObject|new Cell|anyShape)();
            if ($LATE) #o = $OBJECT;
            java.util.function.ToIntFunction<Object> #k =
                    #v -> { if (#v instanceof Cell) return 0; if (#v instanceof Square) return 2; return #v == null ? round & 1 : 1; };
            switch (#k.applyAsInt(#o)) {
                case 0: mix(#o instanceof Cell #c ? #c.ownInt : 7);
                case 1: mix(#o instanceof Operator #p ? #p.twice($INT, 1) : 1); break;
                case 2: mix(((Shape) #o).corners()); break;
                default: mix(#o);
            }""", """
            int #n = ($INT & 7) - ($LATE ? 1 : 0);
            long[][] #a = new long[$(#n|2|4|5|0)][$(#n|3|1)];
            Cell[][][] #c = new Cell[$(1|2|#n)][$(#n|2)]$([]|[1]|[#n]);
            for (int #i = 0; #i < #a.length; #i++) if (#a[#i].length > 0) #a[#i][0] += #i + $LONG;
            for (long[] #r : #a) mix(#r);
            for (Cell[][] #r : #c) for (Cell[] #s : #r) mix(#s == null ? -1 : #s.length);""");
}
