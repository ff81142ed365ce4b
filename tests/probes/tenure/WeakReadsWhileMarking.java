// A referent that is read during a concurrent marking stays alive, by whichever means it is read. One
// that is only compared or cleared does not. The native half is tests/native/weak_globals.c.
//
// flags: -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=0 -Xmx256m
// exit: 0
// limit: 120

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.function.IntConsumer;

public class WeakReadsWhileMarking {
  static final int COUNT = 4000;
  static Object[] ballast, strong = new Object[COUNT];

  static native long weak(Object object);

  static native boolean isCleared(long weak);

  static WeakReference<?>[] referencesToStrong() {
    WeakReference<?>[] references = new WeakReference<?>[COUNT];
    for (int i = 0; i < COUNT; i++) references[i] = new WeakReference<>(strong[i]);
    return references;
  }

  static void makeObjects() {
    for (int i = 0; i < COUNT; i++) strong[i] = new int[] {i};
  }

  /** Drops the objects once they are old, and gives each to the action while they are collected. */
  static void whileMarking(IntConsumer action) throws InterruptedException {
    for (int i = 0; i < 2; i++) System.gc();
    java.util.Arrays.fill(strong, null);
    Thread collector = new Thread(System::gc);
    collector.start();
    for (int i = 0; i < COUNT && collector.isAlive(); i++) {
      action.accept(i);
      java.util.concurrent.locks.LockSupport.parkNanos(20_000);
    }
    collector.join();
  }

  static void check(boolean holds, String what) {
    if (!holds) throw new AssertionError(what);
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("weak_globals");
    Field theUnsafe = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    theUnsafe.setAccessible(true);
    sun.misc.Unsafe unsafe = (sun.misc.Unsafe) theUnsafe.get(null);
    long offset = unsafe.objectFieldOffset(Reference.class.getDeclaredField("referent"));
    for (int i = 0; i < 2_000_000; i++) ballast = new Object[] {ballast};

    makeObjects();
    WeakReference<?>[] read = referencesToStrong();
    Object[][] got = new Object[COUNT][]; // The marking does not look into a new array.
    whileMarking(
        i -> {
          Object referent =
              switch (i % 3) {
                case 0 -> unsafe.getObjectVolatile(read[i], offset);
                case 1 -> unsafe.getObject(read[i], offset);
                default -> read[i].get();
              };
          if (referent != null) got[i] = new Object[] {referent};
        });
    for (int i = 0; i < COUNT; i++) check(got[i] == null || !read[i].refersTo(null), "read " + i % 3);

    makeObjects();
    WeakReference<?>[] cleared = referencesToStrong();
    long[] globals = new long[COUNT];
    for (int i = 0; i < COUNT; i++) globals[i] = weak(strong[i]);
    whileMarking(
        i -> {
          if (i % 2 == 0) isCleared(globals[i]);
          else cleared[i].clear();
        });
    for (int i = 0; i < COUNT; i++) check(isCleared(globals[i]), i % 2 == 0 ? "compared" : "cleared");
    System.out.println("ok WeakReadsWhileMarking");
  }
}
