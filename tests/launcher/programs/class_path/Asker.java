import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Loads the classes that it is given, and prints all that tells where each came from. Other words are commands. */
public class Asker {
    static void describe(String name, ClassLoader loader) {
        try {
            Class<?> type = Class.forName(name, true, loader);
            var source = type.getProtectionDomain().getCodeSource();
            System.out.println(name + " " + type.getField("MARK").get(null) + " "
                    + (source == null ? null : source.getLocation()) + " " + type.getPackage().isSealed() + " "
                    + type.getPackage().getImplementationVersion() + " " + (type.getSigners() != null));
        } catch (ReflectiveOperationException | LinkageError | SecurityException problem) {
            System.out.println(name + " " + problem + " " + problem.getCause());
            for (StackTraceElement frame : problem.getStackTrace()) System.out.println("  " + frame.getMethodName());
        }
    }

    static boolean isReadingAhead() throws IOException {
        try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
            Path self = Path.of("/proc/thread-self").toRealPath();
            // Until the reader has had a processor, it has the name of the thread that started it.
            String unnamed = "(" + Files.readString(self.resolve("comm")).strip() + ") R";
            for (Path thread : threads.toList()) {
                String stat = Files.readString(thread.resolve("stat"));
                if (stat.contains("(Cache reader)") || stat.contains(unnamed) && !thread.endsWith(self.getFileName())) return true;
            }
            return false;
        } catch (IOException ended) {
            return true;
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader loader = Asker.class.getClassLoader();
        for (String word : args) {
            List<String> parts = List.of(word.split("="));
            switch (parts.get(0)) {
                case "copy" -> Files.copy(Path.of(parts.get(1)), Path.of(parts.get(2)));
                case "delete" -> Files.delete(Path.of(parts.get(1)));
                case "loader" -> loader = new URLClassLoader(new URL[] {Path.of(parts.get(1)).toUri().toURL()});
                case "await" -> {
                    while (isReadingAhead()) Thread.sleep(5);
                }
                case "peek" -> {
                    Method find = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
                    find.setAccessible(true);
                    System.out.println(find.invoke(loader, parts.get(1)));
                }
                default -> describe(word, loader);
            }
        }
    }
}
