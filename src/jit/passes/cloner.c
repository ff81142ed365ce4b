#include "jit/passes/cloner.h"

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#include <stdlib.h>

#define CACHED_STATES 64
#define LARGEST_GRAPH 12000 /* In nodes. */
#define MOST_BYTES_IN_PASS (3 * MB / 2)
#define MOST_BYTES (10 * MB)

bool may_copy_more(const Graph *g, size_t bytes_at_start) {
    return g->node_count < LARGEST_GRAPH && g->arena->bytes < MIN(bytes_at_start + MOST_BYTES_IN_PASS, MOST_BYTES);
}

/* Keeps most states shared as the originals are. An entry counts while its generation is the current one. */
typedef struct StateCache {
    struct {
        const State *original;
        State *mapped;
        uint32_t generation;
    } entries[CACHED_STATES];
    uint32_t generation;
} StateCache;

static State *map_state(Region *r, State *state, Node *(*map)(void *context, Node *value), void *context) {
    if (!state) return NULL;
    __auto_type entry = &r->states->entries[(uintptr_t)state * 0x9e3779b97f4a7c15u >> 58];
    if (entry->original == state && entry->generation == r->states->generation) return entry->mapped;
    State *caller = map_state(r, state->caller, map, context), frame = *state;
    frame.caller = NULL;
    State *mapped = state_map(r->g, &frame, map, context);
    if (mapped == &frame) mapped = caller == state->caller ? state : arena_copy(r->g->arena, state, sizeof *state);
    mapped->caller = caller;
    entry->original = state;
    entry->mapped = mapped;
    entry->generation = r->states->generation;
    return mapped;
}

static bool contains(const Region *r, const Block *block) {
    return block && block->id < r->block_count && r->copies[block->id];
}

static void include(Region *r, Block *block) {
    VECTOR_PUSH_IN(r->g->arena, &r->blocks, block);
    r->copies[block->id] = block;
}

Node *block_add_phi_like(Graph *g, Block *block, const Node *value) {
    Node *phi = node_new(g, IR_PHI, value->type, 0, NULL);
    phi->stamp = value->stamp;
    block_add_phi(g, block, phi);
    return phi;
}

static Block *split_edge(Graph *g, Block *from, uint32_t successor) {
    Block *to = from->successors.items[successor], *between = block_new(g, MIN(from->frequency, to->frequency));
    block_set_end(between, node_new(g, IR_GOTO, TYPE_VOID, 0, NULL));
    VECTOR_PUSH_IN(g->arena, &between->predecessors, from);
    VECTOR_PUSH_IN(g->arena, &between->successors, to);
    from->successors.items[successor] = to->predecessors.items[block_predecessor_index(to, from)] = between;
    between->dominator = from;
    if (to->dominator == from) to->dominator = between;
    return between;
}

/* Each way out becomes a jump to a block that may have more predecessors. Returns the blocks that are added outside. */
static Blocks prepare_exits(Region *r) {
    Blocks added = {0};
    for (uint32_t i = 0, count = r->blocks.count; i < count; i++) {
        Block *block = r->blocks.items[i];
        FOR_EACH (successor, block->successors) {
            if (contains(r, successor)) continue;
            if (block->end->op != IR_GOTO) {
                Block *exit = split_edge(r->g, block, successor_index);
                /* An exception is taken at once where it lands. */
                if (successor->nodes.count && successor->nodes.items[0]->op == IR_EXCEPTION)
                    block_append(r->g, exit, block_take_first(successor));
                include(r, exit);
            } else if (block_is_header(successor) && successor->dominator == block) {
                VECTOR_PUSH_IN(r->g->arena, &added, split_edge(r->g, block, 0));
            }
        }
    }
    return added;
}

typedef struct ClosingPhi {
    struct ClosingPhi *next;
    Node *phi;
} ClosingPhi;

/* A block's gate is the nearest block above it in the dominator tree, or itself, whose own dominator is in the region.
 * No path from a gate to one of its blocks passes the region, so a phi in the gate serves them all. */
typedef struct {
    Region *r;
    Block **gates;     /* By id; NULL for a block that the region does not dominate. */
    ClosingPhi **phis; /* By the id of the value. */
    Block *gate;       /* The current block's. */
} Closer;

static Node *value_behind(Closer *c, Block *gate, Node *value) {
    if (!gate || !contains(c->r, value->block)) return value;
    for (const ClosingPhi *known = c->phis[value->id]; known; known = known->next)
        if (known->phi->block == gate) return known->phi;
    Graph *g = c->r->g;
    Node *phi = block_add_phi_like(g, gate, value);
    ClosingPhi *known = ARENA_NEW(g->arena, ClosingPhi);
    *known = (ClosingPhi){c->phis[value->id], phi};
    c->phis[value->id] = known;
    FOR_EACH (predecessor, gate->predecessors)
        node_add_input(g, phi, value_behind(c, c->gates[predecessor->id], value));
    return phi;
}

static Node *closed_value(void *context, Node *value) {
    Closer *c = context;
    return value_behind(c, c->gate, value);
}

