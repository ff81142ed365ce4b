/** Two objects that refer only to each other are garbage: the collector traces from roots, and counts nothing. */
public class Cycle {
  Cycle other;

  public static void main(String[] args) {
    Cycle first = new Cycle();
    Cycle second = new Cycle();
    first.other = second;
    second.other = first;
    first = null;
    second = null;
    System.gc();
    System.out.println("collected");
  }
}
