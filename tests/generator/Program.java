import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One random program: a single source file that prints its name and a checksum of all that it computed. The Java
 * specification and HotSpot's exception messages fix that checksum.
 */
record Program(String name, String source) {
    /** Each method is called once in each round. */
    static final int ROUNDS = 96;

    private static final Pattern HOLE = Pattern.compile("(?m)(^ *)?\\$\\{(\\w+)}");

    static Program generate(String template, long seed) {
        Writer writer = new Writer(new Dice(seed), "Program" + seed);
        return new Program(writer.name, HOLE.matcher(template).replaceAll(hole -> {
            String text = writer.fill(hole.group(2));
            if (hole.group(1) != null) text = text.indent(hole.group(1).length()).stripTrailing();
            return Matcher.quoteReplacement(text);
        }));
    }

    /** Fills the holes of program.template. A method calls only those made before it, so all calls end. */
    private static final class Writer {
        private static final int LEAF_BUDGET = 12, OVERRIDE_BUDGET = 30, BUDGET = 1200;

        final String name;
        private final Dice dice;
        private final List<Scope.Callee> callees = new ArrayList<>();
        private final StringBuilder methods = new StringBuilder();

        Writer(Dice dice, String name) {
            this.dice = dice;
            this.name = name;
            for (int i = 0; i < 3; i++) addMethod(dice.between(0, 2), 0, LEAF_BUDGET);
        }

        String fill(String hole) {
            return switch (hole) {
                case "name" -> name;
                case "noise" -> Long.toString(dice.anyLong());
                case "rounds" -> Integer.toString(ROUNDS);
                case "roundsPerKind" -> Integer.toString(ROUNDS / 4);
                case "cellFields" -> each(Type.PRIMITIVES, " ",
                        type -> (dice.percent(8) ? "volatile " : "") + "$T own$N;");
                case "mixCell" -> each(Type.PRIMITIVES, " ", type -> "mix(cell.own$N);");
                case "fillCell" -> each(Type.PRIMITIVES, " ", type -> "cell.own$N = any$N();");
                case "mixArrays" -> each(Type.ARRAYS, "\n",
                        type -> "static void mix($T array) { if (array != null) for (var each : array) mix(each); }");
                case "makers" -> each(Type.PRIMITIVES, "\n", Writer::primitiveMaker) + "\n"
                        + each(Type.ARRAYS, "\n", Writer::arrayMaker);
                case "statics" -> each(Type.ALL, "\n", type -> "static $T shared$N;") + "\n"
                        + each(Type.PRIMITIVES, "\n", type -> "static volatile $T volatile$N;");
                case "refresh" -> "sharedInts = anyInts();\n" + each(Type.ALL, "\n", type -> type.element == null
                        ? "shared$N = any$N();" : "if (round % 4 == 0 || shared$N == null) shared$N = any$N();");
                case "mixStatics" -> each(Type.ALL, "\n", type -> "mix(shared$N);") + "\n"
                        + each(Type.PRIMITIVES, "\n", type -> "mix(volatile$N);");
                case "area" -> override("long area", Type.LONG, List.of(Type.INT, Type.LONG));
                case "apply" -> override("public int apply", Type.INT, List.of(Type.INT, Type.DOUBLE));
                case "methods" -> {
                    for (int i = 0; i < 4; i++) addMethod(dice.between(4, 12), OVERRIDE_BUDGET, BUDGET);
                    for (int i = 0; i < 3; i++) addEchoes();
                    Drills.texts(dice).forEach(this::addDrill);
                    yield methods.toString();
                }
                case "calls" -> callees.stream().map(Writer::callFromMain).collect(joining("\n"));
                default -> throw new IllegalArgumentException("program.template has an unknown hole: " + hole);
            };
        }

        /** In a pattern, $T stands for the type and $N for its title. */
        private static String each(List<Type> types, String separator, Function<Type, String> pattern) {
            return types.stream().map(type -> pattern.apply(type).replace("$T", type.source)
                    .replace("$N", type.title()))
                    .collect(joining(separator));
        }

