/* Loop unrolling. It puts a loop that does several turns at a time, with one test of the counter and one poll, in
 * front of a small counted loop:
 *
 *   for (; i < n - 3; i += 4) { body(i); body(i + 1); body(i + 2); body(i + 3); }
 *   for (; i < n; i++) body(i);
 *
 * The original loop stays, and does the turns that are left. It also takes over any turn that is about to leave the
 * loop or to take a cold path that was not copied, and starts that turn again, so such a turn must not have stored
 * anything yet. As the new loop's only way out is into the old one, no code after the loop needs to be changed. */
#include "jit/fold.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define TURNS 4
#define LEAST_TRIPS 16
#define MOST_NODES 24
#define LARGEST_STEP 1024
#define LARGEST_GRAPH 10000 /* In nodes. */

typedef struct {
    Graph *g;
    const Loop *loop;
    Counter counter;
    bool copies_cold_blocks;
    Node **values;    /* The current turn's copies, by the id of the original. */
    Block **blocks;   /* The same, by number. */
    bool *has_stored; /* By number: whether a turn may have, at the block's end. */
    Block *hand_over; /* The original loop's new preheader. */
} Unroller;

static bool is_copied(const Unroller *u, const Block *block) {
    return loop_contains(u->loop, block) && (!block->is_cold || u->copies_cold_blocks);
}
static bool tests_counter(const Unroller *u, const Block *block) { return block == u->counter.inside->dominator; }

static bool can_copy_blocks(Unroller *u, bool with_cold) {
    u->copies_cold_blocks = with_cold;
    uint32_t size = 0;
    FOR_EACH (block, u->loop->blocks) {
        if (!is_copied(u, block)) continue;
        bool has_stored = false;
        FOR_EACH (predecessor, block->predecessors)
            has_stored |= block != u->loop->header && is_copied(u, predecessor) && u->has_stored[predecessor->number];
        FOR_EACH (node, block->nodes) {
            if (node->op == IR_POLL || node->op == IR_REFINE) continue;
            if (op_effects[node->op] & (CLOBBERS | COLLECTS) || node->op == IR_CALL_LEAF) return false;
            has_stored |= node->op == IR_STORE;
            size++;
        }
        u->has_stored[block->number] = has_stored;
        if (block->end->op != IR_GOTO && block->end->op != IR_IF) return false;
        FOR_EACH (successor, block->successors)
            if (has_stored && !is_copied(u, successor) && !tests_counter(u, block)) return false;
        size += block->end->op == IR_IF;
    }
    return size <= MOST_NODES;
}

static bool is_worth_unrolling(Unroller *u) {
    const Block *header = u->loop->header;
    if (u->loop->has_inner || header->predecessors.count != 2 || header->predecessors.items[1]->is_cold ||
        !block_poll(header) || header->frequency < LEAST_TRIPS * loop_preheader(u->loop)->frequency)
        return false;
    FOR_EACH (phi, header->phis)
        if (loop_find_counter(u->loop, phi, &u->counter) && loop_is_invariant(u->loop, node_origin(u->counter.limit)))
            return phi->inputs[0]->op != IR_VECTOR_LOOP && u->counter.step >= -LARGEST_STEP &&
                   u->counter.step <= LARGEST_STEP && (can_copy_blocks(u, true) || can_copy_blocks(u, false));
    return false;
}

static Node *copy_of(void *context, Node *value) {
    const Unroller *u = context;
    return loop_contains(u->loop, value->block) ? u->values[value->id] : value;
}

static Node *copy_node(Unroller *u, const Node *original) {
    Node *copy = u->values[original->id] = node_copy(u->g, original);
    for (uint32_t i = 0; i < copy->input_count; i++) copy->inputs[i] = copy_of(u, copy->inputs[i]);
    if (copy->state) copy->state = state_map(u->g, copy->state, copy_of, u);
    return copy;
}

static Node *add_phi_like(Unroller *u, Block *block, const Node *original) {
    Node *phi = node_new(u->g, IR_PHI, original->type, 0, NULL);
    phi->stamp = original->stamp;
    block_add_phi(u->g, block, phi);
    return phi;
}

static Node *add_folded(Graph *g, Block *block, Node *node) {
    Node *folded = fold(g, node);
    if (folded == node) block_append(g, block, node);
    return folded;
}

/* Goes to the original loop, with the values that the current turn began with. */
static Block *new_way_out(Unroller *u, float frequency) {
    Block *way = block_new(u->g, frequency);
    block_goto(u->g, way, u->hand_over);
    FOR_EACH (phi, u->loop->header->phis) {
        Node *value = u->values[phi->id];
        if (phi == u->counter.phi && value->op == IR_ADD) {
            value = node_copy(u->g, value); /* The hot path may not need it. */
            block_append(u->g, way, value);
        }
        node_add_input(u->g, u->hand_over->phis.items[phi_index], value);
    }
    return way;
}

static void copy_edge(Unroller *u, const Block *from, const Block *to) {
    Block *target = is_copied(u, to) ? u->blocks[to->number] : new_way_out(u, to->frequency / TURNS);
    block_link(u->g, u->blocks[from->number], target);
    for (uint32_t i = 0; is_copied(u, to) && i < to->phis.count; i++)
        node_add_input(u->g, target->phis.items[i],
                       copy_of(u, to->phis.items[i]->inputs[block_predecessor_index(to, from)]));
}

