// A loader that is not parallel capable waits on its own lock in the middle of a load. A thread that
// needs the same class notifies it, and each class is loaded once. Circular classes fail on both threads.
//
// flags:
// exit: 0
// limit: 60

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.FutureTask;

public class LoaderWaitsOnItself extends ClassLoader {
  public static class Base {}

  public static class Derived extends Base {}

  // The loader renames Pang to Ping, which closes a circle.
  public static class Pang {}

  public static class Pong extends Pang {}

  public static class Ping extends Pong {}

  static final String PING = "LoaderWaitsOnItself$Ping", PONG = "LoaderWaitsOnItself$Pong";
  static final String BASE = "LoaderWaitsOnItself$Base", DERIVED = "LoaderWaitsOnItself$Derived";
  boolean hasWaited;

  @Override
  public synchronized Class<?> loadClass(String name) throws ClassNotFoundException {
    if (!name.contains("$")) return super.loadClass(name);
    try (InputStream in = getSystemResourceAsStream(name + ".class")) {
      if ((name.equals(BASE) || name.equals(PONG)) && !hasWaited) {
        hasWaited = true;
        wait();
      }
      String text = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
      byte[] bytes = text.replace("Pang", "Ping").getBytes(StandardCharsets.ISO_8859_1);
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

  static boolean isCircular(String name, ClassLoader loader, boolean asksLoader) throws Exception {
    try {
      if (asksLoader) loader.loadClass(name);
      else Class.forName(name, false, loader);
      return false;
    } catch (ClassCircularityError e) {
      return true;
    }
  }

  static void circle(String second, boolean asksLoader) throws Exception {
    LoaderWaitsOnItself loader = new LoaderWaitsOnItself();
    FutureTask<Boolean> load = new FutureTask<>(() -> isCircular(PING, loader, false));
    Thread waiter = new Thread(load);
    waiter.start();
    while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
    if (!isCircular(second, loader, asksLoader) || !load.get()) throw new AssertionError(second);
  }

  public static void main(String[] args) throws Exception {
    race(BASE, false, BASE);
    race(DERIVED, false, DERIVED);
    race(DERIVED, false, BASE);
    race(DERIVED, true, DERIVED);
    circle(PING, false);
    circle(PONG, false);
    circle(PONG, true);
    System.out.println("ok LoaderWaitsOnItself");
  }
}
