/* Adds the barriers that accesses of references need, and the fences that publish new objects. */
#include "heap/barrier.h"
#include "heap/elements.h"
#include "jit/barriers.h"
#include "jit/fold.h"
#include "jit/passes/passes.h"
#include "jit/queries/machine.h"

#define REMEMBERED_BARRIERS 8

const Barrier barriers[BARRIER_COUNT] = {
    [BARRIER_SATB] = {"satb", &barrier_has_satb, BEFORE_STORE, .skips_young = true, .covered_bytes = sizeof(Ref)},
    [BARRIER_CARD] = {"card", &barrier_marks_cards, AFTER_STORE | AFTER_EXCHANGE, .skips_young = true,
                      .skips_null = true},
    [BARRIER_KEEP_ALIVE] = {"keep_alive", &barrier_has_satb, AFTER_EXCHANGE, .takes_result = true},
    [BARRIER_FIELD_LOG] = {"field_log", &barrier_logs_fields, BEFORE_STORE | BEFORE_EXCHANGE, .skips_young = true,
                           .covered_bytes = LEAST_OBJECT_ALIGNMENT},
    [BARRIER_REFERENT] = {"referent", &barrier_has_satb, BEFORE_WEAK_LOAD, .takes_base = true},
    [BARRIER_REFERS_TO] = {"refers_to", &barrier_has_satb, BEFORE_FLEETING_LOAD, .takes_base = true},
};

typedef struct {
    Graph *g;
    Block *block;
    const Node **youngest_at_end; /* By number. */
    const Node *youngest;         /* The object that was allocated at the last safepoint. */
    const Node *recent[REMEMBERED_BARRIERS];
    uint32_t recent_count;
    uint32_t fence;        /* The index, plus 1, of a publication fence that nothing has needed so far. */
    const Node *sheltered; /* A store into this object publishes nothing that the fence is for. */
} Walk;

/* Without an index, an offset is aligned as the object is. */
static bool is_covered(const Walk *w, BarrierKind kind, const Node *access) {
    int32_t bytes = is_constant_equal(access->inputs[1], 0) ? barriers[kind].covered_bytes : 1;
    for (uint32_t i = 0; barriers[kind].covered_bytes && i < MIN(w->recent_count, REMEMBERED_BARRIERS); i++) {
        const Node *earlier = w->recent[i];
        if (earlier->barrier == kind && earlier->inputs[0] == access->inputs[0] &&
            node_same_value(earlier->inputs[1], access->inputs[1]) && earlier->access.shift == access->access.shift &&
            (earlier->access.offset & -bytes) == (access->access.offset & -bytes))
            return true;
    }
    return false;
}

/* Only the start of a long array counts as young: see heap_expect_barriers. */
static bool is_in_youngest(const Walk *w, const Node *access) {
    const int64_t most = LONG_WORK_BYTES / sizeof(Ref);
    if (access->inputs[0] != w->youngest) return false;
    return w->youngest->op == IR_NEW || range_of(w->youngest->inputs[1]).max <= most ||
           (range_of(access->inputs[1]).max <= most / 2 && access->access.offset <= most);
}

static void add_barriers_at(Walk *w, Node *access, BarrierMoment moment) {
    for (BarrierKind kind = 0; kind < BARRIER_COUNT; kind++) {
        const Barrier *row = &barriers[kind];
        if (!(row->moments & moment)) continue;
        if (row->skips_young && is_in_youngest(w, access)) continue;
        if (row->skips_null && is_constant_equal(access->inputs[2], 0)) continue;
        if (!query_uses_barrier(kind) || is_covered(w, kind, access)) continue;
        Node *node = row->takes_result ? NODE(w->g, IR_BARRIER, TYPE_VOID, access)
                     : row->takes_base ? NODE(w->g, IR_BARRIER, TYPE_VOID, access->inputs[0])
                                       : NODE(w->g, IR_BARRIER, TYPE_VOID, access->inputs[0], access->inputs[1]);
        node->barrier = kind;
        node->access = access->access;
        node->place = access->place;
        node->tests_non_null = !access->checks_null;
        block_append(w->g, w->block, node);
        if (row->covered_bytes) w->recent[w->recent_count++ % REMEMBERED_BARRIERS] = node;
    }
}

