import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;

/** Holds memory in the ways that its arguments name, one after another. A planted leak is 20 MB. */
public class Leaks {
  static final int PIECES = 200;
  static final int PIECE_BYTES = 100 * 1024;
  static final String SECRET = "a field's value";

  static final Map<Object, byte[]> entries = new HashMap<>();
  static final ThreadLocal<List<byte[]>> perThread = ThreadLocal.withInitial(ArrayList::new);
  static final Bus bus = new Bus();
  static final List<Object> plugins = new ArrayList<>();
  static final List<ByteBuffer> buffers = new ArrayList<>();
  static final List<byte[]> decoy = new ArrayList<>();
  static final List<Object> small = new LinkedList<>();
  static final List<Deflater> deflaters = new ArrayList<>();
  static SoftReference<Object> soft;
  static volatile Object sink;

  static class Bus {
    final List<Runnable> listeners = new ArrayList<>();
  }

  public static class Plugin {
    static final byte[] table = new byte[PIECE_BYTES];

    public static void exit() {
      System.exit(0);
    }
  }

  static class PluginLoader extends ClassLoader {
    Class<?> define() throws Exception {
      try (InputStream in = Leaks.class.getResourceAsStream("Leaks$Plugin.class")) {
        byte[] bytes = in.readAllBytes();
        Class<?> type = defineClass(null, bytes, 0, bytes.length);
        return Class.forName(type.getName(), true, this);
      }
    }
  }

  static void idle() {
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  static void daemon(Runnable body) {
    Thread thread = new Thread(body);
    thread.setDaemon(true);
    thread.start();
  }

  static void plant(String how, int i) throws Exception {
    switch (how) {
      case "map" -> entries.put(SECRET + i, new byte[PIECE_BYTES]);
      case "threadLocal" -> perThread.get().add(new byte[PIECE_BYTES]);
      case "listeners" -> {
        byte[] state = new byte[PIECE_BYTES];
        bus.listeners.add(() -> state[0]++);
      }
      case "instance" -> plugins.add(new PluginLoader().define().getConstructor().newInstance());
      case "class" -> plugins.add(new PluginLoader().define());
      case "loader" -> plugins.add(new PluginLoader().define().getClassLoader());
      case "direct" -> buffers.add(ByteBuffer.allocateDirect(PIECE_BYTES));
      case "decoy" -> decoy.add(new byte[PIECE_BYTES / 4]);
      case "small" -> {
        for (int j = 0; j < 3200; j++) small.add(new Object());
      }
      case "crowd" -> {
        for (int j = 0; j < 1000; j++) entries.put(i * 1000 + j, null);
      }
      case "threads" -> daemon(Leaks::idle);
      case "deflaters" -> deflaters.add(new Deflater());
      case "dropLoaders" -> new PluginLoader().define();
      case "dropDirect" -> sink = ByteBuffer.allocateDirect(20 * PIECE_BYTES);
      case "dropDeflaters" -> {
        for (int j = 0; j < 25; j++) sink = new Deflater();
      }
      case "garbage" -> {
        for (int j = 0; j < 10; j++) sink = new byte[PIECE_BYTES];
      }
      default -> throw new IllegalArgumentException(how);
    }
  }

  static void fillFromLocal() {
    List<long[]> local = new ArrayList<>();
    while (true) local.add(new long[1000]);
  }

  static void churn() {
    while (true) sink = new byte[1000];
  }

  static void growBlock() throws Exception {
    var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    var unsafe = (sun.misc.Unsafe) field.get(null);
    long block = 0;
    for (long bytes = 40 << 20; bytes < 52 << 20; bytes += 1 << 20) {
      block = unsafe.reallocateMemory(block, bytes);
      unsafe.setMemory(block, bytes, (byte) 1);
    }
  }

  /** A report borrows each object's header, and must put it back. */
  static void checkHashes() throws Exception {
    Object[] objects = new Object[1000];
    int[] hashes = new int[objects.length];
    for (int i = 0; i < objects.length; i++) {
      objects[i] = new Object();
      if (i % 2 == 0) hashes[i] = objects[i].hashCode();
    }
    try {
      fillFromLocal();
    } catch (OutOfMemoryError expected) {
      System.gc();
    }
    for (int i = 0; i < objects.length; i += 2) if (objects[i].hashCode() != hashes[i]) throw new AssertionError();
  }

  public static void main(String[] args) throws Exception {
    for (String how : args) {
      switch (how) {
        case "gc" -> System.gc();
        case "running" -> new PluginLoader().define().getMethod("exit").invoke(null);
        case "exit" -> System.exit(0);
        case "local" -> fillFromLocal();
        case "reflected" -> Leaks.class.getDeclaredMethod("fillFromLocal").invoke(null);
        case "hashes" -> checkHashes();
        case "churn" -> daemon(Leaks::churn);
        case "growBlock" -> growBlock();
        case "clear" -> entries.clear();
        case "peaks" -> ManagementFactory.getMemoryPoolMXBeans().forEach(pool -> pool.getPeakUsage());
        case "large" -> sink = new byte[6 << 20];
        case "soft" -> soft = new SoftReference<>(new byte[PIECES * PIECE_BYTES]);
        case "handler" -> Thread.setDefaultUncaughtExceptionHandler((thread, error) -> System.out.println("handled"));
        case "wait" -> {
          System.out.println("ready");
          idle();
        }
        default -> {
          boolean isEndless = how.endsWith("!");
          for (int i = 0; isEndless || i < PIECES; i++) plant(how.replace("!", ""), i);
        }
      }
    }
  }
}
