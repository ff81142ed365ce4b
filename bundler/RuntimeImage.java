import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes the JDK's share of a bundle: some of its modules, their files, and the libraries that those need. It takes them
 * from the running JDK, so the classes and the settings are those of the run, and a JDK without jmods serves too.
 */
final class RuntimeImage {
    /** These two are named in src/base/jdk_files.h too. */
    static final String SEAL = "lib/server/tenure.seal";
    private static final String ABSENT_PACKAGES = "lib/server/absent-packages";

    /** Of lib/, conf/ and legal/: what only HotSpot or a developer needs, and a password. */
    private static final String LEFT_OUT = "server|client|minimal|modules|classlist|jvm.cfg.*|src.zip|jexec|jar.binfmt"
            + "|lib(jimage|saproc|atk-wrapper|jvmcicompiler)\\.so|.*\\.(debuginfo|diz)|jmxremote.password";
    /** The files that are large, or need other libraries, come only with their module. */
    private static final Map<String, String> FILES_OF_MODULES = Map.of(
            "java.desktop", "lib(awt.*|jawt|fontmanager|freetype|harfbuzz|javajpeg|jsound|lcms|mlib_image|splashscreen)\\.so"
                    + "|fonts|psfont.*",
            "java.smartcardio", "libj2pcsc.so",
            "jdk.compiler", "ct.sym",
            "jdk.crypto.cryptoki", "libj2pkcs11.so",
            "jdk.incubator.vector", "lib(jsvml|sleef).so",
            "jdk.internal.le", "lible.so",
            "jdk.jdwp.agent", "lib(jdwp|dt_socket).so",
            "jdk.jfr", "jfr");
    private static final String C_LIBRARY = "lib(c|m|dl|rt|pthread|resolv|util)\\.so.*|ld-linux.*";
    private static final Pattern NEEDED_LIBRARY = Pattern.compile("^\t(\\S+) => (/.*) \\(0x", Pattern.MULTILINE);

    private final Path jdk;
    private final Path bundle;
    private final Path notes;
    private final Set<String> modules;
    private final ModuleFinder system = ModuleFinder.ofSystem();

    RuntimeImage(Path jdk, Path bundle, Path notes, Set<String> modules) {
        this.jdk = jdk;
        this.bundle = bundle;
        this.notes = notes;
        this.modules = modules;
    }

    void write() throws IOException, InterruptedException {
        for (String folder : List.of("lib", "conf", "legal")) {
            Copies.tree(jdk.resolve(folder), bundle.resolve(folder), this::isWanted);
        }
        addSystemLibraries();
        List<String> release = new ArrayList<>(Files.readAllLines(jdk.resolve("release")));
        release.removeIf(line -> line.startsWith("MODULES="));
        release.add("MODULES=\"" + String.join(" ", modules) + "\"");
        Files.write(bundle.resolve("release"), release);
        writeAbsentPackages();
        if (modules.size() == system.findAll().size()) {
            Copies.tree(jdk.resolve("lib/modules"), bundle.resolve("lib/modules"), this::isWanted);
        } else {
            Files.move(link().resolve("lib/modules"), bundle.resolve("lib/modules"));
        }
    }

    private boolean isWanted(Path path) {
        String name = path.getFileName().toString();
        if (path.getParent().equals(jdk.resolve("legal"))) {
            return modules.contains(name);
        }
        return !name.matches(LEFT_OUT) && FILES_OF_MODULES.entrySet().stream()
                .allMatch(files -> modules.contains(files.getKey()) || !name.matches(files.getValue()));
    }

    /** The JDK's libraries look in their own folder first, and so do those that they load. */
    private void addSystemLibraries() throws IOException, InterruptedException {
        Path lib = bundle.resolve("lib");
        List<String> command = new ArrayList<>(List.of("ldd"));
        for (Path file : Copies.list(lib)) {
            if (file.toString().endsWith(".so")) {
                command.add(jdk.resolve(bundle.relativize(file)).toString());
                keepSearchInside(file);
            }
        }
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().remove("LD_PRELOAD");
        Process ldd = builder.start();
        Matcher needed = NEEDED_LIBRARY.matcher(new String(ldd.getInputStream().readAllBytes(), StandardCharsets.UTF_8));
        ldd.waitFor();
        while (needed.find()) {
            Path copy = lib.resolve(needed.group(1));
            if (!needed.group(1).matches(C_LIBRARY + "|libjvm.so") && !Files.exists(copy)) {
                Copies.tree(Path.of(needed.group(2)), copy, this::isWanted);
            }
        }
    }

    /** The libraries of conda's JDK first search two folders up, which is outside the bundle. */
    private static void keepSearchInside(Path library) throws IOException {
        byte[] bytes = Files.readAllBytes(library);
        Files.write(library, replaced(bytes, "$ORIGIN/../..", "$ORIGIN/././."));
    }

