/* Loop unrolling and strip mining. In front of a small counted loop goes one that does several turns at a time, with
 * one test of the counter. It polls only between strips of a few thousand turns:
 *
 *   while (i < n - 3) {
 *       poll;
 *       end = min(n - 3, i + 4096);
 *       do { body(i); body(i + 1); body(i + 2); body(i + 3); i += 4; } while (i < end);
 *   }
 *   for (; i < n; i++) body(i);
 *
 * The original loop does the turns that are left, which are too few to need a poll. */
#include "jit/fold.h"
#include "jit/passes/cloner.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define LEAST_TRIPS 16
#define MOST_TURNS 4
#define MOST_NODES 96       /* In all the turns together. */
#define MOST_COLD_NODES 40  /* In one. */
#define TURNS_IN_STRIP 4096 /* So a thread reaches a safepoint within some microseconds. */
#define LARGEST_STEP 4096

typedef struct {
    Graph *g;
    Region *region;
    Counter counter;
    uint32_t counter_index; /* Among the phis. */
    int32_t *steps;         /* Of each phi. */
    int turns;
    Node **values; /* For the phis, as far as the code has been made. */
} Unroller;

/* 0 if the loop is better left alone. */
static int choose_turns(const Loop *loop) {
    uint32_t size = 0, cold_size = 0;
    FOR_EACH (block, loop->blocks) {
        *(block->is_cold ? &cold_size : &size) += block_size(block);
        if (block->end->op == IR_SWITCH) return 0;
    }
    if (cold_size > MOST_COLD_NODES) return 0;
    return size * MOST_TURNS <= MOST_NODES ? MOST_TURNS : size * 2 <= MOST_NODES ? 2 : 0;
}

/* Locks are no obstacle, as coarsen_locks joins those of the turns. */
static bool is_worth_unrolling(Unroller *u, const Loop *loop) {
    if (loop->has_inner || loop_is_slow_but_for_locks(loop) || !block_poll(loop->header) ||
        !loop_has_trips(loop, LEAST_TRIPS) || !loop_is_counted(loop, &u->counter))
        return false;
    u->turns = choose_turns(loop);
    return u->turns && u->counter.step >= -LARGEST_STEP && u->counter.step <= LARGEST_STEP;
}

/* While the counter is short of this, it is short of its limit for all the turns. One that could wrap keeps a step
 * further away, as its strip would otherwise never end. */
static Node *reduced_limit(const Unroller *u, Block *block) {
    Graph *g = u->g;
    Type type = u->counter.phi->type;
    int32_t span = (counter_cannot_wrap(&u->counter) ? u->turns - 1 : u->turns) * u->counter.step;
    Range all = range_of_type(type);
    Node *limit = u->counter.limit, *edge = constant(g, type, (span > 0 ? all.min : all.max) + span);
    limit = block_add_folded(g, block,
                             node_with_test(g, IR_SELECT, type, test_is_short_of(span, limit, edge), edge, limit));
    return block_add_constant(g, block, limit, -span);
}

/* The counter is short of the limit, so their distance is right as an unsigned number. */
static Node *end_of_strip(const Unroller *u, Block *block, Node *count, Node *limit) {
    Graph *g = u->g;
    bool rises = u->counter.step > 0;
    int64_t length = (int64_t)TURNS_IN_STRIP * u->counter.step;
    Node *left = block_add_folded(g, block, NODE(g, IR_SUB, count->type, rises ? limit : count, rises ? count : limit));
    Test is_last = {TEST_BELOW, false, left, constant(g, count->type, rises ? length : -length)};
    return block_add_folded(
        g, block,
        node_with_test(g, IR_SELECT, count->type, is_last, limit, block_add_constant(g, block, count, length)));
}

/* Each phi with a step is its first value plus a constant in each turn, so that the constant can fold into addresses.
 */
static Block *copy_turns(Unroller *u, Block *header) {
    Block *block = header;
    u->region->assumed = u->counter.inside;
    for (int turn = 1; turn <= u->turns; turn++) {
        block = region_copy(u->region, block, u->values, 1.0f / (float)u->turns);
        FOR_EACH (base, header->phis) {
            int64_t step = u->steps[base_index];
            if (!step) continue;
            Node *count = NODE(u->g, IR_ADD, base->type, base, constant(u->g, base->type, turn * step));
            count->stamp = base->stamp;
            block_append(u->g, block, count);
            u->values[base_index] = count;
        }
    }
    return block;
}

static void add_strips(Unroller *u) {
    Graph *g = u->g;
    Region *r = u->region;
    Block *preheader = region_detach(r);
    float entries = preheader->frequency, rounds = r->entry->frequency / (float)u->turns;
    Node *limit = reduced_limit(u, preheader);
    Block *outer = region_begin_loop(r, preheader, u->values, 2 * entries, WITH_POLL);
    block_branch(g, outer, test_is_short_of(u->counter.step, u->values[u->counter_index], limit), 0.5f);
    Block *strip = outer->successors.items[0];
    Node *end = end_of_strip(u, strip, u->values[u->counter_index], limit);

    Block *inner = region_begin_loop(r, strip, u->values, rounds, WITHOUT_POLL);
    Node *base = u->values[u->counter_index];
    Stamp all_turns = base->stamp;
    Block *last = copy_turns(u, inner);
    if (base->type == TYPE_INT)
        base->stamp = stamp_given(test_is_short_of(u->counter.step, base, limit), base, all_turns);
    Node *count = u->values[u->counter_index];
    block_branch(g, last, test_is_short_of(u->counter.step, count, end), rounds > 0 ? 1 - entries / rounds : 0.5f);
    block_goto_with(g, last->successors.items[0], strip->successors.items[0], u->values);
    block_goto_with(g, last->successors.items[1], outer, u->values);
    region_attach(r, outer->successors.items[1], outer->phis.items);
    if (rounds > 0) region_scale(r, entries / rounds);
    FOR_EACH (side, u->counter.inside->dominator->successors)
        if (side != u->counter.inside) side->frequency = side->successors.items[0]->frequency; /* As often as before. */
}

static bool unroll_loop(Graph *g, const Loop *loop) {
    Unroller u = {.g = g};
    if (!is_worth_unrolling(&u, loop)) return false;
    u.steps = ARENA_ARRAY(g->arena, int32_t, loop->header->phis.count);
    FOR_EACH (phi, loop->header->phis) {
        if (phi == u.counter.phi) u.counter_index = phi_index;
        u.steps[phi_index] = phi_step(phi);
    }
    u.region = region_of_loop(g, loop);
    u.values = region_entry_values(u.region, 0);
    add_strips(&u);
    if (counter_cannot_wrap(&u.counter)) block_take_first(loop->header);
    return true;
}

void unroll(Graph *g) {
    if (!transform_loops(g, unroll_loop)) return;
    number_values(g);
    remove_dead_code(g);
}
