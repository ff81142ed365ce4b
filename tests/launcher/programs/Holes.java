import java.util.Arrays;

/** Fills most of 256 MB with arrays, drops every other one, and asks for one that fits no hole. */
public class Holes {
  static byte[] filled(int kilobytes) {
    byte[] array = new byte[kilobytes * 1024 - 64];
    Arrays.fill(array, (byte) 1);
    return array;
  }

  public static void main(String[] args) {
    for (int megabytes = 60; megabytes < 110; megabytes += 6) {
      try {
        byte[][] arrays = new byte[100][];
        Arrays.setAll(arrays, i -> filled(2048));
        for (int i = 0; i < arrays.length; i += 2) {
          arrays[i] = null;
        }
        arrays[0] = filled(megabytes * 1024);
      } catch (OutOfMemoryError allowed) {
        System.out.println("refused");
      }
    }
  }
}
