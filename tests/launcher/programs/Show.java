import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Does the one thing that its first argument names, so that a test can see what the command line did. */
public class Show {
  public static void main(String[] args) throws Exception {
    List<String> rest = Arrays.asList(args).subList(1, args.length);
    switch (args[0]) {
      case "echo" -> rest.forEach(System.out::println);
      case "property" -> rest.forEach(name -> System.out.println(System.getProperty(name)));
      case "stdin" -> System.in.transferTo(System.out);
      case "exit" -> System.exit(Integer.parseInt(args[1]));
      case "throw" -> throw new IllegalStateException(args[1]);
      case "assertions" -> System.out.println(assertionsRun());
      case "open" -> System.out.println(String.class.getDeclaredField("value").trySetAccessible());
      case "heap" -> System.out.println(Runtime.getRuntime().maxMemory() >> 20);
      case "processors" -> System.out.println(Runtime.getRuntime().availableProcessors());
      case "crash" -> crash();
      case "maps" -> System.out.print(Files.readString(Path.of("/proc/self/maps")));
      case "status" -> System.out.print(Files.readString(Path.of("/proc/self/status")));
      case "child" -> runChild();
      case "deadlock" -> deadlock();
      case "hook" -> waitWithHook();
      case "named" -> {
        Thread.currentThread().setName(args[1]);
        waitWithHook();
      }
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  static boolean assertionsRun() {
    boolean ran = false;
    assert ran = true;
    return ran;
  }

  static void crash() throws ReflectiveOperationException {
    var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    ((sun.misc.Unsafe) field.get(null)).putInt(8, 0);
  }

  static void runChild() throws Exception {
    String java = System.getProperty("java.home") + "/bin/java";
    String classPath = System.getProperty("java.class.path");
    ProcessBuilder child = new ProcessBuilder(java, "-cp", classPath, "Show", "property", "java.vm.name");
    child.environment().clear();
    System.exit(child.inheritIO().start().waitFor());
  }

  static void deadlock() throws InterruptedException {
    var lock = new java.util.concurrent.locks.ReentrantLock();
    Thread other = new Thread(() -> {
      synchronized (Show.class) {
        lock.lock();
      }
    }, "other");
    Thread main = Thread.currentThread();
    lock.lock();
    other.start();
    awaitState(other, Thread.State.WAITING);
    new Thread(() -> {
      awaitState(main, Thread.State.BLOCKED);
      System.out.println("ready");
    }).start();
    synchronized (Show.class) {
      lock.unlock();
    }
  }

  static void awaitState(Thread thread, Thread.State state) {
    while (thread.getState() != state) {
      Thread.yield();
    }
  }

  static void waitWithHook() throws InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
    System.out.println("ready");
    Thread.sleep(60_000);
  }
}
