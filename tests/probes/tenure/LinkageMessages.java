// Errors of loading, access and resolution have the kind and the message that HotSpot gives them.
//
// flags:
// exit: 0
// limit: 60

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

@SuppressWarnings("deprecation") // ASM's visitPermittedSubclass
public class LinkageMessages {
  static final String OBJECT = "java/lang/Object";
  static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
  static final String HERE = " are in unnamed module of loader 'world' @)";
  static final List<String> mismatches = new ArrayList<>();
  static World world;

  /** Defines, on demand, the classes that have been described to it. */
  static class World extends ClassLoader {
    final Map<String, ClassWriter> sources = new HashMap<>();

    World(String name, ClassLoader parent) {
      super(name, parent);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      Class<?> type = findLoadedClass(name);
      if (type != null || !sources.containsKey(name)) {
        return type != null ? type : super.loadClass(name, resolve);
      }
      return define(name, sources.get(name));
    }

    Class<?> define(String name, ClassWriter source) {
      byte[] bytes = source.toByteArray();
      return defineClass(name, bytes, 0, bytes.length);
    }
  }

  public static void main(String[] args) {
    fresh();
    supertypes();
    definitions();
    classAccess();
    memberAccess();
    nests();
    kinds();
    selection();
    transitiveOverriding(V1_6, "nothing");
    transitiveOverriding(V1_7, "NoSuchMethodError: 'void java.lang.Object.m()'");
    failuresRepeat();
    constraints();
    mismatches.forEach(System.err::println);
    System.out.println(mismatches.isEmpty() ? "ok LinkageMessages" : "failed");
  }

  static void supertypes() {
    type(ACC_PUBLIC, "A", "java/lang/Runnable");
    loading("A", "IncompatibleClassChangeError: class A has interface java.lang.Runnable as super class");
    type(ACC_PUBLIC, "A", "java/lang/String");
    loading("A", "IncompatibleClassChangeError: class A cannot inherit from final class java.lang.String");
    type(ACC_PUBLIC, "A", OBJECT, "java/lang/Thread");
    loading("A", "IncompatibleClassChangeError: class A can not implement java.lang.Thread, because it is not an"
        + " interface (java.lang.Thread is in module java.base of loader 'bootstrap')");
    method(type(ACC_PUBLIC, "A", OBJECT), ACC_PUBLIC, "notify", "()V", m -> {});
    loading("A", "IncompatibleClassChangeError: class A overrides final method java.lang.Object.notify()V");
    type(ACC_PUBLIC, "A", "B");
    type(ACC_PUBLIC, "B", "A");
    loading("A", "ClassCircularityError: A");
    type(ACC_PUBLIC, "A", "p/Missing");
    loading("A", "NoClassDefFoundError: p/Missing <- ClassNotFoundException: p.Missing");

    type(ACC_PUBLIC, "S", OBJECT).visitPermittedSubclass("Other");
    type(ACC_PUBLIC, "A", "S");
    loading("A", "IncompatibleClassChangeError: class A cannot inherit from sealed class S");
    type(INTERFACE, "S", OBJECT).visitPermittedSubclass("Other");
    type(INTERFACE, "A", OBJECT, "S");
    loading("A", "IncompatibleClassChangeError: class A cannot extend sealed interface S");
    type(INTERFACE, "S", OBJECT).visitPermittedSubclass("p/A");
    type(0, "p/A", OBJECT, "S");
    loading("p.A", "IncompatibleClassChangeError: class p.A cannot implement sealed interface S");
    type(INTERFACE, "S", OBJECT).visitPermittedSubclass("p/A");
    type(ACC_PUBLIC, "p/A", OBJECT, "S");
    loading("p.A", "nothing");
  }

  static void definitions() {
    type(ACC_PUBLIC, "A", OBJECT).visitField(0, "f", "[La//b;", null, null);
    loading("A", "ClassFormatError: Class name is empty or contains illegal character in descriptor in class file A");
    expect("NoClassDefFoundError: p/Asked (wrong name: p/Own)",
        () -> world.define("p.Asked", type(0, "p/Own", OBJECT)));
    expect("SecurityException: Class loader (instance of): 'world' @ tried to load prohibited package name: java.x",
        () -> world.define(null, type(0, "java/x/A", OBJECT)));
    world.define("A", type(0, "A", OBJECT));
    expect("LinkageError: loader 'world' @ attempted duplicate class definition for A. (A is in unnamed module of"
        + " loader 'world' @, parent loader 'bootstrap')", () -> world.define("A", type(0, "A", OBJECT)));
    fresh();
  }

