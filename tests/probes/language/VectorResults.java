// The Vector API agrees with scalar code for every shape, cold and hot, whether or not the VM has vector instructions.
// It is reached through method handles, so that this file compiles without the incubator module.
//
// flags: --add-modules=jdk.incubator.vector
// exit: 0
// limit: 60
// since: 21

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Random;

public class VectorResults {
  static final int LENGTH = 67; // No multiple of any lane count.
  static final Class<?> INTS = type("IntVector");
  static final Class<?> DOUBLES = type("DoubleVector");
  static final Class<?> VECTOR = type("Vector");
  static final Class<?> SPECIES = type("VectorSpecies");
  static final Class<?> MASK = type("VectorMask");
  static final Class<?> OPERATORS = type("VectorOperators");
  static final Object SUM = constant(OPERATORS, "ADD");
  static final Object SIN = constant(OPERATORS, "SIN");

  static final MethodHandle LANES = method(SPECIES, "length");
  static final MethodHandle IN_RANGE = method(SPECIES, "indexInRange", int.class, int.class);
  static final MethodHandle AND = method(MASK, "and", MASK);
  static final MethodHandle TRUE_COUNT = method(MASK, "trueCount");
  static final MethodHandle LOAD_INTS = method(INTS, "fromArray", SPECIES, int[].class, int.class, MASK);
  static final MethodHandle TO_INTS = method(INTS, "toArray");
  static final MethodHandle MULTIPLY = method(INTS, "mul", VECTOR);
  static final MethodHandle LESS = method(INTS, "lt", VECTOR);
  static final MethodHandle COMPRESS = method(INTS, "compress", MASK);
  static final MethodHandle REDUCE = method(INTS, "reduceLanes", type("VectorOperators$Associative"));
  static final MethodHandle LOAD_DOUBLES = method(DOUBLES, "fromArray", SPECIES, double[].class, int.class, MASK);
  static final MethodHandle STORE_DOUBLES = method(DOUBLES, "intoArray", double[].class, int.class, MASK);
  static final MethodHandle FMA = method(DOUBLES, "fma", VECTOR, VECTOR);
  static final MethodHandle UNARY = method(DOUBLES, "lanewise", type("VectorOperators$Unary"));

  /** A dot product that wraps around, and a filter. */
  static void ints(Object species, int[] a, int[] b) throws Throwable {
    int dot = 0;
    int kept = 0;
    int[] smaller = new int[LENGTH];
    for (int i = 0; i < LENGTH; i += (int) LANES.invoke(species)) {
      Object inside = IN_RANGE.invoke(species, i, LENGTH);
      Object left = LOAD_INTS.invoke(species, a, i, inside);
      Object right = LOAD_INTS.invoke(species, b, i, inside);
      dot += (int) REDUCE.invoke(MULTIPLY.invoke(left, right), SUM);
      Object less = AND.invoke(LESS.invoke(left, right), inside);
      int count = (int) TRUE_COUNT.invoke(less);
      System.arraycopy((int[]) TO_INTS.invoke(COMPRESS.invoke(left, less)), 0, smaller, kept, count);
      kept += count;
    }
    int seen = 0;
    for (int i = 0; i < LENGTH; i++) {
      dot -= a[i] * b[i];
      check(a[i] >= b[i] || smaller[seen++] == a[i], "compress");
    }
    check(dot == 0 && seen == kept, "dot product and count");
  }

  static void doubles(Object species, double[] a) throws Throwable {
    double[] fused = new double[LENGTH];
    double[] sines = new double[LENGTH];
    for (int i = 0; i < LENGTH; i += (int) LANES.invoke(species)) {
      Object inside = IN_RANGE.invoke(species, i, LENGTH);
      Object lanes = LOAD_DOUBLES.invoke(species, a, i, inside);
      STORE_DOUBLES.invoke(FMA.invoke(lanes, lanes, lanes), fused, i, inside);
      STORE_DOUBLES.invoke(UNARY.invoke(lanes, SIN), sines, i, inside);
    }
    for (int i = 0; i < LENGTH; i++) {
      check(fused[i] == Math.fma(a[i], a[i], a[i]), "fma");
      check(Math.abs(sines[i] - StrictMath.sin(a[i])) <= 2 * Math.ulp(sines[i]), "sine"); // Each may be 1 ulp off.
    }
  }

  public static void main(String[] args) throws Throwable {
    Random random = new Random(3);
    for (String shape : List.of("PREFERRED", "64", "128", "256", "512", "MAX")) {
      Object intSpecies = constant(INTS, "SPECIES_" + shape);
      Object doubleSpecies = constant(DOUBLES, "SPECIES_" + shape);
      for (int i = 0; i < (shape.equals("PREFERRED") ? 10_000 : 500); i++) {
        ints(intSpecies, random.ints(LENGTH).toArray(), random.ints(LENGTH).toArray());
        doubles(doubleSpecies, random.doubles(LENGTH, -10, 10).toArray());
      }
    }
    System.out.println("ok VectorResults");
  }

  static Class<?> type(String name) {
    return Class.forName(ModuleLayer.boot().findModule("jdk.incubator.vector").get(), "jdk.incubator.vector." + name);
  }

  static Object constant(Class<?> holder, String name) {
    try {
      return holder.getField(name).get(null);
    } catch (ReflectiveOperationException thrown) {
      throw new AssertionError(thrown);
    }
  }

  static MethodHandle method(Class<?> holder, String name, Class<?>... parameters) {
    try {
      return MethodHandles.publicLookup().unreflect(holder.getMethod(name, parameters));
    } catch (ReflectiveOperationException thrown) {
      throw new AssertionError(thrown);
    }
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
