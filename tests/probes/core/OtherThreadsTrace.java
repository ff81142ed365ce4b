// The trace of another thread has the frames that an exception thrown there would have: no hidden
// ones, and no more than the limit. That holds for a platform thread and a mounted virtual one.
//
// since: 21
// flags: -XX:MaxJavaStackTraceDepth=40
// exit: 0
// limit: 60
import java.util.Arrays;
import java.util.List;

public class OtherThreadsTrace {
  static volatile StackTraceElement[] own;
  static volatile boolean isSpinning, isDone;

  static void descend(int depth) {
    if (depth > 0) {
      Runnable next = () -> descend(depth - 1);
      next.run();
      return;
    }
    own = new Throwable().getStackTrace();
    isSpinning = true;
    while (!isDone) continue;
  }

  static List<String> names(StackTraceElement[] trace) {
    return Arrays.stream(trace).map(e -> e.getClassName() + "." + e.getMethodName()).toList();
  }

  static void check(Thread.Builder builder, int depth) throws InterruptedException {
    isSpinning = isDone = false;
    Thread thread = builder.start(() -> descend(depth));
    while (!isSpinning) Thread.sleep(1);
    List<String> seen = names(thread.getStackTrace());
    isDone = true;
    thread.join();
    if (!seen.equals(names(own))) throw new AssertionError(seen + " is not " + names(own));
  }

  public static void main(String[] args) throws InterruptedException {
    for (int depth : new int[] {2, 100}) {
      check(Thread.ofPlatform(), depth);
      check(Thread.ofVirtual(), depth);
    }
    System.out.println("ok OtherThreadsTrace");
  }
}
