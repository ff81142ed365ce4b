/* Ranges of longs. */
#include "jit/fold.h"

#define DEEPEST_OPERATION 5

Range range_of_type(Type type) {
    return type == TYPE_INT ? (Range){INT32_MIN, INT32_MAX} : (Range){INT64_MIN, INT64_MAX};
}

/* Every long, if they overflow. */
static Range between(__int128 a, __int128 b) {
    if (MIN(a, b) < INT64_MIN || MAX(a, b) > INT64_MAX) return range_of_type(TYPE_LONG);
    return (Range){(int64_t)MIN(a, b), (int64_t)MAX(a, b)};
}

static Range range_of_product(Range a, Range b) {
    Range low = between((__int128)a.min * b.min, (__int128)a.min * b.max);
    Range high = between((__int128)a.max * b.min, (__int128)a.max * b.max);
    return (Range){MIN(low.min, high.min), MAX(low.max, high.max)};
}

static Range range_of_shift(Op op, Range a, int count) {
    if (op == IR_SHL) return between(a.min * ((__int128)1 << count), a.max * ((__int128)1 << count));
    if (op == IR_SHR || a.min >= 0 || !count) return (Range){a.min >> count, a.max >> count};
    return (Range){0, (int64_t)(UINT64_MAX >> count)};
}

static Range range_of_binary(Op op, Range a, Range b) {
    Range all = range_of_type(TYPE_LONG);
    switch (op) {
    case IR_ADD: return between((__int128)a.min + b.min, (__int128)a.max + b.max);
    case IR_SUB: return between((__int128)a.min - b.max, (__int128)a.max - b.min);
    case IR_MUL: return range_of_product(a, b);
    case IR_MULTIPLY_HIGH: return range_of_product(a, b).min >= 0 ? (Range){0, 0} : all;
    case IR_DIV: return b.min > 0 ? (Range){MIN(a.min / b.min, 0), MAX(a.max / b.min, 0)} : all;
    case IR_REM: return b.min > 0 ? (Range){a.min >= 0 ? 0 : 1 - b.max, b.max - 1} : all;
    case IR_AND:
        if (a.min < 0 && b.min < 0) return all;
        return (Range){0, MIN(a.min >= 0 ? a.max : INT64_MAX, b.min >= 0 ? b.max : INT64_MAX)};
    default: return op_is_shift(op) && b.min == b.max ? range_of_shift(op, a, (int)(b.min & 63)) : all;
    }
}

static Range range_within(const Node *value, int depth) {
    while (value->type == TYPE_LONG && node_refined(value)) value = node_refined(value);
    if (value->op == IR_CONVERT && value->type == TYPE_LONG && value->inputs[0]->type == TYPE_INT)
        value = value->inputs[0];
    if (value->type == TYPE_INT) return (Range){value->stamp.min, value->stamp.max};
    if (is_constant(value)) return (Range){value->bits, value->bits};
    if (depth == DEEPEST_OPERATION || value->input_count != 2 || !op_has(value->op, PURE) ||
        value->inputs[0]->type != TYPE_LONG)
        return range_of_type(TYPE_LONG);
    return range_of_binary(value->op, range_within(value->inputs[0], depth + 1),
                           range_within(value->inputs[1], depth + 1));
}

Range range_of(const Node *value) { return range_within(value, 0); }

bool cannot_overflow(Op op, const Node *a, const Node *b) {
    if (is_constant_equal(b, op == IR_MUL) || (op_has(op, COMMUTES) && is_constant_equal(a, op == IR_MUL))) return true;
    Range exact = range_of_binary(op, range_of(a), range_of(b));
    if (a->type == TYPE_INT) return range_is_within(exact, range_of_type(TYPE_INT));
    return !range_is_within(range_of_type(TYPE_LONG), exact);
}
