import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Programs that each force one path of the reference-counting collector. The argument names one. */
public class CountingScenarios {
    static final int SLOTS = 20_000;
    static Object sink;

    static final class Node implements Cloneable {
        final int name;
        final byte[] payload;
        Node other;

        Node(int name, int bytes) {
            this.name = name;
            payload = new byte[bytes];
            payload[bytes - 1] = (byte) name;
        }

        void check(int expected) {
            if (name != expected || payload[payload.length - 1] != (byte) name) throw new AssertionError(name);
        }

        Node copy() throws CloneNotSupportedException {
            return (Node) clone();
        }
    }

    /** Replaces random entries of a table, twenty times over. */
    static void turnOver(boolean makesCycles) {
        Node[] table = new Node[SLOTS];
        Random random = new Random(1);
        for (int i = 0; i < 20 * SLOTS; i++) {
            int slot = random.nextInt(SLOTS);
            if (table[slot] != null) table[slot].other.check(slot);
            table[slot] = new Node(slot, 1 + random.nextInt(200));
            table[slot].other = new Node(slot, 1 + random.nextInt(200));
            if (makesCycles) table[slot].other.other = table[slot];
        }
    }

    /** Moves old objects about by each kind of store, so that often only that store keeps one alive. */
    static void storeInEveryWay() throws Exception {
        Node[] table = new Node[SLOTS];
        AtomicReferenceArray<Node> aside = new AtomicReferenceArray<>(SLOTS);
        for (int i = 0; i < SLOTS; i++) table[i] = new Node(i, 8);
        for (int round = 0; round < 60; round++) {
            for (int i = 0; i < SLOTS; i++) {
                table[i].check(i);
                switch ((i + round) % 3) {
                    case 0 -> aside.set(i, table[i]);
                    case 1 -> aside.compareAndSet(i, null, table[i]);
                    default -> aside.getAndSet(i, table[i].copy());
                }
            }
            Arrays.fill(table, null);
            makeGarbage();
            Object[] spare = new Object[SLOTS];
            for (int i = 0; i < SLOTS; i++) spare[i] = aside.getAndSet(i, null);
            Object[] from = round % 2 == 0 ? spare.clone() : Arrays.copyOf(spare, SLOTS, Node[].class);
            for (int i = 0, step = round % 4 < 2 ? 10 : 2000; i < SLOTS; i += step)
                System.arraycopy(from, i, table, i, step);
        }
    }

    static void makeGarbage() {
        for (int i = 0; i < 20; i++) sink = new byte[100_000];
    }

    /** Rewrites more slots than the log may hold, and allocates nothing until a pause has come. */
    static void storeWithoutAllocating() {
        Object[] table = new Object[2_000_000];
        System.gc();
        WeakReference<Object> witness = new WeakReference<>(new Object());
        for (boolean odd = true; !witness.refersTo(null); odd = !odd) Arrays.fill(table, odd ? "odd" : "even");
    }

    /** Leaves every region nearly empty, and goes on allocating. */
    static void thinOut() {
        Node[] table = new Node[10 * SLOTS];
        for (int i = 0; i < table.length; i++) table[i] = new Node(i, 100);
        makeGarbage();
        for (int i = 0; i < table.length; i++) if (i % 10 != 0) table[i] = null;
        System.gc();
        for (int round = 0; round < 40; round++) makeGarbage();
        for (int i = 0; i < table.length; i += 10) table[i].check(i);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "trees" -> turnOver(false);
            case "cycles" -> turnOver(true);
            case "stores" -> storeInEveryWay();
            case "noAllocation" -> storeWithoutAllocating();
            case "thinOut" -> thinOut();
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println("done");
    }
}
