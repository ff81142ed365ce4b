import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

/** Its own agent. A parked frame finishes in the version of its method that it began in, which nothing else needs. */
public class Rewritten {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static class Subject {
        static String name() {
            return "version-0";
        }

        static String run(Semaphore gate) {
            gate.acquireUninterruptibly();
            return "version-0 calls ".concat(name());
        }
    }

    static void redefine(int version) throws Exception {
        byte[] bytes = Rewritten.class.getResourceAsStream("Rewritten$Subject.class").readAllBytes();
        String text = new String(bytes, StandardCharsets.ISO_8859_1).replace("version-0", "version-" + version);
        instrumentation.redefineClasses(new ClassDefinition(Subject.class, text.getBytes(StandardCharsets.ISO_8859_1)));
    }

    public static void main(String[] args) throws Exception {
        redefine(1);
        Semaphore gate = new Semaphore(100_000);
        while (gate.availablePermits() > 0) {
            Subject.run(gate);
        }
        FutureTask<String> task = new FutureTask<>(() -> Subject.run(gate));
        Thread thread = Thread.startVirtualThread(task);
        while (thread.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        for (int version = 2; version <= 5; version++) {
            redefine(version);
            System.gc();
        }
        gate.release();
        System.out.println(task.get());
    }
}
