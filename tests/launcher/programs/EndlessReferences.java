/**
 * Loads the library that its first argument names, and makes "global" or "local" references until one is refused. With
 * "tags" or "heap-tags" it has JVMTI tag many objects, one by one or in an iteration over the heap.
 */
public class EndlessReferences {
  static native void make(boolean areGlobal);

  static native boolean tagsAreRefused(Object[] objects, boolean inOneCall);

  public static void main(String[] args) {
    System.load(args[0]);
    if (args[1].endsWith("tags")) {
      Object[] objects = new Object[1_000_000];
      for (int i = 0; i < objects.length; i++) objects[i] = new Object();
      System.out.println(tagsAreRefused(objects, args[1].equals("heap-tags")) ? "refused" : "tagged");
      return;
    }
    try {
      make(args[1].equals("global"));
    } catch (OutOfMemoryError expected) {
      System.out.println("refused");
    }
  }
}
