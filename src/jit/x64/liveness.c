/* Where each value is used, and in which blocks it is live. */
#include "jit/x64/emitter.h"

typedef struct {
    Emitter *e;
    const Block *block;
    uint32_t position;
    Nodes shared;
} Scan;

static void prepend(Emitter *e, Use **list, uint32_t position) {
    if (*list && (*list)->position == position) return;
    Use *use = ARENA_NEW(e->g->arena, Use);
    *use = (Use){*list, position};
    *list = use;
}

static void note_use(void *context, Node **used) {
    Scan *scan = context;
    Node *node = *used;
    if (op_has(node->op, FLOATS)) return;
    Value *value = value_of(scan->e, node);
    value->last_position = MAX(value->last_position, scan->position);
    if (node->block == scan->block) return;
    if (!value->users) VECTOR_PUSH_IN(scan->e->g->arena, &scan->shared, node);
    prepend(scan->e, &value->users, scan->block->number);
}

static void note_input(Scan *scan, Node **input) {
    note_use(scan, input);
    if (!op_has((*input)->op, FLOATS)) prepend(scan->e, &value_of(scan->e, *input)->uses, scan->position);
}

static void hint_arguments(Emitter *e, const Node *call) {
    ArgumentCounts counts = {0};
    for (uint32_t i = 0; i < call->input_count - (call->op == IR_CALL); i++) {
        Operand location = argument_location(call->inputs[i]->type, &counts, false);
        if (!location.is_memory) value_of(e, call->inputs[i])->hint = location.base;
    }
    e->makes_calls |= call->op == IR_CALL;
}

static void scan_node(Scan *scan, Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) note_input(scan, &node->inputs[i]);
    state_visit(scan->e->g, node->state, note_use, scan);
    if (node->op == IR_CALL || node->op == IR_CALL_LEAF) hint_arguments(scan->e, node);
    scan->position--;
}

static void scan_phi_inputs(Scan *scan, const Block *successor) {
    uint32_t index = successor->phis.count ? block_predecessor_index(successor, scan->block) : 0;
    FOR_EACH (phi, successor->phis) {
        note_input(scan, &phi->inputs[index]);
        Value *target = value_of(scan->e, phi), *source = value_of(scan->e, phi->inputs[index]);
        target->last_position = MAX(target->last_position, scan->position); /* Its slot is written here. */
        if (!source->phi || successor->frequency > source->phi->block->frequency) source->phi = phi;
    }
}

/* From each use back to the definition. */
static void mark_live(Emitter *e, Node *node, Blocks *work) {
    Value *value = value_of(e, node);
    for (const Use *user = value->users; user; user = user->next)
        VECTOR_PUSH_IN(e->g->arena, work, e->g->blocks.items[user->position]);
    while (work->count) {
        const Block *block = work->items[--work->count];
        BlockInfo *info = info_of(e, block);
        if (info->last_marked == node || block == node->block) continue;
        info->last_marked = node;
        VECTOR_PUSH_IN(e->g->arena, &info->live_in, node);
        FOR_EACH (predecessor, block->predecessors) {
            value->last_position = MAX(value->last_position, info_of(e, predecessor)->last_position);
            VECTOR_PUSH_IN(e->g->arena, work, predecessor);
        }
    }
}

void find_liveness(Emitter *e) {
    Graph *g = e->g;
    uint32_t position = 1;
    FOR_EACH (block, g->blocks) {
        info_of(e, block)->first_position = position;
        position += block->nodes.count + 1;
        info_of(e, block)->last_position = position;
        position++;
    }
    FOR_EACH (loop, g->loops)
        FOR_EACH (block, loop->blocks)
            if (block->is_cold == loop->header->is_cold) e->loop_ends[loop->number] = info_of(e, block)->last_position;
    for (uint32_t id = 0; id < g->node_count; id++)
        e->values[id] = (Value){.reg = NO_REGISTER, .hint = NO_REGISTER, .slot = NO_SLOT};
    Scan scan = {.e = e};
    for (uint32_t number = g->blocks.count; number--;) {
        const Block *block = scan.block = g->blocks.items[number];
        scan.position = info_of(e, block)->last_position;
        g->visit++;
        FOR_EACH (successor, block->successors) scan_phi_inputs(&scan, successor);
        scan_node(&scan, block->end);
        for (uint32_t i = block->nodes.count; i--;) scan_node(&scan, block->nodes.items[i]);
    }
    Blocks work = {0};
    FOR_EACH (node, scan.shared) mark_live(e, node, &work);
}

static void extend_life(void *context, Node **used) {
    const Scan *scan = context;
    Value *value = value_of(scan->e, *used);
    value->dies_at = MAX(value->dies_at, scan->position);
}

static void extend_by_node(Scan *scan, Node *node, uint32_t position) {
    scan->position = 2 * position + 1;
    state_visit(scan->e->g, node->state, extend_life, scan);
    scan->position = 2 * position;
    for (uint32_t i = 0; i < node->input_count; i++) extend_life(scan, &node->inputs[i]);
}

void find_last_uses(Emitter *e, const Block *block) {
    const BlockInfo *info = info_of(e, block);
    Scan scan = {.e = e, .position = LIVES_ON};
    FOR_EACH (node, info->live_in) value_of(e, node)->dies_at = 0;
    FOR_EACH (phi, block->phis) value_of(e, phi)->dies_at = 0;
    FOR_EACH (successor, block->successors) {
        FOR_EACH (node, info_of(e, successor)->live_in) extend_life(&scan, &node);
        uint32_t index = successor->phis.count ? block_predecessor_index(successor, block) : 0;
        FOR_EACH (phi, successor->phis) extend_life(&scan, &phi->inputs[index]);
    }
    e->g->visit++;
    extend_by_node(&scan, block->end, info->last_position);
    for (uint32_t i = block->nodes.count; i--;)
        extend_by_node(&scan, block->nodes.items[i], info->first_position + 1 + i);
}
