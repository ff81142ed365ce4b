// Resolution obeys reads and exports as they stand when it happens, and a layer can be unloaded.
//
// flags:
// exit: 0
// limit: 60

import static org.objectweb.asm.Opcodes.*;

import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

public class ModuleAccess {
  static class Definer extends ClassLoader {
    int count;

    Class<?> define(ClassWriter writer) {
      byte[] bytes = writer.toByteArray();
      return defineClass(null, bytes, 0, bytes.length);
    }

    /** Has a new class in the package resolve the target. Returns the error's message, or "". */
    String use(String packageName, String target) throws Exception {
      ClassWriter writer = type(packageName + "/User" + count++);
      MethodVisitor m = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
      m.visitLdcInsn(Type.getObjectType(target));
      m.visitInsn(RETURN);
      m.visitMaxs(1, 0);
      try {
        Class.forName(define(writer).getName(), true, this);
        return "";
      } catch (IllegalAccessError e) {
        return e.getMessage().replaceAll(".* because |@0x.*", "");
      }
    }
  }

  public static void main(String[] args) throws Exception {
    WeakReference<ClassLoader> loader = new WeakReference<>(exercise());
    for (int i = 0; i < 50 && loader.get() != null; i++) {
      System.gc();
      Thread.sleep(10);
    }
    same(null, loader.get());
    exercise();
    System.out.println("ok ModuleAccess");
  }

  static ClassLoader exercise() throws Exception {
    Definer loader = new Definer();
    ModuleLayer.Controller controller = layer(loader,
        ModuleDescriptor.newModule("app").packages(Set.of("a")).build(),
        ModuleDescriptor.newModule("lib").exports("api").packages(Set.of("inner")).build());
    Module app = controller.layer().findModule("app").orElseThrow();
    Module lib = controller.layer().findModule("lib").orElseThrow();
    same(lib, loader.define(type("api/Api")).getModule());
    loader.define(type("inner/Inner"));
    loader.define(type("loose/Loose"));

    same("module app does not read module lib", loader.use("a", "api/Api"));
    controller.addReads(app, lib);
    same("", loader.use("a", "api/Api"));
    same("module lib does not export inner to module app", loader.use("a", "[Linner/Inner;"));
    controller.addExports(lib, "inner", app);
    same("", loader.use("a", "inner/Inner"));

    same("", loader.use("loose", "api/Api"));
    same("module lib does not export inner to unnamed module ", loader.use("loose", "inner/Inner"));
    controller.addExports(lib, "inner", loader.getUnnamedModule());
    same("", loader.use("loose", "inner/Inner"));
    same("module app does not read unnamed module ", loader.use("a", "loose/Loose"));
    controller.addReads(app, loader.getUnnamedModule());
    same("", loader.use("a", "loose/Loose"));
    controller.addExports(lib, "inner", ModuleAccess.class.getModule());

    try {
      layer(loader, ModuleDescriptor.newModule("late").packages(Set.of("loose")).build());
      throw new AssertionError("a package was defined twice");
    } catch (LayerInstantiationException e) {
      same("Package loose for module late is already in the unnamed module defined to the class loader",
          e.getMessage());
    }
    return loader;
  }

  static ClassWriter type(String name) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
    return writer;
  }

  static ModuleLayer.Controller layer(ClassLoader loader, ModuleDescriptor... modules) {
    List<ModuleReference> references = Stream.of(modules).<ModuleReference>map(d -> new ModuleReference(d, null) {
      @Override
      public ModuleReader open() {
        throw new UnsupportedOperationException();
      }
    }).toList();
    ModuleFinder finder = new ModuleFinder() {
      @Override
      public Optional<ModuleReference> find(String name) {
        return references.stream().filter(r -> r.descriptor().name().equals(name)).findFirst();
      }

      @Override
      public Set<ModuleReference> findAll() {
        return Set.copyOf(references);
      }
    };
    List<String> roots = Stream.of(modules).map(ModuleDescriptor::name).toList();
    Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), roots);
    return ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
  }

  static void same(Object expected, Object actual) {
    if (!java.util.Objects.equals(expected, actual)) {
      throw new AssertionError("expected " + expected + ", got " + actual);
    }
  }
}
