/* The Vector API. Its Java code has checked the operands before it gets here. Whatever a function declines is done by
 * the Java code that the call passes along, and that code is the definition of each result. */
#include "arch/cpu.h"
#include "jit/intrinsics/vector_call.h"
#include "model/bindings.h"

#define VECTOR_INTRINSIC(name) static bool name(VectorCall *c)

/* VectorSupport's numbers from JDK 21 on. JDK 17 lacks UNSIGNED_CAST, so the four after it are less by 1 there. */
enum {
    API_CAST = 17,
    API_UNSIGNED_CAST,
    API_REINTERPRET,
    API_TRUE_COUNT,
    API_FIRST_TRUE,
    API_LAST_TRUE,
    API_TO_LONG,
    API_ROTATE_LEFT,
    API_ROTATE_RIGHT,
    API_COMPRESS,
    API_EXPAND,
    API_COMPRESS_MASK,
    API_TAN = 101,
    API_HYPOT = 118,
};
enum { API_EQ, API_GT, API_ALL, API_LT, API_NE, API_LE, API_GE = 7, API_UNSIGNED = 16 };
#define NO_OPERATION LANES_BROADCAST

static int operator_of(const VectorCall *c) {
    int number = constant_argument(c, 'o');
    return number +
           (!binding_exists(VectorSupport_VECTOR_OP_UCAST) && number >= API_UNSIGNED_CAST && number < API_TO_LONG);
}

static VectorOp operation_of(const VectorCall *c) {
    /* clang-format off */
    static const uint8_t operations[] = {
        LANES_ABS, LANES_NEG, LANES_SQRT, LANES_BIT_COUNT, LANES_ADD, LANES_SUB, LANES_MUL, LANES_DIV, LANES_MIN,
        LANES_MAX, LANES_AND, LANES_OR, LANES_XOR, LANES_FMA, LANES_SHL, LANES_SHR, LANES_USHR,
        [API_ROTATE_LEFT] = LANES_ROTATE, LANES_ROTATE,
        [29] = LANES_TRAILING_ZEROS, LANES_LEADING_ZEROS, LANES_REVERSE_BITS, LANES_REVERSE_BYTES,
        [119] = LANES_SATURATING_ADD, LANES_SATURATING_SUB, LANES_UNSIGNED_SATURATING_ADD,
        LANES_UNSIGNED_SATURATING_SUB, LANES_UNSIGNED_MIN, LANES_UNSIGNED_MAX,
    };
    /* clang-format on */
    size_t number = (size_t)operator_of(c);
    return number < COUNT_OF(operations) ? operations[number] : NO_OPERATION;
}

static Node *operand(VectorCall *c, char role) { return unbox_argument(c, role, c->box); }
static Node *int_constant(VectorCall *c, int value) { return constant_int(c->v.g, value); }
static Node *long_constant(VectorCall *c, int64_t value) { return constant(c->v.g, TYPE_LONG, value); }
static VectorShape integer_shape(const VectorCall *c) { return shape_with_lane(c->shape, integer_lane(c->shape.lane)); }

static Node *low_bits(VectorCall *c, VectorShape s, Node *vector, int below) {
    return vector_binary(&c->v, LANES_AND, s, vector, vector_constant(&c->v, s, below - 1));
}

static Node *broadcast_int(VectorCall *c, VectorShape s, Node *value) {
    Type type = type_of_letter(s.lane);
    return vector_broadcast(&c->v, s, type == TYPE_INT ? value : SCALAR(&c->v, IR_CONVERT, type, value));
}

/* The lanes that the mask leaves out come from `rest`. */
static bool yield_masked(VectorCall *c, Node *result, Node *rest) {
    return yield_boxed(c, c->box, c->mask ? vector_blend(&c->v, c->shape, c->mask, result, rest) : result);
}

static bool yield_masked_or_zero(VectorCall *c, Node *result) {
    return yield_masked(c, result, vector_constant(&c->v, c->shape, 0));
}

