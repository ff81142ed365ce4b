import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Uses up what its argument names, catches the OutOfMemoryError and prints its message. */
public class Exhaust {
  static final List<Object> kept = new ArrayList<>();
  static Object[] chain;

  public static void main(String[] args) throws Exception {
    if (args[0].equals("heap-and-wait")) {
      waitOnFullHeap();
    }
    try {
      while (true) {
        take(args[0]);
      }
    } catch (OutOfMemoryError error) {
      kept.clear();
      System.out.println("caught " + error.getMessage());
    }
    Thread after = new Thread(() -> System.out.println("went on"));
    after.start();
    after.join();
  }

  static void take(String what) throws IOException {
    switch (what) {
      case "heap" -> kept.add(new byte[100_000]);
      case "array" -> kept.add(new byte[Integer.MAX_VALUE]);
      case "direct" -> kept.add(ByteBuffer.allocateDirect(2 << 20));
      case "classes" -> kept.add(new Definer().define());
      case "threads" -> startHugeThread();
      case "pretend" -> throw new OutOfMemoryError("pretended");
      default -> throw new IllegalArgumentException(what);
    }
  }

  static class Definer extends ClassLoader {
    static byte[] bytes;

    Class<?> define() throws IOException {
      if (bytes == null) {
        bytes = getResourceAsStream("Exhaust.class").readAllBytes();
      }
      return defineClass("Exhaust", bytes, 0, bytes.length);
    }
  }

  static void startHugeThread() {
    Thread thread = new Thread(null, () -> LockSupport.parkNanos(60_000_000_000L), "huge", 1L << 30);
    thread.setDaemon(true);
    thread.start();
  }

  static void waitOnFullHeap() throws Exception {
    byte[] ready = "ready\n".getBytes();
    var out = new java.io.FileOutputStream(java.io.FileDescriptor.out);
    out.write(ready, 0, 0);
    Thread.sleep(1);
    for (int length = 1 << 16; length > 0; length /= 4) {
      try {
        while (true) {
          Object[] link = new Object[length];
          link[0] = chain;
          chain = link;
        }
      } catch (OutOfMemoryError full) {
        continue;
      }
    }
    out.write(ready, 0, ready.length);
    Thread.sleep(60_000);
  }
}
