import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Turns the user's command line into the bundle's, whose paths lead to copies in the bundle. */
final class Launch {
    private static final String ROOT = "$BUNDLE/";
    /** The launcher's own, and those that report on the one run that the user has asked for. */
    private static final String LEFT_OUT =
            "(?s)(-Djdk\\.module\\.main|-XX:Flags|--explain|--profile|--by|--rate|--seconds|--steps)(=.*)?";

    private final Path bundle;
    private final Path notes;
    private final ApplicationFiles files;
    private final Set<String> roots = new TreeSet<>();

    private interface Copier {
        Path copy(Path original) throws IOException;
    }

    Launch(Path bundle, Path notes) {
        this.bundle = bundle;
        this.notes = notes;
        files = new ApplicationFiles(bundle.resolve("app"));
    }

    /** The note "launch" has the command, the class path, the main module and then the VM's options. */
    void gather() throws IOException {
        Path launch = notes.resolve("launch");
        String text = Files.exists(launch) ? new String(Files.readAllBytes(launch), StandardCharsets.UTF_8) : "";
        List<String> words = List.of(text.split("\0", -1));
        String command = words.get(0);
        if (command.isEmpty()) {
            throw new Bundler.Refusal("--bundle needs a program: give -jar FILE, a main class or -m MODULE.");
        }
        if (command.startsWith("jdk.compiler/com.sun.tools.javac.launcher.")) {
            throw new Bundler.Refusal("--bundle takes no source file. Compile it, and give its class or jar.");
        }
        String classPath = words.get(1);
        String module = words.get(2);
        String main = command.split(" ")[0];
        List<String> lines = new ArrayList<>();
        List<String> mainLines;
        String name;
        if (module.isEmpty() && (command + " ").startsWith(classPath + " ") && Files.isRegularFile(Path.of(classPath))) {
            mainLines = List.of("-jar", spell(files.copyClasses(Path.of(classPath))));
            name = Path.of(classPath).getFileName().toString().replaceFirst("(?i)(?<=.)\\.[jw]ar$", "");
        } else {
            Copier copier = classPath.isEmpty() ? files::copyClassFiles : files::copyClasses;
            boolean hasClassPath = module.isEmpty() || !classPath.isEmpty();
            lines.add("-Djava.class.path=" + (hasClassPath ? copyAll(classPath, copier) : ""));
            mainLines = module.isEmpty() ? List.of(escape(main)) : List.of("-m", escape(main));
            name = module.isEmpty() ? main.replaceFirst(".*[./]", "") : module;
            roots.add(module);
        }
        for (String option : words.subList(3, words.size() - 1)) {
            if (!option.matches(LEFT_OUT)) {
                lines.add(translate(option));
            }
        }
        files.noteHiddenFiles();
        lines.add("");
        lines.addAll(mainLines);
        name = name.equals("java") || name.equals("tenure") ? name + "-app" : name;
        Files.write(Files.createDirectories(bundle.resolve("conf")).resolve(name + ".options"), lines);
        Files.writeString(notes.resolve("name"), name);
        Files.write(notes.resolve("roots"), roots);
    }

    private String translate(String option) throws IOException {
        String start = option.replaceFirst("(?s)(--patch-module=[^=]*=|[^=:]*[=:]).*", "$1");
        String rest = option.substring(start.length());
        if (start.equals("--add-modules=")) {
            roots.addAll(List.of(rest.split(",")));
        } else if (option.matches("(?s)(-agentlib:|-Xrun)jdwp.*")) {
            roots.add("jdk.jdwp.agent");
        }
        return escape(start) + switch (start.startsWith("--patch-module=") ? "--patch-module=" : start) {
            case "--module-path=", "--upgrade-module-path=" -> copyAll(rest, files::copyModules);
            case "--patch-module=", "-Xbootclasspath/a:" -> copyAll(rest, files::copyClasses);
            case "-Djava.library.path=" -> copyAll(rest, files::copyLibraries);
            case "-javaagent:" -> copyAgent(rest, files::copyClasses);
            case "-agentpath:" -> copyAgent(rest, files::copyPlain);
            default -> escape(rest);
        };
    }

    private String copyAgent(String fileAndArgument, Copier copier) throws IOException {
        String file = fileAndArgument.split("=", 2)[0];
        if (!Files.isRegularFile(Path.of(file))) {
            throw new Bundler.Refusal("the agent " + file + " is not a file.");
        }
        return spell(copier.copy(Path.of(file))) + escape(fileAndArgument.substring(file.length()));
    }

    /** An empty path would mean the working folder, so one without entries names a folder that does not exist. */
    private String copyAll(String path, Copier copier) throws IOException {
        List<String> copies = new ArrayList<>();
        for (String entry : path.split(":", -1)) {
            if (Files.exists(Path.of(entry))) {
                copies.add(spell(copier.copy(Path.of(entry).toAbsolutePath())));
            } else {
                Bundler.note("there is no " + entry + ", so the bundle will not look there.");
            }
        }
        return copies.isEmpty() ? ROOT + "none" : String.join(":", copies);
    }

    private String spell(Path copy) {
        return copy.startsWith(bundle) ? ROOT + escape(bundle.relativize(copy).toString()) : escape(copy.toString());
    }

    /** src/launcher/bundled/options_file.c undoes this. */
    private static String escape(String text) {
        return text.replace("\\", "\\\\").replace("$", "\\$").replace("\n", "\\n").replace("\r", "\\r");
    }
}
