// On random hierarchies over two packages, each kind of call runs the method that JVMS 5.4.3, 5.4.5 and 5.4.6 pick.
//
// flags:
// exit: 0
// limit: 60

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

public class MethodSelection {
  static final String TEXT = "()Ljava/lang/String;";
  static final int NONE = -1;
  static final int[] CLASS_METHODS = {
    NONE, NONE, NONE, NONE, ACC_PUBLIC, ACC_PUBLIC, ACC_PROTECTED, 0, 0, ACC_PRIVATE, ACC_PUBLIC | ACC_STATIC,
    ACC_PUBLIC | ACC_ABSTRACT
  };
  static final int[] INTERFACE_METHODS = {
    NONE, ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT, ACC_PRIVATE, ACC_PUBLIC | ACC_STATIC
  };

  /** `method` has the flags of its m(), which returns the type's name. */
  static final class Type {
    String name;
    boolean isInterface;
    Type parent;
    List<Type> interfaces = new ArrayList<>();
    int method;

    boolean has(int flags) {
      return method != NONE && (method & flags) != 0;
    }

    boolean hasVirtual() {
      return method != NONE && !has(ACC_PRIVATE | ACC_STATIC);
    }

    boolean is(Type other) {
      for (Type type : interfaces) {
        if (type.is(other)) {
          return true;
        }
      }
      return this == other || (parent != null && parent.is(other));
    }
  }

  static List<Type> types;

  public static void main(String[] args) throws Exception {
    int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 120;
    for (int seed = 0; seed < rounds; seed++) {
      makeTypes(new Random(seed * 7919L));
      Definer loader = new Definer();
      for (Type type : types) {
        loader.define(bytesOf(type));
      }
      for (Type receiver : types) {
        if (!receiver.isInterface) {
          checkCalls(seed, loader, receiver);
        }
      }
    }
    System.out.println("ok MethodSelection");
  }

  static void makeTypes(Random random) {
    types = new ArrayList<>();
    int interfaceCount = random.nextInt(5);
    int classCount = random.nextInt(8) == 0 ? 11 : 5; // Some go deeper than a class's display.
    for (int i = 0; i < interfaceCount + classCount; i++) {
      Type type = new Type();
      type.isInterface = i < interfaceCount;
      type.name = (random.nextBoolean() ? "p/T" : "q/T") + i;
      type.parent = i > interfaceCount ? types.get(i - 1) : null;
      int[] choices = type.isInterface ? INTERFACE_METHODS : CLASS_METHODS;
      type.method = choices[random.nextInt(choices.length)];
      for (int k = 0; k < Math.min(i, interfaceCount); k++) {
        if (random.nextInt(type.isInterface ? 2 : 5) == 0) {
          type.interfaces.add(types.get(k));
        }
      }
      types.add(type);
    }
  }

  static void checkCalls(int seed, ClassLoader loader, Type receiver) throws Exception {
    Object instance = loader.loadClass(receiver.name.replace('/', '.')).getConstructor().newInstance();
    for (Type named : types) {
      Class<?> mirror = loader.loadClass(named.name.replace('/', '.'));
      String where = "seed " + seed + ", " + named.name + " on " + receiver.name;
      same(receiver.is(named), mirror.isInstance(instance), where);
      Type resolved = receiver.is(named) ? resolve(named) : null;
      if (resolved == null || (resolved != named && !resolved.has(ACC_PUBLIC | ACC_PROTECTED))) {
        continue;
      }
      same(select(named, resolved, receiver), outcome(mirror, "dispatch", instance), where);
      if (!named.isInterface) {
        same(selectSpecial(named, resolved), outcome(mirror, "special", instance), where + ", special");
      }
    }
  }

  static String outcome(Class<?> mirror, String caller, Object instance) throws Exception {
    try {
      return (String) mirror.getDeclaredMethod(caller, mirror).invoke(null, instance);
    } catch (InvocationTargetException e) {
      return e.getCause().getClass().getSimpleName();
    }
  }

