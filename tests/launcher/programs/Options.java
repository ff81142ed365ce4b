import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.function.Supplier;

/** Shows what a program sees of the flags. The first argument says what. */
public class Options {
  static byte[] kept;

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "values" -> {
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : Arrays.asList(args).subList(1, args.length))
          System.out.println(name + "=" + bean.getVMOption(name).getValue());
      }
      case "frames" -> {
        Supplier<Throwable> maker = Throwable::new;
        System.out.println(maker.get().getStackTrace().length);
      }
      case "unloads" -> {
        WeakReference<Class<?>> copy = loadCopy();
        System.gc();
        System.out.println(copy.get() == null);
      }
      case "grow" -> {
        System.out.println("ready");
        System.in.read();
        kept = new byte[32 << 20];
        Arrays.fill(kept, (byte) 1);
        System.out.println("grown");
        System.in.read();
      }
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  static WeakReference<Class<?>> loadCopy() throws Exception {
    URL[] path = {Options.class.getProtectionDomain().getCodeSource().getLocation()};
    return new WeakReference<>(new URLClassLoader(path, null).loadClass("Options"));
  }
}
