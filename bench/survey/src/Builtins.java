import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Short native methods that the VM itself implements. */
final class Builtins {
    static Object[] arrays = {new int[8], new String[8], new double[8]};
    static Object lock = new Object();
    static ArrayList<Integer> list = new ArrayList<>(List.of(1, 2, 3));
    static Class<?>[] types = {String.class, List.class, ArrayList.class, Object.class, int[].class, Number.class};
    static ClassValue<Integer> nameLengths = new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
            return type.getName().length();
        }
    };

    @Bench
    static long reflectiveArrays() {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            Object array = arrays[i % 3];
            Array.set(array, i & 7, Array.get(array, 0));
            sum += Array.getInt(arrays[0], i & 7) + Array.getLength(Array.newInstance(array.getClass().getComponentType(), 2));
        }
        return sum;
    }

    @Bench
    static long typeTests() {
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            Class<?> type = types[i % 6];
            if (type.isAssignableFrom(types[i / 6 % 6]) || type.isInstance(list)) sum++;
            sum += nameLengths.get(type) + type.getSimpleName().length();
        }
        return sum;
    }

    @Bench
    static long monitorQueries() {
        long sum = 0;
        synchronized (lock) {
            for (int i = 0; i < 2000; i++) {
                if (Thread.holdsLock(lock)) sum++;
                lock.notifyAll();
            }
        }
        return sum;
    }

    @Bench
    static long references() {
        long sum = 0;
        SoftReference<Object> soft = new SoftReference<>(lock);
        for (int i = 0; i < 2000; i++) {
            WeakReference<Object> weak = new WeakReference<>(lock);
            if (weak.get() == soft.get()) sum++;
            weak.clear();
        }
        return sum;
    }

    @Bench
    static long cloneCollections() {
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            List<?> copy = (List<?>) list.clone();
            Support.sink = copy;
            sum += copy.size();
        }
        return sum;
    }

    @Bench
    static long hostQueries() {
        long sum = 0;
        for (int i = 0; i < 200; i++)
            if (Instant.now().getEpochSecond() > 0 && Runtime.getRuntime().availableProcessors() > 0) sum++;
        return sum;
    }
}
