// Runs every instruction of the JVM specification, in hand-assembled methods, and checks that none was left out.
// Each method runs often enough to be quickened and compiled.
//
// flags: -XX:CompileThreshold=3 -Xbatch
// exit: 0
// limit: 60

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

public class EveryOpcode {
    /** In the order of their codes. A star stands for 0 to 3. */
    static final List<String> OPCODES = expand("""
        nop aconst_null iconst_m1 iconst_* iconst_4 iconst_5 lconst_0 lconst_1 fconst_0 fconst_1 fconst_2 dconst_0
        dconst_1 bipush sipush ldc ldc_w ldc2_w iload lload fload dload aload iload_* lload_* fload_* dload_* aload_*
        iaload laload faload daload aaload baload caload saload istore lstore fstore dstore astore istore_* lstore_*
        fstore_* dstore_* astore_* iastore lastore fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1
        dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv
        irem lrem frem drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr iand land ior lor ixor lxor iinc i2l i2f
        i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle
        if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch
        lookupswitch ireturn lreturn freturn dreturn areturn return getstatic putstatic getfield putfield invokevirtual
        invokespecial invokestatic invokeinterface invokedynamic new newarray anewarray arraylength athrow checkcast
        instanceof monitorenter monitorexit wide multianewarray ifnull ifnonnull goto_w jsr_w""");
    static final Set<String> unused = new TreeSet<>(OPCODES);
    static final int RUNS = 6;
    static final String OBJECT = "Ljava/lang/Object;";
    static final String BOOTSTRAP_HEAD = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";

    public boolean Z;
    public byte B;
    public char C;
    public short S;
    public int I;
    public long J;
    public float F;
    public double D;
    public Object L;
    public volatile char volatileC;
    public volatile long volatileJ;
    public volatile Object volatileL;
    public static boolean staticZ;
    public static byte staticB;
    public static char staticC;
    public static short staticS;
    public static int staticI;
    public static long staticJ;
    public static float staticF;
    public static double staticD;
    public static Object staticL;

    public static void main(String[] args) throws Exception {
        constants();
        locals();
        arraysAndFields();
        shuffles();
        arithmetic();
        conversions();
        branches();
        objectsAndCalls();
        if (OPCODES.size() != 202 || !unused.isEmpty()) throw new AssertionError("never run: " + unused);
        System.out.println("ok EveryOpcode");
    }

    static void constants() throws Exception {
        check("()" + OBJECT, "nop aconst_null areturn", null);
        check("()I", "iconst_m1 ireturn", -1);
        for (int i = 0; i <= 5; i++) check("()I", "iconst_" + i + " ireturn", i);
        for (int i = 0; i <= 2; i++) check("()F", "fconst_" + i + " freturn", (float) i);
        for (int i = 0; i <= 1; i++) check("()J", "lconst_" + i + " lreturn", (long) i);
        for (int i = 0; i <= 1; i++) check("()D", "dconst_" + i + " dreturn", (double) i);
        check("()I", "bipush byte=-128 ireturn", -128);
        check("()I", "sipush short=-32767 ireturn", -32767);
        for (String ldc : List.of("ldc narrow", "ldc_w")) {
            check("()I", ldc + " Integer=-70000 ireturn", -70000);
            check("()F", ldc + " Float=-0.0 freturn", -0f);
            check("()" + OBJECT, ldc + " String=\u00e9\u4e2d areturn", "\u00e9\u4e2d");
            check("()" + OBJECT, ldc + " Class=[I areturn", int[].class);
            check("()I", ldc + " Dynamic=S ireturn", -7);
        }
        check("()J", "ldc2_w Long=-81985529216486896 lreturn", -81985529216486896L);
        check("()D", "ldc2_w Double=1e-320 dreturn", 1e-320);
        check("()J", "ldc2_w Dynamic=J lreturn", -7L);
    }

