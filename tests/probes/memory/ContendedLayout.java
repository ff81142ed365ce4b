// @Contended keeps a class's fields, a field or a group of fields apart from all others, and the
// collector still finds the references among them.
//
// flags: -XX:-RestrictContended -XX:ContendedPaddingWidth=64
// exit: 0
// limit: 60

import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;

public class ContendedLayout extends ClassLoader {
  // javac hides the JDK's annotation, so this one, whose name is as long, stands in for it.
  @Retention(RetentionPolicy.RUNTIME)
  @interface StandsInForThePadding {
    String value() default "";
  }

  public static class Fields {
    @StandsInForThePadding("g") public byte first;
    @StandsInForThePadding public Object alone;
    public int plain;
    @StandsInForThePadding public long lonely;
    @StandsInForThePadding("g") public Object second;
    public Object common;
  }

  public static class Heir extends Fields {
    public byte late;
  }

  @StandsInForThePadding
  public static class Whole {
    public int a, b;
  }

  static final int WIDTH = 64;
  static sun.misc.Unsafe unsafe;

  Class<?> padded(String name) throws Exception {
    String own = "ContendedLayout$StandsInForThePadding;", real = "jdk/internal/vm/annotation/Contended;";
    try (InputStream in = getSystemResourceAsStream("ContendedLayout$" + name + ".class")) {
      String text = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
      text = text.replace((char) (own.length() + 1) + "L" + own, (char) (real.length() + 1) + "L" + real);
      byte[] bytes = text.getBytes(StandardCharsets.ISO_8859_1);
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  static long at(Class<?> type, String name) throws Exception {
    return unsafe.objectFieldOffset(type.getField(name));
  }

  static void check(boolean holds, String what) {
    if (!holds) throw new AssertionError(what);
  }

  public static void main(String[] args) throws Exception {
    Field theUnsafe = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    theUnsafe.setAccessible(true);
    unsafe = (sun.misc.Unsafe) theUnsafe.get(null);
    ContendedLayout loader = new ContendedLayout();
    loader.padded("Fields");
    Class<?> heir = loader.padded("Heir"), whole = loader.padded("Whole");
    String[] names = {"plain", "common", "first", "second", "alone", "lonely", "late"};
    int[] groups = {0, 0, 1, 1, 2, 3, 4};
    for (int i = 0; i < names.length; i++) {
      for (int k = 0; k < i; k++) {
        boolean areApart = Math.abs(at(heir, names[i]) - at(heir, names[k])) > WIDTH;
        check(areApart == (groups[i] != groups[k]), names[i] + " and " + names[k]);
      }
    }
    check(at(whole, "a") >= WIDTH && at(whole, "b") < 2 * WIDTH, "a whole class");
    Class<?> cell = Class.forName("java.util.concurrent.atomic.Striped64$Cell");
    check(unsafe.objectFieldOffset(cell.getDeclaredField("value")) >= WIDTH, "the JDK's cell");

    Object object = heir.getConstructor().newInstance();
    String[] references = {"alone", "second", "common"};
    for (String name : references) heir.getField(name).set(object, new StringBuilder(name));
    System.gc();
    for (String name : references) check(heir.getField(name).get(object).toString().equals(name), name);
    System.out.println("ok ContendedLayout");
  }
}