VECTOR_INTRINSIC(from_bits) {
    Node *bits = vector_argument(c, 'x');
    int has_bit_for_each_lane = vector_argument(c, 'y') ? constant_argument(c, 'y') : 0;
    if (has_bit_for_each_lane < 0) return false;
    if (has_bit_for_each_lane) return yield_boxed(c, c->box, vector_mask_of_bits(&c->v, c->shape, bits));
    return yield_boxed(c, c->box, vector_broadcast(&c->v, c->shape, lane_of_bits(c, bits)));
}

/* The API allows these functions the same error as Math's, so their results may differ from the Java code's. */
static bool call_library(VectorCall *c, const void *function) {
    bool is_binary = vector_argument(c, 'b');
    Node *a = function ? operand(c, 'a') : NULL, *b = a && is_binary ? operand(c, 'b') : a;
    return b && yield_masked(c, add_leaf(c->b, a->type, (Leaf){function, 0}, 1 + is_binary, (Node *[]){a, b}), a);
}

static bool is_mathematical(const VectorCall *c) { return operator_of(c) >= API_TAN && operator_of(c) <= API_HYPOT; }

VECTOR_INTRINSIC(mathematical) {
    static const char *const names[] = {"tan",   "tanh", "sin", "sinh",  "cos",   "cosh", "asin", "acos",  "atan",
                                        "atan2", "cbrt", "log", "log10", "log1p", "pow",  "exp",  "expm1", "hypot"};
    if (!is_optimizing(c->b) || !query_library(c->b->c, target_load_vector_math)) return false;
    return call_library(
        c, target_vector_math(names[operator_of(c) - API_TAN], c->shape.lane, type_bytes(shape_type(c->shape))));
}

/* From JDK 25 on the API finds the function itself. */
VECTOR_INTRINSIC(mathematical_at_address) {
    const Node *address = vector_argument(c, 'x');
    return is_constant(address) && query_library(c->b->c, target_load_vector_math) &&
           call_library(c, (const void *)address->bits);
}

VECTOR_INTRINSIC(unary) {
    if (is_mathematical(c)) return mathematical(c);
    Node *a = operation_of(c) != NO_OPERATION ? operand(c, 'a') : NULL;
    return a && yield_masked(c, vector_unary(&c->v, operation_of(c), c->shape, a), a);
}

VECTOR_INTRINSIC(binary) {
    if (is_mathematical(c)) return mathematical(c);
    VectorOp op = operation_of(c);
    Node *a = op != NO_OPERATION ? operand(c, 'a') : NULL, *b = a ? operand(c, 'b') : NULL;
    if (!b) return false;
    if (operator_of(c) == API_ROTATE_RIGHT) b = vector_unary(&c->v, LANES_NEG, c->shape, b);
    if (op == LANES_ROTATE) b = low_bits(c, c->shape, b, lane_bits(c->shape.lane));
    return yield_masked(c, vector_binary(&c->v, op, c->shape, a, b), a);
}

VECTOR_INTRINSIC(ternary) {
    if (operation_of(c) != LANES_FMA) return false;
    Node *a = operand(c, 'a'), *b = operand(c, 'b'), *addend = operand(c, 'c');
    return a && b && addend && yield_masked(c, vector_fma(&c->v, c->shape, a, b, addend), a);
}

VECTOR_INTRINSIC(shift) {
    Node *a = operation_of(c) != NO_OPERATION ? operand(c, 'a') : NULL, *count = vector_argument(c, 'x');
    if (operator_of(c) == API_ROTATE_RIGHT) count = SCALAR(&c->v, IR_NEG, TYPE_INT, count);
    return a && yield_masked(c, vector_shift(&c->v, operation_of(c), c->shape, a, count), a);
}

VECTOR_INTRINSIC(add_index) {
    Node *a = operand(c, 'a');
    if (!a) return false;
    Node *iota = vector_convert(&c->v, integer_shape(c), c->shape.lane, vector_iota(&c->v, c->shape));
    Node *steps = vector_binary(&c->v, LANES_MUL, c->shape, iota, broadcast_int(c, c->shape, vector_argument(c, 'x')));
    return yield_boxed(c, c->box, vector_binary(&c->v, LANES_ADD, c->shape, a, steps));
}

