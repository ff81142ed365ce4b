/* Replaces a load by a phi, if the turn before has loaded or stored the same place:
 *
 *   for (...) a[i] = a[i - 1] + b[i];    becomes    t = a[first - 1]; for (...) a[i] = t = t + b[i];
 *
 * The same goes for a field that a loop keeps adding to. The stores stay, so memory is right at every safepoint. */
#include "jit/fold.h"
#include "jit/passes/known_memory.h"
#include "jit/passes/linear_sum.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define LEAST_TRIPS 6
#define MOST_PHIS 8 /* Each takes a register. */

typedef struct {
    Graph *g;
    const Loop *loop;
    KnownMemory at_end; /* Of a turn, from its own accesses. */
    Nodes writers;      /* In the turn, so far. */
} Carrier;

static void find_memory_at_end(Carrier *c, const KnownMemory **after) {
    FOR_EACH (block, c->loop->blocks) {
        c->at_end.count = 0;
        if (block != c->loop->header) memory_merge(&c->at_end, block, after);
        FOR_EACH (node, block->nodes) memory_apply(&c->at_end, node);
        after[block->number] = memory_save(c->g, &c->at_end);
    }
}

/* Whether `earlier` reaches in each turn the place that `load` does in the next. */
static bool goes_before(const Carrier *c, const Node *earlier, const Node *load) {
    if (!accesses_have_same_form(earlier, load) || !node_same_value(earlier->inputs[0], load->inputs[0])) return false;
    LinearSum theirs = linear_sum(earlier->inputs[1]), ours = linear_sum(load->inputs[1]);
    int64_t step;
    return sums_have_same_terms(&theirs, &ours) && sum_step(&ours, c->loop, &step) &&
           (int32_t)(ours.constant + step - theirs.constant) == 0;
}

static bool is_first_use(const Carrier *c, const Node *load) {
    FOR_EACH (writer, c->writers)
        if (node_may_write(writer, load)) return false;
    return true;
}

static Node *load_before_loop(const Carrier *c, const Node *load) {
    Node *first = node_copy(c->g, load);
    if (access_is_to_element(load)) {
        LinearSum index = linear_sum(load->inputs[1]);
        first->inputs[1] =
            loop_require_index(c->g, c->loop, load->inputs[0], sum_on_entry(c->g, &index, c->loop), TRAP_LOOP_MEMORY);
    }
    first->stamp = stamp_from_inputs(first);
    block_append(c->g, loop_preheader(c->loop), first);
    return first;
}

static bool can_load_before_loop(const Carrier *c, const Node *load) {
    if (!loop_is_invariant(c->loop, load->inputs[0])) return false;
    if (is_element_of_known_array(load)) return loop_may_speculate(c->loop, TRAP_LOOP_MEMORY);
    return is_constant(load->inputs[1]) && load_is_safe_anywhere(load);
}

/* Only what was stored is worth a register: unrolling shares most loads that repeat. */
static bool carry(Carrier *c, Node *load) {
    if (!can_load_before_loop(c, load)) return false;
    for (uint32_t i = 0; i < c->at_end.count; i++) {
        const Node *store = c->at_end.accesses[i];
        if (store->op != IR_STORE || !goes_before(c, store, load) || !is_first_use(c, load)) continue;
        Node *first = load_before_loop(c, load);
        load->replacement = NODE(c->g, IR_PHI, load->type, first, store->inputs[2]);
        load->replacement->stamp = first->stamp;
        block_add_phi(c->g, c->loop->header, load->replacement);
        return true;
    }
    return false;
}

static bool carry_in(Graph *g, const Loop *loop, const KnownMemory **after) {
    Carrier c = {.g = g, .loop = loop};
    bool has_carried = false;
    find_memory_at_end(&c, after);
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes) {
            if (node_writes(node)) VECTOR_PUSH_IN(g->arena, &c.writers, node);
            if (node->op == IR_LOAD && loop->header->phis.count < MOST_PHIS && loop_often_runs(loop, block))
                has_carried |= carry(&c, node);
        }
    return has_carried;
}

void carry_loads(Graph *g) {
    const KnownMemory **after = NULL; /* By block number. */
    bool has_carried = false;
    FOR_EACH (loop, g->loops) {
        /* With one back edge, its block is the loop's last. */
        if (loop->has_inner || loop->header->is_cold || loop->header->predecessors.count != 2 ||
            !loop_has_trips(loop, LEAST_TRIPS) || loop_is_slow(loop))
            continue;
        if (!after) after = ARENA_ARRAY(g->arena, const KnownMemory *, g->blocks.count);
        has_carried |= carry_in(g, loop, after);
    }
    if (!has_carried) return;
    graph_resolve(g);
    number_values(g);
}