    static void locals() throws Exception {
        Map<String, Object> samples = Map.of("I", -5, "J", -5L << 40, "F", 1.5f, "D", -2.5, OBJECT, "text");
        for (var sample : samples.entrySet()) {
            String type = sample.getKey();
            for (String place : List.of("?_0", "?_1", "?_2", "?_3", "? byte=200", "wide ? short=300")) {
                String code = "?load_0 " + place.replace("?", "?store") + " " + place.replace("?", "?load")
                        + " ?return";
                check("(" + type + ")" + type, code.replace("?", prefix(type)), sample.getValue(), sample.getValue());
            }
        }
        check("(I)I", "iinc byte=0 byte=-128 iload_0 ireturn", Integer.MAX_VALUE - 127, Integer.MIN_VALUE);
        check("(I)I", "iload_0 wide istore short=300 wide iinc short=300 short=-30000 wide iload short=300 ireturn",
              -29999, 1);
    }

    static void arraysAndFields() throws Exception {
        // A value is stored as an int, and comes back narrowed.
        record Sample(String type, int arrayCode, String element, Object stored, Object loaded) {}
        for (Sample sample : List.of(new Sample("Z", 4, "b", 2, 0), new Sample("Z", 4, "b", 3, 1),
                new Sample("C", 5, "c", -2, 65534), new Sample("F", 6, "f", -0f, -0f),
                new Sample("D", 7, "d", 1e300, 1e300), new Sample("B", 8, "b", 0x180, -128),
                new Sample("S", 9, "s", 0x18000, -32768), new Sample("I", 10, "i", -9, -9),
                new Sample("J", 11, "l", -9L << 33, -9L << 33), new Sample(OBJECT, 0, "a", "x", "x"))) {
            String type = sample.type, carrier = sample.stored instanceof Integer ? "I" : type;
            String descriptor = "(" + carrier + ")" + carrier, load = prefix(type) + "load_0 ";
            String leave = " " + prefix(type) + "return";
            String array = type == OBJECT ? "anewarray Class=java/lang/Object" : "newarray byte=" + sample.arrayCode;
            String store = "iconst_2 " + array + " dup ?index " + load + sample.element + "astore iconst_1 ";
            String access = store + sample.element + "aload" + leave;
            check(descriptor, access.replace("?index", "iconst_1"), sample.loaded, sample.stored);
            for (String index : List.of("iconst_2", "iconst_m1"))
                fails(descriptor, access.replace("?index", index), ArrayIndexOutOfBoundsException.class, sample.stored);

            String name = type.substring(0, 1), field = "Field=EveryOpcode.static" + name + ":" + type;
            check(descriptor, load + "putstatic " + field + " getstatic " + field + leave, sample.loaded,
                    sample.stored);
            for (String instanceName : "CJL".contains(name) ? List.of(name, "volatile" + name) : List.of(name)) {
                field = "Field=EveryOpcode." + instanceName + ":" + type;
                String both = "(LEveryOpcode;" + carrier + ")" + carrier;
                check(both, "aload_0 " + prefix(type) + "load_1 putfield " + field + " aload_0 getfield " + field
                        + leave,
                      sample.loaded, new EveryOpcode(), sample.stored);
                fails(both, "aload_0 getfield " + field + leave, NullPointerException.class, null, sample.stored);
            }
            if (carrier == "I" && sample.arrayCode != 10) {
                String narrowing = "Method=Case.narrow" + type + ":(I)" + type;
                check("(I)I", "iload_0 invokestatic " + narrowing + " ireturn", sample.loaded, sample.stored);
            }
        }
        check("([J)I", "aload_0 arraylength ireturn", 3, (Object) new long[3]);
        check("()" + OBJECT, "iconst_2 iconst_1 multianewarray Class=[[[I byte=2 areturn", new int[2][1][]);
        fails("()" + OBJECT, "iconst_0 iconst_m1 multianewarray Class=[[I byte=2 areturn",
              NegativeArraySizeException.class);
        fails("([" + OBJECT + ")V", "aload_0 iconst_0 aload_0 aastore return", ArrayStoreException.class,
              (Object) new String[1]);
    }

