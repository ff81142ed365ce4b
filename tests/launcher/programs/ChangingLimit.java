import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Takes the steps that its arguments name. "=N" writes N to the file "limit". Figures are printed in megabytes. */
public class ChangingLimit {
  static final List<Object> soft = new ArrayList<>();
  static Object garbage;

  public static void main(String[] steps) throws Exception {
    for (String step : steps) {
      switch (step) {
        case "soft" -> {
          for (int i = 0; i < 1500; i++) {
            soft.add(new SoftReference<>(block()));
          }
        }
        case "fill" -> System.out.println(fill());
        case "resident" -> System.out.println(peak());
        default -> change(step.substring(1));
      }
    }
  }

  static byte[] block() {
    byte[] block = new byte[(1 << 16) - 16];
    Arrays.fill(block, (byte) 1);
    return block;
  }

  static int fill() {
    List<byte[]> blocks = new ArrayList<>();
    int count = 0;
    try {
      for (; count < 500 * 16; count++) {
        blocks.add(block());
      }
    } catch (OutOfMemoryError full) {
      blocks = null;
    }
    return count / 16;
  }

  /** Goes on working for a moment, and then forgets the peak so far. */
  static void change(String limit) throws Exception {
    Files.writeString(Path.of("limit"), limit + "\n");
    Thread.sleep(200);
    for (int i = 0; i < 1000; i++) {
      garbage = block();
    }
    Files.writeString(Path.of("/proc/self/clear_refs"), "5");
  }

  static int peak() throws IOException {
    for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
      if (line.startsWith("VmHWM:")) {
        return Integer.parseInt(line.replaceAll("\\D", "")) / 1024;
      }
    }
    throw new AssertionError("no peak");
  }
}
