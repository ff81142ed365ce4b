import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.Arrays;

// Prints what the agent of tests/native/jvmti_tour.c sees of this program.
public class Tour {
    static final int CODE = 68, STUBS = 70, EXHAUSTION = 80, PAUSE_START = 81, PAUSE_END = 82, FREE = 83, VM_ALLOCATION = 84, SAMPLE = 86;

    static native void listen(int event, boolean isOn);
    static native long count(int event);
    static native void sampleEvery(int bytes);
    static native void tag(Object object, long tag);
    static native long collect();
    static native Object tagged(long tag);
    static native long sumOfTags(Class<?> type);
    static native String references();
    static native int rebound();
    static native int meet(Thread agent);
    static native long firstMethodOf(Class<?> type);
    static native int askFor(long method);

    interface Marked {
        int FIRST = 0;
    }

    static class Base {
        short small = -7;
    }

    static class Node extends Base implements Marked {
        Object next;
    }

    static Object sink;

    static void allocate() {
        sink = new long[126]; // 1 KB
    }

    static void tags() {
        listen(FREE, true);
        Node[] kept = new Node[5000];
        for (int i = 0; i < kept.length; i++) tag(kept[i] = new Node(), i + 1);
        Arrays.fill(kept, 100, kept.length, null);
        System.out.println("freed: " + collect() + " kept: " + sumOfTags(Node.class) + " " + (tagged(42) == kept[41]) + " " + tagged(101));
        for (int i = 0; i < 100; i++) tag(kept[i], 0);
    }

    static void graph() {
        Node root = new Node();
        root.next = new Object[] {null, new String("word")};
        tag(root, 1);
        tag(root.next, 2);
        tag(((Object[]) root.next)[1], 3);
        System.out.println("graph: " + Arrays.stream(references().split(" ")).sorted().toList());
        Reference.reachabilityFence(root);
    }

    static void samples() throws InterruptedException {
        listen(CODE, true);
        listen(STUBS, true);
        sampleEvery(0);
        listen(SAMPLE, true);
        for (int i = 0; i < 100; i++) allocate();
        System.out.println("every: " + count(SAMPLE));
        sampleEvery(64 * 1024);
        for (int i = 0; i < 64_000; i++) allocate();
        long drawn = count(SAMPLE) - 100;
        System.out.println("sampled: " + (drawn > 750 && drawn < 1250 ? "a thousand" : drawn));
        listen(SAMPLE, false);
        while (count(CODE) == 0 || count(STUBS) == 0) Thread.sleep(1);
    }

    static long methodOfUnloadedClass() throws Exception {
        byte[] bytes = Tour.class.getResourceAsStream("Tour$Base.class").readAllBytes();
        return firstMethodOf(MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass());
    }

    public static void main(String[] args) throws Exception {
        listen(PAUSE_START, true);
        listen(PAUSE_END, true);
        tags();
        graph();
        samples();
        listen(VM_ALLOCATION, true);
        sink = Array.newInstance(Tour.class, 1);
        listen(EXHAUSTION, true);
        try {
            sink = new long[1 << 28];
        } catch (OutOfMemoryError expected) {
            System.out.println("allocated: " + count(VM_ALLOCATION) + " exhausted: " + count(EXHAUSTION));
        }
        System.out.println("rebound: " + rebound() + " met: " + meet(new Thread()) + " " + System.getProperty("tour.word"));
        long method = methodOfUnloadedClass();
        collect();
        System.out.println("unloaded: " + askFor(method));
        listen(PAUSE_START, false);
        System.out.println("pauses: " + (count(PAUSE_START) > 0 && count(PAUSE_END) >= count(PAUSE_START)));
    }
}
