/* Math, and the bit operations of the boxes. */
#include "arch/cpu.h"
#include "jit/intrinsics/intrinsics.h"
#include "runtime/math_functions.h"

/* The variant is the Op. */
INTRINSIC(operation) {
    return yield(b, call, add(b, node_new(b->g, self->variant, call.result_type, (uint32_t)call.count, call.args)));
}

INTRINSIC(rounding) {
    return yield(b, call, add_with_bits(b, NODE(b->g, IR_ROUND, TYPE_DOUBLE, call.args[0]), self->variant));
}

/* The variant says whether it is the larger. */
INTRINSIC(extreme) {
    Node **args = call.args;
    return yield(b, call,
                 add_select(b, (Test){TEST_LT, false, args[0], args[1]}, args[self->variant], args[!self->variant]));
}

INTRINSIC(absolute) {
    Node *value = call.args[0];
    if (type_is_float(value->type)) return yield(b, call, ADD(b, IR_ABS, value->type, value));
    Test is_negative = {TEST_LT, false, value, constant(b->g, value->type, 0)};
    return yield(b, call, add_select(b, is_negative, ADD(b, IR_NEG, value->type, value), value));
}

/* Adding a half first would round twice. The fraction is exact wherever it is below a half. */
INTRINSIC(round_half_up) {
    Node *value = call.args[0]->type == TYPE_FLOAT ? ADD(b, IR_CONVERT, TYPE_DOUBLE, call.args[0]) : call.args[0];
    Node *whole = add_with_bits(b, NODE(b->g, IR_ROUND, TYPE_DOUBLE, value), ROUND_DOWN);
    Node *half = constant(b->g, TYPE_DOUBLE, (Slot){.d = 0.5}.l);
    Node *carry = add_boolean(b, (Test){TEST_LE, false, half, ADD(b, IR_SUB, TYPE_DOUBLE, value, whole)});
    Type type = call.result_type;
    if (type == TYPE_LONG) carry = ADD(b, IR_CONVERT, type, carry);
    return yield(b, call, ADD(b, IR_ADD, type, ADD(b, IR_CONVERT, type, whole), carry));
}

/* The Java code divides to check a large product. */
INTRINSIC(multiply_exactly) {
    if (has_trapped(b, TRAP_INTRINSIC)) return false;
    Node *low = ADD(b, IR_MUL, TYPE_LONG, call.args[0], call.args[1]);
    Node *high = ADD(b, IR_MULTIPLY_HIGH, TYPE_LONG, call.args[0], call.args[1]);
    guard(b, (Test){TEST_EQ, false, high, ADD(b, IR_SHR, TYPE_LONG, low, constant_int(b->g, 63))}, NULL,
          TRAP_INTRINSIC);
    return yield(b, call, low);
}

INTRINSIC(math_function) {
    return yield(b, call, add_leaf(b, call.result_type, (Leaf){self->leaf, 0}, call.count, call.args));
}

INTRINSIC(power) {
    bool is_square = is_constant(call.args[1]) && call.args[1]->bits == (Slot){.d = 2}.l;
    return is_square ? yield(b, call, ADD(b, IR_MUL, TYPE_DOUBLE, call.args[0], call.args[0]))
                     : math_function(b, call, self);
}

/* The JDK's own function, so that both engines give the same bits. It uses neither its JNIEnv nor its class. */
INTRINSIC(strict_math) {
    const void *function = query_jni_function(b->c, call.method);
    return function && yield(b, call, add_leaf(b, TYPE_DOUBLE, (Leaf){function, 0}, call.count, call.args));
}

/* Preconditions.checkIndex: a range check that the rest of the compiler understands. */
INTRINSIC(check_index_range) {
    if (has_trapped(b, TRAP_INTRINSIC)) return false;
    Node *zero = constant(b->g, call.args[1]->type, 0);
    Node *length = guard(b, (Test){TEST_LT, true, call.args[1], zero}, call.args[1], TRAP_INTRINSIC);
    return yield(b, call, guard(b, (Test){TEST_BELOW, false, call.args[0], length}, call.args[0], TRAP_INTRINSIC));
}

