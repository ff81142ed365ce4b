// A security manager is asked about each package that code resolves a class in, and its refusal is not remembered.
// It is not asked about a class of the code's own protection domain.
//
// flags: -Djava.security.manager=allow
// exit: 0
// limit: 60
// until: 21

import java.security.Permission;

@SuppressWarnings("removal")
public class PackageAccessChecks extends SecurityManager {
  static volatile boolean refuses;

  @Override
  public void checkPermission(Permission permission) {}

  @Override
  public void checkPackageAccess(String name) {
    if (refuses && (name.equals("java.util.zip") || name.equals("java.sql"))) {
      throw new SecurityException(name);
    }
  }

  static class Sum extends java.util.zip.Adler32 {}

  static boolean isRefused(Runnable use) {
    try {
      use.run();
      return false;
    } catch (SecurityException e) {
      return true;
    }
  }

  public static void main(String[] args) throws Exception {
    // The application loader would ask by itself about a class that it has yet to load.
    Class.forName("java.util.zip.CRC32", false, PackageAccessChecks.class.getClassLoader());
    Object time = new java.sql.Timestamp(0);
    System.setSecurityManager(new PackageAccessChecks());
    Runnable use = () -> new java.util.zip.CRC32();
    refuses = true;
    boolean refusedFirst = isRefused(use) && isRefused(() -> new Sum());
    time.toString(); // Resolves java.sql.Date.
    refuses = false;
    if (refusedFirst && !isRefused(use)) {
      System.out.println("ok PackageAccessChecks");
    }
  }
}