/* Starts in `first`, and returns the block in which the turn ends, which has no end yet. */
static Block *copy_turn(Unroller *u, Block *first) {
    const Block *header = u->loop->header, *latch = header->predecessors.items[1];
    FOR_EACH (block, u->loop->blocks) {
        if (!is_copied(u, block)) continue;
        Block *copy = u->blocks[block->number] = block == header ? first : block_new(u->g, block->frequency / TURNS);
        for (uint32_t i = 0; block != header && i < block->phis.count; i++)
            u->values[block->phis.items[i]->id] = add_phi_like(u, copy, block->phis.items[i]);
    }
    FOR_EACH (block, u->loop->blocks) {
        if (!is_copied(u, block)) continue;
        Block *copy = u->blocks[block->number];
        FOR_EACH (node, block->nodes)
            if (node->op != IR_POLL) block_append(u->g, copy, copy_node(u, node));
        if (tests_counter(u, block)) {
            block_set_end(copy, node_new(u->g, IR_GOTO, TYPE_VOID, 0, NULL));
            copy_edge(u, block, u->counter.inside);
        } else if (block != latch) {
            block_set_end(copy, copy_node(u, block->end));
            FOR_EACH (successor, block->successors) copy_edge(u, block, successor);
        }
    }
    return u->blocks[latch->number];
}

/* The counter is computed as `base` plus a constant in each turn, so that the constant can fold into addresses. */
static void begin_next_turn(Unroller *u, Block *block, Node *base, int turn) {
    const Nodes *phis = &u->loop->header->phis;
    Node **next = ARENA_ARRAY(u->g->arena, Node *, phis->count);
    FOR_EACH (phi, *phis) next[phi_index] = copy_of(u, phi->inputs[1]);
    FOR_EACH (phi, *phis) u->values[phi->id] = next[phi_index];
    Node *count = NODE(u->g, IR_ADD, TYPE_INT, base, constant_int(u->g, turn * u->counter.step));
    count->stamp = base->stamp;
    u->values[u->counter.phi->id] = count;
    block_append(u->g, block, count);
}

/* Holds only if the counter is short of its limit for all the turns. */
static Test has_room(Unroller *u, Block *preheader, Node *count) {
    Graph *g = u->g;
    int32_t span = (TURNS - 1) * u->counter.step;
    Node *limit = node_origin(u->counter.limit), *edge = constant_int(g, (span > 0 ? INT32_MIN : INT32_MAX) + span);
    Test would_wrap = {TEST_LT, false, span > 0 ? limit : edge, span > 0 ? edge : limit};
    limit = add_folded(g, preheader, node_with_test(g, IR_SELECT, TYPE_INT, would_wrap, edge, limit));
    limit = add_folded(g, preheader, NODE(g, IR_ADD, TYPE_INT, limit, constant_int(g, -span)));
    return (Test){TEST_LT, false, span > 0 ? count : limit, span > 0 ? limit : count};
}

static void unroll_loop(Unroller *u) {
    Graph *g = u->g;
    Block *header = u->loop->header, *preheader = loop_preheader(u->loop);
    Block *head = block_new(g, header->frequency / TURNS), *block = block_new(g, head->frequency);
    u->hand_over = block_new(g, preheader->frequency);
    block_set_end(u->hand_over, node_new(g, IR_GOTO, TYPE_VOID, 0, NULL));
    VECTOR_PUSH_IN(g->arena, &u->hand_over->successors, header);
    header->predecessors.items[0] = u->hand_over;
    preheader->successors.count = 0;
    block_link(g, preheader, head);
    FOR_EACH (phi, header->phis) {
        u->values[phi->id] = add_phi_like(u, head, phi);
        node_add_input(g, u->values[phi->id], phi->inputs[0]);
        phi->inputs[0] = add_phi_like(u, u->hand_over, phi);
    }
    Node *base = u->values[u->counter.phi->id];
    block_append(g, head, copy_node(u, block_poll(header)));
    block_set_end(head, node_with_test(g, IR_IF, TYPE_VOID, has_room(u, preheader, base), NULL, NULL));
    block_link(g, head, block);
    block_link(g, head, new_way_out(u, preheader->frequency));
    for (int turn = 1; turn <= TURNS; turn++) {
        block = copy_turn(u, block);
        begin_next_turn(u, block, base, turn);
    }
    block_goto(g, block, head);
    FOR_EACH (phi, header->phis) node_add_input(g, head->phis.items[phi_index], u->values[phi->id]);
}

void unroll(Graph *g) {
    if (!g->loops.count) return;
    Unroller u = {.g = g,
                  .values = ARENA_ARRAY(g->arena, Node *, g->node_count),
                  .blocks = ARENA_ARRAY(g->arena, Block *, g->blocks.count),
                  .has_stored = ARENA_ARRAY(g->arena, bool, g->blocks.count)};
    FOR_EACH (loop, g->loops) {
        u.loop = loop;
        if (g->node_count < LARGEST_GRAPH && is_worth_unrolling(&u)) unroll_loop(&u);
    }
    if (!u.hand_over) return;
    graph_order(g);
    simplify_flow(g);
}