static bool is_allocation(const Node *node) { return node->op == IR_NEW || node->op == IR_NEW_ARRAY; }

static bool initializes(const Node *node) {
    return is_allocation(node) || node->op == IR_FREEZE ||
           (node->op == IR_STORE && node->access.field && node->access.field->access & ACC_FINAL);
}

static bool writes_reference(const Node *node) {
    return node->op != IR_LOAD && node_is_access(node) && node->access.letter == 'L' &&
           node->access.base_kind == BASE_OBJECT;
}

/* Another thread that finds an object must see its header, its final fields and what those lead to. One fence serves
 * all that went before, so it moves on to the next such node unless something in between may publish. */
static void publish(Walk *w, const Node *node) {
    Nodes *nodes = &w->block->nodes;
    if (w->fence &&
        (node->op == IR_STORE ? node->access.letter == 'L' && node->inputs[0] != w->sheltered : node_writes(node)))
        w->fence = 0;
    if (!initializes(node)) return;
    /* No other thread has a new object. One that it may have is sheltered only while the fence is for nothing else. */
    const Node *object = is_allocation(node) ? node : node->input_count ? node->inputs[0] : NULL;
    w->sheltered = is_allocation(node) || !w->fence || object == w->sheltered ? object : NULL;
    if (w->fence) {
        for (uint32_t i = w->fence; i < nodes->count; i++) nodes->items[i - 1] = nodes->items[i];
        nodes->count--;
    }
    Node *fence = node_new(w->g, IR_FENCE, TYPE_VOID, 0, NULL);
    fence->bits = FENCE_PUBLISH;
    block_append(w->g, w->block, fence);
    w->fence = nodes->count;
}

static void add_node(Walk *w, Node *node) {
    bool writes = writes_reference(node);
    if (writes) add_barriers_at(w, node, node->op == IR_STORE ? BEFORE_STORE : BEFORE_EXCHANGE);
    if (node->is_weak) add_barriers_at(w, node, BEFORE_WEAK_LOAD);
    if (node->is_fleeting) add_barriers_at(w, node, BEFORE_FLEETING_LOAD);
    if (node->op != IR_FREEZE) block_append(w->g, w->block, node);
    if (writes) add_barriers_at(w, node, node->op == IR_STORE ? AFTER_STORE : AFTER_EXCHANGE);
    publish(w, node);
    if (!op_has(node->op, COLLECTS)) return;
    w->youngest = is_allocation(node) ? node : NULL;
    w->recent_count = 0;
}

static bool is_affected(const Block *block) {
    FOR_EACH (node, block->nodes)
        if (initializes(node) || node->is_weak || node->is_fleeting || writes_reference(node)) return true;
    return false;
}

const Node *youngest_on_entry(const Block *block, const Node *const *youngest_at_end) {
    const Node *youngest = NULL;
    FOR_EACH (predecessor, block->predecessors) {
        if (predecessor_index && youngest_at_end[predecessor->number] != youngest) return NULL;
        youngest = youngest_at_end[predecessor->number];
    }
    return youngest;
}

void add_barriers(Graph *g) {
    Walk w = {.g = g, .youngest_at_end = ARENA_ARRAY(g->arena, const Node *, g->blocks.count)};
    FOR_EACH (block, g->flow) {
        w.block = block;
        w.youngest = youngest_on_entry(block, w.youngest_at_end);
        w.recent_count = w.fence = 0;
        Nodes nodes = block->nodes;
        if (is_affected(block)) {
            block->nodes = (Nodes){ARENA_ARRAY(g->arena, Node *, 2 * nodes.count), 0, 2 * nodes.count};
            FOR_EACH (node, nodes) add_node(&w, node);
        } else {
            FOR_EACH (node, nodes)
                if (op_has(node->op, COLLECTS)) w.youngest = NULL;
        }
        w.youngest_at_end[block->number] = w.youngest;
    }
}
