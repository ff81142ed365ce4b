import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import sun.misc.Unsafe;

/** Prints the optimized machine code of one method for each kind of ordered access. It needs -XX:+PerfMap. */
public class Orders {
    static final Unsafe UNSAFE = MachineCode.UNSAFE;
    static final VarHandle PLAIN;
    static final RuntimeException FAILURE = new RuntimeException();
    static Object shared;

    static {
        try {
            PLAIN = MethodHandles.lookup().findVarHandle(Orders.class, "plain", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    record Holder(int value) {}

    static final class Table implements Cloneable {
        final int[] cells;

        Table(int[] cells, int value) {
            this.cells = cells;
            cells[0] = value;
        }

        Table(int[] cells, Orders owner) {
            this.cells = cells;
            owner.other = this;
            cells[0] = 1;
            throw FAILURE;
        }

        Table(int[] cells, Orders owner, int index) {
            this.cells = cells;
            owner.other = this;
            cells[0] = 1;
            cells[index] = 1;
        }

        Table copy() throws CloneNotSupportedException { return (Table) clone(); }
    }

    /** testClass is compiled while this is being initialized, and so has to test for that. */
    static class Early {
        static int value;

        static {
            for (int i = 0; i < 20_000; i++) testClass();
        }
    }

    int plain;
    volatile int flag;
    volatile double fraction;
    volatile byte small;
    volatile Object link;
    static volatile long wide;
    Object other;
    int[] numbers = new int[3];
    Table table = new Table(numbers, 0);

    int plainLoad() { return plain; }
    int volatileLoad() { return flag; }
    void volatileStore(int value) { flag = value; }
    void volatileDoubles() { fraction = fraction + 1; }
    void volatileBytes() { small++; }
    void volatileReferences() { link = link; }
    void volatileStatics() { wide++; }
    void twoVolatileStores(int value) { flag = value; flag = 1; }
    int handleLoad() { return (int) PLAIN.getVolatile(this); }
    void handleStore(int value) { PLAIN.setVolatile(this, value); }
    void opaqueAccesses() { PLAIN.setOpaque(this, (int) PLAIN.getOpaque(this)); }
    void unsafeAccesses() { UNSAFE.putOrderedInt(numbers, 12, UNSAFE.getIntVolatile(numbers, 12)); }
    int acquireLoad() { return (int) PLAIN.getAcquire(this); }
    void releaseStore(int value) { PLAIN.setRelease(this, value); }
    boolean compareAndSet(int value) { return PLAIN.compareAndSet(this, value, 1); }
    boolean weakCompareAndSet(int value) { return PLAIN.weakCompareAndSetAcquire(this, value, 1); }
    int getAndAdd(int value) { return (int) PLAIN.getAndAdd(this, value); }
    int getAndSet(int value) { return (int) PLAIN.getAndSet(this, value); }
    void acquireFence() { VarHandle.acquireFence(); }
    void releaseFence() { VarHandle.releaseFence(); }
    void fullFence() { VarHandle.fullFence(); }
    void publishObject(int value) { shared = new Holder(value); }
    void publishArray() { shared = new int[3]; }
    void publishBox(int value) { shared = (double) value; }
    void publishLambda(int value) { shared = (Runnable) () -> plain = value; }
    void cloneArray() { shared = numbers.clone(); }
    void cloneObject() throws Exception { shared = table.copy(); }
    void storeReference() { other = table; }
    static int testClass() { return Early.value; }
    synchronized void locked() { plain++; }

    void throwingConstructor() {
        try {
            new Table(numbers, this);
        } catch (RuntimeException e) {
            shared = other;
        }
    }

    void failingConstructor(int index) {
        try {
            new Table(numbers, this, index);
        } catch (ArrayIndexOutOfBoundsException e) {
            shared = other;
        }
    }

    void runAll(int i) throws Exception {
        plainLoad();
        volatileLoad();
        volatileStore(i);
        volatileDoubles();
        volatileBytes();
        volatileReferences();
        volatileStatics();
        twoVolatileStores(i);
        handleLoad();
        handleStore(i);
        opaqueAccesses();
        unsafeAccesses();
        acquireLoad();
        releaseStore(i);
        compareAndSet(i);
        weakCompareAndSet(i);
        getAndAdd(i);
        getAndSet(i);
        acquireFence();
        releaseFence();
        fullFence();
        publishObject(i);
        publishArray();
        new Table(numbers, i);
        throwingConstructor();
        failingConstructor(i & 3);
        publishBox(i);
        publishLambda(i);
        cloneArray();
        cloneObject();
        storeReference();
        locked();
    }

    public static void main(String[] args) throws Exception {
        Orders orders = new Orders();
        Early.value++;
        for (int i = 0; i < 20_000; i++) orders.runAll(i);
        MachineCode.print("Orders");
    }
}
