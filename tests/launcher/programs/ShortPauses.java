import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Programs that would make one pause long. Each checks its own data, and prints a figure or "done". */
public class ShortPauses {
  static final int MOST_ROUNDS = 2000; // Of waiting for the collector.
  static volatile Object sink;

  static class Hidden {}

  static void churn(int megabytes) {
    for (int i = 0; i < megabytes * 1024; i++) sink = new byte[1008];
  }

  static long residentMegabytes() throws Exception {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceAll("(?s).*RssAnon:\\s*(\\d+).*", "$1")) / 1024;
  }

  /** How much goes back, with no collection but those that allocation starts. */
  static long interned() throws Exception {
    String[] strings = new String[900_000], few = new String[strings.length / 100];
    for (int i = 0; i < strings.length; i++) {
      strings[i] = Integer.toString(i).intern();
      if (strings[i / 2] != Integer.toString(i / 2).intern()) throw new AssertionError();
    }
    for (int i = 0; i < few.length; i++) few[i] = strings[100 * i];
    long before = residentMegabytes();
    strings = null;
    for (int round = 0; round < MOST_ROUNDS && before - residentMegabytes() < 10; round++) {
      churn(8);
      for (int i = 0; i < few.length; i++) if (few[i] != Integer.toString(100 * i).intern()) throw new AssertionError();
    }
    return before - residentMegabytes();
  }

  static long classBytes() {
    return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace"))
        .findFirst().get().getUsage().getUsed();
  }

  static String deadClasses() throws Exception {
    byte[] bytes = ShortPauses.class.getResourceAsStream("ShortPauses$Hidden.class").readAllBytes();
    List<Object> classes = new ArrayList<>();
    long before = classBytes();
    for (int i = 0; i < 3000; i++) classes.add(MethodHandles.lookup().defineHiddenClass(bytes, true));
    long growth = classBytes() - before;
    classes.clear();
    System.gc();
    for (int i = 0; i < 3000 && classBytes() - before > growth / 4; i++) Thread.sleep(10);
    return classBytes() - before > growth / 4 ? "kept" : "done";
  }

  static long minorPauses() {
    return ManagementFactory.getGarbageCollectorMXBeans().get(0).getCollectionCount();
  }

  /** Stores one young object all over an old array, and allocates nothing more. */
  static String storeEverywhere(boolean copies) throws Exception {
    Object[] table = new Object[13 << 20], row = new Object[1024];
    Object young = new Object();
    Arrays.fill(row, young);
    long before = minorPauses();
    for (int i = 0; i < table.length; i += copies ? row.length : 256) {
      if (copies) System.arraycopy(row, 0, table, i, row.length);
      else table[i] = young;
    }
    for (int round = 0; round < MOST_ROUNDS && minorPauses() == before; round++) Thread.sleep(10);
    churn(16);
    for (int i = 0; i < table.length; i += 256) if (table[i] != young) throw new AssertionError(i);
    return "done";
  }

  /** Fills huge new arrays in several ways, and drops them. */
  static String hugeArrays() {
    for (int round = 0; round < 4; round++) {
      Object[] table = new Object[1_500_000 + round];
      for (int i = table.length - 1; i >= 0; i -= 7) table[i] = Integer.valueOf(i);
      Object[] copy = round % 2 == 0 ? table.clone() : Arrays.copyOf(table, table.length + 3);
      churn(4);
      for (int i = table.length - 1; i >= 0; i -= 7) if (!copy[i].equals(i)) throw new AssertionError(i);
    }
    return "done";
  }

  public static void main(String[] args) throws Exception {
    System.out.println(switch (args[0]) {
      case "interned" -> interned();
      case "deadClasses" -> deadClasses();
      case "stores" -> storeEverywhere(false);
      case "copies" -> storeEverywhere(true);
      case "hugeArrays" -> hugeArrays();
      default -> throw new IllegalArgumentException(args[0]);
    });
  }
}
