/* Replaces a check of a value that moves with a loop's counters by checks of its two ends before the loop. That covers
 * the indices of arrays, the bounds that library code tests itself, overflow, and the alignment of addresses.
 *
 * The ends are computed as longs that cannot overflow. The program's own arithmetic agrees with them in its low bits,
 * so it gives the same value wherever that fits in its type. */
#include "jit/fold.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define LEAST_TRIPS 4 /* The checks before the loop cost as much as a few turns' worth. */
#define DEEPEST_OPERATION 8
#define LARGEST_SIZE 0x1.8p62
#define LARGEST_INVARIANT ((int64_t)1 << 48) /* Above every address. */

/* All that a value can be in the loop. */
typedef struct {
    Node *low, *high; /* NULL if it is not known. */
    double size;      /* A bound on the magnitude of both. */
    int direction;    /* 1 if it rises from turn to turn, -1 if it falls, 0 if it stays. */
    bool is_exact;    /* The program's value is known not to have wrapped. */
} Span;

typedef struct {
    Graph *g;
    const Loop *loop;
    Counter counter;
    Node *stride;       /* What is added to the counter, if that is no constant. Its `step` is then 1. */
    bool is_inside;     /* The current check comes after the counter's test. */
    VECTOR(Test) needs; /* What must hold before the loop for the current check to go. */
} Hoister;

static Node *before_loop(Hoister *h, Op op, Node *a, Node *b) {
    return block_add_folded(h->g, loop_preheader(h->loop), NODE(h->g, op, a->type, a, b));
}
static Node *widen(Hoister *h, Node *value) { return block_convert(h->g, loop_preheader(h->loop), TYPE_LONG, value); }
static Node *number(Hoister *h, int64_t value) { return constant(h->g, TYPE_LONG, value); }

static void need(Hoister *h, Test test) { VECTOR_PUSH_IN(h->g->arena, &h->needs, test); }
static void need_at_most(Hoister *h, Node *a, Node *b) { need(h, (Test){TEST_LT, true, b, a}); }

static double size_of(const Node *value) { return MAX(-(double)range_of(value).min, (double)range_of(value).max); }

static Span span_of_invariant(Hoister *h, Node *value) {
    value = widen(h, value);
    if (is_constant(value) || size_of(value) <= (double)LARGEST_INVARIANT)
        return (Span){value, value, size_of(value), 0, true};
    need(h, (Test){TEST_BELOW, false, before_loop(h, IR_ADD, value, number(h, LARGEST_INVARIANT)),
                   number(h, 2 * LARGEST_INVARIANT)});
    return (Span){value, value, (double)LARGEST_INVARIANT, 0, true};
}

static Span moving(Node *first, Node *last, double size, int direction) {
    return (Span){direction > 0 ? first : last, direction > 0 ? last : first, size, direction, false};
}

/* The invariant that every back edge adds to the phi, or NULL. */
static Node *stride_of(const Hoister *h, Node *phi) {
    if (phi_step(phi)) return constant(h->g, phi->type, phi_step(phi));
    const Node *next = node_origin(phi->inputs[1]);
    if (phi->type != TYPE_INT || phi->input_count != 2 || next->op != IR_ADD) return NULL;
    for (int i = 0; i < 2; i++)
        if (node_origin(next->inputs[i]) == phi) return loop_invariant_form(h->loop, next->inputs[!i]);
    return NULL;
}

/* The furthest that the counter can be while it passes its test. */
static Node *counter_bound(Hoister *h) {
    const Counter *counter = &h->counter;
    Node *limit = widen(h, counter->limit);
    return counter->is_inclusive ? limit : before_loop(h, IR_ADD, limit, number(h, counter->step > 0 ? -1 : 1));
}

/* The number, from 0, of the last turn that passes the counter's test, or of the one that fails it. */
static Node *last_turn(Hoister *h, bool passes) {
    int64_t step = h->counter.step, length = step > 0 ? step : -step;
    Node *first = widen(h, h->counter.phi->inputs[0]), *bound = counter_bound(h);
    Node *turn = step > 0 ? before_loop(h, IR_SUB, bound, first) : before_loop(h, IR_SUB, first, bound);
    if (!passes) turn = before_loop(h, IR_ADD, turn, number(h, length));
    turn = length & (length - 1) ? before_loop(h, IR_DIV, turn, number(h, length))
                                 : before_loop(h, IR_SHR, turn, constant_int(h->g, __builtin_ctzll((uint64_t)length)));
    if (passes) return turn;
    Test is_negative = {TEST_LT, false, turn, number(h, 0)};
    return block_add_folded(h->g, loop_preheader(h->loop),
                            node_with_test(h->g, IR_SELECT, TYPE_LONG, is_negative, number(h, 0), turn));
}

