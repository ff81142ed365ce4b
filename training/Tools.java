import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** The JDK's jar and javac, where it has them. */
final class Tools {
    private static final String SOURCE = """
            import java.util.*;
            import java.util.function.Function;
            import java.util.stream.Collectors;

            /** A little of each part of the language. */
            public class Sample<T extends Comparable<T>> implements Iterable<T> {
                enum Size { SMALL, LARGE }
                record Pair(String name, int count) {}

                private final List<T> items = new ArrayList<>();

                @Override
                public Iterator<T> iterator() {
                    return items.iterator();
                }

                static int weigh(Size size, Object item) {
                    int[] weights = {1, 2};
                    for (int i = 0; i < weights.length && item instanceof String name; i++) weights[i] += name.length();
                    return switch (size) {
                        case SMALL -> weights[0];
                        case LARGE -> weights[1] > 2 ? weights[1] : -1;
                    };
                }

                public static void main(String[] args) {
                    Function<String, Pair> pair = name -> new Pair(name, weigh(Size.SMALL, name));
                    Map<Integer, List<Pair>> groups =
                            Arrays.stream(args).map(pair).collect(Collectors.groupingBy(Pair::count));
                    try (Scanner in = new Scanner(System.in)) {
                        for (var group : groups.entrySet()) System.out.println(group.getKey() + ": " + in.next());
                    } catch (RuntimeException e) {
                        new Thread(new Runnable() { public void run() { e.printStackTrace(); } }).start();
                    }
                }
            }
            """;

    private Tools() {}

    static void run() throws IOException {
        runTool("jar", "--list", "--file", "training.jar");
        runTool("javac", "-d", "classes", Files.writeString(Path.of("Sample.java"), SOURCE).toString());
    }

    private static void runTool(String name, String... arguments) {
        int status = ToolProvider.findFirst(name).map(tool -> tool.run(System.out, System.err, arguments)).orElse(0);
        if (status != 0) {
            throw new IllegalStateException(name + " ended with status " + status);
        }
    }
}
