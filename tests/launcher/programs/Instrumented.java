import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

// An agent that changes the classes of events, before and while they are recorded.
public class Instrumented {
    static Instrumentation instrumentation;

    static class Swapped extends Event {
        String note = "swapped:old";
    }

    static class Advised extends Event {
        String note = "advised:old";
    }

    static byte[] renew(byte[] bytes) {
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        return text.replace(":old", ":new").getBytes(StandardCharsets.ISO_8859_1);
    }

    static boolean isSwapping;

    public static void premain(String option, Instrumentation given) {
        instrumentation = given;
        given.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                if (old != null && !isSwapping) System.out.println("offered again: " + name);
                return null;
            }
        }, false);
        given.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return "Instrumented$Advised".equals(name) ? renew(bytes) : null;
            }
        }, true);
    }

    static void swap(byte[] bytes) throws Exception {
        isSwapping = true;
        instrumentation.redefineClasses(new ClassDefinition(Swapped.class, bytes));
        isSwapping = false;
    }

    public static void main(String[] args) throws Exception {
        byte[] original = Instrumented.class.getResourceAsStream("Instrumented$Swapped.class").readAllBytes();
        swap(renew(original));
        Path file = Path.of("instrumented.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            new Swapped().commit();
            new Advised().commit();
            swap(original);
            new Swapped().commit();
            instrumentation.retransformClasses(Swapped.class, Advised.class);
            new Swapped().commit();
            new Advised().commit();
            recording.dump(file);
        }
        for (RecordedEvent event : RecordingFile.readAllEvents(file))
            if (event.hasField("note")) System.out.println(event.getString("note"));
    }
}
