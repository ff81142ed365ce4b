// Classes that die, and definitions that fail, give their room back: names and hidden classes too.
//
// flags: -XX:MaxMetaspaceSize=10m --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// exit: 0
// limit: 120

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import jdk.internal.org.objectweb.asm.ClassWriter;

public class MethodAreaStaysFlat {
  static final int ROUNDS = 500; // Each class has a name and an attribute of 20 KB.

  static class Definer extends ClassLoader {
    WeakReference<Class<?>> answer;

    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      return answer == null ? super.findClass(name) : answer.get();
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < ROUNDS; i++) {
      MethodHandles.lookup().defineHiddenClass(large("Hidden", "java/lang/Object", i), false);
    }
    Definer loader = new Definer();
    loader.define(large("Twice", "java/lang/Object", 0));
    for (int i = 0; i < ROUNDS; i++) {
      byte[] whole = large("Twice", "java/lang/Object", i);
      refuse(loader, whole);
      refuse(loader, Arrays.copyOf(whole, whole.length - 1));
      refuse(loader, large("Orphan", "Missing", i));
    }
    loader.define(large("Afterwards", "java/lang/Object", 0));
    whatKeepsAClass();
    System.out.println("ok MethodAreaStaysFlat");
  }

  static void whatKeepsAClass() throws Exception {
    byte[] bytes = large("Kept", "java/lang/Object", 0);
    var strong = new WeakReference<>(MethodHandles.lookup().defineHiddenClass(bytes, true, ClassOption.STRONG).lookupClass());
    Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
    Object array = java.lang.reflect.Array.newInstance(type, 0);
    var ofArray = new WeakReference<>(type);

    Definer initiator = new Definer();
    type = new Definer().define(bytes);
    var initiated = initiator.answer = new WeakReference<>(type);
    Class.forName("Kept", false, initiator);
    type = null;
    System.gc();
    check(strong.get() != null && ofArray.get() != null && initiated.get() != null, "all three are kept");
    Reference.reachabilityFence(array);
    Reference.reachabilityFence(initiator);
    array = initiator = null;
    System.gc();
    check(strong.get() != null && ofArray.get() == null && initiated.get() == null, "only the strong one is kept");
  }

  static void refuse(Definer loader, byte[] bytes) {
    try {
      loader.define(bytes);
    } catch (LinkageError expected) {
      return;
    }
    check(false, "the definition fails");
  }

  static byte[] large(String name, String parent, int id) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, ACC_PUBLIC, name, null, parent, null);
    writer.visitSource("x".repeat(20_000) + id, "d".repeat(20_000));
    return writer.toByteArray();
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
