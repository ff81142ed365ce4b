/** A class is initialized at its first active use, after its superclass. A constant needs neither. */
public class Initialization {
  static class Parent {
    static int first = 1;
  }

  static class Child extends Parent {
    static final int CONSTANT = 7;
    static int second = first + 1;
  }

  public static void main(String[] args) {
    int constant = Child.CONSTANT;
    Child[] none = new Child[0];
    int inherited = Child.first;
    int own = Child.second;
    System.out.println(constant + inherited + own);
  }
}