static Span span_until(Hoister *h, Node *phi, Node *turn) {
    Node *stride = stride_of(h, phi);
    if (!stride) return (Span){0};
    Span start = span_of_invariant(h, phi->inputs[0]);
    if (!is_constant(stride)) need_at_most(h, constant_int(h->g, 0), stride);
    double turns = size_of(h->counter.phi->inputs[0]) + 0x1p31 + 2;
    Node *last = before_loop(h, IR_ADD, start.low, before_loop(h, IR_MUL, turn, widen(h, stride)));
    return moving(start.low, last, start.size + turns * size_of(stride),
                  is_constant(stride) && stride->bits < 0 ? -1 : 1);
}

static void need_no_wrap(Hoister *h, Node *phi) {
    Span span = span_until(h, phi, last_turn(h, false));
    if (span.direction > 0)
        need_at_most(h, span.high, number(h, INT32_MAX));
    else
        need_at_most(h, number(h, INT32_MIN), span.low);
}

static Span span_of_phi(Hoister *h, Node *phi) {
    const Counter *counter = &h->counter;
    if (h->stride) {
        if (phi != counter->phi || !h->is_inside) return (Span){0};
        need(h, (Test){TEST_LT, false, constant_int(h->g, 0), h->stride});
        need_at_most(h, before_loop(h, IR_ADD, counter_bound(h), widen(h, h->stride)), number(h, INT32_MAX));
    } else if (!counter_cannot_wrap(counter)) {
        need_no_wrap(h, counter->phi);
    }
    if (phi != counter->phi) return span_until(h, phi, last_turn(h, h->is_inside));
    bool reaches_bound = h->is_inside && (counter->step == 1 || counter->step == -1);
    Span span = reaches_bound ? moving(widen(h, phi->inputs[0]), counter_bound(h), 0, counter->step)
                              : span_until(h, phi, last_turn(h, h->is_inside));
    span.size = 0x1p31 + (reaches_bound ? 1 : 2.0 * size_of(number(h, counter->step)));
    span.is_exact = true;
    return span;
}

static Span span_of(Hoister *h, Node *value, int depth);

/* For an operation that looks at the high bits too. */
static Span exact_span_of(Hoister *h, Node *value, int depth) {
    Span span = span_of(h, value, depth);
    if (!span.low || span.is_exact || value->type == TYPE_LONG) return span;
    need_at_most(h, number(h, INT32_MIN), span.low);
    need_at_most(h, span.high, number(h, INT32_MAX));
    return span;
}

static Span negated(Hoister *h, Span a) {
    if (!a.low) return a;
    return (Span){before_loop(h, IR_SUB, number(h, 0), a.high), before_loop(h, IR_SUB, number(h, 0), a.low), a.size,
                  -a.direction, false};
}

/* If one rises and the other falls, the ends would be so far apart that the check would fail for nothing. */
static Span sum(Hoister *h, Span a, Span b) {
    if (!a.low || !b.low || a.direction * b.direction < 0) return (Span){0};
    return (Span){before_loop(h, IR_ADD, a.low, b.low), before_loop(h, IR_ADD, a.high, b.high), a.size + b.size,
                  a.direction ?: b.direction, false};
}

/* For an operation that never falls as its first operand rises. */
static Span applied(Hoister *h, Op op, Span a, Node *operand, double factor) {
    if (!a.low) return a;
    return (Span){before_loop(h, op, a.low, operand), before_loop(h, op, a.high, operand), a.size * factor, a.direction,
                  false};
}

static Span product(Hoister *h, Span a, Span b) {
    if (!a.low || !b.low || (a.direction && b.direction)) return (Span){0};
    if (b.direction) return product(h, b, a);
    if (is_constant(b.low) && b.low->bits < 0) return applied(h, IR_MUL, negated(h, a), negated(h, b).low, b.size);
    need_at_most(h, number(h, 0), b.low);
    return applied(h, IR_MUL, a, b.low, b.size);
}

