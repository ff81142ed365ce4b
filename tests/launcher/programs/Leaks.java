import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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
  static final List<InputStream> files = new ArrayList<>();
  static SoftReference<Object> soft;
  static Object[] chain;
  static volatile int dropped;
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
    Class<?> defineOnly(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }

    Class<?> define() throws Exception {
      try (InputStream in = Leaks.class.getResourceAsStream("Leaks$Plugin.class")) {
        return Class.forName(defineOnly(in.readAllBytes()).getName(), true, this);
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
      case "everyPin" -> {
        Class<?> type = new PluginLoader().define();
        plugins.add(type.getConstructor().newInstance());
        entries.put(List.of(List.of(List.of(type))), null);
        small.add(type.getClassLoader());
      }
      case "chain" -> chain = new Object[] {chain, new PluginLoader().define()};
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
      case "manyGcs" -> System.gc();
      case "catch" -> catchError();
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

  static void catchError() {
    try {
      sink = new byte[Integer.MAX_VALUE];
    } catch (OutOfMemoryError expected) {
      sink = expected;
    }
  }

  static void countThreads() {
    int count = 0;
    try {
      for (; ; count++) daemon(Leaks::idle);
    } catch (OutOfMemoryError expected) {
      System.err.println(count);
    }
  }

  static void churn() {
    while (true) sink = new byte[1000];
  }

  static sun.misc.Unsafe unsafe() throws Exception {
    var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    return (sun.misc.Unsafe) field.get(null);
  }

  /** Frees 60 MB between blocks that stay, so that malloc keeps the pages until it is trimmed. */
  static void leaveHoles() throws Exception {
    var unsafe = unsafe();
    long[] blocks = new long[1000];
    for (int i = 0; i < blocks.length; i++) {
      blocks[i] = unsafe.allocateMemory(60 << 10);
      unsafe.setMemory(blocks[i], 60 << 10, (byte) 1);
    }
    for (int i = 0; i < blocks.length - 1; i++) if (i % 100 != 0) unsafe.freeMemory(blocks[i]);
  }

  /** For a process with a limit on its addresses. */
  static void takeAllAddresses() throws Exception {
    var unsafe = unsafe();
    for (long bytes = 1 << 30; bytes > 1 << 18; bytes /= 2) {
      try {
        while (true) unsafe.allocateMemory(bytes);
      } catch (OutOfMemoryError expected) {
        sink = expected;
      }
    }
  }

  /** Written pages of a private mapping are anonymous memory that no allocator has counted. */
  static void mapPrivately() throws IOException {
    var options = Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    try (FileChannel file = FileChannel.open(Path.of("mapped"), options)) {
      ByteBuffer pages = file.map(FileChannel.MapMode.PRIVATE, 0, PIECES * PIECE_BYTES);
      for (int i = 0; i < pages.capacity(); i += 4096) pages.put(i, (byte) 1);
      buffers.add(pages);
    }
  }

  static void openAllFiles() {
    try {
      while (true) files.add(new FileInputStream("/dev/null"));
    } catch (IOException expected) {
      sink = expected;
    }
  }

  static Path threadState() {
    try {
      return Path.of("/proc/thread-self/stat").toRealPath();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  /** Returns once classes have been defined while another thread waited for the cleaners of its Deflaters. */
  static void defineDuringCleaning() throws Exception {
    byte[] bytes = Leaks.class.getResourceAsStream("Leaks$Plugin.class").readAllBytes();
    var state = new CompletableFuture<Path>();
    daemon(() -> {
      state.complete(threadState());
      for (; ; dropped++) new Deflater();
    });
    for (int round = 0; round < 150; round++) {
      var queue = new ReferenceQueue<Object>();
      sink = new WeakReference<>(new Object(), queue);
      queue.remove();
      int before = dropped;
      for (int i = 0; i < 10; i++) new PluginLoader().defineOnly(bytes);
      if (Files.readString(state.get()).contains(") S ") && dropped == before) return;
    }
    throw new AssertionError();
  }

  static void growBlock() throws Exception {
    var unsafe = unsafe();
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
        case "namelessGc" -> {
          Thread thread = new Thread(System::gc);
          thread.start();
          thread.join();
        }
        case "throw" -> throw new OutOfMemoryError("made by the program");
        case "tooLong" -> sink = new byte[Integer.MAX_VALUE];
        case "catchOnce" -> catchError();
        case "addresses" -> takeAllAddresses();
        case "countThreads" -> countThreads();
        case "holes" -> leaveHoles();
        case "mapped" -> mapPrivately();
        case "allFiles" -> openAllFiles();
        case "defineDuringCleaning" -> defineDuringCleaning();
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
