/* Brings counted loops into one form, so that the later passes need know no other: an int that cannot wrap is tested
 * by `i < limit`, or by `limit < i` if it counts down. These become that form, with guards before the loop:
 *
 *   i <= n      i != n      i + 3 < n      ++i < n      i < aLong      i++ < j--
 *
 * So does a counter that is itself a long, if it serves as an index. */
#include "jit/fold.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define LEAST_TRIPS 3
#define LEAST_TRIPS_TO_MEET 8
#define LARGEST_CONSTANT (1 << 24)

/* The loop goes on while `phi + offset`, perhaps widened, has this relation to the limit. */
typedef enum { SHORT_OF, AT_MOST_AT, NOT_AT } Relation;

typedef struct {
    Graph *g;
    const Loop *loop;
    Node *phi, *limit, *branch;
    int32_t step;
    int64_t offset;
    Relation relation;
    bool stays_if_true;
} Exit;

static bool is_small(int64_t value) { return value > -LARGEST_CONSTANT && value < LARGEST_CONSTANT; }

static bool find_phi(Exit *e, Node *value) {
    if (value->type != TYPE_INT && value->type != TYPE_LONG) return false;
    Node *count = without_addend(value, &e->offset);
    if (count && count->op == IR_CONVERT && count->inputs[0]->type == TYPE_INT)
        count = e->offset ? node_origin(count->inputs[0]) : without_addend(count->inputs[0], &e->offset);
    if (!count || !is_small(e->offset)) return false;
    e->phi = count;
    e->step = count->op == IR_PHI && count->block == e->loop->header ? phi_step(count) : 0;
    return e->step && is_small(e->step);
}

static bool parse_test(Exit *e, Test stays) {
    if (stays.kind != TEST_LT && (stays.kind != TEST_EQ || !stays.negated)) return false;
    bool phi_is_first = find_phi(e, stays.a) && loop_invariant_form(e->loop, stays.b);
    if (!phi_is_first && !(find_phi(e, stays.b) && loop_invariant_form(e->loop, stays.a))) return false;
    e->limit = loop_invariant_form(e->loop, phi_is_first ? stays.b : stays.a);
    e->relation = stays.kind == TEST_EQ ? NOT_AT : stays.negated ? AT_MOST_AT : SHORT_OF;
    return e->relation == NOT_AT || phi_is_first == ((e->step > 0) != stays.negated);
}

static bool find_exit(Exit *e) {
    FOR_EACH (block, e->loop->blocks) {
        if (block->loop != e->loop || block->end->op != IR_IF) continue;
        e->branch = block->end;
        e->stays_if_true = loop_contains(e->loop, block->successors.items[0]);
        if (e->stays_if_true == loop_contains(e->loop, block->successors.items[1])) continue;
        Test test = node_test(e->branch);
        if (loop_always_runs(e->loop, block) && parse_test(e, e->stays_if_true ? test : test_not(test))) return true;
    }
    return false;
}

/* Only an index gains from being an int. */
static bool has_indexed_access(const Loop *loop) {
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes)
            if (node_is_access(node) && !loop_is_invariant(loop, node->inputs[1])) return true;
    return false;
}

static bool may_be_within(Node *value, Range range) {
    return range_of(value).max >= range.min && range_of(value).min <= range.max;
}

/* Returns it as an int that is known to be in the range. */
static Node *require_within(const Exit *e, Node *value, Range range) {
    Graph *g = e->g;
    Block *preheader = loop_preheader(e->loop);
    Range known = range_of(value);
    if (known.min < range.min)
        loop_require(g, e->loop, (Test){TEST_LT, true, value, constant(g, value->type, range.min)}, TRAP_LOOP_COUNTER);
    if (known.max > range.max)
        loop_require(g, e->loop, (Test){TEST_LT, true, constant(g, value->type, range.max), value}, TRAP_LOOP_COUNTER);
    value = block_convert(g, preheader, TYPE_INT, value);
    if (value->stamp.min >= range.min && value->stamp.max <= range.max) return value;
    Node *refined = NODE(g, IR_REFINE, TYPE_INT, value);
    refined->stamp = stamp_intersection(TYPE_INT, value->stamp, stamp_range(range.min, range.max));
    block_append(g, preheader, refined);
    return refined;
}

/* A counter that stops only at its limit must not start beyond it, nor step over it. */
static void require_meeting(const Exit *e, Node *start, Node *limit) {
    Graph *g = e->g;
    Block *preheader = loop_preheader(e->loop);
    loop_require(g, e->loop, test_not(test_is_short_of(e->step, limit, start)), TRAP_LOOP_COUNTER);
    if (e->step == 1 || e->step == -1) return;
    Node *distance = block_add_folded(g, preheader,
                                      NODE(g, IR_SUB, TYPE_LONG, block_convert(g, preheader, TYPE_LONG, limit),
                                           block_convert(g, preheader, TYPE_LONG, start)));
    Node *rest = block_add_folded(g, preheader, NODE(g, IR_REM, TYPE_LONG, distance, constant(g, TYPE_LONG, e->step)));
    loop_require(g, e->loop, (Test){TEST_EQ, false, rest, constant(g, TYPE_LONG, 0)}, TRAP_LOOP_COUNTER);
}

static Node *twin_for_counter(void *context, Node *value) {
    Node *const *counter_and_twin = context;
    return node_origin(value) == counter_and_twin[0] ? counter_and_twin[1] : value;
}