    /** Starts from 1 2 3 4, and reads the stack that is left as a decimal number. */
    static void shuffles() throws Exception {
        Map<String, Integer> results = Map.of("pop", 123, "pop2", 12, "dup", 12344, "dup_x1", 12434, "dup_x2", 14234,
                                              "dup2", 123434, "dup2_x1", 134234, "dup2_x2", 341234, "swap", 1243);
        for (var result : results.entrySet()) {
            StringBuilder code = new StringBuilder("iconst_1 iconst_2 iconst_3 iconst_4 " + result.getKey());
            for (int weight = 10; weight < result.getValue(); weight *= 10)
                code.append(" istore_0 ldc_w Integer=").append(weight).append(" imul iload_0 iadd");
            check("()I", code + " ireturn", result.getValue());
        }
        check("(JJ)J", "lload_0 lload_2 dup2_x2 lsub lmul lreturn", 21L, 10L, 3L);
    }

    static void arithmetic() throws Exception {
        String[] names = {"add", "sub", "mul", "div", "rem", "and", "or", "xor"};
        int[] ints = {-10, -16, -39, -4, -1, 3, -13, -16};
        double[] reals = {-4.5, -8.5, -13, -3.25, -0.5};
        for (int i = 0; i < names.length; i++) {
            operation("i" + names[i], ints[i], -13, 3);
            operation("l" + names[i], (long) ints[i], -13L, 3L);
            if (i >= reals.length) continue;
            operation("f" + names[i], (float) reals[i], -6.5f, 2f);
            operation("d" + names[i], reals[i], -6.5, 2.0);
        }
        operation("idiv", Integer.MIN_VALUE, Integer.MIN_VALUE, -1);
        operation("irem", 0, Integer.MIN_VALUE, -1);
        operation("ldiv", Long.MIN_VALUE, Long.MIN_VALUE, -1L);
        operation("lrem", 0L, Long.MIN_VALUE, -1L);
        for (String name : List.of("div", "rem")) {
            fails("(I)I", "iload_0 iconst_0 i" + name + " ireturn", ArithmeticException.class, 1);
            fails("(J)J", "lload_0 lconst_0 l" + name + " lreturn", ArithmeticException.class, 1L);
        }
        operation("ineg", Integer.MIN_VALUE, Integer.MIN_VALUE);
        operation("lneg", -1L << 40, 1L << 40);
        operation("fneg", -0f, 0f);
        operation("dneg", 0.0, -0.0);
        operation("ishl", -16, -8, 33);
        operation("ishr", -4, -8, 33);
        operation("iushr", 0x7ffffffc, -8, 33);
        operation("lshl", -16L, -8L, 65);
        operation("lshr", -1L, -8L, 33);
        operation("lushr", 0x7fffffffL, -8L, 97);
        for (int order = -1; order <= 1; order++) {
            operation("lcmp", order, (long) order << 62, (long) -order << 62);
            for (String nan : List.of("l", "g")) {
                operation("fcmp" + nan, order, (float) order, -0f);
                operation("dcmp" + nan, order, (double) order, -0.0);
            }
        }
        operation("fcmpl", -1, 1f, Float.NaN);
        operation("fcmpg", 1, Float.NaN, 1f);
        operation("dcmpl", -1, Double.NaN, 1.0);
        operation("dcmpg", 1, 1.0, Double.NaN);
    }

    static void conversions() throws Exception {
        operation("i2l", -3L, -3);
        operation("i2f", 16777216f, 16777217);
        operation("i2d", -16777217.0, -16777217);
        operation("l2i", -1, 0x1ffffffffL);
        operation("l2f", 0x1.000002p62f, 0x4000004000000001L);
        operation("l2d", 0x1p63, Long.MAX_VALUE);
        operation("f2i", 0, Float.NaN);
        operation("f2i", Integer.MAX_VALUE, 0x1p31f);
        operation("f2l", Long.MIN_VALUE, Float.NEGATIVE_INFINITY);
        operation("f2d", 0.10000000149011612, 0.1f);
        operation("d2i", -2, -2.9);
        operation("d2l", Long.MAX_VALUE, 0x1p63);
        operation("d2f", Float.POSITIVE_INFINITY, 1e39);
        operation("i2b", -128, 0x180);
        operation("i2c", 65535, -1);
        operation("i2s", -32768, 0x18000);
    }

