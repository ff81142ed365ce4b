// A handle from findSpecial selects as invokespecial does, where classes have changed since they were
// compiled: conflicting defaults, a default made abstract again, and an abstract method that a nearer
// superclass implements.
//
// flags:
// exit: 0
// limit: 60

import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;

public class SpecialHandles extends ClassLoader {
  public interface Left {
    default String walk() { return "left"; }
  }

  // The loader renames each w_lk to walk.
  public interface Right {
    default String w_lk() { return "right"; }
  }

  public interface Undone extends Left {
    String w_lk();
  }

  public interface Both extends Left, Right {}

  public static class Torn implements Left, Right {}

  public static class Child extends Torn implements Both {
    public String walk() { return "own"; }
  }

  public abstract static class Empty implements Undone {}

  public static class Filled extends Empty {
    public String w_lk() { return "filled"; }
  }

  public static class Last extends Filled {
    public String walk() { return "own"; }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolves) throws ClassNotFoundException {
    Class<?> loaded = name.contains("Handles$") && !name.startsWith("java") ? findLoadedClass(name) : super.loadClass(name, resolves);
    if (loaded != null) return loaded;
    try (InputStream in = getSystemResourceAsStream(name + ".class")) {
      String text = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
      byte[] bytes = text.replace("w_lk", "walk").getBytes(StandardCharsets.ISO_8859_1);
      return defineClass(name, bytes, 0, bytes.length);
    } catch (java.io.IOException e) {
      throw new AssertionError(e);
    }
  }

  public static class Door {
    public static Lookup open(Class<?> type) throws IllegalAccessException {
      return MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    }
  }

  static final SpecialHandles LOADER = new SpecialHandles();

  static Class<?> type(String name) throws Exception {
    return LOADER.loadClass("SpecialHandles$" + name);
  }

  static MethodHandle special(String named, String caller, String receiver) {
    try {
      Lookup lookup = (Lookup) type("Door").getMethod("open", Class.class).invoke(null, type(caller));
      return lookup
          .findSpecial(type(named), "walk", MethodType.methodType(String.class), type(caller))
          .bindTo(type(receiver).getConstructor().newInstance());
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  static void expect(String expected, MethodHandle handle) {
    String outcome;
    try {
      outcome = (String) handle.invokeExact();
    } catch (Throwable e) {
      outcome = e.getClass().getSimpleName();
    }
    if (!outcome.equals(expected)) throw new AssertionError(outcome + ", not " + expected);
  }

  static final MethodHandle CONSTANT = special("Both", "Child", "Child");

  static boolean conflicts(boolean calls) throws Throwable {
    try {
      return calls && (String) CONSTANT.invokeExact() == null;
    } catch (IncompatibleClassChangeError e) {
      return true;
    }
  }

  public static void main(String[] args) throws Throwable {
    expect("IncompatibleClassChangeError", special("Both", "Both", "Child"));
    expect("IncompatibleClassChangeError", special("Torn", "Child", "Child"));
    expect("left", special("Left", "Torn", "Child"));
    expect("AbstractMethodError", special("Empty", "Filled", "Last"));
    expect("filled", special("Empty", "Last", "Last"));
    for (int i = 0; i < 200_000; i++) {
      if (conflicts(i % 64 == 0) != (i % 64 == 0)) throw new AssertionError("in compiled code");
    }
    System.out.println("ok SpecialHandles");
  }
}
