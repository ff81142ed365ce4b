// A Cloneable class loader can be cloned, and the copy outlives the original. A reference object cannot be.
//
// flags: -XX:+VerifyHeap
// exit: 0
// limit: 60

import java.lang.ref.WeakReference;

public class ClonedLoader extends ClassLoader implements Cloneable {
  static class Weak extends WeakReference<Object> implements Cloneable {
    Weak() {
      super(null);
    }

    Object copy() throws CloneNotSupportedException {
      return clone();
    }
  }

  static ClassLoader copyOfUsedLoader() throws Exception {
    ClonedLoader original = new ClonedLoader();
    Class.forName("ClonedLoader", false, original);
    return (ClassLoader) original.clone();
  }

  public static void main(String[] args) throws Exception {
    ClassLoader copy = copyOfUsedLoader();
    System.gc();
    if (Class.forName("ClonedLoader", false, copy) != ClonedLoader.class) {
      throw new AssertionError("the copy finds another class");
    }
    try {
      new Weak().copy();
    } catch (CloneNotSupportedException expected) {
      System.out.println("ok ClonedLoader");
    }
  }
}
