import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/** Copies the application's jars and folders into the bundle, with all that their manifests name. */
final class ApplicationFiles {
    private final Path app;
    private final Map<Path, Path> copies = new HashMap<>(); // By the real path of the original.
    /** Where a manifest names a file that is absent. A copy there would come earlier on the class path than it did. */
    private final Set<Path> vacancies = new HashSet<>();
    private final List<Path> hidden = new ArrayList<>();

    ApplicationFiles(Path app) {
        this.app = app;
    }

    /** An entry of a class path. */
    Path copyClasses(Path original) throws IOException {
        return copyClasses(original.toRealPath(), freePlace(original));
    }

    /** The working folder, where no class path has named it. Its other files may be anything of the user's. */
    Path copyClassFiles(Path folder) throws IOException {
        Path copy = freePlace(folder);
        Copies.tree(folder, copy, path -> !isHidden(path) && !isImage(path) && hasClassFiles(path));
        Bundler.note("the bundle gets only the class files of the working folder. For its other files too, give `-cp .`.");
        return copy;
    }

    private static boolean hasClassFiles(Path path) {
        try (Stream<Path> entries = Files.walk(path)) {
            return entries.anyMatch(entry -> entry.toString().endsWith(".class"));
        } catch (IOException | UncheckedIOException e) {
            return false; // Nor could the JDK read it.
        }
    }

    Path copyPlain(Path original) throws IOException {
        Path copy = freePlace(original);
        Copies.tree(original, copy, this::isWanted);
        return copy;
    }

    /** An entry of a module path: one module, or a folder of them. */
    Path copyModules(Path original) throws IOException {
        if (isModule(original)) {
            return copyPlain(original);
        }
        Path copy = freePlace(original);
        Copies.tree(original, copy, path -> isWanted(path) && (!path.getParent().equals(original) || isModule(path)));
        return copy;
    }

    /** A folder of native libraries. The system's own stay where they are. */
    Path copyLibraries(Path original) throws IOException {
        if (original.toRealPath().toString().matches("(/usr)?/lib(64)?(/.*)?")) {
            return original;
        }
        Path copy = freePlace(original);
        Copies.tree(original, copy, path -> path.getFileName().toString().matches(".*\\.so(\\.[0-9.]+)?"));
        return copy;
    }

    private static boolean isModule(Path path) {
        return Files.isDirectory(path) ? Files.exists(path.resolve("module-info.class")) : path.toString().endsWith(".jar");
    }

    /** Hidden files are the user's, as .git and .env are. The bundle's own draft is hidden too. */
    private static boolean isHidden(Path path) {
        return path.getFileName().toString().startsWith(".");
    }

    private static boolean isImage(Path path) {
        return Files.exists(path.resolve(RuntimeImage.SEAL));
    }

    /** The run finds a hidden file as a resource, and the bundle will not, so the user is told. */
    private boolean isWanted(Path path) {
        if (isHidden(path) && !path.getFileName().toString().endsWith(".tenure-draft")) {
            hidden.add(path);
        }
        return !isHidden(path) && !isImage(path);
    }

    void noteHiddenFiles() {
        if (!hidden.isEmpty()) {
            Bundler.note("the bundle does not get the hidden " + hidden.get(0)
                    + (hidden.size() > 1 ? " and " + (hidden.size() - 1) + " more" : "")
                    + ". If the program needs such a file, put it into a jar.");
        }
    }

    /** The name stays, since an automatic module is named after its jar. */
    private Path freePlace(Path original) {
        Path given = original.toAbsolutePath().normalize().getFileName();
        boolean isWorkingFolder = original.toAbsolutePath().normalize().equals(Path.of("").toAbsolutePath());
        String name = given == null || isWorkingFolder ? "classes" : given.toString().replace(':', '_');
        Path place = app.resolve(name);
        for (int number = 2; !isFree(place); number++) {
            place = app.resolve(String.valueOf(number)).resolve(name);
        }
        return place;
    }

    private boolean isFree(Path place) {
        for (Path above = place.getParent(); above != null && !above.equals(app); above = above.getParent()) {
            if (copies.containsValue(above)) {
                return false;
            }
        }
        return place.startsWith(app) && !place.equals(app) && !Files.exists(place) && !vacancies.contains(place);
    }

    private Path copyClasses(Path original, Path place) throws IOException {
        Path earlier = copies.putIfAbsent(original.toRealPath(), place);
        if (earlier != null) {
            return earlier;
        }
        int count = Copies.tree(original, place, this::isWanted);
        if (Files.isDirectory(original)) {
            String amount = count + (count == 1 ? " file" : " files");
            Bundler.note("the bundle gets all of the folder " + original + ": " + amount + ".");
        } else {
            followManifest(original, place);
        }
        return place;
    }

    /** A jar stays as it is if all that it names can lie where it says. Else its copy gets another manifest. */
    private void followManifest(Path original, Path copy) throws IOException {
        Manifest manifest;
        boolean isSigned;
        try (JarFile jar = new JarFile(copy.toFile(), false)) {
            manifest = jar.getManifest();
            isSigned = jar.stream().anyMatch(entry -> entry.getName().matches("(?i)META-INF/[^/]*\\.SF"));
        } catch (ZipException e) {
            return; // The JDK passes over a file that is no jar.
        } catch (IOException e) {
            throw new Bundler.Refusal("cannot read the manifest of " + original + ": " + e.getMessage());
        }
        if (manifest == null) {
            return;
        }
        boolean isChanged = false;
        Attributes attributes = manifest.getMainAttributes();
        for (String name : List.of("Class-Path", "Boot-Class-Path")) {
            List<String> given = List.of(Objects.toString(attributes.getValue(name), "").trim().split("\\s+"));
            List<String> entries = new ArrayList<>();
            for (String entry : given) {
                entries.add(follow(entry, original, copy));
            }
            if (!entries.equals(given)) {
                attributes.putValue(name, String.join(" ", entries));
                isChanged = true;
            }
        }
        if (isChanged && isSigned) {
            throw new Bundler.Refusal("the manifest of " + original + " names a file outside its folder, and cannot be "
                    + "changed because the jar is signed. Give it a Class-Path that stays within its folder.");
        }
        if (isChanged) {
            try (FileSystem jar = FileSystems.newFileSystem(copy);
                    OutputStream out = Files.newOutputStream(jar.getPath(JarFile.MANIFEST_NAME))) {
                manifest.write(out);
            }
        }
    }

    /** Copies what one URL of a manifest names, and returns the URL that leads to the copy. */
    private String follow(String entry, Path jar, Path jarCopy) throws IOException {
        Path named;
        try {
            String path = entry.replaceFirst("^file:(//(localhost)?(?=/))?", "").replace("+", "%2B");
            named = Path.of(URLDecoder.decode(path, StandardCharsets.UTF_8));
        } catch (IllegalArgumentException e) {
            return entry;
        }
        Path original = jar.resolveSibling(named).normalize();
        Path wanted = jarCopy.resolveSibling(named).normalize();
        if (entry.isEmpty()) {
            return entry;
        }
        if (!Files.exists(original)) {
            vacancies.add(wanted);
            return entry;
        }
        Path copy = copyClasses(original, isFree(wanted) ? wanted : freePlace(original));
        if (copy.equals(wanted)) {
            return entry;
        }
        boolean isFolder = Files.isDirectory(copy) && !entry.matches(".*[^/.]");
        String path = "./" + jarCopy.getParent().relativize(copy) + (isFolder ? "/" : "");
        try {
            return new URI(null, null, path, null).getRawPath();
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }
}
