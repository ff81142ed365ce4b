/* Global value numbering (GVN). It walks the dominator tree, so whatever it has seen in a dominating block is known
 * to have run. On the way it keeps three things:
 *
 * - A hash table of pure nodes. A second `a + b` is replaced by the first.
 * - The tests that are known to hold (facts.h). After `i < n` has been checked, the same guard or branch is dropped.
 * - The recent loads and stores (known_memory.h). A load gets its value from those, unless something in between may
 *   have written there.
 *
 * Each node is also folded again, since its inputs may have become constants. */
#include "base/probing.h"
#include "jit/passes/facts.h"
#include "jit/passes/known_memory.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

typedef struct {
    Graph *g;
    Facts facts;
    Node **table; /* Pure nodes, by hash. An entry counts while its block dominates the current one. */
    uint32_t mask;
    KnownMemory memory;
    const KnownMemory **memory_after; /* By block number. */
    bool has_cut_edges;
} Numbering;

static uint32_t hash_of(const Node *node) {
    uint64_t hash = node->op * 8u + node->type;
    for (uint32_t i = 0; i < node->input_count; i++) {
        const Node *input = node_origin(node->inputs[i]);
        hash = (hash + (is_constant(input) ? (uint64_t)input->bits : input->id)) * 0x9e3779b97f4a7c15u;
    }
    return (uint32_t)(hash >> 32);
}

static bool is_equivalent(const Node *a, const Node *b) {
    if (a->op != b->op || a->type != b->type || a->bits != b->bits || a->test != b->test || a->negated != b->negated)
        return false;
    for (uint32_t i = 0; i < a->input_count; i++)
        if (!node_same_value(a->inputs[i], b->inputs[i])) return false;
    return true;
}

static Node *share(Numbering *n, Node *node) {
    FOR_EACH_PROBE (i, hash_of(node), n->mask) {
        Node **entry = &n->table[i];
        if (!*entry || !block_dominates((*entry)->block, node->block)) {
            *entry = node;
            return node;
        }
        if (is_equivalent(*entry, node)) return *entry;
    }
}

static Outcome decide(Numbering *n, Node *node, Node **earlier_guard) {
    Test test = node_test(node);
    Outcome outcome = fold_test(n->g, &test);
    node_set_test(node, test);
    return outcome == OUTCOME_UNKNOWN ? facts_decide(&n->facts, test, earlier_guard) : outcome;
}

static bool adds_nothing(const Node *refined, const Node *value) {
    bool has_stamp = value->type == TYPE_INT || value->type == TYPE_REF;
    return !has_stamp || stamp_equal(stamp_intersection(value->type, refined->stamp, value->stamp), value->stamp);
}

static Node *visit_refinement(Node *node, Node *value) {
    if (op_has(value->op, FLOATS) || adds_nothing(node, value)) return value;
    node->stamp = stamp_intersection(node->type, value->stamp, node->stamp);
    return node;
}

static void cut_successors(Numbering *n, Block *block) {
    FOR_EACH (successor, block->successors)
        block_remove_predecessor(successor, block_predecessor_index(successor, block));
    block->successors.count = 0;
    n->has_cut_edges = true;
}

/* Returns NULL if it always fails. A guard that has no value is dropped by replacing it with anything. */
static Node *visit_guard(Numbering *n, Node *guard) {
    Node *earlier = NULL, *value = node_refined(guard);
    Outcome outcome = decide(n, guard, &earlier);
    if (outcome == OUTCOME_FALSE) return NULL;
    if (outcome == OUTCOME_UNKNOWN) {
        if (value && (value->type == TYPE_INT || value->type == TYPE_REF))
            guard->stamp =
                stamp_given(node_test(guard), value, stamp_intersection(value->type, value->stamp, guard->stamp));
        facts_add(&n->facts, node_test(guard), guard);
        return guard;
    }
    if (!value) return guard->inputs[0];
    if (earlier && earlier->type && node_same_value(earlier, value) && adds_nothing(guard, earlier)) return earlier;
    guard_to_refinement(guard);
    return visit_refinement(guard, value);
}

static Node *visit_selection(Numbering *n, Node *node) {
    Node *unused;
    Outcome outcome = decide(n, node, &unused);
    return outcome == OUTCOME_UNKNOWN ? node : node->inputs[outcome ? 2 : 3];
}

