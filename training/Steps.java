import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The order of the steps is the order of the classes in the archive, so the commonest come first. */
final class Steps {
    private Steps() {}

    static void run() throws Exception {
        Loading.run();
        Library.run();
        Services.run();
        Loading.resolveModules();
        Tools.run();
        Path list = Path.of(System.getProperty("java.home"), "lib/server/used-classes");
        if (Files.exists(list)) {
            loadClassesOfBundle(list);
        } else {
            Frameworks.run();
        }
    }

    /** `tenure --bundle` leaves a list of the classes that its application has used. */
    private static void loadClassesOfBundle(Path list) throws IOException {
        for (String name : new String(Files.readAllBytes(list)).lines().toList()) {
            try {
                Class.forName(name.replace('/', '.'), false, ClassLoader.getSystemClassLoader());
            } catch (ClassNotFoundException | LinkageError e) {
                // It was the application's own, or made at run time.
            }
        }
    }
}