static bool reduce(VectorCall *c, bool keeps_order) {
    VectorOp op = operation_of(c);
    VectorShape s = c->shape;
    bool is_known = op != NO_OPERATION && op != LANES_UNSIGNED_MIN && op != LANES_UNSIGNED_MAX &&
                    op != LANES_UNSIGNED_SATURATING_ADD;
    Node *a = is_known ? operand(c, 'a') : NULL;
    if (!a) return false;
    int64_t identity = vector_identity(op, s.lane);
    if (c->mask) a = vector_blend(&c->v, s, c->mask, a, vector_constant(&c->v, s, identity));
    if (!lane_is_float(s.lane) || (op != LANES_ADD && op != LANES_MUL))
        return yield_scalar(c, vector_reduce(&c->v, op, s, a));
    Node *result = constant(c->v.g, type_of_letter(s.lane), identity);
    Op combine = op == LANES_ADD ? IR_ADD : IR_MUL;
    if (!keeps_order)
        return yield_scalar(c, SCALAR(&c->v, combine, result->type, result, vector_reduce(&c->v, op, s, a)));
    for (int i = 0; i < s.lanes; i++)
        result = SCALAR(&c->v, combine, result->type, result, vector_lane(&c->v, s, a, i));
    return yield_scalar(c, result);
}

/* The API leaves open in which order floats are summed or multiplied. Before JDK 25 HotSpot keeps that of the lanes,
 * so programs may count on getting the same result from every engine. */
VECTOR_INTRINSIC(reduce_in_order) { return reduce(c, true); }
VECTOR_INTRINSIC(reduce_in_any_order) { return reduce(c, false); }

VECTOR_INTRINSIC(extract) {
    Node *a = operand(c, 'a'), *index = vector_argument(c, 'x');
    if (!a) return false;
    if (c->box->is_mask) {
        Node *bits = SCALAR(&c->v, IR_USHR, TYPE_LONG, vector_mask_bits(&c->v, c->shape, a), index);
        return yield_scalar(c, SCALAR(&c->v, IR_AND, TYPE_LONG, bits, long_constant(c, 1)));
    }
    int lane = constant_argument(c, 'x');
    if (lane < 0) a = vector_permute(&c->v, c->shape, a, broadcast_int(c, integer_shape(c), index));
    return yield_scalar(c, vector_lane(&c->v, c->shape, a, MAX(lane, 0) % c->shape.lanes));
}

VECTOR_INTRINSIC(insert) {
    Node *a = operand(c, 'a');
    if (!a) return false;
    VectorShape s = integer_shape(c);
    Node *iota = vector_iota(&c->v, s);
    Node *is_chosen = vector_compare(&c->v, TEST_EQ, s, iota, broadcast_int(c, s, vector_argument(c, 'x')));
    Node *values = vector_broadcast(&c->v, c->shape, lane_of_bits(c, vector_argument(c, 'y')));
    return yield_boxed(c, c->box, vector_blend(&c->v, s, is_chosen, values, a));
}

VECTOR_INTRINSIC(compare) {
    int number = constant_argument(c, 'o'), relation = number & ~API_UNSIGNED;
    const VectorBox *masks = box_argument(c, 'M', c->shape.lanes);
    Node *a = masks && number >= 0 ? operand(c, 'a') : NULL, *b = a ? operand(c, 'b') : NULL, *result;
    if (!b) return false;
    bool is_mirrored = relation == API_GT || relation == API_GE, is_strict = relation == API_LT || relation == API_GT;
    Node *lesser = is_mirrored ? b : a, *greater = is_mirrored ? a : b;
    if (relation == API_EQ || relation == API_NE)
        result = vector_compare(&c->v, TEST_EQ, c->shape, a, b);
    else if (!(number & API_UNSIGNED))
        result = vector_compare(&c->v, is_strict ? TEST_LT : TEST_LE, c->shape, lesser, greater);
    else if (is_strict)
        result = vector_compare(&c->v, TEST_BELOW, c->shape, lesser, greater);
    else
        result = vector_not(&c->v, c->shape, vector_compare(&c->v, TEST_BELOW, c->shape, greater, lesser));
    if (relation == API_NE) result = vector_not(&c->v, c->shape, result);
    return yield_boxed(c, masks, c->mask ? vector_binary(&c->v, LANES_AND, c->shape, result, c->mask) : result);
}