  static void classAccess() {
    type(ACC_ABSTRACT, "p/S", OBJECT);
    type(ACC_PUBLIC, "A", "p/S");
    loading("A", "IllegalAccessError: class A cannot access its abstract superclass p.S (A and p.S" + HERE);
    type(INTERFACE & ~ACC_PUBLIC, "p/S", OBJECT);
    type(ACC_PUBLIC, "A", OBJECT, "p/S");
    loading("A", "IllegalAccessError: class A cannot access its superinterface p.S (A and p.S" + HERE);
    type(0, "p/S", OBJECT);
    running(m -> m.visitLdcInsn(Type.getType("[Lp/S;")),
        "IllegalAccessError: failed to access class p.S from class User (p.S and User" + HERE);
    running(m -> m.visitLdcInsn(Type.getObjectType("jdk/internal/misc/VM")),
        "IllegalAccessError: class User (in unnamed module @) cannot access class jdk.internal.misc.VM (in module"
        + " java.base) because module java.base does not export jdk.internal.misc to unnamed module @");
    if (Runtime.version().feature() >= 25) return; // It has no such class.
    type(ACC_PUBLIC, "A", "jdk/internal/reflect/MagicAccessorImpl");
    loading("A", "IllegalAccessError: class A loaded by 'world' @ cannot access jdk/internal/reflect superclass"
        + " jdk.internal.reflect.MagicAccessorImpl");
  }

  static void memberAccess() {
    type(ACC_PUBLIC, "p/A", OBJECT).visitField(ACC_STATIC | ACC_PROTECTED, "f", "I", null, null);
    running(m -> m.visitFieldInsn(GETSTATIC, "p/A", "f", "I"),
        "IllegalAccessError: class User tried to access protected field p.A.f (User and p.A" + HERE);
    method(type(ACC_PUBLIC, "p/A", OBJECT), ACC_STATIC, "m", "()V", m -> {});
    running(m -> call(m, INVOKESTATIC, "p/A"),
        "IllegalAccessError: class User tried to access method 'void p.A.m()' (User and p.A" + HERE);
    Consumer<MethodVisitor> store = m -> {
      m.visitInsn(ICONST_1);
      m.visitFieldInsn(PUTSTATIC, "A", "f", "I");
    };
    type(ACC_PUBLIC, "A", OBJECT).visitField(ACC_STATIC | ACC_FINAL, "f", "I", null, null);
    running(store, "IllegalAccessError: Update to static final field A.f attempted from a different class (User) than"
        + " the field's declaring class");
    ClassWriter own = type(ACC_PUBLIC, "A", OBJECT);
    own.visitField(ACC_STATIC | ACC_FINAL, "f", "I", null, null);
    method(own, ACC_STATIC, "m", "()V", store);
    running(m -> call(m, INVOKESTATIC, "A"), "IllegalAccessError: Update to static final field A.f attempted from a"
        + " different method (m) than the initializer method <clinit> ");
  }

  static void nests() {
    method(type(ACC_PUBLIC, "p/A", OBJECT), ACC_STATIC | ACC_PRIVATE, "m", "()V", m -> {});
    user(m -> call(m, INVOKESTATIC, "p/A")).visitNestHost("p/A");
    expect("IllegalAccessError: class User tried to access private method 'void p.A.m()' (User and p.A" + HERE
        + ", (Type User (loader: 'world' @) is not a nest member of type p.A (loader: 'world' @): types are in"
        + " different packages)", LinkageMessages::runUser);
    fresh();
    String denied = "IllegalAccessError: class User tried to access private method 'void A.m()' (User and A" + HERE;
    Map.of("A", "nothing",
        "Missing", denied + ", (Nest host resolution of User with host Missing failed: java.lang.NoClassDefFoundError:"
            + " Missing)",
        "[LA;", denied + ", (Type User (loader: 'world' @) is not a nest member of type [LA; (loader: 'world' @):"
            + " host is not an instance class)",
        "Stranger", denied + ", (Type User (loader: 'world' @) is not a nest member of type Stranger (loader:"
            + " 'world' @): current type is not listed as a nest member)").forEach((claim, expected) -> {
      ClassWriter host = type(ACC_PUBLIC, "A", OBJECT);
      host.visitNestMember("User");
      method(host, ACC_STATIC | ACC_PRIVATE, "m", "()V", m -> {});
      type(ACC_PUBLIC, "Stranger", OBJECT);
      user(m -> call(m, INVOKESTATIC, "A")).visitNestHost(claim);
      expect(expected, LinkageMessages::runUser);
      fresh();
    });
  }

