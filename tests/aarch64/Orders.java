import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import sun.misc.Unsafe;

/** Prints the optimized machine code of one method for each kind of ordered access. It needs -XX:+PerfMap. */
public class Orders {
    static final Unsafe UNSAFE;
    static final VarHandle PLAIN;
    static Object shared;

    static {
        try {
            var field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = (Unsafe) field.get(null);
            PLAIN = MethodHandles.lookup().findVarHandle(Orders.class, "plain", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    record Holder(int value) {}

    int plain;
    volatile int flag;
    volatile double fraction;

    int plainLoad() { return plain; }
    int volatileLoad() { return flag; }
    void volatileStore(int value) { flag = value; }
    void volatileDoubles() { fraction = fraction + 1; }
    int acquireLoad() { return (int) PLAIN.getAcquire(this); }
    void releaseStore(int value) { PLAIN.setRelease(this, value); }
    boolean compareAndSet(int value) { return PLAIN.compareAndSet(this, value, 1); }
    int getAndAdd(int value) { return (int) PLAIN.getAndAdd(this, value); }
    int getAndSet(int value) { return (int) PLAIN.getAndSet(this, value); }
    void acquireFence() { VarHandle.acquireFence(); }
    void releaseFence() { VarHandle.releaseFence(); }
    void fullFence() { VarHandle.fullFence(); }
    void publishObject(int value) { shared = new Holder(value); }
    void publishArray() { shared = new int[3]; }
    synchronized void locked() { plain++; }

    void runAll(int i) {
        plainLoad();
        volatileLoad();
        volatileStore(i);
        volatileDoubles();
        acquireLoad();
        releaseStore(i);
        compareAndSet(i);
        getAndAdd(i);
        getAndSet(i);
        acquireFence();
        releaseFence();
        fullFence();
        publishObject(i);
        publishArray();
        locked();
    }

    public static void main(String[] args) throws Exception {
        Orders orders = new Orders();
        for (int i = 0; i < 20_000; i++) orders.runAll(i);
        Path map = Path.of("/tmp/perf-" + ProcessHandle.current().pid() + ".map");
        Map<String, String> code = new TreeMap<>();
        for (String line : Files.readAllLines(map)) {
            String[] words = line.split("[ (]");
            if (!words[2].startsWith("Orders.") || !line.endsWith("[optimized]")) continue;
            byte[] bytes = new byte[Integer.parseInt(words[1], 16)];
            for (int i = 0; i < bytes.length; i++) bytes[i] = UNSAFE.getByte(Long.parseLong(words[0], 16) + i);
            code.put(words[2].substring("Orders.".length()), HexFormat.of().formatHex(bytes));
        }
        Files.delete(map);
        code.forEach((name, bytes) -> System.out.println(name + " " + bytes));
    }
}
