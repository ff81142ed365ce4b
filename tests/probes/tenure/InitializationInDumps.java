// A thread that waits for another to initialize a class counts as runnable, so a thread dump names the class.
//
// flags:
// exit: 0
// limit: 60

import java.lang.management.ManagementFactory;
import javax.management.ObjectName;

public class InitializationInDumps {
  static final String LINE = "- waiting on the Class initialization monitor for InitializationInDumps$Slow";
  static final Thread waiter = new Thread(() -> new Slow());

  static class Slow {
    static {
      waiter.start();
      while (!dump().contains(LINE)) {
        Thread.yield();
      }
    }
  }

  static String dump() {
    try {
      return (String) ManagementFactory.getPlatformMBeanServer().invoke(
          new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
          new Object[] {new String[0]}, new String[] {String[].class.getName()});
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  public static void main(String[] args) throws Exception {
    new Slow();
    waiter.join();
    if (dump().contains(LINE)) {
      throw new AssertionError("the wait is over");
    }
    System.out.println("ok InitializationInDumps");
  }
}