static Span span_of_operation(Hoister *h, Node *value, int depth) {
    Node *a = value->inputs[0], *b = value->input_count > 1 ? node_origin(value->inputs[1]) : NULL;
    int count = b && is_constant(b) ? (int)(b->bits & (value->type == TYPE_INT ? 31 : 63)) : -1;
    switch (value->op) {
    case IR_ADD: return sum(h, span_of(h, a, depth), span_of(h, b, depth));
    case IR_SUB: return sum(h, span_of(h, a, depth), negated(h, span_of(h, b, depth)));
    case IR_NEG: return negated(h, span_of(h, a, depth));
    case IR_MUL: return product(h, span_of(h, a, depth), span_of(h, b, depth));
    case IR_SHL:
        if (count < 0) return (Span){0};
        return applied(h, IR_SHL, span_of(h, a, depth), constant_int(h->g, count), (double)((uint64_t)1 << count));
    case IR_USHR:
    case IR_SHR: {
        Span shifted = count < 0 ? (Span){0} : exact_span_of(h, a, depth);
        if (shifted.low && value->op == IR_USHR) need_at_most(h, number(h, 0), shifted.low);
        return applied(h, IR_SHR, shifted, constant_int(h->g, count), 1);
    }
    case IR_DIV:
        if (!is_constant(b) || b->bits <= 0) return (Span){0};
        return applied(h, IR_DIV, exact_span_of(h, a, depth), number(h, b->bits), 1);
    case IR_CONVERT: {
        if (type_is_float(a->type)) return (Span){0};
        Span converted = exact_span_of(h, a, depth);
        converted.is_exact = false;
        return converted;
    }
    default: return (Span){0};
    }
}

static Span span_of(Hoister *h, Node *value, int depth) {
    Node *invariant = loop_invariant_form(h->loop, value);
    if (invariant) return span_of_invariant(h, invariant);
    value = node_origin(value);
    Span span = {0};
    if (value->op == IR_PHI && value->block == h->loop->header)
        span = span_of_phi(h, value);
    else if (depth < DEEPEST_OPERATION && op_has(value->op, PURE) && value->input_count)
        span = span_of_operation(h, value, depth + 1);
    return span.size <= LARGEST_SIZE ? span : (Span){0};
}

static bool bound_index(Hoister *h, Test test) {
    Node *length = test.negated ? NULL : loop_invariant_form(h->loop, test.b);
    Span index = length ? span_of(h, test.a, 0) : (Span){0};
    if (!index.direction) return false;
    need_at_most(h, number(h, 0), index.low);
    need(h, (Test){TEST_LT, false, index.high, widen(h, length)});
    return true;
}

static bool bound_comparison(Hoister *h, Test test) {
    Node *a = loop_invariant_form(h->loop, test.a), *b = loop_invariant_form(h->loop, test.b);
    Span span = !a != !b ? exact_span_of(h, a ? test.b : test.a, 0) : (Span){0};
    if (!span.direction) return false;
    Node *worst = !a != test.negated ? span.high : span.low;
    need(h, (Test){TEST_LT, test.negated, a ? widen(h, a) : worst, b ? widen(h, b) : worst});
    return true;
}

/* An invariant that has the same low bits as the value, as far as `mask` covers them, or NULL. */
static Node *low_bits_of(Hoister *h, Node *value, int64_t mask, int depth) {
    if (!mask) return constant(h->g, value->type, 0);
    Node *invariant = loop_invariant_form(h->loop, value);
    if (invariant || depth == DEEPEST_OPERATION) return invariant;
    value = node_origin(value);
    if (value->op == IR_PHI && value->block == h->loop->header)
        return phi_step(value) && !(phi_step(value) & mask) ? value->inputs[0] : NULL;
    if (value->op == IR_CONVERT && !type_is_float(value->inputs[0]->type)) {
        Node *bits = low_bits_of(h, value->inputs[0], mask, depth + 1);
        return bits ? block_convert(h->g, loop_preheader(h->loop), value->type, bits) : NULL;
    }
    bool scales = (value->op == IR_SHL || value->op == IR_MUL) && is_constant(value->inputs[1]);
    if (!scales && value->op != IR_ADD && value->op != IR_SUB && value->op != IR_OR) return NULL;
    Node *b = low_bits_of(h, value->inputs[1], mask, depth + 1);
    if (scales && value->op == IR_SHL) mask >>= b->bits & (value->type == TYPE_INT ? 31 : 63);
    if (scales && value->op == IR_MUL && b->bits) mask >>= __builtin_ctzll((uint64_t)b->bits);
    Node *a = b ? low_bits_of(h, value->inputs[0], mask, depth + 1) : NULL;
    return a ? before_loop(h, value->op, a, b) : NULL;
}

