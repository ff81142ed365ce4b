import java.util.List;
import java.util.function.Supplier;

/**
 * One expression, repeated under a test of its input and outside it: in and after loops, on both arms of a branch, in
 * handlers. A compiler that moves or shares it must not take along what the test had shown.
 *
 * In a text, @ is the input, which each place may spell in its own way, and # is the expression.
 */
final class Echoes {
    /** Each of `narrowed` equals the input where `test` holds, and says more of it. Each of `plain` always does. */
    private record Subject(String declarations, String test, List<String> plain, List<String> narrowed,
            List<String> expressions, Supplier<String> use) {}

    private final Dice dice;
    private final Scope scope;
    private final Expressions values;
    private final String array, other;
    private final Subject subject;
    private final String expression;

    Echoes(Dice dice, Scope scope) {
        this.dice = dice;
        this.scope = scope;
        values = new Expressions(dice, scope);
        array = scope.newName("v");
        other = scope.newName("v");
        subject = dice.choose(Dice.weigh(6, this::number), Dice.weigh(2, this::object), Dice.weigh(2, this::elements));
        expression = dice.pick(subject.expressions());
    }

    String statements() {
        StringBuilder text = new StringBuilder("int[] %s = %s;\nint %s = below(9) - 2;\n%s\n".formatted(array,
                values.variable(Type.INTS), other, subject.declarations()));
        for (int i = dice.between(1, 2); i > 0; i--)
            text.append(dice.percent(75) ? loop(2) : guarded(subject.test())).append(plainUse());
        return text.append(plainUse()).toString();
    }

    private Subject number() {
        String x = scope.newName("v"), cell = scope.newName("v");
        String place = dice.pick(List.of(cell + ".ownInt", array + "[0]", "sharedInt"));
        String declarations = "Cell %s = %s;\n%s = %s;\nint %s = %s;".formatted(cell, values.variable(Type.CELL), place,
                dice.percent(70) ? "below(41) - 20" : "anyInt()", x, place);
        List<String> plain = List.of(x, x, place);
        if (dice.percent(15)) {
            plain = List.of(x, array + ".length");
            declarations = "int %s = %s.length;".formatted(x, array);
        }
        int bound = dice.between(0, 8);
        List<String> test = dice.pick(List.of(
                List.of("@ > " + bound, "Math.max(@, " + bound + ")"),
                List.of("@ >= 0", "Math.max(@, 0)", "Math.abs(@)", "(@ < 0 ? 0 : @)"),
                List.of("@ < " + bound, "Math.min(@, " + bound + ")"),
                List.of("@ >= 0 && @ < 16", "Math.min(Math.max(@, 0), 15)", "java.util.Objects.checkIndex(@, 16)"),
                List.of("@ >= 0 && @ < " + array + ".length", "Math.max(@, 0)",
                        "java.util.Objects.checkIndex(@, " + array + ".length)")));
        List<String> expressions = List.of("(@ | 1)", "(@ ^ 5)", "(@ + 1)", "(@ - 3)", "(@ * 3)", "(@ << 2)",
                "(@ >> 1)", "(@ / 3)", "(@ % 5)", "(100 / (@ | 1))", "(@ & " + other + ")",
                "(@ >> " + other + ")", "(@ + " + array + ".length)", "(" + array + ".length - @)", "Math.min(@, 9)");
        return new Subject(declarations, test.get(0), plain, test.subList(1, test.size()), expressions, this::useOfInt);
    }

    private String useOfInt() {
        return dice.choose(
                Dice.weigh(5, () -> "mix(# %s %s);".formatted(dice.word("< < >= > <="), dice.word("0 0 0 1 9 32"))),
                Dice.weigh(2, () -> "mix(# %s);".formatted(dice.pick(List.of("/ 4", "% 8", ">>> 28", "* 1L")))),
                Dice.weigh(2, () -> "if (# < %1$s.length) mix(# < 0 ? -1 : %1$s[#]);".formatted(array)),
                Dice.weigh(1, () -> "mix(%s[#]);".formatted(array)));
    }

    private Subject object() {
        List<String> kind = dice.pick(List.of(List.of("Cell", "anyCell()", "ownInt"),
                List.of("Shape", "anyShape()", "size"), List.of("int[]", "anyInts()", "length"),
                List.of("String", "anyString()", "length()")));
        String type = kind.get(0), member = "((%s) @).%s".formatted(type, kind.get(2));
        return reference("Object", type, kind.get(1), "below(4) == 0 ? null : anyObject()",
                List.of(member, "(@ instanceof %s ? %s : -1)".formatted(type, member), "(@ == null ? -1 : 1)"),
                this::useOfInt);
    }

    private Subject elements() {
        return reference("Object[]", "Shape[]", "anyShapes()", "anyObjects()", List.of("((Object) @[0])"),
                () -> dice.pick(List.of("mix(# instanceof Shape);", "mix(# instanceof Operator);",
                        "if (# instanceof Shape) mix(((Shape) #).size);", "mix(((Shape) #).size);")));
    }

    /** Only value numbering finds out that the local and the element are one value. */
    private Subject reference(String declared, String tested, String fitting, String any, List<String> expressions,
            Supplier<String> use) {
        String x = scope.newName("v"), box = scope.newName("v"), fits = scope.newName("v");
        String declarations = ("boolean %4$s = below(5) < 2;\n"
                + "%1$s[] %2$s = {%4$s ? %5$s : %6$s};\nsharedObject = %2$s;\nvolatileInt++;\n"
                + "%1$s %3$s = %2$s[0];").formatted(declared, box, x, fits, fitting, any);
        String cast = "((%s) @)".formatted(tested);
        return new Subject(declarations, dice.percent(60) ? fits : "@ instanceof " + tested, List.of(x, box + "[0]"),
                List.of(cast, "((%1$s & 1) == 0 ? (%2$s) %3$s[0] : (%2$s) %4$s)".formatted(other, tested, box, x)),
                expressions, use);
    }

    private String loop(int depth) {
        String counter = scope.newName("v");
        String test = dice.percent(80) ? subject.test() : "%s != 1 && %s".formatted(counter, subject.test());
        String body = depth > 1 && dice.percent(20) ? loop(depth - 1) : guarded(test);
        return "for (int %1$s = 0; %1$s < %2$s; %1$s++) %3$s".formatted(counter,
                dice.pick(List.of("6", other + " + 3", array + ".length")), block(body));
    }

    private String guarded(String test) {
        String holds = spell(test, subject.plain()), narrowed = use(subject.narrowed());
        return dice.choose(
                Dice.weigh(5, () -> "if (%s) %s".formatted(holds, block(narrowed))),
                Dice.weigh(2, () -> "if (%s) %selse %s".formatted(holds, block(narrowed), block(plainUse()))),
                Dice.weigh(2, () -> attempt("if (!(%s)) throw FAILURE;\n%s".formatted(holds, narrowed), plainUse())));
    }

    private String plainUse() {
        return attempt(use(subject.plain()), "mix(7);\n");
    }

    private String use(List<String> spellings) {
        return spell(subject.use().get().replace("#", expression), spellings) + "\n";
    }

    private String spell(String text, List<String> spellings) {
        return text.replace("@", dice.pick(spellings)).replace("@", dice.pick(subject.plain()));
    }

    private String attempt(String body, String handler) {
        return "try %scatch (RuntimeException %s) %s".formatted(block(body), scope.newName("e"), block(handler));
    }

    private static String block(String body) {
        return "{\n" + body.indent(4) + "}\n";
    }
}
