import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Supplier;

/** Random expressions. Each has exactly the type asked for or a subtype, and can be any operator's operand. */
final class Expressions {
    private static final String TESTED_CLASSES = "Cell Shape Square Circle Operator String Comparable Number int[] "
            + "Object[] Shape[] Operator[] Cloneable";

    private final Dice dice;
    private final Scope scope;

    Expressions(Dice dice, Scope scope) {
        this.dice = dice;
        this.scope = scope;
    }

    String of(Type type) {
        return of(type, dice.between(1, 3));
    }

    String of(Type type, int depth) {
        if (depth <= 0) return leaf(type);
        int next = depth - 1;
        List<Scope.Callee> callees = scope.method.callees.stream()
                .filter(callee -> callee.result() == type && scope.affords(callee.cost())).toList();
        return dice.choose(
                weigh(55, () -> operation(type, next)),
                weigh(10, () -> leaf(type)),
                weigh(12, () -> place(type, next, false)),
                weigh(6, () -> "(%s ? %s : %s)".formatted(of(Type.BOOLEAN, next), of(type, next), of(type, next))),
                weigh(3, () -> "(%s = %s)".formatted(place(type, next, true), of(type, next))),
                weigh(callees.isEmpty() ? 0 : 15, () -> call(dice.pick(callees), next)));
    }

    boolean isRisky() {
        return dice.percent(scope.risk);
    }

    /** True from some round on, so that code is compiled before it first meets the case. */
    String isLate() {
        int round = dice.between(Program.ROUNDS / 3, Program.ROUNDS - 1);
        return "(round %s %d)".formatted(dice.word("== > >"), round);
    }

    String call(Scope.Callee callee, int depth) {
        scope.spend(callee.cost());
        int argumentDepth = callee.parameters().size() > 3 ? 0 : depth;
        return callee.parameters().stream().map(type -> of(type, argumentDepth))
                .collect(joining(", ", callee.name() + "(", ")"));
    }

    /** A variable, field or element. */
    String place(Type type, int depth, boolean isAssigned) {
        List<Scope.Variable> locals = scope.variablesOf(type).stream()
                .filter(variable -> variable.isAssignable() || !isAssigned).toList();
        List<Scope.Cursor> cursors = scope.cursors.stream().filter(at -> at.array().type().element == type).toList();
        boolean isInCells = type.isPrimitive() || type == Type.OBJECT || type == Type.INTS;
        return dice.choose(
                weigh(locals.isEmpty() ? 0 : isAssigned ? 50 : 5, () -> dice.pick(locals).name()),
                weigh(10, () -> "shared" + type.title()),
                weigh(type.isPrimitive() ? 2 : 0, () -> "volatile" + type.title()),
                weigh(isInCells ? 20 : 0, () -> of(Type.CELL, depth) + ".own" + type.title()),
                weigh(type == Type.INT ? 4 : 0, () -> of(Type.SHAPE, depth) + ".size"),
                weigh(type.array() == null ? 0 : 20, () -> element(type.array(), depth)),
                weigh(cursors.isEmpty() ? 0 : 60, () -> elementNear(dice.pick(cursors))));
    }

    String variable(Type type) {
        List<Scope.Variable> locals = scope.variablesOf(type);
        return locals.isEmpty() || dice.percent(12) ? "shared" + type.title() : dice.pick(locals).name();
    }

    String divisor(Type type, int depth) {
        if (type.isReal() || isRisky()) return of(type, depth);
        if (dice.percent(50)) return "(%s | 1)".formatted(of(type, depth));
        return "(%s)".formatted(dice.word("1 -1 2 -2 3 5 7 -7 8 10 16 -64 1000 65536 0x7fffffff 0x80000000"
                + (type == Type.LONG ? " 0x100000000L 1000000007000L 0x8000000000000000L" : "")));
    }

    String testedClass() {
        return dice.word(TESTED_CLASSES);
    }

