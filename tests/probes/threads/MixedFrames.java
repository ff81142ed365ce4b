// A virtual thread yields under every mix of interpreted, compiled and replaced frames, and each call still gets its
// result or its exception. It also yields at the very end of its stack.
//
// flags: -Xss512k -Djdk.virtualThreadScheduler.parallelism=3
// exit: 0
// limit: 120
// since: 21

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

public class MixedFrames {
  static class Thrown extends RuntimeException {
    final long value;

    Thrown(long value) {
      super(null, null, false, false);
      this.value = value;
    }
  }

  /** The same work with and without yields. Which methods are compiled changes all the time. */
  record Work(boolean yields) {
    void pause(long state) {
      if (yields && state % 7 == 0) {
        Thread.yield();
      }
    }

    long ofLong(int depth, long state) {
      if (depth == 0) {
        pause(state);
        if (state % 11 == 0) {
          throw new Thrown(state);
        }
        return state;
      }
      long next = state * 6364136223846793005L + 1442695040888963407L >>> 1;
      return state ^ switch ((int) (next >> 40) % 6) {
        case 0 -> (long) ofDouble(depth - 1, next);
        case 1 -> (long) ofFloat(depth - 1, next);
        case 2 -> ofObject(depth - 1, next).hashCode();
        case 3 -> ofMany(depth - 1, 1, 2.5, "x", 3, 4, 5f, 6, 7L, next, "yz");
        case 4 -> catching(depth - 1, next);
        default -> ofBoolean(depth - 1, next) ? 5 : 9;
      };
    }

    double ofDouble(int depth, long state) {
      double kept = state / 3.0;
      return kept + ofLong(depth, state) % 1000;
    }

    float ofFloat(int depth, long state) {
      float kept = state % 4096 / 8f;
      return kept * (ofLong(depth, state) & 63);
    }

    String ofObject(int depth, long state) {
      int[] kept = {depth, (int) state};
      return "" + ofLong(depth, state) + kept[0] + kept[1];
    }

    boolean ofBoolean(int depth, long state) {
      return ofLong(depth, state) % 2 == 0;
    }

    long ofMany(int depth, int a, double b, String c, int d, int e, float f, int g, long h, long state, String i) {
      return ofLong(depth, state) + a + (long) b + c.length() + d + e + (long) f + g + h + i.length();
    }

    long catching(int depth, long state) {
      try {
        return ofLong(depth, state);
      } catch (Thrown thrown) {
        pause(thrown.value);
        return thrown.value + depth;
      }
    }

    /** It is called once, so its loop is replaced on the stack. The last turns take a path that is new. */
    double loop(long seed) {
      double sum = 0;
      for (int i = 0; i < 20_000; i++) {
        sum += catching(i % 9, seed + i) % 1000 / 4.0;
        if (i > 19_990) {
          pause(0);
          sum += ofObject(0, 1).length();
        }
      }
      return sum;
    }
  }

  /** Returns the number of frames that came back whole. */
  static int overflow(int depth, int[] deepest) {
    Integer mine = depth;
    try {
      return overflow(depth + 1, deepest) + (mine == depth ? 1 : 0);
    } catch (StackOverflowError error) {
      Thread.yield();
      deepest[0] = depth;
      return 1;
    }
  }

  static <T> FutureTask<T> fork(Callable<T> body) {
    FutureTask<T> result = new FutureTask<>(body);
    Thread.startVirtualThread(result);
    return result;
  }

  public static void main(String[] args) throws Exception {
    List<FutureTask<Double>> sums = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      long seed = i * 1_000_000L;
      sums.add(fork(() -> new Work(true).loop(seed)));
    }
    for (int i = 0; i < sums.size(); i++) {
      double actual = sums.get(i).get();
      check(actual == new Work(false).loop(i * 1_000_000L), "sum " + i);
    }
    for (int i = 0; i < 5; i++) {
      int[] deepest = {0};
      int whole = fork(() -> overflow(0, deepest)).get();
      check(whole == deepest[0] + 1 && whole > 500, whole + " frames of " + deepest[0]);
    }
    System.out.println("ok MixedFrames");
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
