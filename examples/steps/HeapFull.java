/** OutOfMemoryError: Java heap space. Everything stays reachable, so no collection helps. */
// Flags: -Xmx32m
public class HeapFull {
  final byte[] load = new byte[6 << 20];
  HeapFull previous;

  public static void main(String[] args) {
    HeapFull latest = null;
    while (true) {
      HeapFull next = new HeapFull();
      next.previous = latest;
      latest = next;
    }
  }
}
