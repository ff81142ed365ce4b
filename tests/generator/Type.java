import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The types of a generated program's values. Its classes are in program.template. */
enum Type {
    BOOLEAN("boolean", "true false"),
    BYTE("byte", "0 1 -1 7 127 -128"),
    CHAR("char", "0 1 127 128 255 256 32768 65535"),
    SHORT("short", "0 1 -1 255 -256 32767 -32768"),
    INT("int", "0 1 -1 2 -2 3 7 8 10 -16 31 32 33 63 64 127 128 255 256 -129 65535 65536 0x40000000 0x55555555 "
            + "0x7ffffffe 0x7fffffff 0x80000000 0x80000001"),
    LONG("long", "0L 1L -1L 2L 3L 10L -64L 255L 0x7fffffffL 0x80000000L -0x80000000L -0x80000001L 0xffffffffL "
            + "0x100000000L 0x20000000000001L 0x4000004000000001L 0x7fffffffffffffffL 0x8000000000000000L "
            + "0x8000000000000001L"),
    FLOAT("float", "0f -0f 1f -1f 2f 0.5f -2.5f 0.1f 3f 16777216f 0x1p31f -0x1p31f 0x1p63f Float.MIN_VALUE "
            + "Float.MAX_VALUE Float.NaN Float.POSITIVE_INFINITY Float.NEGATIVE_INFINITY"),
    DOUBLE("double", "0d -0d 1d -1d 2d 0.5 -2.5 0.1 3d 0x1p53 2147483647.5 -2147483648.5 0x1p63 -0x1p63 1e39 "
            + "Double.MIN_VALUE Double.MAX_VALUE Double.NaN Double.POSITIVE_INFINITY Double.NEGATIVE_INFINITY"),
    CELL("Cell", ""),
    SHAPE("Shape", ""),
    OPERATOR("Operator", ""),
    STRING("String", ""),
    OBJECT("Object", ""),
    BOOLEANS(BOOLEAN),
    BYTES(BYTE),
    CHARS(CHAR),
    SHORTS(SHORT),
    INTS(INT),
    LONGS(LONG),
    FLOATS(FLOAT),
    DOUBLES(DOUBLE),
    SHAPES(SHAPE),
    OBJECTS(OBJECT),
    GRID(INTS);

    static final List<Type> ALL = List.of(values());
    static final List<Type> PRIMITIVES = ALL.stream().filter(Type::isPrimitive).toList();
    static final List<Type> NUMBERS = PRIMITIVES.stream().filter(type -> type != BOOLEAN).toList();
    static final List<Type> REFERENCES = ALL.stream().filter(type -> !type.isPrimitive()).toList();
    static final List<Type> ARRAYS = ALL.stream().filter(type -> type.element != null).toList();

    final String source;
    /** Literals at the edges of what the type, an instruction's operand or a conversion can hold. */
    final String corners;
    final Type element;

    Type(String source, String corners) {
        this.source = source;
        this.corners = corners;
        element = null;
    }

    Type(Type element) {
        source = element.source + "[]";
        corners = "";
        this.element = element;
    }

    boolean isPrimitive() {
        return !corners.isEmpty();
    }

    boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }

    /** Null if programs have no arrays of this type. */
    Type array() {
        return Arrays.stream(values()).filter(type -> type.element == this).findAny().orElse(null);
    }

    /** As the last word of a member's name: sharedInt, newDoubles. */
    String title() {
        return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }

    static Type any(Dice dice) {
        return dice.choose(Dice.weigh(30, () -> INT), Dice.weigh(15, () -> LONG), Dice.weigh(8, () -> CELL),
                Dice.weigh(25, () -> dice.pick(PRIMITIVES)), Dice.weigh(22, () -> dice.pick(REFERENCES)));
    }
}
