/** A loader asks its parent first, and looks for itself only if the parent has no such class. */
public class Delegation extends ClassLoader {
  static class Known {}

  Delegation(ClassLoader parent) {
    super(parent);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    throw new ClassNotFoundException(name);
  }

  public static void main(String[] args) throws ClassNotFoundException {
    Delegation child = new Delegation(Delegation.class.getClassLoader());
    boolean fromBootstrap = child.loadClass("java.lang.String").getClassLoader() == null;
    boolean fromParent = child.loadClass("Delegation$Known").getClassLoader() == child.getParent();
    try {
      child.loadClass("Missing");
    } catch (ClassNotFoundException e) {
      System.out.println(fromBootstrap && fromParent);
    }
  }
}