/* The poll comes before any node that could widen the int, so its state gets a phi of its own. */
static Node *narrow_counter(const Exit *e, Node *start) {
    Graph *g = e->g;
    Block *header = e->loop->header;
    Node *narrow = NODE(g, IR_PHI, TYPE_INT, start);
    Node *twin = NODE(g, IR_PHI, TYPE_LONG, e->phi->inputs[0]);
    for (uint32_t i = 1; i < header->predecessors.count; i++) {
        node_add_input(g, narrow, block_add_constant(g, header->predecessors.items[i], narrow, e->step));
        node_add_input(g, twin, block_add_constant(g, header->predecessors.items[i], twin, e->step));
    }
    block_add_phi(g, header, narrow);
    block_add_phi(g, header, twin);
    Node *poll = block_poll(header);
    poll->state = state_map(g, poll->state, twin_for_counter, (Node *[]){e->phi, twin});
    Nodes nodes = header->nodes;
    header->nodes = (Nodes){0};
    FOR_EACH (node, nodes) {
        block_append(g, header, node);
        if (node == poll) e->phi->replacement = block_convert(g, header, TYPE_LONG, narrow);
    }
    return narrow;
}

static bool normalize(Exit *e) {
    int sign = e->step > 0 ? 1 : -1;
    int64_t shift = (e->relation == AT_MOST_AT ? sign : 0) - e->offset; /* From the old limit to the new. */
    /* Neither the counter nor its sum with the offset may wrap, from the start to the first value past the limit. */
    Range counts = {INT32_MIN - MIN(e->offset, 0), INT32_MAX - MAX(e->offset, 0)};
    Range limits = {MAX(counts.min - MIN(e->step - sign, 0) - shift, INT32_MIN),
                    MIN(counts.max - MAX(e->step - sign, 0) - shift, INT32_MAX)};
    bool is_plain = e->relation == SHORT_OF && !e->offset && e->limit->type == TYPE_INT;
    if (is_plain && e->limit->stamp.min >= limits.min && e->limit->stamp.max <= limits.max) return false;
    if (!may_be_within(e->phi->inputs[0], counts) || !may_be_within(e->limit, limits)) return false;
    if (e->phi->type == TYPE_LONG && !has_indexed_access(e->loop)) return false;

    Node *start = require_within(e, e->phi->inputs[0], counts);
    Node *limit = block_add_constant(e->g, loop_preheader(e->loop), require_within(e, e->limit, limits), shift);
    if (e->relation == NOT_AT) require_meeting(e, start, limit);
    Test stays = test_is_short_of(e->step, e->phi->type == TYPE_LONG ? narrow_counter(e, start) : e->phi, limit);
    node_set_test(e->branch, e->stays_if_true ? stays : test_not(stays));
    return true;
}

/* Two counters that come towards each other meet at a place that is known before the loop. */
static bool fix_meeting_place(Graph *g, const Loop *loop) {
    Counter counter;
    FOR_EACH (phi, loop->header->phis) {
        if (phi->type != TYPE_INT || !loop_find_counter(loop, phi, &counter) || counter.step < 0) continue;
        Node *other = node_origin(counter.limit);
        int64_t other_step = other->op == IR_PHI && other->block == loop->header ? phi_step(other) : 0;
        if (other_step >= 0 || !is_small(other_step) || !is_small(counter.step)) continue;

        /* Their distance fits in an int, and neither can wrap in its last step. */
        Exit e = {.g = g, .loop = loop};
        Range half = {-LARGEST_CONSTANT, 1 << 30};
        if (!may_be_within(phi->inputs[0], half) || !may_be_within(other->inputs[0], half)) return false;
        Block *preheader = loop_preheader(loop);
        Node *start = require_within(&e, phi->inputs[0], half), *end = require_within(&e, other->inputs[0], half);
        int32_t closing = counter.step - (int32_t)other_step;
        Node *distance = block_add_folded(g, preheader, NODE(g, IR_SUB, TYPE_INT, end, start));
        Node *rounded_up = block_add_constant(g, preheader, distance, closing - !counter.is_inclusive);
        Node *turns = block_add_folded(g, preheader, NODE(g, IR_DIV, TYPE_INT, rounded_up, constant_int(g, closing)));
        Node *way = block_add_folded(g, preheader, NODE(g, IR_MUL, TYPE_INT, turns, constant_int(g, counter.step)));
        Test stays = {TEST_LT, false, phi, block_add_folded(g, preheader, NODE(g, IR_ADD, TYPE_INT, start, way))};
        const Block *source = counter.inside->dominator;
        node_set_test(source->end, source->successors.items[0] == counter.inside ? stays : test_not(stays));
        return true;
    }
    return false;
}

void normalize_counters(Graph *g) {
    bool has_changed = false;
    FOR_EACH (loop, g->loops) {
        Exit e = {.g = g, .loop = loop};
        if (loop->header->is_cold || !loop_has_trips(loop, LEAST_TRIPS) || !loop_may_speculate(loop, TRAP_LOOP_COUNTER))
            continue;
        if (!find_exit(&e)) {
            has_changed |= loop_has_trips(loop, LEAST_TRIPS_TO_MEET) && fix_meeting_place(g, loop);
            continue;
        }
        has_changed |= normalize(&e);
        if (e.phi->replacement) graph_resolve(g);
    }
    if (has_changed) number_values(g);
}