VECTOR_INTRINSIC(blend) {
    Node *a = operand(c, 'a'), *b = operand(c, 'b');
    return a && b && c->mask && yield_masked(c, b, a);
}

static Node *mask_bits(VectorCall *c, char role) {
    Node *mask = operand(c, role);
    return mask ? vector_mask_bits(&c->v, c->shape, mask) : NULL;
}

VECTOR_INTRINSIC(test_mask) {
    int relation = constant_argument(c, 'o');
    Node *bits = relation == API_ALL || relation == API_NE ? mask_bits(c, 'a') : NULL;
    Node *other = long_constant(c, relation == API_ALL ? bit_for_each_lane(c->shape) : 0);
    return bits && yield_scalar(c, add_boolean(c->b, (Test){TEST_EQ, relation == API_NE, bits, other}));
}

VECTOR_INTRINSIC(reduce_mask) {
    Node *bits = mask_bits(c, 'a');
    switch (bits ? operator_of(c) : -1) {
    case API_TRUE_COUNT: return yield_scalar(c, SCALAR(&c->v, IR_BIT_COUNT, TYPE_INT, bits));
    case API_FIRST_TRUE:
        bits = SCALAR(&c->v, IR_OR, TYPE_LONG, bits, long_constant(c, ~bit_for_each_lane(c->shape)));
        return yield_scalar(c, SCALAR(&c->v, IR_TRAILING_ZEROS, TYPE_INT, bits));
    case API_LAST_TRUE:
        return yield_scalar(
            c, SCALAR(&c->v, IR_SUB, TYPE_INT, int_constant(c, 63), SCALAR(&c->v, IR_LEADING_ZEROS, TYPE_INT, bits)));
    case API_TO_LONG: return yield_scalar(c, bits);
    default: return false;
    }
}

/* The limit is less than a vector beyond the offset. */
VECTOR_INTRINSIC(mask_up_to_limit) {
    Node *rest = SCALAR(&c->v, IR_SUB, TYPE_LONG, vector_argument(c, 'y'), vector_argument(c, 'x'));
    return yield_boxed(c, c->box, vector_first_lanes(&c->v, c->shape, SCALAR(&c->v, IR_CONVERT, TYPE_INT, rest)));
}

VECTOR_INTRINSIC(compress) {
    int number = operator_of(c);
    if (!c->mask) return false;
    Node *bits = vector_mask_bits(&c->v, c->shape, c->mask);
    if (number == API_COMPRESS_MASK) {
        Node *first = vector_first_lanes(&c->v, c->shape, SCALAR(&c->v, IR_BIT_COUNT, TYPE_INT, bits));
        return yield_boxed(c, box_argument(c, 'M', c->shape.lanes), first);
    }
    VectorOp op = number == API_COMPRESS ? LANES_COMPRESS : LANES_EXPAND;
    Node *a = number >= 0 && vector_has(op, c->shape) ? operand(c, 'a') : NULL;
    return a && yield_boxed(c, c->box, vector_primitive(&c->v, op, c->shape, a, bits));
}

/* The first bytes of the vector in one of that shape, followed by zeros. */
static Node *pad(VectorCall *c, Node *vector, int bytes, VectorShape to) {
    vector = vector_resize(&c->v, to, vector);
    if (bytes >= shape_bytes(to)) return vector;
    Node *used = vector_first_lanes(&c->v, shape_of_register(to, 'B'), int_constant(c, bytes));
    return vector_binary(&c->v, LANES_AND, to, vector, used);
}

VECTOR_INTRINSIC(convert) {
    int number = operator_of(c);
    const VectorBox *to = box_argument(c, 'W', constant_argument(c, 'k'));
    Node *a = to && number >= 0 && to->is_mask == c->box->is_mask ? operand(c, 'a') : NULL;
    if (!a) return false;
    if (to->is_mask) return yield_boxed(c, to, vector_mask_convert(&c->v, c->shape, to->shape.lane, a));
    if (number == API_REINTERPRET) return yield_boxed(c, to, pad(c, a, shape_bytes(c->shape), to->shape));
    VectorShape from = {c->shape.lane, MIN(c->shape.lanes, to->shape.lanes)};
    char lane = to->shape.lane;
    a = vector_resize(&c->v, from, a);
    bool extends_with_zeros = number == API_UNSIGNED_CAST && lane_bits(lane) > lane_bits(from.lane);
    a = extends_with_zeros ? vector_zero_extend(&c->v, from, lane, a) : vector_convert(&c->v, from, lane, a);
    return yield_boxed(c, to, pad(c, a, shape_bytes(shape_with_lane(from, lane)), to->shape));
}

