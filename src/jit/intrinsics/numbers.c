/* Math, and the bit operations of the boxes. */
#include "arch/cpu.h"
#include "jit/intrinsics/intrinsics.h"
#include "runtime/math_functions.h"

#include <math.h>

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

/* Two constants are left to the Java code, whose tests fold. */
static bool yield_checked(Builder *b, Call call, Op op, Node *x, Node *y) {
    if (has_trapped(b, TRAP_INTRINSIC) || (is_constant(x) && is_constant(y))) return false;
    Node *result = NODE(b->g, IR_CHECKED, x->type, x, y);
    result->state = checkpoint(b);
    result->place = place_of(b, b->scope);
    result->reason = TRAP_INTRINSIC;
    return yield(b, call, add_with_bits(b, result, op));
}

/* The variant of these two is the Op. */
INTRINSIC(exact) { return yield_checked(b, call, self->variant, call.args[0], call.args[1]); }
INTRINSIC(exact_step) {
    return yield_checked(b, call, self->variant, call.args[0], constant(b->g, call.result_type, 1));
}
INTRINSIC(exact_negation) { return yield_checked(b, call, IR_SUB, constant(b->g, call.result_type, 0), call.args[0]); }

/* Of a short or a char, whose letter is the variant. */
INTRINSIC(swap_two_bytes) {
    Node *swapped = ADD(b, IR_REVERSE_BYTES, TYPE_INT, call.args[0]);
    return yield(b, call, ADD(b, self->variant == 'C' ? IR_USHR : IR_SHR, TYPE_INT, swapped, constant_int(b->g, 16)));
}

/* With no branch, as signs are often unpredictable. Zeros and NaNs stay as they are. */
INTRINSIC(signum) {
    bool is_double = call.result_type == TYPE_DOUBLE;
    Type type = is_double ? TYPE_LONG : TYPE_INT;
    int64_t sign = is_double ? INT64_MIN : INT32_MIN, one = is_double ? (Slot){.d = 1}.l : (Slot){.f = 1}.i;
    int64_t infinity = is_double ? (Slot){.d = INFINITY}.l : (Slot){.f = INFINITY}.i;
    Node *bits = ADD(b, IR_REINTERPRET, type, call.args[0]);
    Node *below =
        ADD(b, IR_ADD, type, ADD(b, IR_AND, type, bits, constant(b->g, type, ~sign)), constant(b->g, type, -1));
    Node *unit = ADD(b, IR_OR, type, ADD(b, IR_AND, type, bits, constant(b->g, type, sign)), constant(b->g, type, one));
    Node *result = add_select(b, (Test){TEST_BELOW, false, below, constant(b->g, type, infinity)}, unit, bits);
    return yield(b, call, ADD(b, IR_REINTERPRET, call.result_type, result));
}

#define HALF_INFINITY 0x7c00

/* These two leave a NaN to the Java code, which keeps other bits of it than a processor does. */
INTRINSIC(to_half) {
    if (has_trapped(b, TRAP_INTRINSIC)) return false;
    guard(b, (Test){TEST_LE, false, call.args[0], call.args[0]}, NULL, TRAP_INTRINSIC);
    return yield(b, call, narrow(b, 'S', ADD(b, IR_TO_HALF, TYPE_INT, call.args[0])));
}

INTRINSIC(from_half) {
    if (has_trapped(b, TRAP_INTRINSIC)) return false;
    Node *magnitude = ADD(b, IR_AND, TYPE_INT, call.args[0], constant_int(b->g, INT16_MAX));
    guard(b, (Test){TEST_LT, true, constant_int(b->g, HALF_INFINITY), magnitude}, NULL, TRAP_INTRINSIC);
    return yield(b, call, ADD(b, IR_FROM_HALF, TYPE_FLOAT, call.args[0]));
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
#define EXACT(name, op) ROW(MATH, name, "(II)I", exact, op), ROW(MATH, name, "(JJ)J", exact, op)
#define EXACT_OF_ONE(name, build, op) ROW(MATH, name, "(I)I", build, op), ROW(MATH, name, "(J)J", build, op)
#define LATER(has_feature, holder, name, descriptor, build, which) \
    { holder, name, descriptor, build, .variant = (which), .feature = &(has_feature), .releases = FROM_21 }
#define FROM_C_LIBRARY(name) {MATH, #name, "(D)D", math_function, .leaf = math_##name},
#define STRICT(name) ROW_IN(ONLY_17, STRICT_MATH, name, "(D)D", strict_math, 0)

const Intrinsic number_intrinsics[] = {
    ROW(MATH, "sqrt", "(D)D", operation, IR_SQRT),
    ROW(STRICT_MATH, "sqrt", "(D)D", operation, IR_SQRT),
    ROW_IF(cpu.fma, MATH, "fma", "(FFF)F", operation, IR_FMA),
    ROW_IF(cpu.fma, MATH, "fma", "(DDD)D", operation, IR_FMA),
    ROW(MATH, "multiplyHigh", "(JJ)J", operation, IR_MULTIPLY_HIGH),
    ROW_IF(cpu.rounding, MATH, "rint", "(D)D", rounding, ROUND_NEAREST),
    ROW_IF(cpu.rounding, MATH, "floor", "(D)D", rounding, ROUND_DOWN),
    ROW_IF(cpu.rounding, MATH, "ceil", "(D)D", rounding, ROUND_UP),
    ROW_IF(cpu.rounding, MATH, "round", "(D)J", round_half_up, 0),
    ROW_IF(cpu.rounding, MATH, "round", "(F)I", round_half_up, 0),
    ROW("java/lang/Short", "reverseBytes", "(S)S", swap_two_bytes, 'S'),
    ROW("java/lang/Character", "reverseBytes", "(C)C", swap_two_bytes, 'C'),
    EXACT("addExact", IR_ADD),
    EXACT("subtractExact", IR_SUB),
    EXACT("multiplyExact", IR_MUL),
    EXACT_OF_ONE("incrementExact", exact_step, IR_ADD),
    EXACT_OF_ONE("decrementExact", exact_step, IR_SUB),
    EXACT_OF_ONE("negateExact", exact_negation, 0),
    ROW(MATH, "signum", "(F)F", signum, 0),
    ROW(MATH, "signum", "(D)D", signum, 0),
    LATER(cpu.bmi2, "java/lang/Integer", "compress", "(II)I", operation, IR_COMPRESS_BITS),
    LATER(cpu.bmi2, "java/lang/Integer", "expand", "(II)I", operation, IR_EXPAND_BITS),
    LATER(cpu.bmi2, "java/lang/Long", "compress", "(JJ)J", operation, IR_COMPRESS_BITS),
    LATER(cpu.bmi2, "java/lang/Long", "expand", "(JJ)J", operation, IR_EXPAND_BITS),
    LATER(cpu.f16c, "java/lang/Float", "floatToFloat16", "(F)S", to_half, 0),
    LATER(cpu.f16c, "java/lang/Float", "float16ToFloat", "(S)F", from_half, 0),
    ROW(MATH, "min", "(II)I", extreme, false),
    ROW(MATH, "min", "(JJ)J", extreme, false),
    ROW(MATH, "max", "(II)I", extreme, true),
    ROW(MATH, "max", "(JJ)J", extreme, true),
    ROW(MATH, "min", "(FF)F", operation, IR_MIN),
    ROW(MATH, "min", "(DD)D", operation, IR_MIN),
    ROW(MATH, "max", "(FF)F", operation, IR_MAX),
    ROW(MATH, "max", "(DD)D", operation, IR_MAX),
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