        private static String primitiveMaker(Type type) {
            String plain = type == Type.BOOLEAN ? "next() < 0"
                    : type.isReal() ? "($T) (next() >> below(64)) / 64" : "($T) (next() >> below(64))";
            return "static final $T[] corners$N = {" + type.corners.replace(" ", ", ") + "};\n"
                    + "static $T any$N() { return below(3) == 0 ? corners$N[below(corners$N.length)] : " + plain
                            + "; }";
        }

        private static String arrayMaker(Type type) {
            int longest = type.element.isPrimitive() ? 24 : 4;
            return ("static $T any$N() { $T array = new %s; for (int i = 0; i < array.length; i++) array[i] = any%s(); "
                    + "return array; }").formatted(type.source.replaceFirst("\\[", "[1 + below(" + longest + ")"),
                    type.element.title());
        }

        private static String callFromMain(Scope.Callee callee) {
            String arguments = callee.parameters().stream().map(type -> "any" + type.title() + "()")
                    .collect(joining(", "));
            return "try { mix(%s(%s)); } catch (RuntimeException e) { mixOrigin(e); }".formatted(callee.name(),
                    arguments);
        }

        private void addMethod(int statements, int dispatchCost, int budget) {
            List<Type> parameters = new ArrayList<>();
            for (int i = dice.percent(20) ? dice.between(7, 18) : dice.between(0, 5); i > 0; i--)
                parameters.add(dice.percent(25) ? dice.pick(List.of(Type.FLOAT, Type.DOUBLE)) : Type.any(dice));
            Scope scope = new Scope(new Scope.Method(Type.any(dice), List.copyOf(callees), dispatchCost, budget));
            String method = "method" + callees.size();
            String head = "static " + locking() + scope.method.result.source + " " + method;
            methods.append(method(head, scope, parameters, statements)).append('\n');
            callees.add(new Scope.Callee(method, scope.method.result, parameters, scope.method.cost + 1));
        }

        /** In a method of their own they run in every round, and so get a profile. */
        private void addEchoes() {
            addOwnMethod(scope -> new Echoes(dice, scope).statements());
        }

        private void addDrill(String text) {
            addOwnMethod(scope -> new Idioms(dice, scope, () -> "{}").fill(text) + "\n");
        }

        private void addOwnMethod(Function<Scope, String> statements) {
            Scope scope = new Scope(new Scope.Method(Type.INT, List.of(), 0, 0));
            String method = "method" + callees.size(), body = statements.apply(scope) + "return 0;";
            methods.append("static int %s() {\n%s}\n\n".formatted(method, body.indent(4)));
            callees.add(new Scope.Callee(method, Type.INT, List.of(), BUDGET));
        }

        private String override(String head, Type result, List<Type> parameters) {
            Scope scope = new Scope(new Scope.Method(result, List.copyOf(callees), 0, OVERRIDE_BUDGET));
            scope.variables.add(new Scope.Variable(Type.INT, "size", true));
            scope.variables.add(new Scope.Variable(Type.SHAPE, "((Shape) this)", false));
            return method(locking() + head, scope, parameters, dice.between(0, 2));
        }

        private String locking() {
            return dice.percent(12) ? "synchronized " : "";
        }

        private String method(String head, Scope scope, List<Type> parameters, int count) {
            String list = parameters.stream().map(type -> type.source + " " + scope.declare(type, true).name())
                    .collect(joining(", "));
            scope.risk = dice.between(0, 2);
            if (count <= 2) scope.depth = dice.between(2, 4); // Small enough to be inlined.
            Statements statements = new Statements(dice, scope);
            StringBuilder body = new StringBuilder();
            for (Type type : List.of(Type.INT, Type.INT, Type.LONG, Type.DOUBLE, Type.CELL, Type.INTS))
                if (count > 2 && dice.percent(70)) body.append(statements.declaration(type)).append('\n');
            body.append(statements.sequence(count)).append(statements.returning());
            return "%s(%s) {\n%s}\n".formatted(head, list, body.toString().indent(4));
        }
    }
}
