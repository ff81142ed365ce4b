/* Replaces the range checks of an index that moves with a loop's counter by checks of its two ends before the loop. */
#include "jit/fold.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define DEEPEST_SUM 4

typedef struct {
    Graph *g;
    const Loop *loop;
    Counter counter;
    Node *first, *last; /* The counter's first value and a bound on its last, as longs; made on demand. */
} Hoister;

static Node *before_loop(Hoister *h, Node *node) {
    Node *folded = fold(h->g, node);
    if (folded == node) block_append(h->g, loop_preheader(h->loop), node);
    return folded;
}

static Node *widen(Hoister *h, Node *value) {
    return before_loop(h, NODE(h->g, IR_CONVERT, TYPE_LONG, node_current(value)));
}
static Node *long_constant(Hoister *h, int64_t value) { return constant(h->g, TYPE_LONG, value); }
static Node *plus(Hoister *h, Node *a, int64_t b) {
    return before_loop(h, NODE(h->g, IR_ADD, TYPE_LONG, a, long_constant(h, b)));
}

static void require_less(Hoister *h, Node *a, Node *b) {
    loop_require(h->g, h->loop, (Test){TEST_LT, false, a, b}, TRAP_LOOP_RANGE);
}

/* 1 if the value rises with the counter, -1 if it falls, and 0 if it is not a linear function of it. */
static int direction_of(const Hoister *h, Node *value, int depth) {
    value = node_origin(value);
    if (value == h->counter.phi) return 1;
    if (depth == DEEPEST_SUM || value->input_count != 2) return 0;
    Node *a = node_origin(value->inputs[0]), *b = node_origin(value->inputs[1]);
    if (value->op == IR_ADD || value->op == IR_SUB) {
        if (loop_is_invariant(h->loop, b)) return direction_of(h, a, depth + 1);
        return loop_is_invariant(h->loop, a) ? direction_of(h, b, depth + 1) * (value->op == IR_SUB ? -1 : 1) : 0;
    }
    bool is_small_scale = is_constant(b) && b->bits > 0 && b->bits <= (value->op == IR_SHL ? 6 : 64);
    return (value->op == IR_SHL || value->op == IR_MUL) && is_small_scale ? direction_of(h, a, depth + 1) : 0;
}

/* The index for one value of the counter, in arithmetic that cannot wrap. If the result is within the array's
 * bounds, the program's own int arithmetic gives the same. */
static Node *evaluate(Hoister *h, Node *value, Node *count) {
    value = node_origin(value);
    if (value == h->counter.phi) return count;
    if (loop_is_invariant(h->loop, value)) return widen(h, value);
    Node *b = value->op == IR_SHL ? node_origin(value->inputs[1]) : evaluate(h, value->inputs[1], count);
    return before_loop(h, NODE(h->g, value->op, TYPE_LONG, evaluate(h, value->inputs[0], count), b));
}

static void bound_counter(Hoister *h) {
    const Counter *counter = &h->counter;
    int sign = counter->step > 0 ? 1 : -1;
    h->first = widen(h, counter->phi->inputs[0]);
    h->last = plus(h, widen(h, node_origin(counter->limit)), counter->is_inclusive ? 0 : -sign);
    if (counter_cannot_wrap(counter)) return;
    if (sign > 0)
        require_less(h, h->last, long_constant(h, (int64_t)INT32_MAX + 1 - counter->step));
    else
        require_less(h, long_constant(h, (int64_t)INT32_MIN - 1 - counter->step), h->last);
}

/* With a larger step, the counter may stop short of its bound. Only powers of two are worth the exact value. */
static void tighten_last(Hoister *h) {
    int64_t stride = h->counter.step > 0 ? h->counter.step : -(int64_t)h->counter.step;
    if (stride == 1) return;
    Op toward = h->counter.step > 0 ? IR_ADD : IR_SUB;
    Node *span = before_loop(h, toward == IR_ADD ? NODE(h->g, IR_SUB, TYPE_LONG, h->last, h->first)
                                                 : NODE(h->g, IR_SUB, TYPE_LONG, h->first, h->last));
    Node *whole = before_loop(h, NODE(h->g, IR_AND, TYPE_LONG, span, long_constant(h, -(stride & -stride))));
    h->last = before_loop(h, NODE(h->g, toward, TYPE_LONG, h->first, whole));
}

static void hoist_check(Hoister *h, Node *guard) {
    Node *index = guard->inputs[0], *length = node_origin(guard->inputs[1]);
    int direction = loop_is_invariant(h->loop, length) ? direction_of(h, index, 0) : 0;
    if (!direction) return;
    if (!h->first) {
        bound_counter(h);
        tighten_last(h);
    }
    bool rises = (direction > 0) == (h->counter.step > 0);
    require_less(h, long_constant(h, -1), evaluate(h, index, rises ? h->first : h->last));
    require_less(h, evaluate(h, index, rises ? h->last : h->first), widen(h, length));
    guard->op = IR_REFINE;
    guard->inputs[0] = guard->inputs[2];
    guard->input_count = 1;
    guard->state = NULL;
}

static void hoist_for_counter(Hoister *h) {
    FOR_EACH (block, h->loop->blocks) {
        if (!block_dominates(h->counter.inside, block) || !loop_often_runs(h->loop, block)) continue;
        FOR_EACH (node, block->nodes)
            if (node->op == IR_GUARD && node->test == TEST_BELOW && !node->negated && node->type == TYPE_INT)
                hoist_check(h, node);
    }
}

void hoist_range_checks(Graph *g) {
    FOR_EACH (loop, g->loops) {
        /* The checks before the loop cost as much as a few turns' worth. */
        if (!loop_may_speculate(loop, TRAP_LOOP_RANGE) || loop->header->frequency < 4 * loop_preheader(loop)->frequency)
            continue;
        FOR_EACH (phi, loop->header->phis) {
            Hoister h = {.g = g, .loop = loop};
            if (phi->type == TYPE_INT && loop_find_counter(loop, phi, &h.counter) &&
                loop_is_invariant(loop, node_origin(h.counter.limit)))
                hoist_for_counter(&h);
        }
    }
}
