import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.InvalidModuleDescriptorException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;

/**
 * Which of the JDK's modules a bundle gets: those that its classes name, those that the run loaded a class from, those
 * that provide a service which it may use, and those that were asked for. The classes are read here because jdeps sees no
 * jar within a jar, and gives up on many class paths that mix modular and plain jars.
 */
final class ModuleChoice {
    /** These are small and serve agents, or provide what a program would miss without any error that names them. */
    private static final List<String> ALWAYS = List.of("java.base", "java.instrument", "java.logging", "jdk.charsets",
            "jdk.crypto.ec", "jdk.net", "jdk.random", "jdk.unsupported", "jdk.zipfs");
    /** The same, for a module that is there. */
    private static final Map<String, String> COMPANIONS = Map.of(
            "java.management", "jdk.management", "java.naming", "jdk.naming.dns", "java.security.sasl", "jdk.security.jgss");
    /**
     * For large modules, the JDK's classes that look for their services and go on without a word if there are none. The
     * module comes along if the run loads such a class. If only a later run does, the VM says what is missing.
     */
    static final Map<String, List<String>> SEEKERS = Map.of(
            "jdk.localedata", List.of("sun/util/locale/provider/LocaleProviderAdapter"),
            "jdk.compiler", List.of("java/util/spi/ToolProvider", "javax/tools/ToolProvider"));
    /** Their providers bring the whole JDK, which is too much for a library that merely names them. */
    private static final Pattern TOOLS = Pattern.compile("java/util/spi/ToolProvider|javax/tools/.*");
    /** The classes and methods by which a program gets results that depend on a locale. */
    private static final Pattern LOCALE_USERS = Pattern.compile("format|formatted|printf|java/(text|time/format|awt)/.*"
            + "|java/util/(logging/.*|Locale|Formatter|Scanner|Date|(Gregorian)?Calendar|TimeZone|Currency)");

    private final Map<String, ModuleDescriptor> system = new HashMap<>();
    private final Map<String, String> owners = new HashMap<>(); // Of packages, with slashes.
    private final Map<String, Set<String>> providers = new HashMap<>(); // Of services, with slashes.
    private final Set<String> chosen = new TreeSet<>();

    ModuleChoice(Path bundle, Path notes) throws IOException {
        ModuleFinder.ofSystem().findAll().forEach(module -> system.put(module.descriptor().name(), module.descriptor()));
        system.forEach((name, module) -> module.packages().forEach(p -> owners.put(p.replace('.', '/'), name)));
        system.forEach((name, module) -> module.provides().forEach(provided ->
                providers.computeIfAbsent(provided.service().replace('.', '/'), service -> new TreeSet<>()).add(name)));
        providers.keySet().removeIf(TOOLS.asMatchPredicate());
        providers.put("getAlgorithms", providers.get("java/security/Provider")); // Of Security, which asks them all.
        List<String> roots = Files.readAllLines(notes.resolve("roots"));
        List<String> loaded = loadedClasses(notes);
        ALWAYS.forEach(this::choose);
        roots.forEach(this::choose);
        loaded.forEach(this::chooseOwner);
        SEEKERS.forEach((module, seekers) -> seekers.stream().filter(loaded::contains).forEach(seeker -> choose(module)));
        for (Path file : Copies.filesIn(bundle.resolve("app"))) {
            scan(file);
        }
        // A compiler reads the JDK's classes as files, and any of them may be asked for.
        if (roots.contains("ALL-SYSTEM") || roots.contains("ALL-DEFAULT") || chosen.contains("jdk.compiler")
                || loaded.contains("jdk/internal/jrtfs/JrtFileSystem")) {
            chosen.addAll(system.keySet());
        }
    }

    /** The classes of named modules that the run has loaded. */
    static List<String> loadedClasses(Path notes) throws IOException {
        return Files.readAllLines(notes.resolve("records.classes"), StandardCharsets.ISO_8859_1);
    }

    static String packageOf(String className) {
        return className.substring(0, Math.max(0, className.lastIndexOf('/')));
    }

    Set<String> modules() {
        return chosen;
    }

    private void choose(String name) {
        if (system.containsKey(name) && chosen.add(name)) {
            chooseRequired(system.get(name));
            choose(COMPANIONS.get(name));
        }
    }

    private void chooseRequired(ModuleDescriptor module) {
        module.requires().forEach(required -> choose(required.name()));
    }

    private void chooseOwner(String className) {
        choose(owners.get(packageOf(className)));
    }

    /** The name of a class or a method that the application mentions. */
    private void chooseFor(String name) {
        chooseOwner(name);
        providers.getOrDefault(name, Set.of()).forEach(this::choose);
        if (!chosen.contains("jdk.localedata") && LOCALE_USERS.matcher(name).matches()) {
            choose("jdk.localedata");
        }
    }

    private void scan(Path file) throws IOException {
        if (file.toString().endsWith(".class")) {
            try (InputStream in = Files.newInputStream(file)) {
                scan(file.toString(), in);
            }
            return;
        }
        try (ZipFile jar = new ZipFile(file.toFile())) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                try (InputStream in = jar.getInputStream(entry)) {
                    scan(entry.getName(), in);
                }
            }
        } catch (ZipException | NoSuchFileException e) {
            // A resource, whose name may not even be UTF-8, or a jar from which the JDK can load no more either.
        }
    }

    private void scan(String name, InputStream in) throws IOException {
        try {
            if (name.endsWith("module-info.class")) {
                chooseRequired(ModuleDescriptor.read(ByteBuffer.wrap(in.readAllBytes())));
            } else if (name.endsWith(".class")) {
                scanConstants(ByteBuffer.wrap(in.readAllBytes()));
            } else if (name.endsWith(".jar")) {
                ZipInputStream inner = new ZipInputStream(in);
                for (ZipEntry entry = inner.getNextEntry(); entry != null; entry = inner.getNextEntry()) {
                    scan(entry.getName(), inner);
                }
            }
        } catch (InvalidModuleDescriptorException | BufferUnderflowException | IndexOutOfBoundsException
                | IllegalArgumentException | ZipException | EOFException e) {
            // What cannot be loaded needs no module.
        }
    }

    /** Any text among a class's constants may be the name of a class, or a descriptor with some. */
    private void scanConstants(ByteBuffer bytes) {
        int count = bytes.position(8).getChar();
        for (int index = 1; index < count; index++) {
            int tag = bytes.get();
            int length = switch (tag) {
                case 1 -> bytes.getChar();
                case 7, 8, 16, 19, 20 -> 2;
                case 15 -> 3;
                case 5, 6 -> 8;
                default -> 4;
            };
            if (tag == 1) {
                scanText(new String(bytes.array(), bytes.position(), length, StandardCharsets.ISO_8859_1));
            }
            bytes.position(bytes.position() + length);
            index += tag == 5 || tag == 6 ? 1 : 0;
        }
    }

    private void scanText(String text) {
        if (text.indexOf(';') < 0) {
            chooseFor(text);
        }
        for (int start = 0, end = text.indexOf(';'); end >= 0; start = end + 1, end = text.indexOf(';', start)) {
            for (String type : text.substring(start, end).split("<")) {
                chooseFor(type.substring(type.indexOf('L') + 1));
            }
        }
    }
}