#define MATH "java/lang/Math"
#define STRICT_MATH "java/lang/StrictMath"
#define BIT_OPERATIONS(holder, type)                                                       \
    ROW(holder, "numberOfLeadingZeros", "(" type ")I", operation, IR_LEADING_ZEROS),       \
        ROW(holder, "numberOfTrailingZeros", "(" type ")I", operation, IR_TRAILING_ZEROS), \
        ROW_IF(cpu.popcnt, holder, "bitCount", "(" type ")I", operation, IR_BIT_COUNT),    \
        ROW(holder, "reverseBytes", "(" type ")" type, operation, IR_REVERSE_BYTES),       \
        ROW(holder, "rotateLeft", "(" type "I)" type, operation, IR_ROTATE)
#define FROM_C_LIBRARY(name) {MATH, #name, "(D)D", math_function, .leaf = math_##name},
#define STRICT(name) ROW_IN(ONLY_17, STRICT_MATH, name, "(D)D", strict_math, 0)

const Intrinsic number_intrinsics[] = {
    ROW(MATH, "sqrt", "(D)D", operation, IR_SQRT),
    ROW(STRICT_MATH, "sqrt", "(D)D", operation, IR_SQRT),
    ROW_IF(cpu.fma, MATH, "fma", "(FFF)F", operation, IR_FMA),
    ROW_IF(cpu.fma, MATH, "fma", "(DDD)D", operation, IR_FMA),
    ROW(MATH, "multiplyHigh", "(JJ)J", operation, IR_MULTIPLY_HIGH),
    ROW_IF(cpu.sse4_1, MATH, "rint", "(D)D", rounding, ROUND_NEAREST),
    ROW_IF(cpu.sse4_1, MATH, "floor", "(D)D", rounding, ROUND_DOWN),
    ROW_IF(cpu.sse4_1, MATH, "ceil", "(D)D", rounding, ROUND_UP),
    ROW_IF(cpu.sse4_1, MATH, "round", "(D)J", round_half_up, 0),
    ROW_IF(cpu.sse4_1, MATH, "round", "(F)I", round_half_up, 0),
    ROW(MATH, "multiplyExact", "(JJ)J", multiply_exactly, 0),
    ROW(MATH, "min", "(II)I", extreme, false),
    ROW(MATH, "min", "(JJ)J", extreme, false),
    ROW(MATH, "max", "(II)I", extreme, true),
    ROW(MATH, "max", "(JJ)J", extreme, true),
    ROW(MATH, "abs", "(I)I", absolute, 0),
    ROW(MATH, "abs", "(J)J", absolute, 0),
    ROW(MATH, "abs", "(F)F", absolute, 0),
    ROW(MATH, "abs", "(D)D", absolute, 0),
    {MATH, "pow", "(DD)D", power, .leaf = math_pow},
    ROW_IN(ONLY_17, STRICT_MATH, "atan2", "(DD)D", strict_math, 0),
    STRICT("sin"),
    STRICT("cos"),
    STRICT("tan"),
    STRICT("asin"),
    STRICT("acos"),
    STRICT("atan"),
    STRICT("log"),
    STRICT("log10"),
    STRICT("log1p"),
    STRICT("expm1"),
    STRICT("sinh"),
    STRICT("cosh"),
    STRICT("tanh"),
    BIT_OPERATIONS("java/lang/Integer", "I"),
    BIT_OPERATIONS("java/lang/Long", "J"),
    ROW("java/lang/Float", "floatToRawIntBits", "(F)I", operation, IR_REINTERPRET),
    ROW("java/lang/Float", "intBitsToFloat", "(I)F", operation, IR_REINTERPRET),
    ROW("java/lang/Double", "doubleToRawLongBits", "(D)J", operation, IR_REINTERPRET),
    ROW("java/lang/Double", "longBitsToDouble", "(J)D", operation, IR_REINTERPRET),
    ROW("jdk/internal/util/Preconditions", "checkIndex", "(IILjava/util/function/BiFunction;)I", check_index_range, 0),
    ROW("jdk/internal/util/Preconditions", "checkIndex", "(JJLjava/util/function/BiFunction;)J", check_index_range, 0),
    UNARY_MATH_FUNCTIONS(FROM_C_LIBRARY) /* Each with its comma. */
    {0},
};
