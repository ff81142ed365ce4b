import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.swing.text.PlainDocument;

/** Leaks about 20 MB in the shape that its argument names, and exits. The service lies deep in a registry of beans. */
public class Holders {
  static final int PIECES = 2000;
  static final int PIECE_BYTES = 10_000;

  static final Map<String, Object> beans = new TreeMap<>();
  static final ThreadLocal<List<byte[]>> audit = ThreadLocal.withInitial(ArrayList::new);
  static final Map<Integer, byte[]> byId = new HashMap<>();
  static final Map<String, byte[]> byName = new HashMap<>();
  static final List<byte[]> byAge = new ArrayList<>();
  static final List<byte[]> steady = new ArrayList<>();
  static Web web;

  record Wrapper(Object first) {}

  record Context(Object beans) {}

  record Module(Context context) {}

  record Session(int id, byte[] data) {}

  static class Node {
    Node previous;
    Node next;
    final byte[] payload = piece();
  }

  static class Web {
    Web a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p;

    /** Nearly each object of it has a path of its own. */
    static Web spin(int count) throws Exception {
      Web[] all = new Web[count];
      for (int i = 0; i < count; i++) all[i] = new Web();
      var fields = Web.class.getDeclaredFields();
      for (int i = 1; i < count; i++) fields[(i - 1) % fields.length].set(all[(i - 1) / fields.length], all[i]);
      return all[0];
    }
  }

  static class Worker extends Thread {
    final List<byte[]> done = new ArrayList<>();

    @Override
    public void run() {
      idle();
    }
  }

  public static class Plugin {
    static final byte[] table = new byte[2 << 20];
  }

  static class PluginLoader extends ClassLoader {
    Class<?> define() throws Exception {
      try (InputStream in = Holders.class.getResourceAsStream("Holders$Plugin.class")) {
        byte[] bytes = in.readAllBytes();
        return Class.forName(defineClass(null, bytes, 0, bytes.length).getName(), true, this);
      }
    }
  }

  static class Service {
    final Map<Integer, Session> sessions = new ConcurrentHashMap<>();
    final List<Runnable> listeners = new ArrayList<>();
    final Set<Object> seen = new HashSet<>();
    final Map<Object, Object[]> weak = new WeakHashMap<>();
    final List<ByteBuffer> buffers = new ArrayList<>();
    final List<ClassLoader> loaders = new ArrayList<>();
    final List<Class<?>> plugins = new ArrayList<>();
    final List<Worker> workers = new ArrayList<>();
    final List<Object> names = new ArrayList<>();
    final List<Object> rows = new ArrayList<>();
    final List<Object> empty = new ArrayList<>();
    final List<Object> roomy = new ArrayList<>();
    final ThreadLocal<byte[]> scratch = new ThreadLocal<>();
    final StringBuilder text = new StringBuilder();
    final ExecutorService healthy = Executors.newFixedThreadPool(2, Holders::daemon);
    final ExecutorService stuck = Executors.newSingleThreadExecutor(Holders::daemon);
    final CountDownLatch gate = new CountDownLatch(1);
    PlainDocument document;
    Timer timer;
    Node head;
    Node tail;

    class Listener implements Runnable {
      final byte[] state = piece();

      @Override
      public void run() {
        listeners.remove(this);
      }
    }

    void append() {
      Node node = new Node();
      node.previous = tail;
      if (tail == null) head = node;
      else tail.next = node;
      tail = node;
    }
  }

  static byte[] piece() {
    return new byte[PIECE_BYTES];
  }

  static Thread daemon(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    return thread;
  }

  static void idle() {
    await(new CountDownLatch(1));
  }