/* Returns what stands for the node from now on. */
static Node *visit(Numbering *n, Node *node) {
    node_resolve_inputs(node);
    if (node->op == IR_GUARD) return visit_guard(n, node);
    if (node->op == IR_REFINE) return visit_refinement(node, node->inputs[0]);
    Node *same = node->op == IR_SELECT ? visit_selection(n, node) : node;
    if (node->op == IR_LOAD && node->access.alias != ALIAS_UNKNOWN) {
        same = memory_value(&n->memory, node);
        if (same) return same;
    }
    if (same && same != node) return same;
    same = fold(n->g, node);
    if (same != node) return same;
    if (op_has(node->op, PURE)) return share(n, node);
    memory_apply(&n->memory, node);
    return node;
}

static void visit_nodes(Numbering *n, Block *block) {
    FOR_EACH (node, block->nodes) {
        Node *same = visit(n, node);
        if (same) {
            if (same != node) node->replacement = same;
            continue;
        }
        block->nodes.count = node_index;
        *node =
            (Node){.op = IR_TRAP, .id = node->id, .reason = node->reason, .state = node->state, .place = node->place};
        block_set_end(block, node);
        return cut_successors(n, block);
    }
}

static uint32_t switch_successor(const Node *end) {
    FOR_EACH (entry, *end->table)
        if (entry.key == end->inputs[0]->bits) return entry.successor;
    return 0;
}

static void visit_end(Numbering *n, Block *block) {
    Node *end = block->end, *unused;
    node_resolve_inputs(end);
    Outcome outcome = end->op == IR_IF ? decide(n, end, &unused) : OUTCOME_UNKNOWN;
    if (outcome == OUTCOME_UNKNOWN && (end->op != IR_SWITCH || !is_constant(end->inputs[0]))) return;
    block_keep_successor(n->g, block, end->op == IR_IF ? !outcome : switch_successor(end));
    n->has_cut_edges = true;
}

static Stamp stamp_of_counter(Numbering *n, const Loop *loop, Node *phi) {
    Counter counter;
    if (!loop_find_counter(loop, phi, &counter) || !counter_cannot_wrap(&counter)) return phi->stamp;
    Stamp start = facts_stamp(&n->facts, node_current(phi->inputs[0]));
    return counter.step > 0 ? stamp_range(start.min, INT32_MAX) : stamp_range(INT32_MIN, start.max);
}

/* A block with no visited predecessor may head a cycle that has become unreachable, which is_cut_off cannot tell in
 * an irreducible graph. Its phis must be left alone: the only value of one could be computed from that phi itself. */
static bool has_visited_predecessor(const Numbering *n, const Block *block) {
    FOR_EACH (predecessor, block->predecessors)
        if (n->memory_after[predecessor->number]) return true;
    return false;
}

/* The stamp of an input that has not been visited yet is weaker than it might be, but true. */
static void visit_phis(Numbering *n, Block *block) {
    FOR_EACH (phi, block->phis) {
        phi->replacement = phi_single_value(phi);
        if (phi->replacement || (phi->type != TYPE_INT && phi->type != TYPE_REF)) continue;
        phi->stamp = stamp_intersection(phi->type, phi->stamp, stamp_of_phi(phi));
        if (phi->type == TYPE_INT && block_is_header(block) && block->predecessors.count > 1)
            phi->stamp = stamp_intersection(TYPE_INT, phi->stamp, stamp_of_counter(n, block->loop, phi));
    }
}

static void enter(Numbering *n, Block *block) {
    facts_enter(&n->facts, block);
    memory_merge(&n->memory, block, n->memory_after);
    if (block_is_header(block) && n->memory.count) {
        LoopWrites writes = loop_writes(n->g, block->loop);
        memory_forget(&n->memory, &writes);
    }
}

static bool is_cut_off(const Graph *g, const Block *block) {
    if (!block->predecessors.count) return block != g->entry;
    return block_is_header(block) && loop_contains(block->loop, block->predecessors.items[0]);
}

void number_values(Graph *g) {
    Numbering n = {.g = g, .facts = facts_new(g), .mask = 63};
    while (n.mask < g->node_count + 1) n.mask = 2 * n.mask + 1;
    n.table = ARENA_ARRAY(g->arena, Node *, n.mask + 1);
    n.memory_after = ARENA_ARRAY(g->arena, const KnownMemory *, g->blocks.count);
    Blocks walk = dominator_walk(g);
    FOR_EACH (block, walk) {
        if (is_cut_off(g, block)) {
            cut_successors(&n, block);
            continue;
        }
        enter(&n, block);
        if (has_visited_predecessor(&n, block)) visit_phis(&n, block);
        visit_nodes(&n, block);
        visit_end(&n, block);
        if (block->successors.count) n.memory_after[block->number] = memory_save(g, &n.memory);
    }
    if (n.has_cut_edges) graph_order(g);
    graph_resolve(g);
}
