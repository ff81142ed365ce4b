import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Random statements, one to a line. A loop's own header bounds it, and nothing assigns its counter, so a program ends
 * whichever lines or blocks the Reducer takes out.
 */
final class Statements {
    private static final int DEEPEST = 4;
    private static final int USUAL_TRIPS = 12, IDIOM_COST = 20;
    private static final String CAUGHT_CLASSES = "ArithmeticException NullPointerException ClassCastException "
            + "IndexOutOfBoundsException ArrayStoreException Failure";

    private final Dice dice;
    private final Scope scope;
    private final Expressions values;

    Statements(Dice dice, Scope scope) {
        this.dice = dice;
        this.scope = scope;
        values = new Expressions(dice, scope);
    }

    /** Some locals are read at the end, so that they live across everything before it. */
    String sequence(int count) {
        int outerVariables = scope.variables.size();
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) text.append(statement()).append('\n');
        for (Scope.Variable variable : scope.variables.subList(scope.depth == 0 ? 0 : outerVariables,
                scope.variables.size()))
            if (dice.percent(variable.type().isPrimitive() ? 75 : 35)) text.append("mix(" + variable.name() + ");\n");
        return text.toString();
    }

    String returning() {
        return "return " + values.of(scope.method.result) + ";";
    }

    private static Dice.Choice<String> weigh(int weight, Supplier<String> make) {
        return Dice.weigh(weight, make);
    }

    private String statement() {
        scope.spend(1);
        int nesting = Math.max(DEEPEST - scope.depth, 0);
        List<Scope.Callee> callees = scope.method.callees.stream().filter(each -> scope.affords(each.cost())).toList();
        return dice.choose(
                weigh(scope.depth == 0 ? 35 : 14, () -> declaration(Type.any(dice))),
                weigh(20, this::assignment),
                weigh(24, this::update),
                weigh(8, () -> "mix(" + values.of(Type.any(dice)) + ");"),
                weigh(callees.isEmpty() ? 0 : 6, () -> "mix(" + values.call(dice.pick(callees), 1) + ");"),
                weigh(scope.depth > 0 ? 7 : 0, this::jump),
                weigh(2, this::bulkOperation),
                weigh(2, () -> "%s.next = %s;".formatted(values.variable(Type.CELL), values.of(Type.CELL, 1))),
                weigh(3 * nesting, this::conditional),
                weigh(scope.affords(3 * USUAL_TRIPS) ? 5 * nesting : 0, this::loop),
                weigh(3 * nesting, this::attempt),
                weigh(scope.affords(IDIOM_COST) ? 6 * nesting : 0, this::idiom),
                weigh(scope.affords(IDIOM_COST) ? 2 * nesting : 0, this::echoes),
                weigh(nesting, this::selection),
                weigh(nesting, this::typeTest),
                weigh(nesting, () -> "synchronized (%s) %s".formatted(
                        values.of(dice.pick(List.of(Type.CELL, Type.CELL, Type.SHAPE, Type.INTS)), 1), block())));
    }

    private String block() {
        return block(scope.inner(), "");
    }

    private String block(Scope inner, String firstLines) {
        return "{\n" + (firstLines + new Statements(dice, inner).sequence(dice.between(1, 3))).indent(4) + "}";
    }

    String declaration(Type type) {
        String value = values.of(type);
        return "%s %s = %s;".formatted(type.source, scope.declare(type, true).name(), value);
    }

    private String assignment() {
        Type type = Type.any(dice);
        return "%s = %s;".formatted(values.place(type, 1, true), values.of(type));
    }

    private String update() {
        Type type = dice.percent(45) ? Type.INT : dice.pick(Type.NUMBERS);
        String place = values.place(type, 1, true);
        String operator = dice.word(type.isReal() ? "+ - * / ++" : "+ + + - * ^ ^ | & << >> >>> / % ++ --");
        return switch (operator) {
            case "++", "--" -> place + operator + ";";
            case "/", "%" -> "%s %s= %s;".formatted(place, operator,
                    values.divisor(type.isReal() ? type : Type.INT, 1));
            case "+", "-", "*" -> "%s %s= %s;".formatted(place, operator,
                    values.of(dice.percent(80) ? type : dice.pick(Type.NUMBERS)));
            default -> "%s %s= %s;".formatted(place, operator, values.of(type));
        };
    }

    private String seldom() {
        return dice.percent(30) ? values.isLate()
                : "(%s & 7) == %d".formatted(values.of(Type.INT, 1), dice.between(1, 7));
    }

    private String jump() {
        return dice.choose(
                weigh(scope.loopLabels.isEmpty() ? 0 : 8, () -> "if (%s) %s %s;".formatted(
                        dice.percent(50) ? seldom() : values.of(Type.BOOLEAN), dice.word("break continue"),
                        dice.pick(scope.loopLabels))),
                weigh(2, () -> "if (%s) %s".formatted(seldom(), returning())),
                weigh(scope.risk / 3, () -> "if (%s) throw %s;".formatted(seldom(),
                        dice.percent(50) ? "FAILURE" : "new Failure(" + values.of(Type.INT, 1) + ")")));
    }

    private String bulkOperation() {
        Type type = dice.pick(Type.ARRAYS);
        String from = values.variable(type), to = values.variable(type);
        if (dice.percent(30)) return "Arrays.fill(%s, %s);".formatted(to, values.of(type.element, 1));
        int fromIndex = dice.between(0, 1), toIndex = dice.between(0, 1);
        String count = values.isRisky() ? values.of(Type.INT, 1) + " % 9"
                : "Math.min(%s.length - %d, %s.length - %d)".formatted(from, fromIndex, to, toIndex);
        return "System.arraycopy(%s, %d, %s, %d, %s);".formatted(from, fromIndex, to, toIndex, count);
    }

    private String conditional() {
        String text = "if (%s) %s".formatted(dice.percent(20) ? values.isLate() : values.of(Type.BOOLEAN), block());
        return dice.percent(50) ? text : text + "\nelse " + block();
    }

    private String typeTest() {
        Type type = dice.pick(Type.REFERENCES.stream().filter(each -> each != Type.OBJECT).toList());
        String tested = values.of(dice.percent(50) ? type : Type.OBJECT, 2);
        Scope inner = scope.inner();
        return "if ((Object) %s instanceof %s %s) %s".formatted(tested, type.source, inner.declare(type, true).name(),
                block(inner, ""));
    }

    private String attempt() {
        Scope guarded = scope.inner();
        guarded.risk = dice.between(10, 45);
        String text = "try " + block(guarded, "");
        if (dice.percent(35)) text += handler(dice.word(CAUGHT_CLASSES));
        boolean catchesAll = dice.percent(scope.risk > 5 ? 60 : 97);
        if (catchesAll) text += handler("RuntimeException");
        return !catchesAll || dice.percent(20) ? text + "\nfinally " + block() : text;
    }

    /** Most idioms can throw, and the rest of the method should still run. */
    private String idiom() {
        scope.spend(IDIOM_COST);
        Scope inner = scope.inner();
        String text = new Idioms(dice, inner, () -> block(inner.inner(), "")).any();
        return "try {\n" + text.indent(4) + "}" + handler("RuntimeException");
    }

    private String echoes() {
        scope.spend(IDIOM_COST);
        String text = new Echoes(dice, scope.inner()).statements();
        return "try {\n" + text.indent(4) + "}" + handler("RuntimeException");
    }

    private String handler(String caught) {
        String name = scope.newName("e");
        scope.spend(5);
        String note = dice.percent(25) ? "mixOrigin" : "mix";
        return "\ncatch (%s %s) %s".formatted(caught, name, block(scope.inner(), note + "(" + name + ");\n"));
    }

    private String selection() {
        int base = Integer.decode(dice.word("0 0 0 -3 100 2147483640 -2147483648"));
        int stride = Integer.decode(dice.word("1 1 1 1000 0x20000000"));
        String key = dice.percent(85) ? "(%s & 7) * %d + %d".formatted(values.of(Type.INT, 1), stride, base)
                : values.of(Type.INT, 1);
        Set<Integer> keys = new TreeSet<>();
        for (int i = dice.between(2, 6); i > 0; i--) keys.add(dice.between(0, 7) * stride + base);
        StringBuilder cases = new StringBuilder();
        Statements arm = new Statements(dice, scope.inner());
        for (int each : keys) {
            cases.append("case " + each + ":\n");
            if (dice.percent(85)) cases.append(((dice.percent(25) ? arm.block() : arm.update()) + "\n").indent(4));
            if (dice.percent(70)) cases.append("    break;\n");
        }
        if (dice.percent(70)) cases.append("default:\n    " + arm.assignment() + "\n");
        return "switch (%s) {\n%s}".formatted(key, cases.toString().indent(4));
    }

    private String loop() {
        Scope inner = scope.inner();
        String label = scope.newName("loop");
        inner.loopLabels.add(label);
        inner.trips *= USUAL_TRIPS;
        return dice.choose(weigh(10, () -> arrayLoop(inner, label)), weigh(7, () -> countedLoop(inner, label)),
                weigh(2, () -> elementLoop(inner, label)), weigh(2, () -> conditionLoop(inner, label)));
    }

    /** How far a loop goes past the end of its array. */
    private String overrun() {
        return !values.isRisky() ? "" : dice.percent(50) ? " + 1" : " + (" + values.isLate() + " ? 1 : 0)";
    }

    /** In a header, # stands for the counter and @ for the array's length. */
    private String arrayLoop(Scope inner, String label) {
        Type type = dice.percent(30) ? Type.INTS : dice.pick(Type.ARRAYS);
        String source = values.of(type, dice.percent(70) ? 0 : 1);
        Scope.Variable array = scope.declare(type, false);
        inner.variables.add(array);
        String index = inner.declare(Type.INT, false).name(), step = dice.word("1 1 1 1 2 3 0x7fffffff");
        String header = dice.choose(
                weigh(6, () -> "int # = %d; # < @%s; # += %s".formatted(step.length() > 1 ? 0 : dice.between(0, 1),
                        overrun(), step)),
                weigh(2, () -> "int # = 0; # <= @ - 1%s; # += %s".formatted(overrun(), step)),
                weigh(1, () -> "int # = 0; # != @%s; #++".formatted(overrun())),
                weigh(3, () -> "int # = @ - 1; #%s >= 0; # -= %s".formatted(overrun(), step)),
                weigh(1, () -> "int # = @; #--%s > 0;".formatted(overrun())));
        Scope.Cursor cursor = new Scope.Cursor(array, index);
        inner.cursors.add(cursor);
        Expressions inside = new Expressions(dice, inner);
        String access = dice.percent(50) ? "mix(%s);\n".formatted(inside.elementNear(cursor))
                : "%s = %s;\n".formatted(inside.elementNear(cursor), inside.of(type.element));
        return "%s %s = %s;\n%s: for (%s) %s".formatted(type.source, array.name(), source, label,
                header.replace("#", index).replace("@", array.name() + ".length"), block(inner, access));
    }

    private String countedLoop(Scope inner, String label) {
        record Header(Type counter, String text) {}
        String limit = inner.newName("limit"), some = values.of(Type.INT, 1);
        int trips = dice.between(0, 2 * USUAL_TRIPS), step = dice.between(1, 4);
        Header header = dice.pick(List.of(
                new Header(Type.INT, "# = 0; # < %d; #++".formatted(trips)),
                new Header(Type.INT, "# = 0; # < %d; #++".formatted(trips % 5)),
                new Header(Type.INT, "# = -3, %1$s = %2$s & 15; # <= %1$s; # += %3$d".formatted(limit, some, step)),
                new Header(Type.INT, "# = %s %% 25; # > 0; # -= %d".formatted(some, step)),
                new Header(Type.INT, "# = %s; # != 0; # >>>= %d".formatted(some, step + 1)),
                new Header(Type.INT, "# = 0x7fffffff - %d; # > 0; # += %d".formatted(trips, step)),
                new Header(Type.INT, "# = 0x7fffffff - %d; # < 0x7fffffff; #++".formatted(trips)),
                new Header(Type.INT, "# = 0x80000000 + %d; # < 0; # -= %d".formatted(trips, step)),
                new Header(Type.LONG, "# = 0x7ffffffaL; # < 0x7ffffffaL + %d; # += %d".formatted(trips, step)),
                new Header(Type.BYTE, "# = %d; # > 0; # += %d".formatted(127 - trips, step)),
                new Header(Type.CHAR, "# = %d; # < 1000; # -= %d".formatted(trips, step)),
                new Header(Type.DOUBLE, "# = -0.5; # < %d; # += 0.75".formatted(trips / 2))));
        String counter = inner.declare(header.counter(), false).name();
        return "%s: for (%s %s) %s".formatted(label, header.counter().source, header.text().replace("#", counter),
                block(inner, ""));
    }

    private String elementLoop(Scope inner, String label) {
        Type type = dice.pick(Type.ARRAYS);
        String array = values.of(type, 1);
        return "%s: for (%s %s : %s) %s".formatted(label, type.element.source,
                inner.declare(type.element, true).name(), array, block(inner, ""));
    }

    private String conditionLoop(Scope inner, String label) {
        String fuel = scope.newName("fuel");
        String test = "while (--%s > 0 && %s)".formatted(fuel, new Expressions(dice, inner).of(Type.BOOLEAN));
        String body = block(inner, "");
        return "int %s = %d;\n%s: %s".formatted(fuel, USUAL_TRIPS, label,
                dice.percent(50) ? test + " " + body : "do " + body + " " + test + ";");
    }
}
