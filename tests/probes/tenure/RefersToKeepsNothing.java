// Asking a reference what it refers to does not keep the referent alive, in compiled code either.
//
// flags: -XX:-BackgroundCompilation
// exit: 0
// limit: 60

import java.lang.ref.WeakReference;

public class RefersToKeepsNothing {
  static int calls;

  // Reflection keeps the call out of line.
  static java.lang.reflect.Method pause;

  public static void pause() {
    if (calls < 0) System.gc();
  }

  static int ask(WeakReference<Object> reference) throws Exception {
    boolean wasClear = reference.refersTo(null);
    pause.invoke(null);
    if (wasClear) return ++calls;
    return 0;
  }

  public static void main(String[] args) throws Exception {
    pause = RefersToKeepsNothing.class.getMethod("pause");
    WeakReference<Object> full = new WeakReference<>(args), empty = new WeakReference<>(null);
    for (int round = 0; round < 4; round++) {
      calls = 0;
      for (int i = 0; i < 100_000; i++) ask(i % 2 == 0 ? full : empty);
      calls = -1;
      WeakReference<Object> dying = new WeakReference<>(new Object());
      ask(dying);
      if (!dying.refersTo(null)) throw new AssertionError("kept alive in round " + round);
    }
    System.out.println("ok RefersToKeepsNothing");
  }
}