    String elementNear(Scope.Cursor cursor) {
        String array = isRisky() ? variable(cursor.array().type()) : cursor.array().name();
        String index = cursor.index();
        if (isRisky()) index += " " + dice.word("+ + - * >>") + " " + dice.word("1 1 2 0x7fffffff");
        else if (dice.percent(15)) index = "%s.length - 1 - %s".formatted(array, index);
        return array + "[" + index + "]";
    }

    private static Dice.Choice<String> weigh(int weight, Supplier<String> make) {
        return Dice.weigh(weight, make);
    }

    private String leaf(Type type) {
        if (!type.isPrimitive() || dice.percent(72)) return variable(type);
        String literal = dice.word(type.corners);
        if (type == Type.INT && dice.percent(30))
            literal = Integer.toString((int) dice.anyLong() >> dice.between(0, 28));
        if (type == Type.LONG && dice.percent(30)) literal = (dice.anyLong() >> dice.between(0, 56)) + "L";
        boolean isNarrow = type == Type.BYTE || type == Type.CHAR || type == Type.SHORT;
        return isNarrow ? cast(type, literal) : literal.startsWith("-") ? "(" + literal + ")" : literal;
    }

    private static String cast(Type type, String value) {
        return "((%s) %s)".formatted(type.source, value);
    }

    private String element(Type arrayType, int depth) {
        String array = variable(arrayType);
        String index = isRisky()
                ? dice.choose(weigh(3, () -> "%s %s %d".formatted(of(Type.INT, depth), dice.word("& % >>>"),
                                dice.between(1, 31))),
                        weigh(1, () -> array + ".length - " + dice.between(0, 3)),
                        weigh(1, () -> "%s ? %s : 0".formatted(isLate(), of(Type.INT, 0))))
                : dice.choose(weigh(4, () -> "(%s >>> 1) %% %s.length".formatted(of(Type.INT, depth), array)),
                        weigh(2, () -> "%s & %s.length - 1".formatted(of(Type.INT, depth), array)),
                        weigh(1, () -> array + ".length - 1"), weigh(2, () -> "0"));
        return array + "[" + index + "]";
    }

    private String operation(Type type, int depth) {
        return switch (type) {
            case BOOLEAN -> condition(depth);
            case BYTE, CHAR, SHORT -> cast(type, of(dice.percent(60) ? Type.INT : dice.pick(Type.NUMBERS), depth));
            case INT, LONG -> integer(type, depth);
            case FLOAT, DOUBLE -> real(type, depth);
            default -> reference(type, depth);
        };
    }

    private String binary(Type type, String operators, int depth) {
        String left = of(type, depth);
        return "(%s %s %s)".formatted(left, dice.word(operators), dice.percent(8) ? left : of(type, depth));
    }

    private String condition(int depth) {
        return dice.choose(
                weigh(40, () -> binary(dice.percent(40) ? Type.INT : dice.pick(Type.NUMBERS), "< <= > >= == !=",
                        depth)),
                weigh(10, () -> "((%s & %d) %s 0)".formatted(of(Type.INT, depth), dice.between(1, 9),
                        dice.word("== !="))),
                weigh(6, () -> "(%s %s 0)".formatted(of(dice.pick(Type.NUMBERS), depth), dice.word("< <= > >= == !="))),
                weigh(14, () -> binary(Type.BOOLEAN, "&& || && || & | ^ ==", depth)),
                weigh(6, () -> "(!" + of(Type.BOOLEAN, depth) + ")"),
                weigh(6, this::isLate),
                weigh(8, () -> "(%s instanceof %s)".formatted(cast(Type.OBJECT, of(Type.OBJECT, depth)),
                        testedClass())),
                weigh(3, () -> "(%s.next == null)".formatted(of(Type.CELL, depth))),
                weigh(4, () -> binary(dice.pick(List.of(Type.CELL, Type.SHAPE, Type.INTS)), "== !=", depth)),
                weigh(2, () -> "%s.equals(%s)".formatted(of(Type.STRING, depth), of(Type.STRING, depth))),
                weigh(1, () -> "Thread.holdsLock(%s)".formatted(variable(Type.CELL))));
    }

