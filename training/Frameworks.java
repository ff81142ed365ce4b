import java.beans.Introspector;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.module.ModuleReader;
import java.security.Security;
import java.util.ArrayList;
import java.util.Date;
import java.util.Set;

/** What fewer programs need. It comes late in the archive, where it costs the others nothing. */
final class Frameworks {
    /** The training opens no socket and no database, so these are only loaded. */
    private static final Set<String> PACKAGES = Set.of("java/io", "java/lang", "java/net", "java/nio/channels",
            "java/nio/channels/spi", "java/sql", "java/util/concurrent", "java/util/concurrent/atomic",
            "java/util/concurrent/locks", "java/util/function", "java/util/regex", "javax/sql", "jdk/net", "sun/net",
            "sun/net/www/http", "sun/net/www/protocol/http", "sun/nio/ch");

    private Frameworks() {}

    static void run() throws Exception {
        new Date(0).toString();
        Security.getAlgorithms("SecureRandom");
        MethodHandles.lookup().findStatic(Class.class, "forName", MethodType.methodType(Class.class, String.class));
        if (Services.has("java.desktop")) {
            Beans.run();
        }
        loadPackages("java.base");
        loadPackages("java.sql");
        loadPackages("jdk.net");
    }

    private static void loadPackages(String moduleName) throws IOException {
        if (!Services.has(moduleName)) {
            return;
        }
        Module module = ModuleLayer.boot().findModule(moduleName).orElseThrow();
        try (ModuleReader reader = module.getLayer().configuration().findModule(moduleName).orElseThrow().reference().open()) {
            reader.list()
                    .filter(path -> path.endsWith(".class") && path.contains("/"))
                    .filter(path -> PACKAGES.contains(path.substring(0, path.lastIndexOf('/'))))
                    .sorted()
                    .forEach(path -> Class.forName(module, path.substring(0, path.lastIndexOf('.')).replace('/', '.')));
        }
    }

    private static final class Beans {
        static void run() throws Exception {
            Introspector.getBeanInfo(ArrayList.class).getPropertyDescriptors();
        }
    }
}
