import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/** An agent that changes the constant in Callee: as it loads, or with the option "late" once it is hot. */
public class Patcher implements ClassFileTransformer {
    static Instrumentation instrumentation;

    public static void premain(String option, Instrumentation given) {
        instrumentation = given;
        if (option == null) given.addTransformer(new Patcher());
    }

    static void retransform() throws Exception {
        instrumentation.addTransformer(new Patcher(), true);
        instrumentation.retransformClasses(Class.forName("Callee"));
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (!"Callee".equals(name)) return null;
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        return text.replace("\u0051\u00ab\u001e\u0001", "\u0051\u00ab\u001e\u0007").getBytes(StandardCharsets.ISO_8859_1);
    }
}
