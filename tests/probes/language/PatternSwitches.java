// Switches on types, constants and guards, and nested record patterns, cold and hot.
//
// flags:
// exit: 0
// limit: 60
// since: 25

import java.util.Objects;

public class PatternSwitches {
  sealed interface Expr permits Num, Add, Neg, Unit {}

  record Num(long value) implements Expr {}

  record Add(Expr left, Expr right) implements Expr {}

  record Neg(Expr operand) implements Expr {}

  enum Unit implements Expr {
    ZERO,
    ONE {} // Its class is a subclass of the enum.
  }

  record Box<T>(T content) {}

  record Broken(int value) {
    @Override
    public int value() {
      throw new ArithmeticException("accessor");
    }
  }

  static long evaluate(Expr expr) {
    return switch (expr) {
      case Num(long value) -> value;
      case Add(Num(var left), Num(var right)) -> left + right;
      case Add(var left, var right) -> evaluate(left) + evaluate(right);
      case Neg(Neg(var inner)) -> evaluate(inner);
      case Neg(var operand) -> -evaluate(operand);
      case Unit.ZERO -> 0;
      case Unit.ONE -> 1;
    };
  }

  static String describe(Object value) {
    return switch (value) {
      case null -> "null";
      case Integer i when i < 0 -> "negative";
      case Integer i when i == 0 -> "zero";
      case Number n -> "number " + n;
      case String s when s.isEmpty() -> "empty";
      case CharSequence s -> "text " + s.length();
      case int[] array -> "ints " + array.length;
      case Object[] _ -> "objects";
      case Box<?>(String s) -> "boxed " + s;
      case Box<?>(Box<?>(_)) -> "boxed twice";
      case Box<?>(var content) -> "box of " + content;
      default -> "other";
    };
  }

  static int constants(String text, Character letter, Unit unit) {
    int first = switch (text) {
      case "Aa", "BB" -> 1; // Equal hash codes.
      case String s when s.length() == 2 -> 2;
      case String _ -> 3;
    };
    int second = switch (letter) {
      case 'a' -> 10;
      case Character c when c > 255 -> 20;
      case Character _ -> 30;
    };
    int third = switch (unit) {
      case ZERO -> 100;
      case Unit u when text.isEmpty() -> 200;
      case Unit _ -> 300;
    };
    return first + second + third;
  }

  static int open(Object value) {
    return value instanceof Broken(int inside) ? inside : -1;
  }

  public static void main(String[] args) throws Throwable {
    Object[] values = {
      null, -1, 0, 1, 2.5, "", "ab", new StringBuilder(), new int[3], new String[0], new long[0],
      new Box<>("s"), new Box<>(new Box<>(null)), new Box<>(null)
    };
    String[] names = {
      "null", "negative", "zero", "number 1", "number 2.5", "empty", "text 2", "text 0", "ints 3", "objects", "other",
      "boxed s", "boxed twice", "box of null"
    };
    for (int i = 0; i < 300_000; i++) {
      Expr sum = new Add(new Num(i), new Num(2));
      same(i + 2L - 1, evaluate(new Add(new Neg(new Neg(sum)), new Add(new Neg(Unit.ONE), Unit.ZERO))), "value");
      int which = i < 20 || i > 200_000 ? i % values.length : 3; // The middle of the run sees one case only.
      same(names[which], describe(values[which]), "description");
      same(111, constants("BB", 'a', Unit.ZERO), "first labels");
      same(322, constants("C#", '\u20ac', Unit.ONE), "later labels");
      same(233, constants("", 'b', Unit.ONE), "last labels");
      same(-1, open(sum), "no match");
    }
    fails(NullPointerException.class, () -> evaluate(null), "a switch without case null");
    MatchException wrapped = fails(MatchException.class, () -> open(new Broken(1)), "an accessor that throws");
    same("accessor", wrapped.getCause().getMessage(), "cause");
    System.out.println("ok PatternSwitches");
  }

  interface Action {
    void run() throws Throwable;
  }

  static <T extends Throwable> T fails(Class<T> expected, Action action, String what) {
    try {
      action.run();
    } catch (Throwable thrown) {
      if (expected.isInstance(thrown)) {
        return expected.cast(thrown);
      }
      throw new AssertionError(what + ": threw " + thrown, thrown);
    }
    throw new AssertionError(what + ": no " + expected.getSimpleName());
  }

  static void same(Object expected, Object actual, String what) {
    if (!Objects.equals(expected, actual)) {
      throw new AssertionError(what + ": expected " + expected + ", got " + actual);
    }
  }
}
