// The verifier judges types by the classes that a loader really gives, loads no more of them than it must, and lets
// only version 50 do without its stack maps.
//
// flags:
// exit: 0
// limit: 60

import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

public class VerifierAndLoaders {
  static class Definer extends ClassLoader {
    final Map<String, byte[]> files = new HashMap<>();
    final List<String> asked = new ArrayList<>();

    Definer(ClassLoader parent) {
      super(parent);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      asked.add(name);
      byte[] bytes = files.get(name);
      if (bytes == null) {
        throw new ClassNotFoundException(name);
      }
      return defineClass(name, bytes, 0, bytes.length);
    }

    String link(byte[] subject) throws ClassNotFoundException {
      files.put("Subject", subject);
      try {
        Class.forName("Subject", true, this);
        return "linked";
      } catch (LinkageError e) {
        return e.toString();
      }
    }
  }

  static ClassWriter newClass(int version, String name, String parent) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(version, ACC_PUBLIC, name, null, parent, null);
    return writer;
  }

  static byte[] subject(int version, String parent, String type, Consumer<MethodVisitor> code) {
    ClassWriter writer = newClass(version, "Subject", parent);
    MethodVisitor m = writer.visitMethod(0, "m", type, null, null);
    code.accept(m);
    m.visitMaxs(2, 2);
    return writer.toByteArray();
  }

  static Consumer<MethodVisitor> returnsLocal(int index) {
    return m -> {
      m.visitVarInsn(ALOAD, index);
      m.visitInsn(ARETURN);
    };
  }

  static void expect(String part, Object outcome) {
    if (!outcome.toString().contains(part)) {
      throw new AssertionError(part + " is not in " + outcome);
    }
  }

  static void onlyVersion50FallsBack() throws Exception {
    Consumer<MethodVisitor> jump = m -> {
      Label next = new Label();
      m.visitJumpInsn(GOTO, next);
      m.visitLabel(next);
      m.visitInsn(RETURN);
    };
    expect("linked", new Definer(null).link(subject(V1_6, "java/lang/Object", "()V", jump)));
    expect("VerifyError", new Definer(null).link(subject(V1_7, "java/lang/Object", "()V", jump)));
    expect("VerifyError", new Definer(null).link(subject(V1_6, "java/lang/Object", "()I", jump)));
  }

  static void optionalClassesStayUnloaded() throws Exception {
    Definer loader = new Definer(null);
    expect("linked", loader.link(subject(V17, "java/lang/Object", "(LAbsent;)Ljava/lang/Runnable;", returnsLocal(1))));
    expect("[Subject]", loader.asked);
    for (int version : new int[] {V1_5, V1_6, V17}) {
      byte[] needsIt = subject(version, "java/lang/Object", "(LAbsent;)Ljava/lang/Number;", returnsLocal(1));
      expect("NoClassDefFoundError: Absent", new Definer(null).link(needsIt));
    }
  }

  /** The parent has the same package name either way; only another loader makes it another package. */
  static void protectedDependsOnTheLoader() throws Exception {
    ClassWriter parent = newClass(V17, "Parent", "java/lang/Object");
    parent.visitField(ACC_PROTECTED, "guarded", "I", null, null);
    byte[] reader = subject(V17, "Parent", "(LParent;)I", m -> {
      m.visitVarInsn(ALOAD, 1);
      m.visitFieldInsn(GETFIELD, "Parent", "guarded", "I");
      m.visitInsn(IRETURN);
    });
    Definer first = new Definer(null);
    first.files.put("Parent", parent.toByteArray());
    String refusal = new Definer(first).link(reader);
    for (String part : List.of("protected data", "Subject.m(LParent;)I @1", "'Parent'", "'Subject'")) {
      expect(part, refusal);
    }
    expect("linked", first.link(reader));
  }

  static void aHiddenClassIsNotItsNamesake() throws Exception {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    lookup.defineClass(newClass(V17, "Subject", "java/lang/Object").toByteArray());
    for (int version : new int[] {V1_5, V17}) {
      lookup.defineHiddenClass(subject(version, "java/lang/Number", "()Ljava/lang/Number;", returnsLocal(0)), true);
      try {
        lookup.defineHiddenClass(subject(version, "java/lang/Object", "()LSubject;", returnsLocal(0)), true);
        throw new AssertionError("version " + version + " passed for its namesake");
      } catch (VerifyError expected) {
        expect("return type", expected);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    onlyVersion50FallsBack();
    optionalClassesStayUnloaded();
    protectedDependsOnTheLoader();
    aHiddenClassIsNotItsNamesake();
    System.out.println("ok VerifierAndLoaders");
  }
}
