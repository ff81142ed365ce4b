/* Deciding tests, and learning from them. */
#include "jit/fold.h"
#include "model/well_known.h"

static Outcome either(bool is_true, bool is_false) {
    return is_true ? OUTCOME_TRUE : is_false ? OUTCOME_FALSE : OUTCOME_UNKNOWN;
}

static Outcome compare_ranges(TestKind kind, Range a, Range b) {
    bool are_constants = a.min == a.max && b.min == b.max;
    if (kind == TEST_EQ) return either(are_constants && a.min == b.min, a.max < b.min || a.min > b.max);
    if (kind == TEST_LT) return either(a.max < b.min, a.min >= b.max);
    if (are_constants) return (uint64_t)a.min < (uint64_t)b.min;
    if (b.min < 0) return OUTCOME_UNKNOWN;
    return either(a.min >= 0 && a.max < b.min, a.max < 0 || a.min >= b.max || !b.max);
}

/* No object is of both `type` and what the stamp says. */
static bool excludes(Stamp stamp, const Class *type) {
    if (!stamp.type || class_is_subtype(stamp.type, type)) return false;
    if (stamp.exact) return true;
    if (class_is_subtype(type, stamp.type)) return false;
    return !class_is_interface(class_element(type)) && !class_is_interface(class_element(stamp.type));
}

static Outcome compare_references(Node *a, Node *b, Stamp a_stamp, Stamp b_stamp) {
    if (is_constant(b)) return either(false, a_stamp.non_null);
    a = node_origin(a);
    b = node_origin(b);
    bool are_distinct = (a->op == IR_OBJECT || a->op == IR_NEW) && (b->op == IR_OBJECT || b->op == IR_NEW);
    bool differ_in_class = (a_stamp.non_null || b_stamp.non_null) && b_stamp.type && excludes(a_stamp, b_stamp.type);
    return either(false, are_distinct || differ_in_class);
}

static Outcome test_class(TestKind kind, const Node *object, Stamp stamp, const Class *type) {
    if (is_constant(object)) return kind == TEST_CASTABLE;
    if (!type) return OUTCOME_UNKNOWN;
    if (kind == TEST_EXACT)
        return either(stamp.exact && stamp.type == type,
                      stamp.type && (stamp.exact || !class_is_subtype(type, stamp.type)));
    bool fits = type == known.Object || (stamp.type && class_is_subtype(stamp.type, type));
    if (kind == TEST_CASTABLE) return either(fits, stamp.non_null && excludes(stamp, type));
    return either(fits && stamp.non_null, excludes(stamp, type));
}

static Outcome plain_outcome(Test test, Stamp a, Stamp b) {
    switch (test.kind) {
    case TEST_EXACT ... TEST_CASTABLE: return test_class(test.kind, test.a, a, node_address(test.b));
    case TEST_READY: /* The front end adds it only for a class that was not initialized. */
    case TEST_COUNTDOWN: return OUTCOME_UNKNOWN;
    default: break;
    }
    if (type_is_float(test.a->type)) return OUTCOME_UNKNOWN;
    if (node_same_value(test.a, test.b)) return test.kind == TEST_EQ;
    if (test.a->type == TYPE_REF) return compare_references(test.a, test.b, a, b);
    if (test.a->type == TYPE_LONG) return compare_ranges(test.kind, range_of(test.a), range_of(test.b));
    return compare_ranges(test.kind, (Range){a.min, a.max}, (Range){b.min, b.max});
}

Outcome test_outcome_for(Test test, Stamp a, Stamp b) {
    Outcome outcome = plain_outcome(test, a, b);
    return outcome == OUTCOME_UNKNOWN ? outcome : outcome != test.negated;
}

/* The outcome if `value` stood for the operand `node`; the other operand is a constant. */
static bool outcome_with(Test test, const Node *node, int64_t value) {
    int64_t a = test.a == node ? value : test.a->bits, b = test.a == node ? test.b->bits : value;
    return (test.kind == TEST_EQ ? a == b : test.kind == TEST_LT ? a < b : (uint64_t)a < (uint64_t)b) != test.negated;
}

/* A test of a three-way comparison's result becomes one of its operands, if a single test can say the same. */
static bool look_through_comparison(Test *test, const Node *compare) {
    bool less = outcome_with(*test, compare, -1), equal = outcome_with(*test, compare, 0);
    bool greater = outcome_with(*test, compare, 1);
    Node *a = node_current(compare->inputs[0]), *b = node_current(compare->inputs[1]);
    if (less == greater) {
        if (less == equal) return false;
        *test = (Test){TEST_EQ, !equal, a, b};
        return true;
    }
    /* An ordered test fails for NaN, so it must be the side that NaN does not take. Integers have no LE. */
    bool negated = type_is_float(a->type) ? (compare->bits < 0 ? less : greater) : equal;
    bool is_less = less != negated;
    *test = (Test){equal != negated ? TEST_LE : TEST_LT, negated, is_less ? a : b, is_less ? b : a};
    return true;
}

static bool look_through_selection(Test *test, const Node *select) {
    if (!is_constant(select->inputs[2]) || !is_constant(select->inputs[3])) return false;
    if (node_current(select->inputs[0])->is_fleeting ||
        (select->inputs[1] && node_current(select->inputs[1])->is_fleeting))
        return false;
    /* A class's address does not keep the class alive until the later test. */
    if (select->test > TEST_BELOW && !is_constant(select->inputs[1])) return false;
    bool if_true = outcome_with(*test, select, select->inputs[2]->bits);
    if (if_true == outcome_with(*test, select, select->inputs[3]->bits)) return false;
    *test = (Test){select->test, select->negated == if_true, node_current(select->inputs[0]),
                   node_current(select->inputs[1])};
    return true;
}

