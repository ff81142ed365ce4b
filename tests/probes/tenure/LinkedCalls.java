// A call that goes straight to its callee's optimized code stops doing so when that code is invalidated, retired
// or freed.
//
// flags: -Xbatch -XX:CompileThreshold=10 -XX:OptimizeThreshold=50 -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,LinkedCalls::callee*
// exit: 0
// limit: 60

public class LinkedCalls {
  static class Base {
    int value() {
      return 1;
    }
  }

  static class Late extends Base {
    int value() {
      return 2;
    }

    static Object make() {
      return new Late();
    }
  }

  static int calleeThatAssumes(Base base) {
    return base.value();
  }

  static int calleeThatTraps(int kind, int depth) {
    if (depth > 0) return calleeThatTraps(kind, depth - 1) + 1;
    if (kind == 1) return 10;
    if (kind == 2) return 200;
    return kind == 3 ? 3000 : 0;
  }

  static int caller(Base base, int kind) {
    return calleeThatAssumes(base) + calleeThatTraps(kind, 2);
  }

  static void check(Base base, int kind, int expected) throws InterruptedException {
    for (int round = 0; round < 2; round++) {
      for (int i = 0; i < 20_000; i++) {
        int result = caller(base, kind);
        if (result != expected) throw new AssertionError(result + " instead of " + expected);
      }
      if (round == 0 && kind % 3 == 0) Thread.sleep(1200); // Then the old code has been freed.
    }
  }

  public static void main(String[] args) throws InterruptedException {
    for (int i = 0; i < 20_000; i++) calleeThatAssumes(new Base());
    check(new Base(), 0, 3);
    Base late = (Base) Late.make();
    check(late, 1, 14);
    check(late, 2, 204);
    check(late, 3, 3004);
    System.out.println("ok LinkedCalls");
  }
}
