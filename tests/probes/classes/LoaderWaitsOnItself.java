// A loader that is not parallel capable waits on its own lock in the middle of a load. A thread that
// needs the same class notifies it, and each class is loaded once.
//
// flags:
// exit: 0
// limit: 60

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.FutureTask;

public class LoaderWaitsOnItself extends ClassLoader {
  public static class Base {}

  public static class Derived extends Base {}

  static final String BASE = "LoaderWaitsOnItself$Base", DERIVED = "LoaderWaitsOnItself$Derived";
  boolean hasWaited;

  @Override
  public synchronized Class<?> loadClass(String name) throws ClassNotFoundException {
    if (!name.contains("$")) return super.loadClass(name);
    try (InputStream in = getSystemResourceAsStream(name + ".class")) {
      if (name.equals(BASE) && !hasWaited) {
        hasWaited = true;
        wait();
      }
      byte[] bytes = in.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  static void race(String first, boolean asksLoader, String second) throws Exception {
    LoaderWaitsOnItself loader = new LoaderWaitsOnItself();
    FutureTask<Class<?>> load =
        new FutureTask<>(
            () -> asksLoader ? loader.loadClass(first) : Class.forName(first, false, loader));
    Thread waiter = new Thread(load);
    waiter.start();
    while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
    Thread.currentThread().interrupt();
    Class<?> found = Class.forName(second, false, loader);
    if (!Thread.interrupted()) throw new AssertionError("the interrupt is lost");
    Class<?> loaded = load.get();
    if (found != (first.equals(second) ? loaded : loaded.getSuperclass())) {
      throw new AssertionError(found + " and " + loaded);
    }
  }

  public static void main(String[] args) throws Exception {
    race(BASE, false, BASE);
    race(DERIVED, false, DERIVED);
    race(DERIVED, false, BASE);
    race(DERIVED, true, DERIVED);
    System.out.println("ok LoaderWaitsOnItself");
  }
}
