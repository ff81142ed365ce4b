import java.util.ArrayList;
import java.util.List;

/**
 * Loops for the vectorizer, in the notation of `Idioms`. Each has a random body over arrays of several types, two of
 * which may be the same array. Some bodies are one step away from what may be vectorized.
 */
final class VectorIdioms {
    private static final List<String> TYPES = List.of("byte", "byte", "short", "char", "int", "int", "long", "float", "double");
    private static final List<String> LOOPS = List.of(
            "#i = 4; #i < #n; #i++", "#i = 4; #i <= #n; #i++", "#i = #n; #i > 3; #i--", "#i = #n; #i >= 4; #i--", "#i = 5; #i != #n; #i++");
    private static final List<String> CONSTANTS = List.of("0", "1", "3", "-1", "15", "127", "128", "255", "-128", "65535", "32767", "1000");
    private static final List<String> REDUCTIONS = List.of("+=", "+=", "+=", "-=", "^=", "|=", "&=", "*=", "min", "max");
    private static final String ARRAYS = "abc";

    private final Dice dice;
    private final int stride;
    private final List<String> offsets;
    private final String reduction;
    private final List<String> types = new ArrayList<>();

    VectorIdioms(Dice dice) {
        this.dice = dice;
        offsets = dice.percent(60) ? List.of("", "", "", " + #k") : List.of("", "", "", "", " + 1", " - 1", " - 4", " + #k");
        reduction = dice.pick(REDUCTIONS);
        stride = dice.percent(25) ? dice.pick(List.of(2, 2, 4)) : 1;
        types.add(dice.pick(TYPES));
        types.add(types.get(0));
        types.add(dice.pick(TYPES));
    }

    String text() {
        String result = dice.pick(List.of("int", "int", "long", "byte", "char"));
        StringBuilder text = new StringBuilder("int[] #m = manyInts($INT);\nint #k = $INT % 4;\n");
        for (int i = 0; i < ARRAYS.length(); i++) {
            String type = types.get(i), array = "#" + ARRAYS.charAt(i);
            text.append(type + "[] " + array + " = " + (i == 1 ? "round % 3 == 0 ? #a : " : "") + "new " + type + "[3 * #m.length];\n");
            text.append("for (int #j = 0; #j < " + array + ".length; #j++) " + array + "[#j] = (" + type + ") (#m[#j % #m.length] * "
                    + dice.pick(List.of("(#j - 9)", "0x10001L << #j", "(1f / (#j % 9))")) + ");\n");
        }
        text.append("int #n = #a.length - ($LATE ? $(5|0|-3) : 5);\n" + result + " #r = (" + result + ") $INT;\nint #i;\n");
        text.append("for (" + (stride > 1 ? "#i = 4; #i < #n - 4; #i += " + stride : dice.pick(LOOPS)) + ") {\n");
        text.append(stride > 1 && dice.percent(60) ? unrolledBody() : body(result));
        return text + "}\nmix(#i);\nmix(#r);\nfor (int #j = 0; #j < #a.length; #j++) { mix(#a[#j]); mix(#b[#j]); mix(#c[#j]); }";
    }

    /** The same stores for each element, or nearly. */
    private String unrolledBody() {
        String stores = store() + (dice.percent(30) ? " " + store() : ""), text = "";
        boolean descends = dice.percent(25);
        for (int member = 0; member < stride; member++)
            text += "    " + (dice.percent(5) ? store() : stores).replace("[#i", "[#i + " + (descends ? stride - 1 - member : member)) + "\n";
        return text;
    }

    private String body(String result) {
        StringBuilder text = new StringBuilder();
        if (dice.percent(15)) text.append("    if (" + test(1) + " && " + integer(1) + " % 64 == 7) break;\n");
        for (int i = dice.between(1, 3); i > 0; i--) text.append("    " + (dice.percent(25) ? "if (" + test(1) + ") " : "") + statement(result) + "\n");
        return text.toString();
    }

