import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Jars, class loaders and modules. */
final class Loading {
    private static final int LOADERS = 40;
    private static final int RESOURCES = 300;
    private static final List<String> CLASSES = List.of("Training", "Loading", "Library", "Services", "Tools");

    private Loading() {}

    static void run() throws Exception {
        File jar = writeJar();
        for (int i = 0; i < LOADERS; i++) {
            try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toURI().toURL()}, null)) {
                use(loader);
            }
        }
        try (JarFile file = new JarFile(jar)) {
            file.getManifest().getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
            for (Enumeration<JarEntry> entries = file.entries(); entries.hasMoreElements(); ) {
                file.getInputStream(entries.nextElement()).readAllBytes();
            }
        }
    }

    private static File writeJar() throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, "Training");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, "absent.jar");
        manifest.getMainAttributes().put(Attributes.Name.MULTI_RELEASE, "true");
        File jar = new File("training.jar");
        try (JarOutputStream out = new JarOutputStream(new FileOutputStream(jar), manifest)) {
            for (String name : CLASSES) {
                out.putNextEntry(new JarEntry(name + ".class"));
                try (InputStream in = Loading.class.getResourceAsStream(name + ".class")) {
                    in.transferTo(out);
                }
            }
            for (int i = 0; i < RESOURCES; i++) {
                out.putNextEntry(new JarEntry("org/example/resources/messages" + i + ".properties"));
                out.write(("number=" + i).getBytes());
            }
        }
        return jar;
    }

    private static void use(ClassLoader loader) throws Exception {
        for (String name : CLASSES) {
            loader.loadClass(name).getPackage();
            loader.getResourceAsStream(name + ".class").readAllBytes();
            try {
                Class.forName("org.example." + name, false, loader);
            } catch (ClassNotFoundException expected) {
                Collections.list(loader.getResources("META-INF/MANIFEST.MF"));
            }
        }
        ServiceLoader.load(Runnable.class, loader).iterator().hasNext();
    }

    /** What a run does whose options rule the saved module graph out. */
    static void resolveModules() throws Exception {
        Class.forName(Object.class.getModule(), "jdk.internal.module.SystemModules$default");
        ModuleFinder none = ModuleFinder.of(new File("absent").toPath());
        ModuleFinder all = ModuleFinder.compose(ModuleFinder.ofSystem(), none);
        Configuration.empty().resolveAndBind(all, none, Set.of("java.base"));
        ModuleLayer boot = ModuleLayer.boot();
        boot.defineModulesWithOneLoader(boot.configuration().resolve(none, none, Set.of()), null);
    }
}