    private static byte[] replaced(byte[] bytes, String text, String other) {
        return latin1(bytes).replace(text, other).getBytes(StandardCharsets.ISO_8859_1);
    }

    private static String latin1(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }

    /** For src/jdk/optional_modules.c. Each line has a module, a package or a class, and then the module that it needs. */
    private void writeAbsentPackages() throws IOException {
        Set<String> lines = new TreeSet<>();
        for (ModuleReference reference : system.findAll()) {
            ModuleDescriptor module = reference.descriptor();
            if (!modules.contains(module.name())) {
                Stream.of(Stream.of(module.name()), module.packages().stream().map(name -> name.replace('.', '/')),
                                ModuleChoice.SEEKERS.getOrDefault(module.name(), List.of()).stream())
                        .flatMap(names -> names).forEach(name -> lines.add(name + " " + module.name()));
            }
        }
        Files.createDirectories(bundle.resolve(ABSENT_PACKAGES).getParent());
        Files.write(bundle.resolve(ABSENT_PACKAGES), lines);
    }

    private Path link() throws IOException {
        ToolProvider jlink = ToolProvider.findFirst("jlink").orElseThrow(() -> new Bundler.Refusal(
                "the JDK at " + jdk + " has no jlink. Use a full JDK, or keep all modules with --add-modules ALL-DEFAULT."));
        Path jars = Files.createDirectory(notes.resolve("modules"));
        for (String module : modules) {
            if (!module.equals("java.base")) {
                // Under another name, any hashes of jmods that the module has are passed over.
                writeJar(module, jars, descriptor -> replaced(descriptor, "ModuleHashes", "UnusedHashes"));
            }
        }
        writeJar("java.base", jars, descriptor -> withHashesOf(ModuleFinder.of(jars), descriptor));
        Path image = notes.resolve("image");
        StringWriter messages = new StringWriter();
        PrintWriter out = new PrintWriter(messages, true);
        // The JDK's generated classes for method handles stay as they are, since stored code depends on them.
        int status = jlink.run(out, out, "--module-path", jars.toString(), "--add-modules", String.join(",", modules),
                "--disable-plugin", "generate-jli-classes", "--output", image.toString(),
                "--compress=" + (Runtime.version().feature() < 21 ? "2" : "zip-6") + ":filter=" + compressedClasses());
        if (status != 0) {
            throw new Bundler.Refusal("jlink has failed: " + messages.toString().strip());
        }
        return image;
    }

    /** A pattern for those of the packages that the run has not used, and of two large modules of tables. */
    private String compressedClasses() throws IOException {
        Set<String> used = new TreeSet<>();
        ModuleChoice.loadedClasses(notes).forEach(name -> used.add(ModuleChoice.packageOf(name)));
        used.removeIf(name -> !name.matches("[\\w/]+"));
        return "regex:/(jdk.charsets|jdk.localedata)/.+/.*|/[^/]+/(?!(" + String.join("|", used) + ")/[^/]*$).+/.*\\.class";
    }

    /** java.base has hashes of the JDK's jmods. They must stay, since stack traces tell the JDK's modules by them. */
    private byte[] withHashesOf(ModuleFinder jars, byte[] descriptor) {
        Object hashes = call(system.find("java.base").orElseThrow(), "recordedHashes");
        for (String module : hashes == null ? Set.<String>of() : modules) {
            if (call(hashes, "hashFor", module) instanceof byte[] old) {
                byte[] hash = (byte[]) call(jars.find(module).orElseThrow(), "computeHash", call(hashes, "algorithm"));
                descriptor = replaced(descriptor, latin1(old), latin1(hash));
            }
        }
        return descriptor;
    }

    /** A method of jdk.internal.module, which the command exports. */
    private static Object call(Object receiver, String name, Object... texts) {
        try {
            Class<?>[] types = texts.length == 0 ? new Class<?>[0] : new Class<?>[] {String.class};
            return receiver.getClass().getMethod(name, types).invoke(receiver, texts);
        } catch (ReflectiveOperationException e) {
            throw new Bundler.Refusal("cannot read the hashes of this JDK's modules: " + e);
        }
    }

    private void writeJar(String module, Path folder, UnaryOperator<byte[]> changeDescriptor) throws IOException {
        Path jar = notes.resolve(module + ".jar");
        try (ModuleReader reader = system.find(module).orElseThrow().open();
                ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            out.setLevel(Deflater.NO_COMPRESSION);
            for (String name : reader.list().sorted().toList()) {
                if (name.startsWith("jdk/internal/module/SystemModules$")) {
                    continue; // jlink writes these anew.
                }
                try (InputStream in = reader.open(name).orElseThrow()) {
                    byte[] bytes = in.readAllBytes();
                    out.putNextEntry(new ZipEntry(name));
                    out.write(name.equals("module-info.class") ? changeDescriptor.apply(bytes) : bytes);
                }
            }
        }
        Files.move(jar, folder.resolve(jar.getFileName()));
    }
}