    private String store() {
        int array = dice.between(0, 2), depth = stride > 1 ? 1 : 2;
        String value = dice.percent(types.get(array).matches("float|double") ? 80 : 10) ? real(depth) : integer(depth + 1);
        return element(array) + " = (" + types.get(array) + ") " + value + ";";
    }

    private String statement(String result) {
        if (stride > 1) return "#r += (" + integer(1) + " ^ (int) #a[#i]) * (int) #a[#i + " + dice.pick(List.of(1, stride - 1)) + "];";
        if (dice.percent(65)) return store();
        if (dice.percent(20)) return dice.pick(List.of("sharedInt += " + integer(1), "sharedLong++", "sharedDouble += Math.sqrt(" + real(0) + ")")) + ";";
        String operator = dice.percent(85) ? reduction : dice.pick(REDUCTIONS);
        if (operator.endsWith("=")) return "#r " + operator + " " + integer(2) + ";";
        return "#r = (" + result + ") Math." + operator + "(#r, " + integer(2) + ");";
    }

    private String element(int array) {
        return "#" + ARRAYS.charAt(array) + "[#i" + dice.pick(offsets) + "]";
    }

    private String test(int depth) {
        String relation = " " + dice.pick(List.of("<", "<=", ">", ">=", "==", "!=")) + " ";
        if (dice.percent(15)) return "(" + test(0) + dice.pick(List.of(" && ", " || ")) + test(0) + ")";
        return dice.percent(20) ? real(depth) + relation + real(0) : integer(depth) + relation + integer(0);
    }

    private String integer(int depth) {
        if (depth == 0 || dice.percent(15)) {
            int array = dice.between(0, 2);
            String value = (types.get(array).matches("float|double") ? "(int) " : "") + element(array);
            if (dice.percent(75)) return dice.percent(30) ? "(" + value + " & 255)" : value;
            if (dice.percent(60)) return dice.pick(CONSTANTS);
            return dice.pick(List.of("#i", "#k", "(long) #i", "(int) #b[#n / 2]"));
        }
        String a = integer(depth - 1);
        return "(" + switch (dice.between(0, 9)) {
            case 0, 1 -> a + " " + dice.pick(List.of("+", "-", "*", "&", "|", "^")) + " " + integer(depth - 1);
            case 2, 3 -> a + " " + dice.pick(List.of("<<", ">>", ">>>")) + " " + dice.pick(List.of("1", "3", "7", "8", "15", "17", "25", "31", "33", "#k"));
            case 4 -> "(" + dice.pick(List.of("byte", "short", "char", "int", "long")) + ") " + a;
            case 5 -> a + " & " + dice.pick(List.of("255", "255", "65535", "127"));
            case 6 -> "Math." + dice.pick(List.of("min", "max")) + "(" + a + ", " + integer(depth - 1) + ")";
            case 7 -> "Math.abs(" + a + ")";
            case 8 -> a + dice.pick(List.of(" / ", " % ")) + dice.pick(List.of("2", "3", "8", "255", "1000"));
            default -> test(depth - 1) + " ? " + a + " : " + integer(depth - 1);
        } + ")";
    }

    private String real(int depth) {
        if (depth == 0) return dice.percent(70) ? "(1f * " + element(dice.between(0, 2)) + ")" : dice.pick(List.of("0f", "-0.0", "0.5f", "1e10", "(0f / 0)"));
        String a = real(depth - 1);
        return "(" + switch (dice.between(0, 4)) {
            case 0, 1 -> a + " " + dice.pick(List.of("+", "-", "*", "/")) + " " + real(depth - 1);
            case 2 -> "Math." + dice.pick(List.of("min", "max")) + "(" + a + ", " + real(depth - 1) + ")";
            case 3 -> dice.pick(List.of("Math.abs", "(float) Math.sqrt", "Math.floor", "-")) + "(" + a + ")";
            default -> test(0) + " ? " + a + " : " + real(depth - 1);
        } + ")";
    }
}
