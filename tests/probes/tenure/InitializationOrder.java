// The order of initialization through interfaces, constants seen early, and what a failed class says later (JVMS 5.5).
//
// flags:
// exit: 0
// limit: 60

import java.util.ArrayList;
import java.util.List;

public class InitializationOrder {
  static final List<String> log = new ArrayList<>();

  interface Top {
    boolean LOGGED = log.add("Top");

    default void top() {}
  }

  interface Middle extends Top {
    boolean LOGGED = log.add("Middle");

    static void isNoDefault() {}
  }

  interface Bottom extends Middle {
    boolean LOGGED = log.add("Bottom");

    private void countsAsDefault() {}
  }

  interface Second extends Top {
    boolean LOGGED = log.add("Second");

    default void second() {}
  }

  static class Base {
    static {
      try {
        log.add("Base sees " + Derived.class.getDeclaredField("TEXT").get(null) + " " + Derived.late);
      } catch (ReflectiveOperationException e) {
        throw new AssertionError(e);
      }
    }
  }

  static class Derived extends Base implements Bottom, Second {
    static final String TEXT = "text";
    static int late = 1;

    static {
      log.add("Derived");
    }
  }

  interface Broken {
    int VALUE = Integer.parseInt("x");

    default void any() {}
  }

  static class UsesBroken implements Broken {}

  public static void main(String[] args) {
    same(true, Second.LOGGED);
    same(List.of("Second"), log);
    new Derived();
    same(List.of("Second", "Base sees text 0", "Top", "Bottom", "Derived"), log);

    Throwable first = thrownBy(() -> new UsesBroken());
    same(ExceptionInInitializerError.class, first.getClass());
    same(NumberFormatException.class, first.getCause().getClass());
    same("java.lang.NoClassDefFoundError: Could not initialize class InitializationOrder$UsesBroken",
        thrownBy(() -> new UsesBroken()).toString());
    Throwable why = thrownBy(() -> log.add("" + Broken.VALUE)).getCause();
    same("java.lang.ExceptionInInitializerError: Exception " + first.getCause() + " [in thread \"main\"]",
        why.toString());
    same(List.of(first.getCause().getStackTrace()), List.of(why.getStackTrace()));
    System.out.println("ok InitializationOrder");
  }

  static Throwable thrownBy(Runnable action) {
    try {
      action.run();
    } catch (LinkageError e) {
      return e;
    }
    throw new AssertionError("nothing was thrown");
  }

  static void same(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new AssertionError("expected " + expected + ", got " + actual);
    }
  }
}
