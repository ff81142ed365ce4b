// -Xbootclasspath/a and --patch-module give the boot loader classes from folders and jars, each in its own place.
//
// flags:
// exit: 0
// limit: 60

import static org.objectweb.asm.Opcodes.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassWriter;

public class BootPaths {
  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      child();
      return;
    }
    folder("a folder", "extra/InFolder");
    folder("a folder", "java/util/Appended");
    jar("extra.jar", "extra/InJar");
    Files.writeString(Path.of("broken.jar"), "no jar");
    folder("patch", "java/util/Stack");
    folder("patch", "fresh/InBase");
    jar("patch.jar", "java/util/logging/Added");
    Process child = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xbootclasspath/a:missing::broken.jar:a folder", "-Xbootclasspath/a:extra.jar", "-verbose:class",
            "--patch-module=java.base=patch", "--patch-module=java.logging=patch.jar",
            "-cp", System.getProperty("java.class.path"), "BootPaths", "child")
        .redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String log = new String(child.getInputStream().readAllBytes());
    check(child.waitFor() == 0, "the child succeeds");
    check(log.contains("] java.lang.Object source: jrt:/java.base\n"), "the log names the image");
    check(log.matches("(?s).*] extra.InJar source: [^\n]*extra.jar\n.*"), "the log names the jar");
    System.out.println("ok BootPaths");
  }

  static void child() throws Exception {
    for (String name : new String[] {"extra.InFolder", "extra.InJar"}) {
      Class<?> type = Class.forName(name);
      check(type.getClassLoader() == null && !type.getModule().isNamed(), name + " is in the boot loader");
      check(type.getPackage().getName().equals("extra"), "its package is known");
    }
    check(Class.forName("java.util.Stack").getSuperclass() == Object.class, "a patch replaces a class");
    check(Class.forName("fresh.InBase").getModule() == Object.class.getModule(), "a patch adds a package");
    check(Class.forName("java.util.logging.Added").getModule().getName().equals("java.logging"), "a jar patches");
    try {
      Class.forName("java.util.Appended", false, null);
      check(false, "the appended path adds to a module's package");
    } catch (ClassNotFoundException expected) {
      check(java.util.Arrays.stream(Package.getPackages()).anyMatch(p -> p.getName().equals("java.util")), "packages");
    }
  }

  static byte[] emptyClass(String name) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
    return writer.toByteArray();
  }

  static void folder(String folder, String name) throws Exception {
    Path file = Path.of(folder, name + ".class");
    Files.createDirectories(file.getParent());
    Files.write(file, emptyClass(name));
  }

  static void jar(String jar, String name) throws Exception {
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(Path.of(jar)))) {
      out.putNextEntry(new ZipEntry(name + ".class"));
      out.write(emptyClass(name));
    }
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
