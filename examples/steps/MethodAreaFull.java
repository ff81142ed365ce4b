import java.lang.reflect.Proxy;
import java.sql.CallableStatement;
import java.util.ArrayList;
import java.util.List;

/** OutOfMemoryError: Metaspace. Each loader defines a class, and an instance of it keeps both from being unloaded. */
// Flags: -XX:MaxMetaspaceSize=16m
public class MethodAreaFull {
  public static void main(String[] args) {
    List<Object> instances = new ArrayList<>();
    Class<?>[] large = {CallableStatement.class};
    while (true) {
      ClassLoader loader = new ClassLoader() {};
      instances.add(Proxy.newProxyInstance(loader, large, (proxy, method, values) -> null));
    }
  }
}
