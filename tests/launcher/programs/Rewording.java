import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.NoSuchElementException;
import java.util.OptionalDouble;
import javax.tools.ToolProvider;

/** An agent that changes a text in a JDK class of the boot loader and in one of the application loader. */
public class Rewording implements ClassFileTransformer {
    public static void premain(String argument, Instrumentation instrumentation) {
        instrumentation.addTransformer(new Rewording());
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (!"java/util/OptionalDouble".equals(name) && !"com/sun/tools/javac/api/JavacTool".equals(name)) {
            return null;
        }
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        text = text.replace("No value present", "No value patched").replace("\0\5javac", "\0\5JAVAC");
        return text.getBytes(StandardCharsets.ISO_8859_1);
    }

    public static void main(String[] args) {
        try {
            OptionalDouble.empty().orElseThrow();
        } catch (NoSuchElementException expected) {
            System.out.println(expected.getMessage());
        }
        System.out.println(ToolProvider.getSystemJavaCompiler().name());
    }
}
