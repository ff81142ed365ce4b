/* Ranges of ints and types of references. */
#include "jit/fold.h"

#include <stdlib.h>

Stamp stamp_range(int64_t min, int64_t max) {
    if (min < INT32_MIN || max > INT32_MAX) return (Stamp){.min = INT32_MIN, .max = INT32_MAX};
    return (Stamp){.min = (int32_t)min, .max = (int32_t)max};
}

Stamp stamp_of_letter(char letter) {
    switch (letter) {
    case 'Z':
    case 'B': return stamp_range(INT8_MIN, INT8_MAX);
    case 'C': return stamp_range(0, UINT16_MAX);
    case 'S': return stamp_range(INT16_MIN, INT16_MAX);
    case 'I': return stamp_range(INT32_MIN, INT32_MAX);
    default: return (Stamp){0};
    }
}

bool class_is_exact(const Class *type) {
    const Class *element = class_element(type);
    return element->primitive || element->access & ACC_FINAL;
}

Stamp stamp_of_class(Class *type, bool non_null) {
    return (Stamp){.type = type, .non_null = non_null, .exact = type && class_is_exact(type)};
}

bool stamp_equal(Stamp a, Stamp b) { return a.type == b.type && a.non_null == b.non_null && a.exact == b.exact; }

static Class *common_supertype(Class *a, Class *b) {
    if (!a || !b) return NULL;
    if (class_is_subtype(a, b)) return b;
    while (a && !class_is_subtype(b, a)) a = a->super;
    return a;
}

Stamp stamp_union(Type type, Stamp a, Stamp b) {
    if (type == TYPE_INT) return stamp_range(MIN(a.min, b.min), MAX(a.max, b.max));
    return (Stamp){.type = common_supertype(a.type, b.type),
                   .non_null = a.non_null && b.non_null,
                   .exact = a.exact && b.exact && a.type == b.type};
}

/* Where both cannot hold, the code is dead and either will do. Of two unrelated types it keeps b's. */
Stamp stamp_intersection(Type type, Stamp a, Stamp b) {
    if (type == TYPE_INT)
        return MAX(a.min, b.min) <= MIN(a.max, b.max) ? stamp_range(MAX(a.min, b.min), MIN(a.max, b.max)) : a;
    bool a_is_better = !b.type || (a.type && !b.exact && class_is_subtype(a.type, b.type));
    Stamp both = a_is_better ? a : b;
    both.non_null = a.non_null || b.non_null;
    return both;
}

Stamp stamp_of_phi(const Node *phi) {
    Stamp stamp = {0};
    bool is_first = true, has_null = false;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        const Node *input = node_current(phi->inputs[i]);
        if (input == phi) continue;
        if (input->type == TYPE_REF && is_constant(input)) {
            has_null = true;
            continue;
        }
        stamp = is_first ? input->stamp : stamp_union(phi->type, stamp, input->stamp);
        is_first = false;
    }
    stamp.non_null &= !has_null;
    return stamp;
}

static int64_t all_bits_up_to(int32_t value) { return value ? UINT32_MAX >> __builtin_clz((uint32_t)value) : 0; }

static Stamp stamp_of_product(Stamp a, Stamp b) {
    int64_t corners[] = {(int64_t)a.min * b.min, (int64_t)a.min * b.max, (int64_t)a.max * b.min,
                         (int64_t)a.max * b.max};
    return stamp_range(MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])),
                       MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])));
}

static Stamp stamp_of_shift(const Node *node, Stamp a, Stamp count) {
    int shift = count.min & 31;
    if (count.min != count.max) return node->op != IR_SHL && a.min >= 0 ? stamp_range(0, a.max) : node->stamp;
    if (node->op == IR_SHL) return stamp_range(a.min * ((int64_t)1 << shift), a.max * ((int64_t)1 << shift));
    if (node->op == IR_SHR || a.min >= 0) return stamp_range(a.min >> shift, a.max >> shift);
    return stamp_range(0, UINT32_MAX >> shift);
}

static Stamp stamp_of_binary(const Node *node, Stamp a, Stamp b) {
    switch (node->op) {
    case IR_ADD: return stamp_range((int64_t)a.min + b.min, (int64_t)a.max + b.max);
    case IR_SUB: return stamp_range((int64_t)a.min - b.max, (int64_t)a.max - b.min);
    case IR_MUL: return stamp_of_product(a, b);
    case IR_DIV: return b.min > 0 ? stamp_range(MIN(a.min / b.min, 0), MAX(a.max / b.min, 0)) : node->stamp;
    case IR_REM: {
        int64_t bound = MAX(MAX(llabs(b.min), llabs(b.max)) - 1, 0);
        return stamp_range(a.min >= 0 ? 0 : -bound, a.max <= 0 ? 0 : bound);
    }
    case IR_AND:
        if (a.min < 0 && b.min < 0) return node->stamp;
        return stamp_range(0, MIN(a.min >= 0 ? a.max : INT32_MAX, b.min >= 0 ? b.max : INT32_MAX));
    case IR_OR:
    case IR_XOR: return a.min >= 0 && b.min >= 0 ? stamp_range(0, all_bits_up_to(MAX(a.max, b.max))) : node->stamp;
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return stamp_of_shift(node, a, b);
    default: return node->stamp;
    }
}

static Stamp stamp_of_truncation(const Node *node) {
    if (node->inputs[0]->type != TYPE_LONG) return node->stamp;
    Range range = range_of(node->inputs[0]);
    return stamp_range(range.min, range.max);
}

Stamp stamp_of_arithmetic(const Node *node) {
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_DIV:
    case IR_REM:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return stamp_of_binary(node, node->inputs[0]->stamp, node->inputs[1]->stamp);
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS:
    case IR_BIT_COUNT: return stamp_range(0, node->inputs[0]->type == TYPE_LONG ? 64 : 32);
    case IR_CONVERT: return stamp_of_truncation(node);
    case IR_NARROW: return stamp_of_letter((char)node->bits);
    case IR_COMPARE: return stamp_range(-1, 1);
    case IR_LENGTH: return stamp_range(0, ARRAY_MAX_LENGTH);
    default: return node->stamp;
    }
}

Stamp stamp_from_inputs(Node *node) {
    Node *refined = node_refined(node);
    if (refined) return stamp_given(node_test(node), refined, refined->stamp);
    if (node->op == IR_LOAD && node->access.alias == alias_of_elements('L'))
        return stamp_of_class(node->inputs[0]->stamp.type->component, false);
    if (node->type != TYPE_INT || !op_has(node->op, PURE)) return node->stamp;
    node->stamp = stamp_of_letter('I');
    return stamp_of_arithmetic(node);
}