    static void branches() throws Exception {
        String answer = " >yes iconst_0 ireturn yes: iconst_1 ireturn";
        // Whether each is taken for less, equal and greater.
        Map<String, String> tests = Map.of("eq", "010", "ne", "101", "lt", "100", "ge", "011", "gt", "001", "le",
                "110");
        for (var test : tests.entrySet())
            for (int order = -1; order <= 1; order++) {
                int taken = test.getValue().charAt(order + 1) - '0';
                check("(I)I", "iload_0 if" + test.getKey() + answer, taken, order);
                check("(II)I", "iload_0 iload_1 if_icmp" + test.getKey() + answer, taken, order * Integer.MAX_VALUE,
                      -order * 2);
            }
        for (String value : Arrays.asList("text", null)) {
            int isNull = value == null ? 1 : 0;
            String descriptor = "(" + OBJECT + ")I";
            check(descriptor, "aload_0 ifnull" + answer, isNull, value);
            check(descriptor, "aload_0 ifnonnull" + answer, 1 - isNull, value);
            check(descriptor, "aload_0 ldc_w String=text if_acmpeq" + answer, 1 - isNull, value);
            check(descriptor, "aload_0 ldc_w String=text if_acmpne" + answer, isNull, value);
        }
        for (String jump : List.of("goto >", "goto_w >>"))
            check("(I)I", "iconst_0 top: iload_0 ifeq >end iload_0 iadd iinc byte=0 byte=-1 " + jump
                    + "top end: ireturn",
                  5050, 100);
        check("(I)I", "jsr >one jsr_w >>one jsr >ten iload_0 ireturn one: astore_1 iinc byte=0 byte=1 ret byte=1 "
              + "ten: wide astore short=300 iinc byte=0 byte=10 wide ret short=300", 12, 0);
        String cases = " a: iconst_1 ireturn b: iconst_2 ireturn other: iconst_0 ireturn";
        for (int key = -2; key <= 1; key++) {
            String start = "nop ".repeat(key + 2) + "iload_0 "; // Each of the four paddings.
            int expected = key == -1 ? 1 : key == 0 ? 2 : 0;
            check("(I)I", start + "tableswitch pad >>other int=-1 int=0 >>a >>b" + cases, expected, key);
            check("(I)I", start + "lookupswitch pad >>other int=3 int=-1 >>a int=0 >>b int=99999 >>a" + cases, expected,
                  key);
        }
    }

    static void objectsAndCalls() throws Exception {
        String takesObject = "(" + OBJECT + ")", builder = "java/lang/StringBuilder";
        check("()I", "new Class=" + builder + " dup bipush byte=9 invokespecial Method=" + builder + ".<init>:(I)V "
              + "invokevirtual Method=" + builder + ".capacity:()I ireturn", 9);
        String length =
                "aload_0 invokeinterface InterfaceMethod=java/lang/CharSequence.length:()I byte=1 byte=0 ireturn";
        check(takesObject + "I", length, 4, "text");
        fails(takesObject + "I", length, IncompatibleClassChangeError.class, 1);
        fails(takesObject + "I", length, NullPointerException.class, (Object) null);
        check("(JJ)J", "lload_0 lload_2 invokedynamic InvokeDynamic=(JJ)J short=0 lreturn", 8L, 3L, 8L);
        String cast = "aload_0 checkcast Class=java/lang/Number areturn";
        check(takesObject + OBJECT, cast, 1, 1);
        check(takesObject + OBJECT, cast.replace("java/lang/Number", "Missing"), null, (Object) null);
        fails(takesObject + OBJECT, cast, ClassCastException.class, "text");
        String test = "aload_0 instanceof Class=[Ljava/lang/Comparable; ireturn";
        check(takesObject + "I", test, 1, (Object) new String[0]);
        check(takesObject + "I", test, 0, (Object) new Object[0]);
        check(takesObject + "I", test, 0, (Object) null);
        fails("(Ljava/lang/Error;)V", "aload_0 athrow", InternalError.class, new InternalError());
        fails("()V", "aconst_null athrow", NullPointerException.class);
        check(takesObject + "Z", "aload_0 monitorenter aload_0 invokestatic Method=java/lang/Thread.holdsLock:"
              + takesObject + "Z aload_0 monitorexit ireturn", true, "text");
        fails(takesObject + "V", "aload_0 monitorexit return", IllegalMonitorStateException.class, "text");
    }

