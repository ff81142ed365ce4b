// Compiling the code of an old hidden class, while it initializes, leaves it to the thread that initializes it.
//
// flags: -Xbatch -XX:CompileThreshold=2 -XX:OptimizeThreshold=8
// exit: 0
// limit: 60

import java.lang.invoke.MethodHandles;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

public class CompiledWhileInitializing {
  static final int THREADS = 48;
  static final int JAVA_8 = 52;

  static class Subject {
    static int total;
    final int step;

    Subject(int step) {
      this.step = step;
    }

    int step() {
      return step;
    }

    static {
      Subject subject = new Subject(1);
      for (int i = 0; i < 200; i++) {
        total += subject.step();
      }
    }
  }

  public static void main(String[] args) throws Exception {
    byte[] bytes = ClassLoader.getSystemResourceAsStream("CompiledWhileInitializing$Subject.class").readAllBytes();
    bytes[7] = JAVA_8;
    CountDownLatch initialized = new CountDownLatch(THREADS);
    for (int i = 0; i < THREADS; i++) {
      Thread thread = new Thread(() -> {
        try {
          MethodHandles.lookup().defineHiddenClass(bytes, true);
        } catch (IllegalAccessException e) {
          throw new AssertionError(e);
        }
        initialized.countDown();
        new Semaphore(0).acquireUninterruptibly(); // So that no two threads share a record in the VM.
      });
      thread.setDaemon(true);
      thread.start();
    }
    initialized.await();
    System.out.println("ok CompiledWhileInitializing");
  }
}