static Node *permute(VectorCall *c, Node *values, Node *indices) {
    return vector_permute(&c->v, c->shape, values, low_bits(c, integer_shape(c), indices, c->shape.lanes));
}

VECTOR_INTRINSIC(rearrange) {
    const VectorBox *shuffles = box_argument(c, 'W', c->shape.lanes);
    Node *a = operand(c, 'a'), *indices = unbox_argument(c, 'b', shuffles);
    if (!a || !indices) return false;
    indices = vector_convert(&c->v, shuffles->shape, integer_shape(c).lane, indices);
    return yield_masked_or_zero(c, permute(c, a, indices));
}

VECTOR_INTRINSIC(select_from) {
    Node *indices = operand(c, 'a'), *values = operand(c, 'b');
    if (!indices || !values) return false;
    return yield_masked_or_zero(c, permute(c, values, vector_convert(&c->v, c->shape, integer_shape(c).lane, indices)));
}

VECTOR_INTRINSIC(select_from_two) {
    Node *indices = operand(c, 'a'), *first = operand(c, 'b'), *second = operand(c, 'c');
    if (!indices || !first || !second) return false;
    VectorShape s = integer_shape(c), as_index = shape_with_lane(s, c->shape.lane == 'D' ? 'I' : s.lane);
    indices = vector_convert(&c->v, as_index, s.lane, vector_convert(&c->v, c->shape, as_index.lane, indices));
    indices = low_bits(c, s, indices, 2 * s.lanes);
    Node *is_first = vector_compare(&c->v, TEST_LT, s, indices, vector_constant(&c->v, s, s.lanes));
    first = permute(c, first, indices);
    return yield_boxed(c, c->box, vector_blend(&c->v, s, is_first, first, permute(c, second, indices)));
}

/* Indices that are out of range are kept as such unless they are to wrap, which bytes cannot tell in general. */
VECTOR_INTRINSIC(shuffle_iota) {
    VectorShape s = c->shape;
    int start = constant_argument(c, 'x'), step = constant_argument(c, 'y');
    bool is_in_range = start >= 0 && step >= 0 && start + (int64_t)step * (s.lanes - 1) < s.lanes;
    if (constant_argument(c, 'z') != 1 && !is_in_range) return false;
    Node *iota = vector_iota(&c->v, s);
    if (step != 1) iota = vector_binary(&c->v, LANES_MUL, s, iota, broadcast_int(c, s, vector_argument(c, 'y')));
    iota = vector_binary(&c->v, LANES_ADD, s, iota, broadcast_int(c, s, vector_argument(c, 'x')));
    return yield_boxed(c, c->box, low_bits(c, s, iota, s.lanes));
}

VECTOR_INTRINSIC(shuffle_to_vector) {
    const VectorBox *shuffles = box_argument(c, 'W', c->shape.lanes);
    Node *indices = unbox_argument(c, 'a', shuffles);
    return indices && yield_boxed(c, c->box, vector_convert(&c->v, shuffles->shape, c->shape.lane, indices));
}

/* The offset is mostly that of an array's element, whose parts the address can take over. */
static Node *add_access(VectorCall *c, VectorShape s, Node *value, Node *mask) {
    Node *base = vector_argument(c, 'p'), *index = vector_argument(c, 'f');
    Access access = {.alias = alias_of_plain_unsafe_access(base)};
    if (index->op == IR_ADD && is_constant(index->inputs[1]) && (uint64_t)index->inputs[1]->bits <= INT16_MAX) {
        access.offset = (int32_t)index->inputs[1]->bits;
        index = index->inputs[0];
    }
    if (index->op == IR_SHL && is_constant(index->inputs[1]) && (uint64_t)index->inputs[1]->bits <= 3) {
        access.shift = (uint8_t)index->inputs[1]->bits;
        index = index->inputs[0];
    }
    Node *node = vector_access(&c->v, s, access, base, index, value, mask);
    allow_fault(c->b, node);
    if (value) c->b->checkpoint = NULL;
    return node;
}

