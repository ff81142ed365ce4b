import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/**
 * An agent that changes the constant in Callee: as it loads, or with the option "late" once it is hot. The option
 * "Callee" or "Patcher$Bystander" has that class retransformed before the program starts.
 */
public class Patcher implements ClassFileTransformer {
    static Instrumentation instrumentation;

    static class Bystander {
        static final int MARK = 0x51ab1e01;
    }

    public static void premain(String option, Instrumentation given) throws Exception {
        instrumentation = given;
        if (option == null) given.addTransformer(new Patcher());
        else if (!option.equals("late")) retransform(option);
    }

    static void retransform() throws Exception {
        retransform("Callee");
    }

    static void retransform(String name) throws Exception {
        Class<?> type = Class.forName(name, false, Patcher.class.getClassLoader());
        Patcher patcher = new Patcher();
        instrumentation.addTransformer(patcher, true);
        instrumentation.retransformClasses(type);
        instrumentation.removeTransformer(patcher);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (old == null && !"Callee".equals(name)) return null;
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        return text.replace("\u0051\u00ab\u001e\u0001", "\u0051\u00ab\u001e\u0007").getBytes(StandardCharsets.ISO_8859_1);
    }
}
