// A security manager that is installed late is asked about a class that hot code names but has never
// used, and not about one that the protection domain has used before.
//
// flags: -Djava.security.manager=allow -Djava.security.manager=allow
// exit: 0
// limit: 60
// until: 21

import java.security.Permission;

@SuppressWarnings("removal")
public class LaterSecurityManager extends SecurityManager {
  @Override
  public void checkPermission(Permission permission) {}

  @Override
  public void checkPackageAccess(String name) {
    if (name.equals("java.util.zip")) throw new SecurityException(name);
  }

  static class Elsewhere {
    static Object usedBefore() {
      return new java.util.zip.Adler32();
    }
  }

  static Object hot(boolean uses) {
    return uses ? new java.util.zip.CRC32() : null;
  }

  public static void main(String[] args) throws Exception {
    Class.forName("java.util.zip.CRC32", true, LaterSecurityManager.class.getClassLoader());
    new java.util.zip.Adler32();
    for (int i = 0; i < 100_000; i++) hot(args.length > 0);
    if (args.length > 0) return;
    System.setSecurityManager(new LaterSecurityManager());
    Elsewhere.usedBefore();
    try {
      hot(true);
    } catch (SecurityException e) {
      System.out.println("ok LaterSecurityManager");
    }
  }
}