VECTOR_INTRINSIC(load) {
    VectorShape s = c->shape;
    if (c->box->is_mask)
        return yield_boxed(c, c->box, mask_of_booleans(&c->v, s, add_access(c, shape_with_lane(s, 'B'), NULL, NULL)));
    bool is_all_in_range = !c->mask || constant_argument(c, 'x') == 1;
    if (is_all_in_range) return yield_masked_or_zero(c, add_access(c, s, NULL, NULL));
    if (target_masking(s.lane) == MASKING_NONE) return false;
    return yield_boxed(c, c->box, add_access(c, s, NULL, vector_mask_for_access(&c->v, s, c->mask)));
}

VECTOR_INTRINSIC(store) {
    VectorShape s = c->shape;
    Node *a = !c->mask || target_masking(s.lane) != MASKING_NONE ? operand(c, 'a') : NULL;
    if (!a) return false;
    if (c->box->is_mask)
        add_access(c, shape_with_lane(s, 'B'), booleans_of_mask(&c->v, s, a), NULL);
    else
        add_access(c, s, a, c->mask ? vector_mask_for_access(&c->v, s, c->mask) : NULL);
    return yield_scalar(c, NULL);
}

/* The vector of a gather's or a scatter's indices, all of which have been checked; or NULL. */
static Node *element_indices(VectorCall *c) {
    bool is_plain = element_letter(vector_argument(c, 'p')) == c->shape.lane && lane_bits(c->shape.lane) >= 32;
    return is_plain && c->shape.lanes > 1 ? unbox_argument(c, 'b', box_argument(c, 'W', c->shape.lanes)) : NULL;
}

/* Single loads are about as fast as the processors' own gathers. */
VECTOR_INTRINSIC(gather) {
    Node *indices = element_indices(c), *values[MOST_LANES];
    if (!indices) return false;
    for (int i = 0; i < c->shape.lanes; i++)
        values[i] =
            add_load(c->b, vector_argument(c, 'p'), vector_lane(&c->v, shape_with_lane(c->shape, 'I'), indices, i),
                     element_access(c->shape.lane));
    return yield_masked_or_zero(c, vector_of_scalars(&c->v, c->shape, values));
}

VECTOR_INTRINSIC(scatter) {
    Node *indices = c->mask ? NULL : element_indices(c), *a = indices ? operand(c, 'a') : NULL;
    if (!a) return false;
    for (int i = 0; i < c->shape.lanes; i++) {
        Node *index = vector_lane(&c->v, shape_with_lane(c->shape, 'I'), indices, i);
        add_store(c->b, vector_argument(c, 'p'), index, vector_lane(&c->v, c->shape, a, i),
                  element_access(c->shape.lane));
    }
    return yield_scalar(c, NULL);
}

#define SUPPORT "jdk/internal/vm/vector/VectorSupport"
#define T(name) J_VECTOR(#name)
#define C J_CLASS
#define O J_OBJECT
#define V T(Vector)
#define M T(VectorMask)
#define P T(VectorPayload)
#define S T(VectorSpecies)
#define SHUFFLE T(VectorShuffle)
#define FUNCTION "Ljava/util/function/Function;"
#define BI_FUNCTION "Ljava/util/function/BiFunction;"
#define VECTOR_ROW(in_releases, name, function, parameter_roles, descriptor)                               \
    {                                                                                                      \
        SUPPORT, #name, descriptor, build_vector_call, .leaf = function, .feature = &cpu.vectors,          \
                                                       .releases = (in_releases), .roles = parameter_roles \
    }