static bool check_alignment(Hoister *h, Test test) {
    const Node *masked = node_origin(test.a);
    if (masked->op != IR_AND || !is_constant(masked->inputs[1]) || !is_constant(test.b)) return false;
    int64_t mask = masked->inputs[1]->bits;
    Node *bits =
        mask > 0 && mask <= UINT16_MAX && !(mask & (mask + 1)) ? low_bits_of(h, masked->inputs[0], mask, 0) : NULL;
    if (bits) need(h, (Test){TEST_EQ, test.negated, before_loop(h, IR_AND, bits, masked->inputs[1]), test.b});
    return bits;
}

static bool meet_needs(Hoister *h, TrapReason reason) {
    FOR_EACH (needed, h->needs)
        if (fold_test(h->g, &needed) == OUTCOME_FALSE) return false;
    FOR_EACH (needed, h->needs) loop_require(h->g, h->loop, needed, reason);
    return true;
}

/* The check is of the operands as the program has them, so those must not have wrapped either. */
static void hoist_overflow_check(Hoister *h, Node *node, TrapReason reason) {
    Node *plain = node_copy(h->g, node);
    plain->block = node->block;
    drop_overflow_check(plain);
    h->needs.count = 0;
    if (!exact_span_of(h, plain, 0).direction) return;
    for (uint32_t i = 0; i < node->input_count; i++) exact_span_of(h, node->inputs[i], 0);
    if (meet_needs(h, reason)) drop_overflow_check(node);
}

static void hoist_check(Hoister *h, Node *guard, TrapReason reason) {
    Test test = node_test(guard);
    if (test.a->type != TYPE_INT && test.a->type != TYPE_LONG) return;
    h->needs.count = 0;
    bool can_go = test.kind == TEST_BELOW ? bound_index(h, test)
                  : test.kind == TEST_LT  ? bound_comparison(h, test)
                                          : test.kind == TEST_EQ && check_alignment(h, test);
    if (!can_go || !meet_needs(h, reason)) return;
    if (guard->type)
        guard_to_refinement(guard);
    else
        guard->replacement = test.a; /* Nothing uses it. */
}

static bool find_counter(Hoister *h, Node *phi) {
    Node *stride = phi->type == TYPE_INT ? stride_of(h, phi) : NULL;
    if (!stride) return false;
    h->stride = is_constant(stride) ? NULL : stride;
    h->counter = (Counter){.phi = phi, .step = h->stride ? 1 : (int32_t)stride->bits};
    if (!h->counter.step || !loop_find_limit(h->loop, &h->counter)) return false;
    h->counter.limit = loop_invariant_form(h->loop, h->counter.limit);
    return h->counter.limit;
}

static void hoist_for_counter(Hoister *h) {
    FOR_EACH (block, h->loop->blocks) {
        TrapReason reason = loop_always_runs(h->loop, block) ? TRAP_LOOP_RANGE : TRAP_LOOP_BRANCH;
        if (!loop_often_runs(h->loop, block) || !loop_may_speculate(h->loop, reason)) continue;
        h->is_inside = block_dominates(h->counter.inside, block);
        FOR_EACH (node, block->nodes) {
            if (node->op == IR_CHECKED) hoist_overflow_check(h, node, reason);
            if (node->op == IR_GUARD && !node->replacement) hoist_check(h, node, reason);
        }
    }
}

void hoist_range_checks(Graph *g) {
    FOR_EACH (loop, g->loops) {
        if (!loop_has_trips(loop, LEAST_TRIPS)) continue;
        FOR_EACH (phi, loop->header->phis) {
            Hoister h = {.g = g, .loop = loop};
            if (find_counter(&h, phi)) hoist_for_counter(&h);
        }
    }
    if (g->loops.count) graph_resolve(g);
}