  static void await(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  static void inThreads(int count, Runnable work) {
    ExecutorService pool = Executors.newFixedThreadPool(count);
    CountDownLatch done = new CountDownLatch(count);
    for (int i = 0; i < count; i++) {
      pool.execute(() -> {
        work.run();
        done.countDown();
      });
    }
    await(done);
  }

  static void plant(Service service, String shape, int i) throws Exception {
    switch (shape) {
      case "sessions" -> service.sessions.put(i, new Session(i, piece()));
      case "listeners" -> service.listeners.add(service.new Listener());
      case "lambdas" -> {
        byte[] state = piece();
        service.listeners.add(() -> service.text.append(state[0]));
      }
      case "weak" -> {
        Object key = new Object();
        service.weak.put(key, new Object[] {key, piece()});
      }
      case "hashed" -> {
        for (int j = 0; j < 300; j++) service.seen.add(new Object());
      }
      case "text" -> service.text.append("x".repeat(PIECE_BYTES));
      case "linked" -> service.append();
      case "direct" -> service.buffers.add(ByteBuffer.allocateDirect(PIECE_BYTES));
      case "emptyLoaders" -> {
        for (int j = 0; j < 10; j++) service.loaders.add(new URLClassLoader(new URL[0], null));
      }
      case "plugins" -> {
        if (i < 5) service.plugins.add(new PluginLoader().define());
      }
      case "two", "three" -> {
        byte[] value = piece();
        byId.put(i, value);
        byName.put("n" + i, value);
        if (shape.equals("three")) byAge.add(value);
      }
      case "workers" -> {
        if (i < 8) service.workers.add(new Worker());
        if (i < 8) service.workers.get(i).start();
        service.workers.get(i % 8).done.add(piece());
      }
      case "queue" -> {
        byte[] job = piece();
        if (i == 0) service.healthy.execute(() -> {});
        service.stuck.execute(() -> {
          idle();
          service.text.append(job[0]);
        });
      }
      case "timer" -> {
        if (i == 0) service.timer = new Timer();
        byte[] job = piece();
        service.timer.schedule(new TimerTask() {
          @Override
          public void run() {
            job[0]++;
          }
        }, Integer.MAX_VALUE);
      }
      case "library" -> {
        if (i == 0) service.document = new PlainDocument();
        service.document.putProperty(i, piece());
      }
      case "threadLocal" -> {
        if (i == 0) inThreads(100, () -> {
          for (int j = 0; j < PIECES / 100; j++) audit.get().add(piece());
        });
      }
      case "beanLocal" -> {
        if (i == 0) inThreads(20, () -> service.scratch.set(new byte[1 << 20]));
      }
      case "virtual", "abandoned" -> {
        CountDownLatch gate = shape.equals("virtual") ? service.gate : new CountDownLatch(1);
        Runnable wait = () -> {
          byte[] request = piece();
          await(gate);
          request[0]++;
        };
        Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, wait);
        while (thread.getState() != Thread.State.WAITING) Thread.yield();
      }
      case "waste" -> {
        for (int j = 0; j < 10; j++) {
          service.names.add(new String("a secret that repeats".toCharArray()));
          service.names.add("distinct " + i + " " + j);
          service.rows.add(new long[] {1, 2, 3, j});
          service.empty.add(new HashMap<>());
        }
        List<Object> roomy = new ArrayList<>(1000);
        roomy.add(service);
        service.roomy.add(roomy);
      }
      default -> throw new IllegalArgumentException(shape);
    }
  }

  /** Leaks a tenth as much for each line of its input, beside a larger holder that stays as it is. */
  static void growOnRequest(Service service) throws Exception {
    for (int i = 0; i < PIECES; i++) steady.add(piece());
    for (int i = 0; ; System.in.read()) {
      for (int end = i + PIECES / 10; i < end; i++) plant(service, "sessions", i);
      System.out.println("ready");
    }
  }

  public static void main(String[] args) throws Exception {
    Service service = new Service();
    for (int i = 0; i < 100; i++) beans.put("bean " + i, new Wrapper(new ArrayList<>()));
    beans.put("service", new Wrapper(new Module(new Context(Map.of("Aa", "another", "BB", service)))));
    if (args[0].equals("grow")) growOnRequest(service);
    if (args.length > 1) web = Web.spin(Integer.parseInt(args[1]));
    boolean isEndless = args[0].endsWith("!");
    for (int i = 0; isEndless || i < PIECES; i++) plant(service, args[0].replace("!", ""), i);
    System.exit(0);
  }
}
