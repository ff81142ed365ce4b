import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** Causes collections in the way that its first argument names. With a second, its code follows the report's advice. */
public class Advised {
  static final List<Object> kept = new ArrayList<>();
  static volatile Object sink;

  /** Each array lives until `window` later ones have been made. */
  static void slide(int window, int bytes, int count) {
    Object[] recent = new Object[window];
    for (int i = 0; i < count; i++) recent[i % window] = new byte[bytes];
    sink = recent.length;
  }

  public static void main(String[] args) throws Exception {
    boolean isMended = args.length > 1;
    switch (args[0]) {
      case "grow" -> {
        for (int i = 0; i < 4000; i++) kept.add(new byte[10_000]);
      }
      case "crowded" -> {
        for (int i = 0; i < 4000; i++) kept.add(new byte[10_000]);
        slide(400, 10_000, 10_000);
      }
      case "lingering" -> slide(200, 10_000, 20_000);
      case "young" -> slide(300, 10_000, 20_000);
      case "large" -> slide(1, 5 << 20, 30);
      case "medium" -> slide(1, 200_000, 500);
      case "call" -> {
        if (!isMended) System.gc();
      }
      case "idle" -> {
        slide(4000, 10_000, 4000);
        Thread.sleep(2500);
      }
      case "loaders" -> {
        for (int i = 0; i < 2500; i++) kept.add(new Leaks.PluginLoader().defineOnly(plugin()));
      }
      case "keepDirect" -> {
        for (int i = 0; i < 70; i++) kept.add(ByteBuffer.allocateDirect(1 << 20));
      }
      case "dropDirect" -> {
        for (int i = 0; i < 100; i++) sink = isMended && i > 0 ? sink : ByteBuffer.allocateDirect(1 << 20);
      }
      case "deflaters" -> {
        for (int i = 0; i < 1500; i++) {
          Deflater deflater = new Deflater();
          if (isMended) deflater.end();
        }
      }
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  static byte[] plugin() throws Exception {
    if (sink == null) sink = Advised.class.getResourceAsStream("Leaks$Plugin.class").readAllBytes();
    return (byte[]) sink;
  }
}
