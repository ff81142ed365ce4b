/** Counting frees a chain that nothing refers to. It cannot free a cycle, so that stays until the heap is traced. */
// Flags: -XX:+UseRefCountGC -Xmn12m
public class Counting {
  Counting other;

  public static void main(String[] args) {
    Counting chain = new Counting();
    chain.other = new Counting();
    Counting cycle = new Counting();
    cycle.other = new Counting();
    cycle.other.other = cycle;
    fillEden(); // All four become old, and get their counts.
    chain = null;
    cycle = null;
    fillEden(); // The chain's counts fall to zero. In the cycle, each object still has one.
    System.gc();
    System.out.println("collected");
  }

  static void fillEden() {
    for (int i = 0; i < 2; i++) {
      byte[] garbage = new byte[6 << 20];
      garbage = null;
    }
  }
}