  static Type resolve(Type named) {
    for (Type type = named; type != null; type = type.parent) {
      if (type.method != NONE) {
        return type;
      }
    }
    return types.stream().filter(t -> t.isInterface && t.hasVirtual() && named.is(t)).findFirst().orElse(null);
  }

  static boolean overrides(Type lower, Type upper) {
    if (!lower.hasVirtual()) {
      return false;
    }
    if (upper.has(ACC_PUBLIC | ACC_PROTECTED) || lower.name.charAt(0) == upper.name.charAt(0)) {
      return true;
    }
    for (Type between = lower.parent; between != upper; between = between.parent) {
      if (overrides(between, upper) && overrides(lower, between)) {
        return true;
      }
    }
    return false;
  }

  static String select(Type named, Type resolved, Type receiver) {
    if (!resolved.hasVirtual()) {
      return run(resolved);
    }
    for (Type type = receiver; type != null; type = type.parent) {
      if (overrides(type, resolved)) {
        return named.isInterface && !type.has(ACC_PUBLIC) ? "IllegalAccessError" : run(type);
      }
    }
    return runDefault(receiver);
  }

  static String selectSpecial(Type named, Type resolved) {
    return resolved.isInterface ? runDefault(named) : run(resolved);
  }

  static String runDefault(Type receiver) {
    List<Type> all = types.stream().filter(t -> t.isInterface && t.hasVirtual() && receiver.is(t)).toList();
    List<Type> defaults =
        all.stream().filter(t -> !t.has(ACC_ABSTRACT) && all.stream().noneMatch(o -> o != t && o.is(t))).toList();
    if (defaults.size() > 1) {
      return "IncompatibleClassChangeError";
    }
    return defaults.isEmpty() ? "AbstractMethodError" : defaults.get(0).name;
  }

  static String run(Type type) {
    if (type.has(ACC_STATIC)) {
      return "IncompatibleClassChangeError";
    }
    return type.has(ACC_ABSTRACT) ? "AbstractMethodError" : type.name;
  }

  static byte[] bytesOf(Type type) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    String parent = type.parent == null ? "java/lang/Object" : type.parent.name;
    writer.visit(V17, ACC_PUBLIC | (type.isInterface ? ACC_INTERFACE | ACC_ABSTRACT : 0), type.name, null, parent,
        type.interfaces.stream().map(t -> t.name).toArray(String[]::new));
    if (type.method != NONE) {
      MethodVisitor m = writer.visitMethod(type.method, "m", TEXT, null, null);
      if (!type.has(ACC_ABSTRACT)) {
        m.visitLdcInsn(type.name);
        finish(m, ARETURN);
      }
    }
    addCaller(writer, type, "dispatch", type.isInterface ? INVOKEINTERFACE : INVOKEVIRTUAL);
    if (!type.isInterface) {
      addCaller(writer, type, "special", INVOKESPECIAL);
      MethodVisitor m = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
      m.visitVarInsn(ALOAD, 0);
      m.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
      finish(m, RETURN);
    }
    return writer.toByteArray();
  }

  static void addCaller(ClassWriter writer, Type type, String name, int opcode) {
    MethodVisitor m =
        writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "(L" + type.name + ";)Ljava/lang/String;", null, null);
    m.visitVarInsn(ALOAD, 0);
    m.visitMethodInsn(opcode, type.name, "m", TEXT, type.isInterface);
    finish(m, ARETURN);
  }

  static void finish(MethodVisitor m, int opcode) {
    m.visitInsn(opcode);
    m.visitMaxs(0, 0);
  }

  static class Definer extends ClassLoader {
    void define(byte[] bytes) {
      defineClass(null, bytes, 0, bytes.length);
    }
  }

  static void same(Object expected, Object actual, String what) {
    if (!expected.equals(actual)) {
      throw new AssertionError(what + ": expected " + expected + ", got " + actual);
    }
  }
}