static bool is_widened(const Node *node) { return node->op == IR_CONVERT && node->inputs[0]->type == TYPE_INT; }

static Node *as_int(Graph *g, Node *wide) {
    if (is_widened(wide)) return node_current(wide->inputs[0]);
    return is_constant(wide) && wide->bits == (int32_t)wide->bits ? constant_int(g, (int32_t)wide->bits) : NULL;
}

/* The object whose mirror `node` loads, if it does. */
static Node *owner_of_mirror(const Node *node) {
    if (node->op != IR_LOAD || node->access.base_kind != BASE_ADDRESS) return NULL;
    const Node *slot = node_current(node->inputs[0]);
    bool is_mirror =
        slot->op == IR_LOAD && slot->access.base_kind == BASE_CLASS && slot->access.offset == offsetof(Class, mirror);
    return is_mirror ? node_current(slot->inputs[0]) : NULL;
}

static bool simplify_comparison(Graph *g, Test *test) {
    Node *a = test->a, *b = test->b;
    if (test->kind == TEST_EQ && op_has(a->op, FLOATS) && !is_constant(b) && a->op != b->op) {
        *test = (Test){TEST_EQ, test->negated, b, a};
        return true;
    }
    if (a->type == TYPE_LONG && (is_widened(a) || is_widened(b)) && as_int(g, a) && as_int(g, b)) {
        *test = (Test){test->kind, test->negated, as_int(g, a), as_int(g, b)};
        return true;
    }
    if (b->op == IR_OBJECT && b->object->mirror_of && owner_of_mirror(node_origin(a))) {
        *test =
            (Test){TEST_EXACT, test->negated, owner_of_mirror(node_origin(a)), constant_class(g, b->object->mirror_of)};
        return true;
    }
    if (test->kind == TEST_EQ && is_constant_equal(b, 0) && (a->op == IR_SUB || a->op == IR_XOR) &&
        !type_is_float(a->type)) {
        *test = (Test){TEST_EQ, test->negated, node_current(a->inputs[0]), node_current(a->inputs[1])};
        return true;
    }
    if (a->type != TYPE_INT || is_constant(a) == is_constant(b)) return false;
    Node *variable = is_constant(a) ? b : a;
    if (variable->op == IR_COMPARE) return look_through_comparison(test, variable);
    return variable->op == IR_SELECT && look_through_selection(test, variable);
}

static bool simplify_class_test(Graph *g, Test *test) {
    const Class *type = node_address(test->b);
    Stamp stamp = test->a->stamp;
    if (stamp.non_null && test->kind == TEST_CASTABLE) {
        test->kind = TEST_INSTANCE;
    } else if (stamp.non_null && type && class_is_exact(type)) {
        test->kind = TEST_EXACT;
    } else if (test->kind == TEST_INSTANCE && type &&
               (type == known.Object || (stamp.type && class_is_subtype(stamp.type, type)))) {
        *test = (Test){TEST_EQ, !test->negated, test->a, constant_null(g)};
    } else {
        return false;
    }
    return true;
}

Outcome fold_test(Graph *g, Test *test) {
    for (;;) {
        Outcome outcome = test_outcome_for(*test, test->a->stamp, test->b->stamp);
        if (outcome != OUTCOME_UNKNOWN) return outcome;
        bool is_class_test = test->kind == TEST_INSTANCE || test->kind == TEST_CASTABLE;
        if (!(test->kind <= TEST_BELOW ? simplify_comparison(g, test) : is_class_test && simplify_class_test(g, test)))
            return OUTCOME_UNKNOWN;
    }
}

static Stamp range_given(Test test, bool is_a, Stamp own, Stamp other) {
    int64_t min = INT32_MIN, max = INT32_MAX;
    if (test.kind == TEST_EQ && !test.negated) return other;
    if (test.kind == TEST_EQ) {
        if (other.min == other.max && own.min == other.min) min = (int64_t)own.min + 1;
        if (other.min == other.max && own.max == other.min) max = (int64_t)own.max - 1;
    } else if (test.kind == TEST_LT) {
        if (is_a != test.negated) max = (int64_t)other.max - !test.negated;
        if (is_a == test.negated) min = (int64_t)other.min + !test.negated;
    } else if (is_a != test.negated && other.min >= 0) {
        min = 0;
        max = (int64_t)other.max - !test.negated;
    }
    return min <= max ? stamp_range(min, max) : own;
}

static Stamp type_given(Test test, const Node *other) {
    if (test.kind == TEST_EQ && test.negated) return (Stamp){.non_null = is_constant(other)};
    if (test.kind == TEST_EQ) return other->stamp;
    if (test.negated) return (Stamp){.non_null = test.kind == TEST_CASTABLE};
    Stamp stamp = stamp_of_class(node_address(test.b), test.kind != TEST_CASTABLE);
    stamp.exact |= stamp.type && test.kind == TEST_EXACT;
    return stamp;
}

Stamp stamp_given(Test test, Node *value, Stamp stamp) {
    bool is_a = node_same_value(test.a, value);
    if (test.kind > TEST_CASTABLE || (!is_a && (test.kind > TEST_BELOW || !node_same_value(test.b, value))))
        return stamp;
    const Node *other = is_a ? test.b : test.a;
    if (value->type == TYPE_INT)
        return stamp_intersection(TYPE_INT, stamp, range_given(test, is_a, stamp, other->stamp));
    return value->type == TYPE_REF ? stamp_intersection(TYPE_REF, stamp, type_given(test, other)) : stamp;
}
