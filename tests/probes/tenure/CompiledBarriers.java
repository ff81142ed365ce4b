// The compiler leaves out only those card marks that another one, or the youth of the object, makes needless. Each
// store here puts a young object into an old one, which nothing else has touched since the last collection.
//
// flags: -Xbatch -XX:CompileThreshold=10 -XX:OptimizeThreshold=50 -Xmn1m -Xmx64m -XX:MaxTenuringThreshold=0
// exit: 0
// limit: 60

public class CompiledBarriers {
  static final class Holder {
    int[] a, b, c, d;
    Object[] elements;
  }

  static Object garbage;

  static int[] box(int value) {
    return new int[] {value};
  }

  static void neighbours(Holder holder, int[] x, int[] y) {
    holder.a = x;
    holder.b = x;
    holder.c = x;
    holder.d = y;
  }

  /** A collection in between cleans the card. */
  static void twice(Holder holder, int value) {
    holder.a = box(-1);
    garbage = new byte[3000];
    holder.a = box(value);
  }

  /** The holder is old by the time of its store if the second allocation collects. */
  static Holder afterBranch(int value) {
    Holder holder = new Holder();
    garbage = holder;
    int[] content = value % 2 == 0 ? new int[700] : null;
    if (content != null) content[0] = value;
    holder.a = content;
    return holder;
  }

  static void atIndex(Object[] array, int index, Object x, Object y) {
    array[index] = x;
    array[index + 1] = y;
  }

  static void collect() {
    for (int i = 0; i < 300; i++) garbage = new byte[4000];
  }

  static void expect(Object box, int value) {
    if (((int[]) box)[0] != value) throw new AssertionError("lost " + value);
  }

  public static void main(String[] args) {
    Holder[] holders = new Holder[4000];
    for (int i = 0; i < holders.length; i++) {
      holders[i] = new Holder();
      holders[i].elements = new Object[2 + i % 5];
    }
    int[] old = box(0);
    for (int round = 0; round < 160; round++) {
      collect();
      // They lie more than a card apart.
      for (int i = round % 40; i < holders.length; i += 40) {
        if (round < 80) neighbours(holders[i], old, box(i));
        else atIndex(holders[i].elements, 0, old, box(i));
      }
      collect();
      collect();
      for (int i = round % 40; i < holders.length; i += 40) expect(round < 80 ? holders[i].d : holders[i].elements[1], i);
    }
    for (int round = 0; round < 3; round++) {
      for (int i = 0; i < holders.length; i++) twice(holders[i * 40 % 3999], i * 40 % 3999);
      collect();
      for (int i = 0; i < 3999; i++) expect(holders[i].a, i);
      Holder[] fresh = new Holder[holders.length];
      for (int i = 0; i < fresh.length; i++) fresh[i] = afterBranch(i);
      collect();
      for (int i = 0; i < fresh.length; i += 2) expect(fresh[i].a, i);
    }
    System.out.println("ok CompiledBarriers");
  }
}
