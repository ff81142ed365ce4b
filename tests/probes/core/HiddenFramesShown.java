// With ShowHiddenFrames, a StackWalker sees the frame of a lambda's class, as an exception does.
//
// flags: -XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames
// exit: 0
// limit: 60
public class HiddenFramesShown {
  static void count() {
    long walked = StackWalker.getInstance().walk(frames -> frames.count());
    int thrown = new Throwable().getStackTrace().length;
    if (walked != 3 || thrown != 3) throw new AssertionError(walked + " and " + thrown);
  }

  public static void main(String[] args) {
    Runnable counter = HiddenFramesShown::count;
    counter.run();
    System.out.println("ok HiddenFramesShown");
  }
}
