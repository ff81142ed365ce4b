import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Threads rewire random graphs, and compare them with shadows that hold only numbers, while the main thread collects.
 * The moves are those that fool a collector with a barrier missing. Arguments: seed, threads, collections.
 */
public final class GraphModel implements Runnable {
    private static final int ROOTS = 1 << 11;
    private static final int MOST_NODES = 1 << 18;
    private static volatile boolean stops;

    static final class Node {
        final int id;
        final int hash = System.identityHashCode(this);
        final byte[] payload;
        Node left;
        Node right;

        Node(int id) {
            this.id = id;
            payload = new byte[id % 4_001 == 0 ? 140_000 : 1 + id % 40];
            payload[payload.length - 1] = (byte) id;
        }
    }

    private final SplittableRandom random;
    private final Node[] roots = new Node[ROOTS * 20]; // Large, and used sparsely.
    private final WeakReference<?>[] weak = new WeakReference<?>[256];
    private final int[] rootIds = new int[ROOTS];
    private final int[] weakIds = new int[weak.length];
    private final int[] edgeIds = new int[2 * MOST_NODES];
    private int nodes;
    private Object garbage;

    GraphModel(long seed) {
        random = new SplittableRandom(seed);
        for (int root = 0; root < ROOTS; root++) {
            setRoot(root, fresh());
        }
        for (int i = 0; i < 4 * ROOTS; i++) {
            insert(fresh());
        }
    }

    private Node fresh() {
        return nodes + 1 < MOST_NODES ? new Node(++nodes) : null;
    }

    private static Node checked(Node node, int id) {
        boolean matches = node == null
                ? id == 0
                : node.id == id && node.hash == node.hashCode() && node.payload[node.payload.length - 1] == (byte) id;
        if (!matches) {
            throw new AssertionError("node " + id + " is damaged");
        }
        return node;
    }

    private Node root(int root) {
        return checked(roots[root * 20], rootIds[root]);
    }

    private void setRoot(int root, Node node) {
        roots[root * 20] = node;
        rootIds[root] = node.id;
    }

    private Node child(Node node, int side) {
        return checked(side == 0 ? node.left : node.right, edgeIds[2 * node.id + side]);
    }

    /** Returns the child that it replaces. */
    private Node link(Node node, int side, Node child) {
        Node old = child(node, side);
        if (side == 0) {
            node.left = child;
        } else {
            node.right = child;
        }
        edgeIds[2 * node.id + side] = child == null ? 0 : child.id;
        return old;
    }

    private Node pick() {
        Node node = root(random.nextInt(ROOTS));
        for (int steps = random.nextInt(5); steps > 0; steps--) {
            Node next = child(node, random.nextInt(2));
            node = next == null ? node : next;
        }
        return node;
    }

    private Node cut() {
        return link(pick(), random.nextInt(2), null);
    }

    private void insert(Node node) {
        if (node != null) {
            Node displaced = link(pick(), random.nextInt(2), node);
            if (child(node, 0) == null) {
                link(node, 0, displaced);
            }
        }
    }

    private void throughWeakReference() {
        int index = random.nextInt(weak.length);
        Node back = weak[index] == null ? null : (Node) weak[index].get();
        if (back != null) {
            insert(checked(back, weakIds[index]));
        }
        Node away = cut();
        weak[index] = new WeakReference<>(away);
        weakIds[index] = away == null ? 0 : away.id;
    }

    private void rotateRoots() {
        int first = random.nextInt(ROOTS - 2);
        Node saved = root(first);
        System.arraycopy(roots, (first + 1) * 20, roots, first * 20, 21);
        System.arraycopy(rootIds, first + 1, rootIds, first, 2);
        setRoot(first + 2, saved);
    }

    private void compareAll() {
        BitSet seen = new BitSet();
        ArrayDeque<Node> work = new ArrayDeque<>();
        for (int root = 0; root < ROOTS; root++) {
            work.push(root(root));
        }
        for (Node node; (node = work.poll()) != null;) {
            for (int side = 0; side < 2 && !seen.get(node.id); side++) {
                if (child(node, side) != null) {
                    work.push(child(node, side));
                }
            }
            seen.set(node.id);
        }
    }

    @Override
    public void run() {
        for (int step = 1; !stops; step++) {
            if (step % 1_024 == 0) {
                LockSupport.parkNanos(500_000); // Compiled code would otherwise starve the collector's threads.
            }
            switch (random.nextInt(8)) {
                case 0, 1 -> insert(fresh());
                case 2 -> throughWeakReference();
                case 3 -> rotateRoots();
                case 4 -> garbage = new byte[2_000];
                default -> insert(cut());
            }
        }
        compareAll();
    }

    public static void main(String[] args) throws InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Thread[] threads = new Thread[Integer.parseInt(args[1])];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(new GraphModel(Long.parseLong(args[0]) * threads.length + i));
        }
        for (Thread thread : threads) {
            thread.start();
        }
        for (int collections = Integer.parseInt(args[2]); collections > 0; collections--) {
            Thread.sleep(20);
            System.gc();
        }
        stops = true;
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("done");
    }
}