    private String integer(Type type, int depth) {
        String box = type == Type.INT ? "Integer" : "Long";
        return dice.choose(
                weigh(35, () -> binary(type, "+ + - - * & | ^", depth)),
                weigh(9, () -> "(%s %s %s)".formatted(of(type, depth), dice.word("/ %"), divisor(type, depth))),
                weigh(12, () -> "(%s %s %s)".formatted(of(type, depth), dice.word("<< >> >>>"),
                        dice.percent(60) ? dice.between(-1, 65) : of(dice.percent(80) ? Type.INT : Type.LONG, depth))),
                weigh(4, () -> "(%s%s)".formatted(dice.word("- ~"), of(type, depth))),
                weigh(12, () -> cast(type, of(dice.pick(Type.NUMBERS), depth))),
                weigh(3, () -> dice.word("(%s++) (%s--) (++%s) (--%s)").formatted(place(type, depth, true))),
                weigh(3, () -> "Math.%s(%s, %s)".formatted(dice.word(isRisky() ? "addExact subtractExact multiplyExact "
                        + "floorDiv floorMod" : "min max"), of(type, depth), of(type, depth))),
                weigh(1, () -> "Math.%s(%s)".formatted(dice.word(isRisky() ? "incrementExact decrementExact negateExact" : "abs"),
                        of(type, depth))),
                weigh(4, () -> cast(type, "%s(%s)".formatted(dice.word("Math.abs ?.bitCount ?.reverseBytes ?.signum "
                        + "?.numberOfLeadingZeros ?.numberOfTrailingZeros ?.valueOf").replace("?", box),
                                of(type, depth)))),
                weigh(2, () -> "%s.%s(%s, %s)".formatted(box, dice.word("rotateLeft rotateRight"), of(type, depth),
                        of(Type.INT, depth))),
                weigh(16, () -> type == Type.INT ? onlyInt(depth) : onlyLong(depth)));
    }

    private String dispatch(Type receiver, String method, Type second, int depth) {
        scope.spend(scope.method.dispatchCost);
        return "%s.%s(%s, %s)".formatted(of(receiver, depth), method, of(Type.INT, depth), of(second, depth));
    }

    private int dispatchWeight() {
        return scope.method.dispatchCost > 0 && scope.affords(scope.method.dispatchCost) ? 12 : 0;
    }

    private String onlyInt(int depth) {
        return dice.choose(
                weigh(dispatchWeight(), () -> dispatch(Type.OPERATOR, dice.word("apply apply twice"), Type.DOUBLE,
                        depth)),
                weigh(4, () -> of(Type.SHAPE, depth) + ".corners()"),
                weigh(4, () -> of(dice.pick(Type.ARRAYS), depth) + ".length"),
                weigh(3, () -> "(%s ? 1 : 0)".formatted(of(Type.BOOLEAN, depth))),
                weigh(2, () -> of(Type.STRING, depth) + dice.word(".length() .hashCode() .indexOf('1')")),
                weigh(2, () -> cast(Type.INT, "%s.charAt(%s)".formatted(of(Type.STRING, depth),
                        isRisky() ? of(Type.INT, depth) + " & 3" : "0"))),
                weigh(2, () -> "%s(%s, %s)".formatted(dice.word("Long.compare Long.compareUnsigned Double.compare"),
                        of(Type.LONG, depth), of(Type.LONG, depth))),
                weigh(1, () -> "Float.floatToIntBits(%s)".formatted(of(Type.FLOAT, depth))),
                weigh(1, () -> "descend(%s & 3, %s)".formatted(of(Type.INT, depth), of(Type.CELL, depth))),
                weigh(scope.affords(20) ? 1 : 0, this::loopOverOperands));
    }

    /** A loop that runs while the enclosing expression has values on the operand stack. */
    private String loopOverOperands() {
        scope.spend(20);
        String total = scope.newName("total"), step = scope.newName("step");
        return ("(switch (round) { case -1 -> 0; default -> { int %1$s = 0; for (int %2$s = 0; %2$s < 20; %2$s++) "
                + "%1$s = %1$s * 31 + %3$s; yield %1$s; } })").formatted(total, step, of(Type.INT, 1));
    }