  static void kinds() {
    running(m -> m.visitFieldInsn(GETSTATIC, OBJECT, "f", "I"), "NoSuchFieldError: f");
    running(m -> m.visitMethodInsn(INVOKESTATIC, OBJECT, "m", "()[[Ljava/lang/String;", false),
        "NoSuchMethodError: 'java.lang.String[][] java.lang.Object.m()'");
    running(m -> m.visitLdcInsn(new Handle(H_GETSTATIC, OBJECT, "f", "LMissing;", false)), "NoSuchFieldError: f");
    type(ACC_PUBLIC, "A", "java/util/ArrayList");
    running(m -> {
      m.visitTypeInsn(NEW, "A");
      m.visitInsn(ICONST_1);
      m.visitMethodInsn(INVOKESPECIAL, "A", "<init>", "(I)V", false);
    }, "NoSuchMethodError: A: method 'void <init>(int)' not found");
    type(ACC_PUBLIC, "A", OBJECT).visitField(0, "f", "I", null, null);
    running(m -> m.visitFieldInsn(GETSTATIC, "A", "f", "I"), "IncompatibleClassChangeError: Expected static field A.f");
    method(type(ACC_PUBLIC, "A", OBJECT), 0, "m", "()V", m -> {});
    running(m -> call(m, INVOKESTATIC, "A"), "IncompatibleClassChangeError: Expected static method 'void A.m()'");
    method(type(ACC_PUBLIC, "A", OBJECT), ACC_STATIC, "m", "()V", m -> {});
    running(on("A", INVOKEVIRTUAL, "A"), "IncompatibleClassChangeError: Expecting non-static method 'void A.m()'");
    type(ACC_PUBLIC, "A", OBJECT);
    running(on("A", INVOKEINTERFACE, "A"), "IncompatibleClassChangeError: Found class A, but interface was expected");
    type(INTERFACE, "I", OBJECT);
    running(on(OBJECT, INVOKEVIRTUAL, "I"), "IncompatibleClassChangeError: Found interface I, but class was expected");
    method(type(INTERFACE, "I", OBJECT), ACC_PUBLIC | ACC_STATIC, "m", "()V", m -> {});
    running(m -> call(m, INVOKESTATIC, "I"),
        "IncompatibleClassChangeError: Method 'void I.m()' must be InterfaceMethodref constant");
  }