    public static CallSite linkCall(MethodHandles.Lookup lookup, String name, MethodType type) throws Exception {
        return new ConstantCallSite(lookup.findStatic(Math.class, "max", type));
    }

    public static Object linkConstant(MethodHandles.Lookup lookup, String name, Class<?> type) {
        return (short) -7;
    }

    static List<String> expand(String names) {
        List<String> all = new ArrayList<>();
        for (String name : names.split("\\s+"))
            for (int i = 0; i < (name.endsWith("*") ? 4 : 1); i++) all.add(name.replace("*", Integer.toString(i)));
        return all;
    }

    static String prefix(String type) {
        return type == OBJECT ? "a" : type == "J" ? "l" : type == "F" ? "f" : type == "D" ? "d" : "i";
    }

    static String typeOf(Object box) {
        return box instanceof Integer ? "I" : box instanceof Long ? "J" : box instanceof Float ? "F" : "D";
    }

    static void operation(String opcode, Object expected, Object... operands) throws Exception {
        StringBuilder parameters = new StringBuilder(), code = new StringBuilder();
        int slot = 0;
        for (Object operand : operands) {
            String type = typeOf(operand);
            parameters.append(type);
            code.append(prefix(type)).append("load_").append(slot).append(' ');
            slot += type == "J" || type == "D" ? 2 : 1;
        }
        String result = typeOf(expected);
        check("(" + parameters + ")" + result, code + opcode + " " + prefix(result) + "return", expected, operands);
    }

    static void check(String descriptor, String code, Object expected, Object... args) throws Exception {
        Method method = new Assembler().define(descriptor, code);
        for (int run = 0; run < RUNS; run++) {
            Object found = method.invoke(null, args);
            if (!Objects.deepEquals(found, expected))
                throw new AssertionError(code + " gives " + found + ", not " + expected + ", in run " + run);
        }
    }

    static void fails(String descriptor, String code, Class<?> expected, Object... args) throws Exception {
        Method method = new Assembler().define(descriptor, code);
        for (int run = 0; run < RUNS; run++) {
            try {
                throw new AssertionError(code + " gives " + method.invoke(null, args) + " in run " + run);
            } catch (InvocationTargetException e) {
                if (e.getCause().getClass() != expected) throw new AssertionError(code, e.getCause());
            }
        }
    }

    /**
     * Makes a class of one method's text. Its words are opcodes, `label:`, `>label` and `>>label` for offsets of two
     * and four bytes, and `kind=value` for other operands. `narrow` makes the next constant's index one byte.
     */
    static class Assembler extends ClassLoader {
        final ByteArrayOutputStream poolBytes = new ByteArrayOutputStream();
        final DataOutputStream pool = new DataOutputStream(poolBytes);
        final Map<String, Integer> labels = new HashMap<>();
        int poolCount = 1;

        Method define(String descriptor, String code) throws IOException {
            ByteBuffer body = ByteBuffer.allocate(1024);
            body.putShort((short) 0x21).putShort(constant("Class", "Case"));
            body.putShort(constant("Class", "java/lang/Object")).putInt(0).putShort((short) 5);
            method(body, "run", descriptor, code);
            for (String type : List.of("Z", "B", "C", "S"))
                method(body, "narrow" + type, "(I)" + type, "iload_0 ireturn");
            body.putShort((short) 1).putShort(constant("Utf8", "BootstrapMethods")).putInt(10).putShort((short) 2);
            for (String bootstrap : List.of("linkCall:" + BOOTSTRAP_HEAD
                    + "Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;",
                    "linkConstant:" + BOOTSTRAP_HEAD + "Ljava/lang/Class;)" + OBJECT))
                body.putShort(labels.isEmpty() ? constant("MethodHandle", "EveryOpcode." + bootstrap) : 0)
                        .putShort((short) 0);

            ByteBuffer file = ByteBuffer.allocate(4096);
            file.putInt(0xcafebabe).putInt(labels.isEmpty() ? 61 : 49); // Old code needs no stack maps, and has jsr.
            file.putShort((short) poolCount).put(poolBytes.toByteArray()).put(body.flip());
            Method[] methods = defineClass("Case", file.array(), 0, file.position()).getDeclaredMethods();
            return Arrays.stream(methods).filter(method -> method.getName().equals("run")).findAny().orElseThrow();
        }

