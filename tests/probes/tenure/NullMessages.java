// A NullPointerException says what failed and what was null, in HotSpot's words.
//
// flags:
// exit: 0
// limit: 60

import java.util.Objects;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

public class NullMessages extends ClassLoader {
  static NullMessages none;
  static String text;
  static int[] numbers = {0};
  NullMessages next;
  long wide;

  static void expect(String message, Runnable action) {
    try {
      action.run();
    } catch (NullPointerException e) {
      if (!Objects.equals(message, e.getMessage())) {
        throw new AssertionError("expected: " + message, e);
      }
      return;
    }
    throw new AssertionError("nothing thrown: " + message);
  }

  static int zero() {
    return 0;
  }

  static long[] nothing(String[][] a, StringBuilder b, Object c, java.util.List<?> d, long e) {
    return null;
  }

  static NullMessages chain(int length) {
    NullMessages head = new NullMessages();
    head.next = length == 1 ? null : chain(length - 1);
    return head;
  }

  static void parameter(long first, Object second) {
    synchronized (second) {}
  }

  static void overwritten(Object first, boolean change) {
    if (change) {
      first = null;
    }
    first.hashCode();
  }

  static void overwrittenLater(Object first) {
    while (true) {
      first.hashCode();
      first = null;
    }
  }

  void own() {
    next.wide = 1;
  }

  public static void withoutDebugInformation() {
    expect("Cannot invoke \"String.length()\" because \"NullMessages.text\" is null", () -> text.length());
    expect("Cannot assign field \"wide\" because \"this.next\" is null", () -> new NullMessages().own());
    expect("Cannot read field \"wide\" because \"NullMessages.none\" is null", () -> none.wide++);
    expect(
        "Cannot store to long array because the return value of \"NullMessages.nothing(String[][], StringBuilder, "
            + "Object, java.util.List, long)\" is null",
        () -> nothing(null, null, null, null, 0)[0] = 1);
    expect("Cannot enter synchronized block because \"<parameter2>\" is null", () -> parameter(0, null));
    expect("Cannot invoke \"Object.hashCode()\" because \"<local0>\" is null", () -> overwritten(null, false));
    expect("Cannot invoke \"Object.hashCode()\" because \"<parameter1>\" is null", () -> overwrittenLater(""));
    expect("Cannot throw exception because \"null\" is null", () -> {
      throw null;
    });
    expect("Cannot load from byte/boolean array because \"<local0>[1000][NullMessages.numbers[0]]\" is null", () -> {
      byte[][][] cube = new byte[1001][1][];
      cube[1000][numbers[0]][0]++;
    });
    expect("Cannot read the array length because \"<local0>[NullMessages.zero()][...]\" is null", () -> {
      int[][][] cube = new int[1][2][];
      numbers[0] = cube[zero()][zero() + 1].length;
    });
    expect("Cannot read the array length because \"<array>[0]\" is null", () -> numbers[0] = (new int[1][])[0].length);
    expect(
        "Cannot read field \"wide\" because \"NullMessages.chain(int).next\" is null", () -> chain(1).next.wide++);
    expect(
        "Cannot read field \"wide\" because \"next.next.next.next.next\" is null",
        () -> chain(6).next.next.next.next.next.next.wide++);
    expect("Cannot invoke \"String.length()\"", () -> (zero() == 0 ? text : "").length());
    expect(null, () -> {
      throw new NullPointerException();
    });
  }

  public static void main(String[] args) throws Exception {
    expect("Cannot enter synchronized block because \"second\" is null", () -> parameter(0, null));
    ClassWriter stripped = new ClassWriter(0);
    byte[] own = NullMessages.class.getResourceAsStream("NullMessages.class").readAllBytes();
    own[7] = 61; // The major version of Java 17: ASM refuses those that are newer than itself.
    new ClassReader(own).accept(stripped, ClassReader.SKIP_DEBUG);
    byte[] bytes = stripped.toByteArray();
    new NullMessages().defineClass(null, bytes, 0, bytes.length).getMethod("withoutDebugInformation").invoke(null);
    System.out.println("ok NullMessages");
  }
}
