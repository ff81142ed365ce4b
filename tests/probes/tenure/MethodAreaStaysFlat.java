// Classes that die, and definitions that fail, give their room back: names and hidden classes too.
//
// flags: -XX:MaxMetaspaceSize=10m
// exit: 0
// limit: 120

import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.objectweb.asm.ClassWriter;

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
    byte[] hidden = large("Hidden", "java/lang/Object");
    for (int i = 0; i < ROUNDS; i++) {
      MethodHandles.lookup().defineHiddenClass(renamed(hidden, i), false);
    }
    byte[] twice = large("Twice", "java/lang/Object");
    byte[] orphan = large("Orphan", "Missing");
    Definer loader = new Definer();
    loader.define(twice);
    for (int i = 0; i < ROUNDS; i++) {
      refuse(loader, renamed(twice, i));
      refuse(loader, Arrays.copyOf(twice, twice.length + 1));
      refuse(loader, renamed(orphan, i));
    }
    loader.define(large("Afterwards", "java/lang/Object"));
    whatKeepsAClass();
    System.out.println("ok MethodAreaStaysFlat");
  }

  static void whatKeepsAClass() throws Exception {
    byte[] bytes = large("Kept", "java/lang/Object");
    var strong =
        new WeakReference<>(MethodHandles.lookup().defineHiddenClass(bytes, true, ClassOption.STRONG).lookupClass());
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

  /** Changes the name of the source file, which takes up most of the first half. */
  static byte[] renamed(byte[] bytes, int id) {
    byte[] digits = String.valueOf(1_000 + id).getBytes();
    System.arraycopy(digits, 0, bytes, 10_000, digits.length);
    return bytes;
  }

  static byte[] large(String name, String parent) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, ACC_PUBLIC, name, null, parent, null);
    writer.visitSource("x".repeat(20_000), "d".repeat(20_000));
    return writer.toByteArray();
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
