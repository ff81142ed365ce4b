import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;

/** What the programs of host/ call. Each method returns whether all went well. */
public class Guest {
    static final class Node {
        int number;
        Node young;
        byte[] bytes;
    }

    static volatile Object kept;
    static int depth;

    /** Keeps about 100 MB of small and large objects, which old ones point to, through all kinds of collections. */
    static boolean churn() {
        Node[] nodes = new Node[2000];
        for (int i = 0; i < nodes.length; i++) nodes[i] = new Node();
        for (int round = 0; round < 6; round++) {
            for (int i = 0; i < nodes.length; i++) {
                nodes[i].bytes = new byte[i % 100 == round ? 3_000_000 : 20_000];
                nodes[i].bytes[nodes[i].bytes.length - 1] = (byte) i;
                for (int j = 0; j < 200; j++) link(nodes[(i * 7 + j) % nodes.length], (i * 7 + j) % nodes.length);
            }
            if (round % 3 == 0) System.gc();
        }
        for (int i = 0; i < nodes.length; i++)
            if (nodes[i].young.number != i || nodes[i].bytes[nodes[i].bytes.length - 1] != (byte) i) return false;
        return true;
    }

    static void link(Node old, int number) {
        Node young = new Node();
        young.number = number;
        old.young = young;
    }

    static boolean exhaust() {
        // The class loader could not find these two once the memory is gone.
        kept = List.of(OutOfMemoryError.class, System.class).toString();
        kept = null;
        List<Object> all = new ArrayList<>();
        try {
            while (true) all.add(new byte[all.size() % 50 == 0 ? 1_000_000 : 30_000]);
        } catch (OutOfMemoryError e) {
            int count = all.size();
            all = null;
            System.gc();
            return count > 100;
        }
    }

    static int read(Node node) {
        return node.number;
    }

    /** Under -Xbatch the null check is a fault of compiled code. */
    static boolean catchNull() {
        Node node = new Node();
        for (int i = 0; i < 200_000; i++) depth += read(node);
        try {
            read(null);
            return false;
        } catch (NullPointerException e) {
            return true;
        }
    }

    static void descend() {
        depth++;
        descend();
    }

    static boolean overflow() {
        depth = 0;
        try {
            descend();
        } catch (StackOverflowError e) {
            return depth > 500;
        }
        return false;
    }

    static native boolean callHost();

    static boolean overflowAroundHost() {
        return callHost() && overflow();
    }

    static boolean breakPipe() throws IOException {
        Pipe pipe = Pipe.open();
        pipe.source().close();
        try {
            pipe.sink().write(ByteBuffer.allocate(1));
            return false;
        } catch (IOException e) {
            return true;
        }
    }

    static boolean runProcess() throws Exception {
        return new ProcessBuilder("true").start().waitFor() == 0;
    }

    static boolean loadRareClasses() throws ClassNotFoundException {
        return Class.forName("java.util.concurrent.Phaser$QNode") != null && Class.forName("java.text.Bidi") != null;
    }

    static boolean hasNoTraceOfFirstTry() {
        return System.getProperty("first") == null
                && !Guest.class.desiredAssertionStatus()
                && Runtime.getRuntime().maxMemory() > 20_000_000
                && ManagementFactory.getRuntimeMXBean().getInputArguments().isEmpty();
    }

    static boolean collectOnNewThread() throws InterruptedException {
        Thread thread = new Thread(() -> {
            System.gc();
            kept = "collected";
        });
        thread.start();
        thread.join();
        return kept != null;
    }

    static boolean exit() {
        System.exit(7);
        return false;
    }
}
