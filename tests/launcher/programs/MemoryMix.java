import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.function.IntUnaryOperator;
import java.util.zip.Deflater;
import sun.misc.Unsafe;

/**
 * Takes memory of every kind, uses it later, and checks what it finds there. The arguments are a seed, the most
 * kilobytes for one step, and either a number of random steps or the names of kinds. A kind that is named takes the most
 * and is then used. The last line is "done" and the number of OutOfMemoryErrors; a wrong result ends it with status 2.
 */
public class MemoryMix {
  static final int PAGE = 4096;
  static Unsafe unsafe;
  static Random random;
  static final Held[] held = new Held[64];
  static volatile int errors;

  /** It keeps what it has taken when an error ends the taking. */
  abstract static class Held {
    abstract void take(int bytes) throws Exception;

    abstract void use() throws Exception;

    void drop() {}
  }

  static final String[] KINDS = {
    "chunks", "arrays", "references", "hashes", "strings", "methods", "symbols", "hot", "blocks", "growth", "direct",
    "deflaters", "threads", "stacks", "dumps", "streams", "shuffle"
  };

  static Held make(String kind) {
    return switch (kind) {
      case "chunks" -> new Chunks();
      case "arrays" -> new Arrays();
      case "references" -> new References();
      case "hashes" -> new Hashes();
      case "strings" -> new Strings();
      case "methods" -> new Classes(12_000, 0, 1);
      case "symbols" -> new Classes(1, 6000, 1);
      case "hot" -> new Classes(1500, 0, 3000);
      case "blocks" -> new Blocks();
      case "growth" -> new Growth();
      case "direct" -> new Direct();
      case "deflaters" -> new Deflaters();
      case "threads" -> new Threads(100_000, 10);
      case "stacks" -> new Threads(1_500_000, 1_000_000);
      case "dumps" -> new Dumps();
      case "streams" -> new Streams();
      case "shuffle" -> new Shuffle();
      default -> throw new IllegalArgumentException(kind);
    };
  }

  public static void main(String[] args) throws Exception {
    var field = Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    unsafe = (Unsafe) field.get(null);
    random = new Random(Long.parseLong(args[0]) * 0x9e3779b97f4a7c15L);
    int most = Integer.parseInt(args[1]) * 1024;
    check(true, "");
    note(new OutOfMemoryError());
    errors = 0;
    if (Character.isDigit(args[2].charAt(0))) {
      for (String kind : KINDS) {
        take(0, kind, 1); /* So that no class of the JDK is first initialized on a full memory. */
        use(0);
      }
      for (int left = Integer.parseInt(args[2]); left > 0; left--) {
        step(most);
      }
    } else {
      for (int i = 2; i < args.length; i++) {
        take(i, args[i], most);
        use(i);
      }
    }
    for (int place = 0; place < held.length; place++) {
      use(place);
      drop(place);
    }
    System.out.println("done ".concat(Integer.toString(errors)));
  }

  static void step(int most) {
    int place = random.nextInt(6), choice = random.nextInt(10), errorsBefore = errors;
    if (choice < 6) {
      take(place, KINDS[random.nextInt(KINDS.length)], 1 + (random.nextInt(most) >> random.nextInt(3)));
    } else if (choice < 9) {
      use(place);
    } else {
      drop(place);
    }
    if (errors != errorsBefore) {
      drop(place);
    }
  }

  static void take(int place, String kind, int bytes) {
    drop(place);
    try {
      held[place] = make(kind);
      held[place].take(bytes);
    } catch (Throwable thrown) {
      note(thrown);
    }
  }

  static void use(int place) {
    try {
      if (held[place] != null) {
        held[place].use();
      }
    } catch (Throwable thrown) {
      note(thrown);
    }
  }

  static void drop(int place) {
    Held dropped = held[place];
    held[place] = null;
    try {
      if (dropped != null) {
        dropped.drop();
      }
    } catch (Throwable thrown) {
      note(thrown);
    }
  }

  static final String ERROR_NAME = OutOfMemoryError.class.getName();

  /** Of an error in an initializer, which another thread may have met, later users of the class get only the text. */
  static boolean recallsError(Throwable cause) {
    return cause instanceof ExceptionInInitializerError
        && cause.getMessage() != null
        && cause.getMessage().contains(ERROR_NAME);
  }

