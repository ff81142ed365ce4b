#include "jit/uses.h"

/* The blocks are walked twice: to count each value's uses, and to fill the lists. */
typedef struct {
    Graph *g;
    Uses uses;
    Node *user;
    Node **last_state_users; /* By id; NULL if states are left out. */
} Finder;

static void add_use(Finder *f, const Node *value, uint32_t input) {
    if (op_has(value->op, FLOATS)) return;
    UseList *list = &f->uses.lists[value->id];
    if (list->items) list->items[list->count] = (Use){f->user, input};
    list->count++;
}

static void add_state_use(void *context, Node **value) {
    Finder *f = context;
    if (f->last_state_users[(*value)->id] == f->user) return;
    f->last_state_users[(*value)->id] = f->user;
    add_use(f, *value, USE_IN_STATE);
}

static void add_uses_by(Finder *f, Node *user) {
    f->user = user;
    for (uint32_t i = 0; i < user->input_count; i++) add_use(f, user->inputs[i], i);
    if (!f->last_state_users || !user->state) return;
    f->g->visit++;
    state_visit(f->g, user->state, add_state_use, f);
}

static void walk(Finder *f, Blocks blocks) {
    FOR_EACH (block, blocks) {
        FOR_EACH (phi, block->phis) add_uses_by(f, phi);
        FOR_EACH (node, block->nodes) add_uses_by(f, node);
        add_uses_by(f, block->end);
    }
}

Uses uses_find(Graph *g, Blocks blocks, UseKinds kinds) {
    Finder f = {.g = g, .uses = {ARENA_ARRAY(g->arena, UseList, g->node_count), g->node_count}};
    if (kinds == INPUTS_AND_STATES) f.last_state_users = ARENA_ARRAY(g->arena, Node *, g->node_count);
    walk(&f, blocks);
    for (uint32_t id = 0; id < f.uses.count; id++) {
        UseList *list = &f.uses.lists[id];
        if (list->count) *list = (UseList){ARENA_ARRAY(g->arena, Use, list->count), 0};
        if (f.last_state_users) f.last_state_users[id] = NULL;
    }
    walk(&f, blocks);
    return f.uses;
}
