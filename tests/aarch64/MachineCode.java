import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import sun.misc.Unsafe;

/** Reads the code of the running program. It needs -XX:+PerfMap. */
class MachineCode {
    static final Unsafe UNSAFE;

    static {
        try {
            var field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Prints the name and the bytes of each optimized method of that class and of those nested in it. */
    static void print(String type) throws Exception {
        Path map = Path.of("/tmp/perf-" + ProcessHandle.current().pid() + ".map");
        Map<String, String> code = new TreeMap<>();
        for (String line : Files.readAllLines(map)) {
            String[] words = line.split("[ (]");
            if (!words[2].startsWith(type) || !line.endsWith("[optimized]")) continue;
            byte[] bytes = new byte[Integer.parseInt(words[1], 16)];
            for (int i = 0; i < bytes.length; i++) bytes[i] = UNSAFE.getByte(Long.parseLong(words[0], 16) + i);
            code.put(words[2].substring(type.length() + 1), HexFormat.of().formatHex(bytes));
        }
        Files.delete(map);
        code.forEach((name, bytes) -> System.out.println(name + " " + bytes));
    }
}