static void close_node(Closer *c, Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) node->inputs[i] = closed_value(c, node->inputs[i]);
    node->state = map_state(c->r, node->state, closed_value, c);
}

static void close_block(Closer *c, Block *block) {
    if (c->gate != c->gates[block->id]) c->r->states->generation++;
    c->gate = c->gates[block->id];
    if (!c->gate) return;
    FOR_EACH (node, block->nodes) close_node(c, node);
    close_node(c, block->end);
    FOR_EACH (successor, block->successors) {
        uint32_t edge = block_predecessor_index(successor, block);
        FOR_EACH (phi, successor->phis) phi->inputs[edge] = closed_value(c, phi->inputs[edge]);
    }
}

static void find_gate(Closer *c, Block *block) {
    if (!block->dominator || contains(c->r, block)) return;
    c->gates[block->id] = contains(c->r, block->dominator) ? block : c->gates[block->dominator->id];
}

static void close_region(Region *r) {
    Graph *g = r->g;
    Blocks added = prepare_exits(r);
    SCRATCH_ARENA(scratch);
    Closer c = {r, ARENA_ARRAY(&scratch, Block *, g->block_count), ARENA_ARRAY(&scratch, ClosingPhi *, g->node_count),
                NULL};
    r->values = ARENA_ARRAY(g->arena, Node *, g->node_count);
    FOR_EACH (block, added) find_gate(&c, block);
    FOR_EACH (block, g->blocks) find_gate(&c, block);
    FOR_EACH (block, added) close_block(&c, block);
    FOR_EACH (block, g->blocks) close_block(&c, block);
}

static Region *region_new(Graph *g, Blocks blocks) {
    Region *r = ARENA_NEW(g->arena, Region);
    *r = (Region){.g = g, .entry = blocks.items[0], .block_count = g->block_count + 1};
    FOR_EACH (block, blocks) r->block_count += block->successors.count;
    r->copies = ARENA_ARRAY(g->arena, Block *, r->block_count);
    r->states = ARENA_NEW(g->arena, StateCache);
    FOR_EACH (block, blocks) include(r, block);
    return r;
}

static void merge_back_edges(Region *r) {
    Graph *g = r->g;
    Block *header = r->entry, *latch = block_new(g, 0);
    for (uint32_t i = 1; i < header->predecessors.count; i++) {
        Block *source = header->predecessors.items[i];
        source->successors.count = 0;
        block_link(g, source, latch);
        latch->frequency += source->frequency;
    }
    FOR_EACH (phi, header->phis) {
        Node *merged = block_add_phi_like(g, latch, phi);
        for (uint32_t i = 1; i < phi->input_count; i++) node_add_input(g, merged, phi->inputs[i]);
        phi->inputs[1] = merged;
        phi->input_count = 2;
    }
    header->predecessors.count = 1;
    block_goto(g, latch, header);
    include(r, latch);
}

Region *region_of_loop(Graph *g, const Loop *loop) {
    Region *r = region_new(g, loop->blocks);
    if (loop->header->predecessors.count > 2) merge_back_edges(r);
    r->latch = loop->header->predecessors.items[1];
    close_region(r);
    return r;
}

Region *region_of_block(Graph *g, Block *block) {
    Region *r = region_new(g, (Blocks){&block, 1, 1});
    close_region(r);
    return r;
}

Node *region_value(const Region *r, Node *value) { return contains(r, value->block) ? r->values[value->id] : value; }
static Node *copied_value(void *r, Node *value) { return region_value(r, value); }

static Node *copy_node(Region *r, const Node *original) {
    Node *copy = r->values[original->id] = node_copy(r->g, original);
    for (uint32_t i = 0; i < copy->input_count; i++) copy->inputs[i] = region_value(r, copy->inputs[i]);
    copy->state = map_state(r, copy->state, copied_value, r);
    return copy;
}

static void copy_edges(Region *r, const Block *block) {
    Graph *g = r->g;
    Block *copy = r->copies[block->id];
    if (block != r->entry) {
        FOR_EACH (predecessor, block->predecessors)
            VECTOR_PUSH_IN(g->arena, &copy->predecessors, r->copies[predecessor->id]);
        FOR_EACH (phi, block->phis)
            for (uint32_t i = 0; i < phi->input_count; i++)
                node_add_input(g, r->values[phi->id], region_value(r, phi->inputs[i]));
    }
    if (block == r->latch) return;
    FOR_EACH (successor, block->successors) {
        if (contains(r, successor)) {
            VECTOR_PUSH_IN(g->arena, &copy->successors, r->copies[successor->id]);
            continue;
        }
        uint32_t edge = block_predecessor_index(successor, block);
        block_link(g, copy, successor);
        FOR_EACH (phi, successor->phis) node_add_input(g, phi, region_value(r, phi->inputs[edge]));
    }
}

static void assume_branch(Region *r) {
    Block *kept = r->copies[r->assumed->id], *source = kept->predecessors.items[0];
    uint32_t index = 0;
    while (source->successors.items[index] != kept) index++;
    block_keep_successor(r->g, source, index);
}

