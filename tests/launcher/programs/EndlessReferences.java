/** Loads the library that its first argument names, and makes "global" or "local" references until one is refused. */
public class EndlessReferences {
  static native void make(boolean areGlobal);

  public static void main(String[] args) {
    System.load(args[0]);
    try {
      make(args[1].equals("global"));
    } catch (OutOfMemoryError expected) {
      System.out.println("refused");
    }
  }
}