  static void selection() {
    method(type(ACC_PUBLIC, "Top", OBJECT), ACC_PUBLIC, "m", "()V", m -> {});
    type(ACC_PUBLIC | ACC_ABSTRACT, "Middle", "Top").visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "m", "()V", null, null);
    type(ACC_PUBLIC, "A", "Middle");
    running(on("A", INVOKEVIRTUAL, "Top"), "AbstractMethodError: Receiver class A does not define or inherit an"
        + " implementation of the resolved method 'void m()' of class Top. Selected method is 'abstract void"
        + " Middle.m()'.");
    ClassWriter mixed = type(INTERFACE, "I", OBJECT);
    mixed.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "m", "()V", null, null);
    method(mixed, ACC_PUBLIC, "other", "()V", m -> {});
    type(ACC_PUBLIC, "A", OBJECT, "I");
    running(on("A", INVOKEVIRTUAL, "A"), "AbstractMethodError: Method A.m()V is abstract");
    type(INTERFACE, "I", OBJECT).visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "m", "()V", null, null);
    type(ACC_PUBLIC, "A", OBJECT, "I");
    running(on("A", INVOKEINTERFACE, "I"), "AbstractMethodError: Receiver class A does not define or inherit an"
        + " implementation of the resolved method 'abstract void m()' of interface I.");
    type(INTERFACE, "I", OBJECT).visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "m", "()V", null, null);
    running(on(OBJECT, INVOKEINTERFACE, "I"),
        "IncompatibleClassChangeError: Class java.lang.Object does not implement the requested interface I");
    method(type(INTERFACE, "I", OBJECT), ACC_PUBLIC, "m", "()V", m -> {});
    method(type(INTERFACE, "J", OBJECT), ACC_PUBLIC, "m", "()V", m -> {});
    type(ACC_PUBLIC, "A", OBJECT, "I", "J");
    expect("nothing", () -> world.loadClass("J")); // The order of loading makes no difference.
    running(on("A", INVOKEVIRTUAL, "A"), "IncompatibleClassChangeError: Conflicting default methods: I.m J.m");
  }

  /** A's method, which throws, overrides Top's past a package-private one only since Java 7. */
  static void transitiveOverriding(int version, String expected) {
    method(type(ACC_PUBLIC, "p/Top", OBJECT), ACC_PUBLIC, "m", "()V", m -> {});
    method(type(ACC_PUBLIC, "p/Middle", "p/Top"), 0, "m", "()V", m -> {});
    method(type(version, ACC_PUBLIC, "A", "p/Middle"), ACC_PUBLIC, "m", "()V", m -> call(m, INVOKESTATIC, OBJECT));
    running(on("A", INVOKEVIRTUAL, "p/Top"), expected);
  }

  static void failuresRepeat() {
    user(m -> m.visitLdcInsn(Type.getObjectType("Late")));
    String error = "NoClassDefFoundError: Late <- ClassNotFoundException: Late";
    expect(error, LinkageMessages::runUser);
    type(ACC_PUBLIC, "Late", OBJECT);
    expect("nothing", () -> Class.forName("Late", false, world));
    expect(error, LinkageMessages::runUser);
    fresh();
  }

  /** A parent whose Lib mentions its own X, and a child with another X. */
  static void twoWorlds(int libraryAccess) {
    world = new World("parent", null);
    world.define("X", type(ACC_PUBLIC, "X", OBJECT));
    ClassWriter library = type(libraryAccess, "Lib", OBJECT);
    library.visitField(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "f", "LX;", null, null);
    method(library, ACC_PUBLIC | ACC_STATIC, "s", "([LX;)V", m -> {});
    method(library, ACC_PUBLIC, "m", "(LX;)V", m -> {});
    world = new World("world", world);
    type(ACC_PUBLIC, "X", OBJECT);
  }

  static void constraints() {
    String user = "User is in unnamed module of loader 'world' @, parent loader 'parent' @";
    String library = "Lib is in unnamed module of loader 'parent' @, parent loader 'bootstrap'";
    Consumer<MethodVisitor> load = m -> m.visitLdcInsn(Type.getObjectType("X"));
    Consumer<MethodVisitor> read = m -> m.visitFieldInsn(GETSTATIC, "Lib", "f", "LX;");
    twoWorlds(ACC_PUBLIC);
    running(load.andThen(read), "LinkageError: loader constraint violation: when resolving field \"f\" of type X, the"
        + " class loader 'world' @ of the current class, User, and the class loader 'parent' @ for the field's"
        + " defining class, Lib, have different Class objects for type X (" + user + "; " + library + ")");
    twoWorlds(ACC_PUBLIC);
    running(read.andThen(load), "LinkageError: loader constraint violation: loader 'world' @ wants to load class X. A"
        + " different class with the same name was previously loaded by 'parent' @. (X is in unnamed module of loader"
        + " 'parent' @, parent loader 'bootstrap')");
    twoWorlds(ACC_PUBLIC);
    running(load.andThen(m -> {
      m.visitInsn(ACONST_NULL);
      m.visitMethodInsn(INVOKESTATIC, "Lib", "s", "([LX;)V", false);
    }), "LinkageError: loader constraint violation: when resolving method 'void Lib.s(X[])' the class loader 'world' @"
        + " of the current class, User, and the class loader 'parent' @ for the method's defining class, Lib, have"
        + " different Class objects for the type [LX; used in the signature (" + user + "; " + library + ")");
    Consumer<MethodVisitor> make = load.andThen(m -> m.visitTypeInsn(NEW, "A"));
    twoWorlds(ACC_PUBLIC);
    method(type(ACC_PUBLIC, "A", "Lib"), ACC_PUBLIC, "m", "(LX;)V", m -> {});
    running(make, "LinkageError: loader constraint violation for class A: when selecting overriding method 'void"
        + " A.m(X)' the class loader 'world' @ of the selected method's type A, and the class loader 'parent' @ for its"
        + " super type Lib have different Class objects for the type X used in the signature (...");
    twoWorlds(INTERFACE);
    type(ACC_PUBLIC, "Middle", OBJECT, "Lib");
    method(type(ACC_PUBLIC, "A", "Middle"), ACC_PUBLIC, "m", "(LX;)V", m -> {});
    running(make, "LinkageError: loader constraint violation for class A: when selecting overriding method...");
    twoWorlds(INTERFACE);
    method(type(ACC_PUBLIC, "A", OBJECT, "Lib"), ACC_PUBLIC, "m", "(LX;)V", m -> {});
    running(make, "LinkageError: loader constraint violation in interface itable initialization for class A: when"
        + " selecting method 'void Lib.m(X)' the class loader 'parent' @ for super interface Lib, and the class loader"
        + " 'world' @ of the selected method's class, A have different Class objects for the type X used in the...");
  }

  static void fresh() {
    world = new World("world", null);
  }

  static ClassWriter type(int access, String name, String parent, String... interfaces) {
    return type(V17, access, name, parent, interfaces);
  }

  static ClassWriter type(int version, int access, String name, String parent, String... interfaces) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(version, access, name, null, parent, interfaces);
    if ((access & ACC_INTERFACE) == 0) {
      method(writer, ACC_PUBLIC, "<init>", "()V", m -> {
        m.visitVarInsn(ALOAD, 0);
        m.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
      });
    }
    world.sources.put(name.replace('/', '.'), writer);
    return writer;
  }

  static void method(ClassWriter writer, int access, String name, String type, Consumer<MethodVisitor> code) {
    MethodVisitor m = writer.visitMethod(access, name, type, null, null);
    code.accept(m);
    m.visitInsn(RETURN);
    m.visitMaxs(0, 0);
  }

  static void call(MethodVisitor m, int opcode, String owner) {
    m.visitMethodInsn(opcode, owner, "m", "()V", opcode == INVOKEINTERFACE);
  }

  static Consumer<MethodVisitor> on(String receiver, int opcode, String owner) {
    return m -> {
      m.visitTypeInsn(NEW, receiver);
      m.visitInsn(DUP);
      m.visitMethodInsn(INVOKESPECIAL, receiver, "<init>", "()V", false);
      call(m, opcode, owner);
    };
  }

  static ClassWriter user(Consumer<MethodVisitor> code) {
    ClassWriter writer = type(ACC_PUBLIC, "User", OBJECT);
    method(writer, ACC_PUBLIC | ACC_STATIC, "run", "()V", code);
    return writer;
  }

  static void runUser() throws Throwable {
    try {
      world.loadClass("User").getMethod("run").invoke(null);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  static void running(Consumer<MethodVisitor> code, String expected) {
    user(code);
    expect(expected, LinkageMessages::runUser);
    expect(expected, LinkageMessages::runUser);
    fresh();
  }

  static void loading(String name, String expected) {
    expect(expected, () -> Class.forName(name, false, world));
    fresh();
  }

  interface Action {
    void run() throws Throwable;
  }

  static String describe(Throwable t) {
    String own = t.getClass().getSimpleName() + ": " + t.getMessage();
    return t.getCause() == null ? own : own + " <- " + describe(t.getCause());
  }

  /** Identity hashes are left out, and so is whatever follows a final "...". */
  static void expect(String expected, Action action) {
    String actual = "nothing";
    try {
      action.run();
    } catch (Throwable t) {
      actual = describe(t).replaceAll("@[0-9a-fx]+", "@");
    }
    if (expected.endsWith("...") ? !actual.startsWith(expected.replace("...", "")) : !actual.equals(expected)) {
      mismatches.add("expected " + expected + "\n     got " + actual);
    }
  }
}