        void method(ByteBuffer out, String name, String descriptor, String text) throws IOException {
            assemble(text); // Finds the labels.
            ByteBuffer code = assemble(text);
            out.putShort((short) 9).putShort(constant("Utf8", name)).putShort(constant("Utf8", descriptor));
            out.putShort((short) 1).putShort(constant("Utf8", "Code")).putInt(12 + code.remaining());
            out.putShort((short) 8).putShort((short) 302).putInt(code.remaining()).put(code).putInt(0);
        }

        ByteBuffer assemble(String text) throws IOException {
            ByteBuffer code = ByteBuffer.allocate(256);
            int instruction = 0;
            String previous = "";
            for (String word : text.split(" ")) {
                int equals = word.indexOf('=');
                if (equals >= 0) {
                    operand(code, word.substring(0, equals), word.substring(equals + 1), previous.equals("narrow"));
                } else if (word.startsWith(">>")) {
                    code.putInt(labels.getOrDefault(word.substring(2), 0) - instruction);
                } else if (word.startsWith(">")) {
                    code.putShort((short) (labels.getOrDefault(word.substring(1), 0) - instruction));
                } else if (word.endsWith(":")) {
                    labels.put(word.replace(":", ""), code.position());
                } else if (word.equals("pad")) {
                    code.position(code.position() + 3 & -4);
                } else if (!word.equals("narrow")) {
                    if (!OPCODES.contains(word)) throw new AssertionError("no opcode " + word);
                    instruction = code.position();
                    code.put((byte) OPCODES.indexOf(word));
                    unused.remove(word);
                }
                previous = word;
            }
            return code.flip();
        }

        void operand(ByteBuffer code, String kind, String value, boolean isNarrow) throws IOException {
            switch (kind) {
                case "byte" -> code.put((byte) Integer.parseInt(value));
                case "short" -> code.putShort(Short.parseShort(value));
                case "int" -> code.putInt(Integer.parseInt(value));
                default -> {
                    short index = constant(kind, value);
                    if (isNarrow) code.put((byte) index);
                    else code.putShort(index);
                }
            }
        }

        short constant(String kind, String value) throws IOException {
            int dot = value.indexOf('.'), colon = value.indexOf(':');
            switch (kind) {
                case "Utf8" -> tag(1).writeUTF(value);
                case "Integer" -> tag(3).writeInt(Integer.parseInt(value));
                case "Float" -> tag(4).writeFloat(Float.parseFloat(value));
                case "Long" -> tag(5).writeLong(Long.parseLong(value));
                case "Double" -> tag(6).writeDouble(Double.parseDouble(value));
                case "Class" -> entry(7, constant("Utf8", value));
                case "String" -> entry(8, constant("Utf8", value));
                case "Field", "Method", "InterfaceMethod" -> entry(kind.equals("Field") ? 9
                        : kind.equals("Method") ? 10 : 11,
                        constant("Class", value.substring(0, dot)), constant("NameAndType", value.substring(dot + 1)));
                case "NameAndType" -> entry(12, constant("Utf8", value.substring(0, colon)),
                        constant("Utf8", value.substring(colon + 1)));
                case "MethodHandle" -> {
                    short method = constant("Method", value);
                    tag(15).writeByte(6); // REF_invokeStatic
                    pool.writeShort(method);
                }
                case "Dynamic" -> entry(17, 1, constant("NameAndType", "constant:" + value));
                case "InvokeDynamic" -> entry(18, 0, constant("NameAndType", "call:" + value));
                default -> throw new AssertionError("no constant " + kind);
            }
            int index = poolCount;
            poolCount += kind.equals("Long") || kind.equals("Double") ? 2 : 1;
            return (short) index;
        }

        DataOutputStream tag(int tag) throws IOException {
            pool.writeByte(tag);
            return pool;
        }

        void entry(int tag, int... indices) throws IOException {
            pool.writeByte(tag);
            for (int index : indices) pool.writeShort(index);
        }
    }
}
