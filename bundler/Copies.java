import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Copies that hold no links, that everybody may read, and that only their owner may write. */
final class Copies {
    private Copies() {}

    /** Copies a file, or a folder with the wanted files and folders in it. Returns the number of files. */
    static int tree(Path from, Path to, Predicate<Path> isWanted) throws IOException {
        return tree(from, to, isWanted, new HashSet<>());
    }

    private static int tree(Path from, Path to, Predicate<Path> isWanted, Set<Path> above) throws IOException {
        if (Files.isRegularFile(from)) {
            Files.createDirectories(to.getParent());
            try (var in = Files.newInputStream(from)) {
                Files.copy(in, to);
            }
            to.toFile().setExecutable(Files.isExecutable(from), false);
            Files.setLastModifiedTime(to, Files.getLastModifiedTime(from)); // Clojure compares a class's with its source's.
            return 1;
        }
        if (!Files.isDirectory(from) || !above.add(from.toRealPath())) {
            return 0; // A link that leads nowhere or in a circle, or a device.
        }
        Files.createDirectories(to);
        int count = 0;
        for (Path entry : list(from)) {
            count += isWanted.test(entry) ? tree(entry, to.resolve(entry.getFileName()), isWanted, above) : 0;
        }
        above.remove(from.toRealPath());
        return count;
    }

    static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }

    /** The files in a folder and below it. */
    static List<Path> filesIn(Path folder) throws IOException {
        if (!Files.exists(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.walk(folder)) {
            return entries.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
