/* Removes the nodes that nothing with an effect depends on. */
#include "jit/passes/passes.h"

typedef struct {
    Graph *g;
    bool *is_needed; /* By id. */
    Nodes work;
} Marker;

static void need(void *context, Node **value) {
    Marker *m = context;
    Node *node = *value;
    if (op_has(node->op, FLOATS) || m->is_needed[node->id]) return;
    m->is_needed[node->id] = true;
    VECTOR_PUSH_IN(m->g->arena, &m->work, node);
}

static void need_with_inputs(Marker *m, Node *root) {
    for (need(m, &root); m->work.count;) {
        Node *node = m->work.items[--m->work.count];
        for (uint32_t i = 0; i < node->input_count; i++) need(m, &node->inputs[i]);
        state_visit(m->g, node->state, need, m);
    }
}

static void sweep(const Marker *m, Nodes *nodes) {
    uint32_t kept = 0;
    FOR_EACH (node, *nodes)
        if (m->is_needed[node->id]) nodes->items[kept++] = node;
    nodes->count = kept;
}

void remove_dead_code(Graph *g) {
    Marker m = {.g = g, .is_needed = ARENA_ARRAY(g->arena, bool, g->node_count)};
    g->visit++;
    FOR_EACH (block, g->blocks) {
        FOR_EACH (node, block->nodes)
            if (!node_is_removable(node)) need_with_inputs(&m, node);
        need_with_inputs(&m, block->end);
    }
    FOR_EACH (block, g->blocks) {
        sweep(&m, &block->phis);
        sweep(&m, &block->nodes);
    }
}
