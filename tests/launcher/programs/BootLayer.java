import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ResolvedModule;
import java.nio.file.spi.FileSystemProvider;
import java.util.Collection;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.spi.ToolProvider;

/** Prints what a program can learn of the boot layer and the built-in loaders, in an order of its own. */
public class BootLayer {
    public static void main(String[] args) throws Exception {
        int firstHash = System.identityHashCode(new Object());
        if (args.length > 0) {
            List<?> hashes = List.of(firstHash, ClassLoader.class.hashCode(), Module.class.hashCode(),
                    ClassLoader.getSystemClassLoader().getClass().hashCode(), new Object().hashCode());
            System.out.println(args[0].equals("hash") ? hashes : Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9));
            return;
        }
        System.gc();
        ModuleLayer layer = ModuleLayer.boot();
        for (String name : sorted(layer.modules().stream().map(Module::getName).toList())) {
            describe(layer.findModule(name).orElseThrow());
        }
        System.out.println(List.of(layer.parents().get(0) == ModuleLayer.empty(),
                layer.configuration().parents().get(0) == Configuration.empty(),
                int[].class.getModule() == layer.findModule("java.base").orElseThrow(),
                Object.class.getModule().getName() == "java.base"));
        System.out.println(sorted(System.getProperties().keySet()));
        System.out.println(ClassLoader.getSystemClassLoader().getResource("BootLayer.class"));
        System.out.println(Object.class.getResource("Object.class"));
        for (Class<?> service : List.of(ToolProvider.class, FileSystemProvider.class)) {
            List<String> names = ServiceLoader.load(service).stream().map(found -> found.type().getName()).toList();
            System.out.println(names.size() + " " + sorted(names));
        }
        try {
            System.out.println(jdk.internal.misc.VM.isBooted());
        } catch (IllegalAccessError denied) {
            System.out.println("the VM denies access");
        }
    }

    private static void describe(Module module) {
        ModuleDescriptor descriptor = module.getDescriptor();
        ClassLoader loader = module.getClassLoader();
        Module own = BootLayer.class.getModule();
        System.out.println(descriptor.toNameAndVersion() + " in " + (loader == null ? null : loader.getName()));
        ResolvedModule resolved = module.getLayer().configuration().findModule(module.getName()).orElseThrow();
        System.out.println(resolved.reference().location() + " " + module.canRead(own));
        System.out.println(sorted(resolved.reads().stream().map(ResolvedModule::name).toList()));
        System.out.println(sorted(module.getLayer().modules().stream().filter(module::canRead).toList()));
        System.out.println(sorted(descriptor.provides()) + " " + sorted(descriptor.uses()));
        System.out.println(sorted(descriptor.requires().stream()
                .filter(requires -> requires.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE)
                        || requires.modifiers().contains(ModuleDescriptor.Requires.Modifier.MANDATED))
                .map(ModuleDescriptor.Requires::name).toList()));
        for (String name : sorted(module.getPackages())) {
            long friends = module.getLayer().modules().stream().filter(other -> module.isExported(name, other)).count();
            System.out.println(List.of(name, friends, module.isExported(name, own), module.isOpen(name, own)));
        }
    }

    private static Set<String> sorted(Collection<?> items) {
        return new TreeSet<>(items.stream().map(Object::toString).toList());
    }
}
