import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.Arrays;

/** Has the JDK generate a proxy, an invoker and a species, and prints how they behave. */
public class Proxies {
    public interface Left {
        Object get(long first, char second) throws Trouble;
    }

    public interface Right {
        Object get(long first, char second) throws java.io.IOException;
    }

    public static void main(String[] args) throws Throwable {
        Class<?>[] interfaces = {Left.class, Right.class};
        Left proxy = (Left) Proxy.newProxyInstance(Left.class.getClassLoader(), interfaces, (self, method, values) -> {
            if (values[0].equals(0L)) throw new Trouble();
            return method.getDeclaringClass() + Arrays.toString(values) + args[0];
        });
        System.out.println(proxy.get(1, 'a'));
        try {
            proxy.get(0, 'b');
        } catch (Exception e) {
            System.out.println(e.getClass());
        }
        var forName = MethodHandles.lookup().findStatic(Class.class, "forName", MethodType.methodType(Class.class, String.class));
        var padded = MethodHandles.dropArguments(forName, 1, float.class, double.class, float.class);
        System.out.println(MethodHandles.insertArguments(padded, 0, "Trouble", 1f, 2d, 3f).invoke());
    }
}