/* clang-format off */
const Intrinsic vector_intrinsics[] = {
    VECTOR_ROW(ONLY_17, broadcastCoerced, from_bits, "V_nx", "(" C C "IJ" S T(BroadcastOperation) ")" O),
    VECTOR_ROW(FROM_21, fromBitsCoerced, from_bits, "V_nxy", "(" C C "IJI" S T(FromBitsCoercedOperation) ")" P),
    VECTOR_ROW(ONLY_17, unaryOp, unary, "oV_na", "(I" C C "I" O FUNCTION ")" O),
    VECTOR_ROW(FROM_21, unaryOp, unary, "oVM_nam", "(I" C C C "I" V M T(UnaryOperation) ")" V),
    VECTOR_ROW(ONLY_17, binaryOp, binary, "oV_nab", "(I" C C "I" O O BI_FUNCTION ")" O),
    VECTOR_ROW(FROM_21, binaryOp, binary, "oVM_nabm", "(I" C C C "I" P P M T(BinaryOperation) ")" P),
    VECTOR_ROW(FROM_25, libraryUnaryOp, mathematical_at_address, "xV_n_a",
               "(J" C C "I" J_STRING V T(UnaryOperation) ")" V),
    VECTOR_ROW(FROM_25, libraryBinaryOp, mathematical_at_address, "xV_n_ab",
               "(J" C C "I" J_STRING P P T(BinaryOperation) ")" P),
    VECTOR_ROW(ONLY_17, ternaryOp, ternary, "oV_nabc", "(I" C C "I" O O O T(TernaryOperation) ")" O),
    VECTOR_ROW(FROM_21, ternaryOp, ternary, "oVM_nabcm", "(I" C C C "I" V V V M T(TernaryOperation) ")" V),
    VECTOR_ROW(ONLY_17, broadcastInt, shift, "oV_nax", "(I" C C "I" V "I" T(VectorBroadcastIntOp) ")" V),
    VECTOR_ROW(FROM_21, broadcastInt, shift, "oVM_naxm", "(I" C C C "I" V "I" M T(VectorBroadcastIntOp) ")" V),
    VECTOR_ROW(ALL_RELEASES, indexVector, add_index, "V_nax", "(" C C "I" V "I" S T(IndexOperation) ")" V),
    VECTOR_ROW(ONLY_17, reductionCoerced, reduce_in_order, "oV_na", "(I" C C "I" V FUNCTION ")J"),
    VECTOR_ROW(ONLY_21, reductionCoerced, reduce_in_order, "oVM_nam", "(I" C C C "I" V M T(ReductionOperation) ")J"),
    VECTOR_ROW(FROM_25, reductionCoerced, reduce_in_any_order, "oVM_nam",
               "(I" C C C "I" V M T(ReductionOperation) ")J"),
    VECTOR_ROW(UNTIL_21, extract, extract, "V_nax", "(" C C "I" V "I" T(VecExtractOp) ")J"),
    VECTOR_ROW(FROM_25, extract, extract, "V_nax", "(" C C "I" P "I" T(VecExtractOp) ")J"),
    VECTOR_ROW(ALL_RELEASES, insert, insert, "V_naxy", "(" C C "I" V "IJ" T(VecInsertOp) ")" V),
    VECTOR_ROW(ONLY_17, compare, compare, "oVM_nab", "(I" C C C "I" V V T(VectorCompareOp) ")" M),
    VECTOR_ROW(FROM_21, compare, compare, "oVM_nabm", "(I" C C C "I" V V M T(VectorCompareOp) ")" M),
    VECTOR_ROW(ALL_RELEASES, blend, blend, "VM_nabm", "(" C C C "I" V V M T(VectorBlendOp) ")" V),
    VECTOR_ROW(ONLY_17, test, test_mask, "oV_na", "(I" C C "I" O O BI_FUNCTION ")Z"),
    VECTOR_ROW(FROM_21, test, test_mask, "oV_na", "(I" C C "I" M M BI_FUNCTION ")Z"),
    VECTOR_ROW(ONLY_17, maskReductionCoerced, reduce_mask, "oV_na", "(I" C C "I" O T(VectorMaskOp) ")I"),
    VECTOR_ROW(FROM_21, maskReductionCoerced, reduce_mask, "oV_na", "(I" C C "I" M T(VectorMaskOp) ")J"),
    VECTOR_ROW(FROM_21, indexPartiallyInUpperRange, mask_up_to_limit, "V_nxy",
               "(" C C "IJJ" T(IndexPartiallyInUpperRangeOperation) ")" M),
    VECTOR_ROW(FROM_21, compressExpandOp, compress, "oVM_nam", "(I" C C C "I" V M T(CompressExpandOperation) ")" P),
    VECTOR_ROW(ALL_RELEASES, convert, convert, "oV_nW_ka", "(I" C C "I" C C "I" P S T(VectorConvertOp) ")" P),
    VECTOR_ROW(ONLY_17, rearrangeOp, rearrange, "VW_nab", "(" C C C "I" V SHUFFLE T(VectorRearrangeOp) ")" V),
    VECTOR_ROW(FROM_21, rearrangeOp, rearrange, "VWM_nabm", "(" C C C C "I" V SHUFFLE M T(VectorRearrangeOp) ")" V),
    VECTOR_ROW(FROM_25, selectFromOp, select_from, "VM_nabm", "(" C C C "I" V V M T(VectorSelectFromOp) ")" V),
    VECTOR_ROW(FROM_25, selectFromTwoVectorOp, select_from_two, "V_nabc",
               "(" C C "I" V V V T(SelectFromTwoVector) ")" V),
    VECTOR_ROW(UNTIL_21, shuffleIota, shuffle_iota, "_V_nxyz", "(" C C S "IIII" T(ShuffleIotaOperation) ")" SHUFFLE),
    VECTOR_ROW(ONLY_17, shuffleToVector, shuffle_to_vector, "V_Wan",
               "(" C C C SHUFFLE "I" T(ShuffleToVectorOperation) ")" O),
    VECTOR_ROW(ONLY_21, shuffleToVector, shuffle_to_vector, "V_Wan",
               "(" C C C SHUFFLE "I" T(ShuffleToVectorOperation) ")" V),
    VECTOR_ROW(ONLY_17, load, load, "V_npf", "(" C C "I" O "J" O "I" S T(LoadOperation) ")" O),
    VECTOR_ROW(ONLY_21, load, load, "V_npf", "(" C C "I" O "J" O "J" S T(LoadOperation) ")" P),
    VECTOR_ROW(FROM_25, load, load, "V_npf", "(" C C "I" O "JZ" O "J" S T(LoadOperation) ")" P),
    VECTOR_ROW(ONLY_21, loadMasked, load, "VM_npfmx",
               "(" C C C "I" O "J" M "I" O "J" S T(LoadVectorMaskedOperation) ")" V),
    VECTOR_ROW(FROM_25, loadMasked, load, "VM_npf_mx",
               "(" C C C "I" O "JZ" M "I" O "J" S T(LoadVectorMaskedOperation) ")" V),
    VECTOR_ROW(ONLY_17, store, store, "V_npfa", "(" C C "I" O "J" V O "I" T(StoreVectorOperation) ")V"),
    VECTOR_ROW(ONLY_21, store, store, "V_npfa", "(" C C "I" O "J" P O "J" T(StoreVectorOperation) ")V"),
    VECTOR_ROW(FROM_25, store, store, "V_npf_a", "(" C C "I" O "JZ" P O "J" T(StoreVectorOperation) ")V"),
    VECTOR_ROW(ONLY_21, storeMasked, store, "VM_npfam",
               "(" C C C "I" O "J" V M O "J" T(StoreVectorMaskedOperation) ")V"),
    VECTOR_ROW(FROM_25, storeMasked, store, "VM_npf_am",
               "(" C C C "I" O "JZ" V M O "J" T(StoreVectorMaskedOperation) ")V"),
    VECTOR_ROW(ONLY_17, loadWithMap, gather, "V_nWp_b",
               "(" C C "I" C O "J" V O "I[II" S T(LoadVectorOperationWithMap) ")" V),
    VECTOR_ROW(FROM_21, loadWithMap, gather, "VM_nWp_bm",
               "(" C C C "I" C O "J" V M O "I[II" S T(LoadVectorOperationWithMap) ")" V),
    VECTOR_ROW(ONLY_17, storeWithMap, scatter, "V_nWp_ba",
               "(" C C "I" C O "J" V V O "I[II" T(StoreVectorOperationWithMap) ")V"),
    VECTOR_ROW(FROM_21, storeWithMap, scatter, "VM_nWp_bam",
               "(" C C C "I" C O "J" V V M O "I[II" T(StoreVectorOperationWithMap) ")V"),
    {0},
};
/* clang-format on */