Block *region_copy(Region *r, Block *into, Node **values, float share) {
    Graph *g = r->g;
    r->states->generation++;
    FOR_EACH (block, r->blocks) {
        Block *copy = r->copies[block->id] = block == r->entry ? into : block_new(g, block->frequency * share);
        FOR_EACH (phi, block->phis)
            r->values[phi->id] = block == r->entry ? values[phi_index] : block_add_phi_like(g, copy, phi);
        FOR_EACH (node, block->nodes)
            if (node != block_poll(r->entry)) block_append(g, copy, copy_node(r, node));
        if (block != r->latch) block_set_end(copy, copy_node(r, block->end));
    }
    FOR_EACH (block, r->blocks) copy_edges(r, block);
    if (r->assumed) assume_branch(r);
    if (!r->latch) return NULL;
    FOR_EACH (phi, r->entry->phis) values[phi_index] = region_value(r, phi->inputs[1]);
    return r->copies[r->latch->id];
}

void region_scale(const Region *r, float share) {
    FOR_EACH (block, r->blocks) block->frequency *= share;
}

Node **region_entry_values(const Region *r, uint32_t predecessor) {
    Node **values = ARENA_ARRAY(r->g->arena, Node *, r->entry->phis.count);
    FOR_EACH (phi, r->entry->phis) values[phi_index] = phi->inputs[predecessor];
    return values;
}

Block *region_detach(Region *r) {
    Block *preheader = r->entry->predecessors.items[0];
    preheader->end = NULL;
    preheader->successors.count = 0;
    return preheader;
}

void block_enter_loop(Graph *g, Block *from, Block *header, Node *const *values) {
    block_set_end(from, node_new(g, IR_GOTO, TYPE_VOID, 0, NULL));
    VECTOR_PUSH_IN(g->arena, &from->successors, header);
    header->predecessors.items[0] = from;
    FOR_EACH (phi, header->phis) phi->inputs[0] = values[phi_index];
}

void region_attach(Region *r, Block *from, Node *const *values) { block_enter_loop(r->g, from, r->entry, values); }

Block *region_begin_loop(Region *r, Block *from, Node **values, float frequency, Polling polling) {
    Block *header = block_new(r->g, frequency);
    FOR_EACH (phi, r->entry->phis) r->values[phi->id] = block_add_phi_like(r->g, header, phi);
    block_goto_with(r->g, from, header, values);
    FOR_EACH (phi, header->phis) values[phi_index] = phi;
    r->states->generation++;
    if (polling == WITH_POLL && block_poll(r->entry)) block_append(r->g, header, copy_node(r, block_poll(r->entry)));
    return header;
}

void block_goto_with(Graph *g, Block *from, Block *to, Node *const *values) {
    block_goto(g, from, to);
    FOR_EACH (phi, to->phis) node_add_input(g, phi, values[phi_index]);
}

void block_branch(Graph *g, Block *from, Test test, float probability) {
    block_set_end(from, node_with_test(g, IR_IF, TYPE_VOID, test, NULL, NULL));
    block_link(g, from, block_new(g, from->frequency * probability));
    block_link(g, from, block_new(g, from->frequency * (1 - probability)));
}

void loop_peel(Region *r) {
    Node **values = region_entry_values(r, 0);
    Block *preheader = region_detach(r);
    float share = r->entry->frequency > preheader->frequency ? preheader->frequency / r->entry->frequency : 1;
    region_attach(r, region_copy(r, preheader, values, share), values);
    region_scale(r, MAX(1 - share, 0.1f));
}

Block *loop_version(Region *r, Test test, float probability) {
    Node **values = region_entry_values(r, 0);
    Block *fork = region_detach(r);
    block_branch(r->g, fork, test, probability);
    region_attach(r, fork->successors.items[1], values);
    Block *header =
        region_begin_loop(r, fork->successors.items[0], values, r->entry->frequency * probability, WITH_POLL);
    block_goto_with(r->g, region_copy(r, header, values, probability), header, values);
    region_scale(r, 1 - probability);
    return header;
}

static int by_falling_frequency(const void *a, const void *b) {
    const Block *x = *(Block *const *)a, *y = *(Block *const *)b;
    if (x->frequency != y->frequency) return x->frequency < y->frequency ? 1 : -1;
    return (int)y->number - (int)x->number;
}

bool transform_loops(Graph *g, bool (*transform)(Graph *g, const Loop *loop)) {
    Blocks headers = {0};
    FOR_EACH (loop, g->loops) VECTOR_PUSH_IN(g->arena, &headers, loop->header);
    if (!headers.count) return false;
    qsort(headers.items, headers.count, sizeof *headers.items, by_falling_frequency);
    size_t bytes_at_start = g->arena->bytes;
    bool has_changed = false;
    FOR_EACH (header, headers) {
        bool is_reachable = header->number < g->blocks.count && g->blocks.items[header->number] == header;
        if (!is_reachable || !block_is_header(header) || header->is_cold || !may_copy_more(g, bytes_at_start) ||
            !transform(g, header->loop))
            continue;
        graph_order(g);
        has_changed = true;
    }
    if (has_changed) simplify_flow(g);
    return has_changed;
}
