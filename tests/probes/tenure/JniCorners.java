// JNI reads the constants of an interface that is not initialized, selects among inherited defaults,
// and goes on under a pending exception. The native half is tests/native/jni_corners.c.
//
// flags:
// exit: 0
// limit: 60

import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;

public class JniCorners extends ClassLoader {
  static boolean hasRun;

  interface Constants {
    long LIMIT = 1L << 40;
    String NAME = "constant";
    boolean RUNS = hasRun = true;
  }

  interface Computed {
    long LIMIT = Long.parseLong("7");
  }

  static class Plain implements Constants {}

  static class Heir extends Plain {}

  static class Other implements Computed {}

  static class Untouched {
    static final int SIZE = 12;
  }

  public interface Left {
    default String walk() { return "left"; }
  }

  public interface Right {
    default String w_lk() { return "right"; }
  }

  public static class Torn implements Left, Right {}

  static class Late {
    @Override
    public String toString() {
      try {
        throw new IllegalStateException("late");
      } catch (IllegalStateException e) {
        System.gc();
        return e.getMessage();
      }
    }
  }

  static native long limit(Class<?> type);

  static native String name(Class<?> type);

  static native String walk(Object object, Class<?> type);

  static native void goOn(Throwable pending, Object[] results);

  Class<?> renamed(String name) throws Exception {
    try (InputStream in = getSystemResourceAsStream("JniCorners$" + name + ".class")) {
      String text = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
      byte[] bytes = text.replace("w_lk", "walk").getBytes(StandardCharsets.ISO_8859_1);
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  static void check(boolean holds, String what) {
    if (!holds) throw new AssertionError(what);
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("jni_corners");
    check(limit(Heir.class) == 1L << 40 && name(Heir.class) == "constant", "constants");
    check(!hasRun, "a constant needs no initializer");
    check(limit(Other.class) == 7, "a field that the initializer sets");
    Field theUnsafe = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    theUnsafe.setAccessible(true);
    sun.misc.Unsafe unsafe = (sun.misc.Unsafe) theUnsafe.get(null);
    Field size = Untouched.class.getDeclaredField("SIZE");
    check(unsafe.getInt(unsafe.staticFieldBase(size), unsafe.staticFieldOffset(size)) == 12, "Unsafe");

    Object[] results = new Object[2];
    Error pending = new Error();
    try {
      goOn(pending, results);
      check(false, "the exception is lost");
    } catch (Error e) {
      check(e == pending && results[0] instanceof Late && "late".equals(results[1]), "going on");
    }

    check(walk(new Torn(), Torn.class).equals("left"), "one default");
    JniCorners loader = new JniCorners();
    loader.renamed("Right");
    Class<?> torn = loader.renamed("Torn");
    Object object = torn.getConstructor().newInstance();
    check(walk(object, Left.class).equals("left"), "the interface's own");
    try {
      walk(object, torn);
    } catch (IncompatibleClassChangeError e) {
      System.out.println("ok JniCorners");
    }
  }
}
