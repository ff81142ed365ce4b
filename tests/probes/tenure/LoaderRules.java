// What the VM does around a loader: locking, wrong answers, racing definitions, arrays and hidden classes.
//
// flags:
// exit: 0
// limit: 60

import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

public class LoaderRules {
  static final String PLAIN = "LoaderRules$Plain";
  private static String secret = "secret";

  public static class Plain {}

  public static class Peeker implements Supplier<Object> {
    static int instances;

    @Override
    public Object get() {
      instances++;
      return Peeker.class == getClass() ? secret : "another class";
    }
  }

  static class Serial extends ClassLoader {
    boolean wasLocked;
    int calls;

    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
      wasLocked = Thread.holdsLock(this);
      calls++;
      return switch (name) {
        case "Null" -> null;
        case "Other" -> String.class;
        case "int" -> int.class;
        default -> super.loadClass(name);
      };
    }
  }

  static class Parallel extends ClassLoader {
    static {
      registerAsParallelCapable();
    }

    boolean wasLocked;

    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
      wasLocked = Thread.holdsLock(this);
      return super.loadClass(name);
    }

    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }

    Class<?> recorded(String name) {
      return findLoadedClass(name);
    }
  }

  public static void main(String[] args) throws Exception {
    locksAndAnswers();
    racingDefinitions();
    arrays();
    hiddenClasses();
    System.out.println("ok LoaderRules");
  }

  static void locksAndAnswers() throws Exception {
    Serial serial = new Serial();
    Class.forName(PLAIN, false, serial);
    Class.forName(PLAIN, false, serial);
    check(serial.wasLocked && !Thread.holdsLock(serial), "a serial loader is locked while it loads");
    check(serial.calls == 1, "an answer is remembered");
    for (String name : new String[] {"Null", "Other", "int", "[LNull;", "[", "[V", "[Ljava.lang.String", ""}) {
      expect(ClassNotFoundException.class, () -> Class.forName(name, false, serial));
      expect(ClassNotFoundException.class, () -> Class.forName(name, false, null));
    }
    Parallel parallel = new Parallel();
    check(parallel.recorded(PLAIN) == null, "nothing is recorded yet");
    Class.forName("[[L" + PLAIN + ";", false, parallel);
    check(!parallel.wasLocked, "a parallel-capable loader is not locked");
    check(parallel.recorded(PLAIN) == Plain.class, "an initiating loader is recorded");
    byte[] bytes = bytesOf(Plain.class);
    expect(LinkageError.class, () -> parallel.define(bytes));
  }

  static void racingDefinitions() throws Exception {
    byte[] bytes = bytesOf(Plain.class);
    Parallel[] loaders = new Parallel[200];
    Arrays.setAll(loaders, i -> new Parallel());
    AtomicInteger wins = new AtomicInteger();
    AtomicInteger lossesThatSeeTheWinner = new AtomicInteger();
    Thread[] threads = new Thread[3];
    CyclicBarrier barrier = new CyclicBarrier(threads.length);
    Arrays.setAll(threads, i -> new Thread(() -> {
      for (Parallel loader : loaders) {
        try {
          barrier.await();
          loader.define(bytes);
          wins.incrementAndGet();
        } catch (LinkageError e) {
          lossesThatSeeTheWinner.addAndGet(loader.recorded(PLAIN) != null ? 1 : 0);
        } catch (Exception e) {
          throw new AssertionError(e);
        }
      }
    }));
    for (Thread thread : threads) {
      thread.start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
    check(wins.get() == 200 && lossesThatSeeTheWinner.get() == 400, "one definition wins each race");
  }

  static void arrays() throws Exception {
    Class<?> own = new Parallel().define(bytesOf(Plain.class));
    check(own.arrayType().getClassLoader() == own.getClassLoader(), "an array class has its element's loader");
    Class<?> deepest = Class.forName("[".repeat(255) + "Ljava.util.ArrayList;");
    check(Class.forName("[".repeat(255) + "Ljava.util.List;").isAssignableFrom(deepest), "covariance at any depth");
    check(Class.forName("[".repeat(100) + "Ljava.lang.Cloneable;").isAssignableFrom(deepest), "arrays are Cloneable");
    check(!Class.forName("[".repeat(254) + "Ljava.util.List;").isAssignableFrom(deepest), "dimensions count");
    check(!Object[].class.isAssignableFrom(int[].class) && Object[].class.isAssignableFrom(int[][].class), "int[]");
    expect(ClassNotFoundException.class, () -> Class.forName("[".repeat(256) + "I"));
  }

  static void hiddenClasses() throws Exception {
    byte[] bytes = bytesOf(Peeker.class);
    Class<?> mate = MethodHandles.lookup().defineHiddenClass(bytes, true, ClassOption.NESTMATE).lookupClass();
    Class<?> loner = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
    check(mate.getName().matches("LoaderRules\\$Peeker/0x[0-9a-f]+"), "a hidden class's name");
    check(!mate.getName().equals(loner.getName()), "hidden names differ");
    check(mate.getNestHost() == LoaderRules.class && loner.getNestHost() == loner, "the NestHost attribute is ignored");
    check(((Supplier<?>) mate.getConstructor().newInstance()).get() == secret, "its own name means itself");
    check(Peeker.instances == 0, "its statics are its own");
    expect(IllegalAccessError.class, () -> ((Supplier<?>) loner.getConstructor().newInstance()).get());
    expect(ClassNotFoundException.class, () -> Class.forName(mate.getName()));
  }

  static byte[] bytesOf(Class<?> type) throws Exception {
    try (InputStream in = type.getResourceAsStream(type.getName() + ".class")) {
      return in.readAllBytes();
    }
  }

  static void expect(Class<? extends Throwable> type, Callable<?> action) {
    try {
      action.call();
    } catch (Throwable t) {
      check(t.getClass() == type, "expected " + type + ", got " + t);
      return;
    }
    throw new AssertionError("expected " + type);
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