    private String onlyLong(int depth) {
        return dice.choose(
                weigh(dispatchWeight(), () -> dispatch(Type.SHAPE, "area", Type.LONG, depth)),
                weigh(3, () -> "(%s & 0xffffffffL)".formatted(of(Type.INT, depth))),
                weigh(1, () -> "Math.multiplyHigh(%s, %s)".formatted(of(Type.LONG, depth), of(Type.LONG, depth))),
                weigh(1, () -> "Double.doubleToLongBits(%s)".formatted(of(Type.DOUBLE, depth))));
    }

    /** Only operations whose result the specification fixes. */
    private String real(Type type, int depth) {
        return dice.choose(
                weigh(45, () -> binary(type, "+ + - - * * / / %", depth)),
                weigh(25, () -> cast(type, of(dice.pick(Type.NUMBERS), depth))),
                weigh(6, () -> "(-" + of(type, depth) + ")"),
                weigh(6, () -> "Math.%s(%s, %s)".formatted(dice.word("min max"), of(type, depth), of(type, depth))),
                weigh(8, () -> cast(type, "Math.%s(%s)".formatted(dice.word("abs sqrt floor ceil rint round signum"),
                        of(type, depth)))));
    }

    private String reference(Type type, int depth) {
        if (isRisky() && dice.percent(60))
            return dice.choose(
                    weigh(2, () -> "(%s ? null : %s)".formatted(isLate(), of(type, depth))),
                    weigh(2, () -> cast(type, "(Object) (%s ? %s : %s)".formatted(isLate(), of(Type.OBJECT, depth),
                            of(type, depth)))),
                    weigh(type == Type.CELL ? 3 : 0, () -> of(type, depth) + ".next"));
        if (dice.percent(12)) return cast(type, "opaque(%s)".formatted(of(type, depth)));
        return switch (type) {
            case CELL -> dice.choose(weigh(1, () -> "new Cell()"), weigh(1, () -> of(type, depth) + ".copy()"),
                    weigh(4, () -> "new Cell(%s, %s, %s)".formatted(of(Type.INT, depth), of(Type.DOUBLE, depth),
                            of(type, depth))));
            case SHAPE -> cast(type, "%s(%s)".formatted(
                    dice.percent(50) ? "shape" : "new " + dice.word("Square Circle"), of(Type.INT, depth)));
            case OPERATOR -> dice.percent(60) ? cast(type, of(Type.SHAPE, depth)) : "operator(" + of(Type.INT, depth)
                    + ")";
            case STRING -> dice.percent(50) ? dice.word("\"a\" \"10\" \"Aa\" \"BB\" \"caf\\u00e9\" \"\\u4e2d1\"")
                    : "String.valueOf(%s %% 200)".formatted(of(Type.INT, depth));
            case OBJECT -> cast(type, of(dice.percent(15) ? Type.INT : dice.pick(Type.REFERENCES), depth));
            default -> array(type, depth);
        };
    }

    private String array(Type type, int depth) {
        scope.spend(2);
        String length = isRisky() ? "%s %% 9".formatted(of(Type.INT, depth))
                : dice.percent(50) ? Integer.toString(dice.between(1, 9))
                        : "(%s & 15) + 1".formatted(of(Type.INT, depth));
        return dice.choose(
                weigh(type.element.isPrimitive() ? 3 : 0, () -> "(new %s[%s])".formatted(type.element.source, length)),
                weigh(type == Type.GRID ? 3 : 0, () -> "(new int[%s][%d])".formatted(length, dice.between(1, 3))),
                weigh(type == Type.OBJECTS && isRisky() ? 9 : 0, () -> cast(type, of(Type.SHAPES, depth))),
                weigh(2, () -> "(new %s {%s, %s})".formatted(type.source, of(type.element, depth),
                        of(type.element, 0))),
                weigh(1, () -> of(type, depth) + ".clone()"));
    }
}
