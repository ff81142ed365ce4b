import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;

/** Does things that a flight recording should show. The first argument names the method to run. */
public class Recorded {
    @Name("shop.Order")
    static class Order extends Event {
        int number;
        String item;
        Class<?> kind;
    }

    static class Gate {}

    static volatile Object sink;

    public static void main(String[] args) throws Exception {
        Recorded.class.getDeclaredMethod(args[0]).invoke(null);
    }

    static void order(int number, String item) {
        Order order = new Order();
        order.begin();
        order.number = number;
        order.item = item;
        order.kind = Gate.class;
        order.commit();
    }

    // No file may be as large as the second order. Each recording that starts or stops begins another chunk.
    static void refused() throws Exception {
        String huge = "x".repeat(3_000_000);
        Path file = Path.of("refused.jfr");
        try (Recording whole = new Recording(); Recording part = new Recording()) {
            whole.start();
            order(1, "before");
            part.start();
            order(2, huge);
            part.stop();
            order(3, "after");
            whole.dump(file);
        }
        for (RecordedEvent event : RecordingFile.readAllEvents(file))
            if (event.hasField("item")) System.out.println(event.getString("item"));
    }

    static int spin(int[] values, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum = sum * 31 + values[i & 3];
        return sum;
    }

    static void allocate() {
        for (int i = 0; i < 20_000; i++) sink = new long[500];
    }

    static void contend() throws Exception {
        Gate gate = new Gate();
        Thread rival = new Thread(() -> {
            synchronized (gate) {
                sink = gate;
            }
        }, "rival");
        synchronized (gate) {
            rival.start();
            while (rival.getState() != Thread.State.BLOCKED) Thread.sleep(5);
            Thread.sleep(40);
        }
        rival.join();
        synchronized (gate) {
            gate.wait(40);
        }
        for (int i = 0; i < 2; i++) LockSupport.parkNanos(gate, 40_000_000);
    }

    static class Napper {
        static {
            for (int i = 0; i < 2; i++) LockSupport.parkNanos(40_000_000);
        }
    }

    static void pin() throws Exception {
        if (Runtime.version().feature() < 21) return;
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        Method factory = Class.forName("java.lang.Thread$Builder").getMethod("factory");
        Thread thread = ((ThreadFactory) factory.invoke(builder)).newThread(() -> sink = new Napper());
        thread.setName("napper");
        thread.start();
        thread.join();
    }

    static void work() throws Exception {
        order(7, "čaj 🍵");
        int[] values = new int[4];
        long end = ProcessHandle.current().info().totalCpuDuration().get().toMillis() + 800;
        while (ProcessHandle.current().info().totalCpuDuration().get().toMillis() < end)
            for (int i = 0; i < 2000; i++) values[0] = spin(values, 10_000);
        try {
            spin(new int[1], 2);
        } catch (ArrayIndexOutOfBoundsException expected) {
            allocate();
        }
        contend();
        pin();
        System.gc();
    }

    static void serve() throws Exception {
        order(1, "before");
        System.out.println("ready");
        System.in.read();
        order(2, "during");
        System.out.println("ordered");
        System.in.read();
    }

    static void idle() {
        order(1, "unseen");
    }

    static void stream() throws Exception {
        CountDownLatch seen = new CountDownLatch(2);
        try (RecordingStream stream = new RecordingStream()) {
            stream.onEvent("shop.Order", event -> {
                System.out.println(event.getInt("number") + " " + event.getString("item").length());
                seen.countDown();
            });
            stream.startAsync();
            order(1, "tea");
            order(2, "x".repeat(300_000));
            seen.await();
        }
    }

    static List<RecordedEvent> eventsOf(Recording recording, String name) throws Exception {
        Path file = Files.createTempFile(Path.of("."), "dump", ".jfr");
        recording.dump(file);
        return RecordingFile.readAllEvents(file).stream().filter(e -> e.getEventType().getName().equals(name)).toList();
    }

    /** Chunks end while threads are in the middle of their events. */
    static void rotate() throws Exception {
        try (Recording recording = new Recording()) {
            recording.start();
            Thread[] writers = new Thread[3];
            for (int i = 0; i < writers.length; i++) {
                writers[i] = new Thread(() -> {
                    for (int n = 0; n < 20_000; n++) {
                        order(n, "a name that is long enough for a pool");
                        if (n % 4000 == 0) try (Recording other = new Recording()) { other.start(); }
                    }
                }, "writer");
                writers[i].start();
            }
            for (Thread writer : writers) writer.join();
            List<RecordedEvent> events = eventsOf(recording, "shop.Order");
            TreeSet<String> kinds = new TreeSet<>();
            for (RecordedEvent event : events) kinds.add(describe(event));
            System.out.println(events.size() + " " + kinds);
        }
    }

    static String describe(RecordedEvent event) {
        return event.getThread().getJavaName() + " " + event.getClass("kind").getName() + " "
                + event.getStackTrace().getFrames().get(0).getMethod().getName() + " " + event.getString("item").length();
    }

    static void overflow() throws Exception {
        try (Recording recording = new Recording()) {
            recording.setToDisk(false);
            recording.start();
            for (int n = 0; n < 50_000; n++) order(n, "x".repeat(200));
            List<RecordedEvent> events = eventsOf(recording, "shop.Order");
            System.out.println(events.get(0).getInt("number") > 40_000);
            System.out.println(events.get(events.size() - 1).getInt("number") + " " + describe(events.get(0)));
        }
    }

    static WeakReference<ClassLoader> orderInLoader(int number) throws Exception {
        URL[] path = {Recorded.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader("guest" + number, path, null)) {
            Method order = loader.loadClass("Recorded").getDeclaredMethod("order", int.class, String.class);
            order.setAccessible(true);
            order.invoke(null, number, "tea");
            return new WeakReference<>(loader);
        }
    }

    static void unload() throws Exception {
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ClassUnload").withThreshold(Duration.ZERO);
            recording.start();
            for (int i = 0; i < 3; i++) {
                WeakReference<ClassLoader> loader = orderInLoader(i);
                while (loader.get() != null) System.gc();
            }
            for (RecordedEvent event : eventsOf(recording, "shop.Order"))
                System.out.println(event.getInt("number") + " " + event.getClass("kind").getClassLoader().getName());
            System.out.println(eventsOf(recording, "jdk.ClassUnload").stream()
                    .filter(e -> e.getClass("unloadedClass").getName().equals("Recorded$Order")).count());
        }
    }
}
