/** Two objects of one class: each has its own fields, and both share the code of {@code run}. */
public class Car {
  String colour;
  int number;

  void run() {
    System.out.println(colour + " car number " + number);
  }

  public static void main(String[] args) {
    Car first = new Car();
    first.colour = "red";
    first.number = 8;

    Car second = new Car();
    second.colour = "black";
    second.number = 4;

    first.run();
    second.run();
  }
}