  /** The JDK wraps the error at times, and a class whose initializer has met it stays unusable. */
  static void note(Throwable thrown) {
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError
          || (errors > 0 && cause instanceof NoClassDefFoundError)
          || recallsError(cause)) {
        errors++;
        return;
      }
    }
    thrown.printStackTrace();
    check(false, "an unexpected exception");
  }

  static void check(boolean holds, String what) {
    if (!holds) {
      System.err.println("wrong: ".concat(what));
      Runtime.getRuntime().halt(2);
    }
  }

  /** A list whose every link leaves work on the collector's stack. */
  static class Chunks extends Held {
    Object[] head;
    int count;

    void take(int bytes) {
      int length = 20 + random.nextInt(400), link = random.nextInt(4) > 0 ? 0 : length - 1;
      for (; bytes > 0; bytes -= 20 * length, count++) {
        Object[] chunk = new Object[length];
        for (int i = 0; i < length; i++) {
          chunk[i] = i == link ? head : new int[] {count};
        }
        head = chunk;
      }
    }

    void use() {
      int number = count;
      for (Object[] chunk = head, next; chunk != null; chunk = next) {
        number--;
        next = null;
        for (Object item : chunk) {
          if (item instanceof int[] leaf) {
            check(leaf[0] == number, "a leaf");
          } else {
            next = (Object[]) item;
          }
        }
      }
      check(number == 0, "the length of a list");
    }
  }

  /** Touched late. Each use drops every other one, which leaves holes. */
  static class Arrays extends Held {
    final List<byte[]> arrays = new ArrayList<>();
    byte uses;

    void take(int bytes) {
      int length = Math.max(bytes >> random.nextInt(9), 1);
      for (; bytes > 0; bytes -= length) {
        arrays.add(new byte[length]);
      }
    }

    void use() {
      byte before = uses++;
      for (int index = 0; index < arrays.size(); index++) {
        byte[] array = arrays.get(index);
        for (int i = 0; array != null && i < array.length; i += PAGE) {
          check(array[i]++ == before || errors > 0, "an element");
        }
        if (index % 2 == 1) {
          arrays.set(index, null);
        }
      }
    }
  }

  static class References extends Held {
    final List<Reference<int[]>> references = new ArrayList<>();
    final List<int[]> kept = new ArrayList<>();

    void take(int bytes) {
      for (int i = 0; i <= bytes / 200; i++) {
        int[] referent = {i};
        if (i % 3 == 0) {
          kept.add(referent);
        }
        references.add(i % 2 == 0 ? new WeakReference<>(referent) : new SoftReference<>(referent));
      }
    }

    void use() {
      for (int i = 0; i < references.size(); i++) {
        int[] referent = references.get(i).get();
        check(referent == null ? i % 3 != 0 : referent[0] == i, "a referent");
      }
    }
  }

  static class Hashes extends Held {
    Object[] objects = {};
    int count, sum;

    void take(int bytes) {
      for (objects = new Object[bytes / 24]; count < objects.length; count++) {
        objects[count] = new Object();
        sum += objects[count].hashCode();
      }
    }

    void use() {
      int found = 0;
      for (int i = 0; i < count; i++) {
        found += objects[i].hashCode();
      }
      check(found == sum, "the identity hashes");
    }
  }

  /** Overwrites many references in a row, which a concurrent marking has to hear of. */
  static class Shuffle extends Hashes {
    void use() {
      for (int i = 0; i < count / 2; i++) {
        Object first = objects[i];
        objects[i] = objects[count - 1 - i];
        objects[count - 1 - i] = first;
      }
      super.use();
    }
  }

  static class Strings extends Held {
    final List<String> strings = new ArrayList<>();
    final long first = random.nextLong() >>> 2;

    void take(int bytes) {
      for (int i = 0; i <= bytes / 200; i++) {
        strings.add(Long.toString(first + i, 36).intern());
      }
    }

    void use() {
      for (int i = 0; i < strings.size(); i += 16) {
        check(Long.toString(first + i, 36).intern() == strings.get(i), "an interned string");
      }
    }
  }

  /** Classes with a method full of calls, and many names. The method first runs when they are used. */
  static class Classes extends Held {
    final List<IntUnaryOperator> instances = new ArrayList<>();
    final int calls, names, runs;

    Classes(int calls, int names, int runs) {
      this.calls = calls;
      this.names = names;
      this.runs = runs;
    }

    static class Definer extends ClassLoader {
      Class<?> define(byte[] bytes) {
        return defineClass(null, bytes, 0, bytes.length);
      }
    }

    void take(int bytes) throws Exception {
      Definer definer = new Definer();
      for (; bytes > 0; bytes -= 15 * calls + 40 * names + 2000 * runs) {
        instances.add((IntUnaryOperator) definer.define(classFile()).getConstructor().newInstance());
      }
    }

    void use() {
      for (IntUnaryOperator instance : instances) {
        for (int i = 0; i < runs; i++) {
          check(instance.applyAsInt(i) == i + calls, "a method's result");
        }
      }
    }

    byte[] classFile() throws IOException {
      var bytes = new ByteArrayOutputStream();
      var out = new DataOutputStream(bytes);
      String[] texts = {
        "C".concat(Integer.toString(instances.size())), "java/lang/Object", "java/util/function/IntUnaryOperator",
        "java/lang/Math", "<init>", "()V", "incrementExact", "(I)I", "applyAsInt", "Code"
      };
      shorts(out, 0xcafe, 0xbabe, 0, 52, 19 + names);
      for (String text : texts) {
        out.write(1);
        out.writeUTF(text);
      }
      int[][] constants = {{7, 1}, {7, 2}, {7, 3}, {7, 4}, {12, 5, 6}, {12, 7, 8}, {10, 12, 15}, {10, 14, 16}};
      for (int[] constant : constants) { /* 11 to 14 are classes; 17 and 18 are methods. */
        out.write(constant[0]);
        shorts(out, java.util.Arrays.copyOfRange(constant, 1, constant.length));
      }
      for (int i = 0; i < names; i++) {
        out.write(1);
        out.writeUTF(Long.toString(random.nextLong() >>> 24, 36));
      }
      shorts(out, 0x21, 11, 12, 1, 13, 0, 2);
      method(out, 5, 6, new byte[] {0x2a, (byte) 0xb7, 0, 17, (byte) 0xb1});
      byte[] code = new byte[3 * calls + 2];
      code[0] = 0x1b; /* iload_1 */
      for (int at = 1; at < 3 * calls; at += 3) {
        code[at] = (byte) 0xb8; /* invokestatic */
        code[at + 2] = 18;
      }
      code[code.length - 1] = (byte) 0xac; /* ireturn */
      method(out, 9, 8, code);
      shorts(out, 0);
      return bytes.toByteArray();
    }

    static void method(DataOutputStream out, int name, int descriptor, byte[] code) throws IOException {
      shorts(out, 1, name, descriptor, 1, 10, 0, code.length + 12, 1, 2, 0, code.length);
      out.write(code);
      shorts(out, 0, 0);
    }

    static void shorts(DataOutputStream out, int... values) throws IOException {
      for (int value : values) {
        out.writeShort(value);
      }
    }
  }

  static void touch(long address, long bytes) {
    for (long offset = 0; offset < bytes; offset += PAGE) {
      unsafe.putByte(address + offset, (byte) 7);
    }
  }

  /** Allocated by several threads at once, and touched late. */
  static class Blocks extends Held {
    static final int THREADS = 4;
    long[] addresses = {};
    int length;

    void take(int bytes) throws InterruptedException {
      length = Math.max(bytes / THREADS >> random.nextInt(12), 1);
      addresses = new long[bytes / length];
      List<Thread> threads = new ArrayList<>();
      try {
        for (int i = 0; i < THREADS; i++) {
          int first = i;
          threads.add(new Thread(() -> allocateFrom(first)));
          threads.get(i).start();
        }
      } finally {
        for (int i = 0; i < threads.size(); i++) {
          threads.get(i).join();
        }
      }
    }

    void allocateFrom(int first) {
      try {
        for (int i = first; i < addresses.length; i += THREADS) {
          addresses[i] = unsafe.allocateMemory(length);
        }
      } catch (Throwable thrown) {
        note(thrown);
      }
    }

    void use() {
      for (long address : addresses) {
        touch(address, address == 0 ? 0 : length);
      }
    }

    void drop() {
      for (long address : addresses) {
        unsafe.freeMemory(address);
      }
    }
  }

  static class Growth extends Held {
    long address, length;

    void take(int bytes) {
      for (long next = 1; next <= bytes; next += 1 + next / 2) {
        address = unsafe.reallocateMemory(address, next);
        length = next;
        touch(address, length / 2 + 1);
      }
    }

    void use() {
      check(address == 0 || unsafe.getByte(address) == 7, "a block that has grown");
      touch(address, length);
    }

    void drop() {
      unsafe.freeMemory(address);
    }
  }

  static class Direct extends Held {
    final List<ByteBuffer> buffers = new ArrayList<>();

    void take(int bytes) {
      int length = Math.max(bytes >> 2 + random.nextInt(10), 4);
      for (; bytes > 0; bytes -= length) {
        buffers.add(ByteBuffer.allocateDirect(length).putInt(0, buffers.size()));
      }
    }

    void use() {
      for (int i = 0; i < buffers.size(); i++) {
        check(buffers.get(i).getInt(0) == i, "a direct buffer");
      }
    }
  }

  /** The library touches most of each one's memory only when it is used. */
  static class Deflaters extends Held {
    static final byte[] input = new byte[70_000], output = new byte[100_000];
    final List<Deflater> deflaters = new ArrayList<>();

    void take(int bytes) {
      for (; bytes > 0; bytes -= 400_000) {
        deflaters.add(new Deflater(Deflater.BEST_SPEED));
      }
    }

    void use() {
      for (Deflater deflater : deflaters) {
        deflater.setInput(input);
        check(deflater.deflate(output, 0, output.length, Deflater.SYNC_FLUSH) > 0, "a deflater");
      }
    }
  }

  /** The JDK's native code copies all of the array to the C heap. */
  static class Streams extends Held {
    byte[] array = {};

    void take(int bytes) {
      array = new byte[bytes];
    }

    void use() throws IOException {
      try (var in = new FileInputStream("/dev/zero"); OutputStream out = new FileOutputStream("/dev/null")) {
        check(in.read(array) > 0 || array.length == 0, "a read");
        out.write(array);
      }
    }
  }

  /** Threads that go deep at their first use, with a lock at each level, and then wait. */
  static class Threads extends Held {
    final List<Thread> threads = new ArrayList<>();
    final Semaphore go = new Semaphore(0), arrived = new Semaphore(0), end = new Semaphore(0);
    final int bytesForEach, depth;
    int started;
    volatile boolean isUsed;

    Threads(int bytesForEach, int depth) {
      this.bytesForEach = bytesForEach;
      this.depth = depth;
    }

    void take(int bytes) {
      for (; bytes > 0; bytes -= bytesForEach, started++) {
        Thread thread = new Thread(null, this::run, "deep", 1 << 20);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
      }
    }

    int atBottom() {
      return 0;
    }

    /** Returns about how many levels were below. */
    int descend(int left, Object lock) {
      synchronized (lock) {
        try {
          return left == 0 ? atBottom() : descend(left - 1, lock) + 1;
        } catch (StackOverflowError bottom) {
          return -1;
        }
      }
    }

    void run() {
      try {
        go.acquireUninterruptibly();
        check(!isUsed || descend(depth, new Object()) <= depth, "a recursion");
      } catch (Throwable thrown) {
        note(thrown);
      } finally {
        arrived.release();
      }
      end.acquireUninterruptibly();
    }

    void use() throws InterruptedException {
      if (isUsed) {
        return;
      }
      isUsed = true;
      go.release(started);
      while (!arrived.tryAcquire(started, 20, java.util.concurrent.TimeUnit.MILLISECONDS) && errors == 0) {
        Thread.onSpinWait(); /* A thread that has met an error may never arrive. */
      }
    }

    void drop() {
      go.release(started);
      end.release(started);
    }
  }

  /** These stay deep, and each use takes all their stack traces. */
  static class Dumps extends Threads {
    Dumps() {
      super(1_500_000, 5000);
    }

    int atBottom() {
      arrived.release();
      end.acquireUninterruptibly();
      end.release();
      return 0;
    }

    void use() throws InterruptedException {
      super.use();
      check(!Thread.getAllStackTraces().isEmpty(), "a dump");
    }
  }
}
