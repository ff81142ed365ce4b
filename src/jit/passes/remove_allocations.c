/* Escape analysis and scalar replacement. An object that this code only reads, writes and locks is never allocated.
 *
 * Each allocation is a candidate until some use lets it escape: a call, a return, a phi, or being stored. For those
 * that remain, a walk in flow order keeps the current value of each field. A store changes that value, a load is
 * replaced by it, and a join gets a phi where its paths disagree. Locking only changes a count. A frame state that
 * mentions the object gets a REMOVED node with the fields' values at that point, from which deoptimization can make
 * the object after all. An object that was stored only into a removed object is removed by the next round. */
#include "classfile/descriptor.h"
#include "jit/frontend/block_map.h"
#include "jit/passes/passes.h"

#include <string.h>

#define MOST_CANDIDATES 64
#define LONGEST_ARRAY 32
#define MOST_ROUNDS 4
#define MOST_BYTES (12 * MB) /* Of the compilation before a round, which may copy every state. */

typedef struct {
    Node *allocation;
    RemovedObject *object;
    bool escapes, is_locked;
    uint32_t number; /* Among those that do not escape. */
} Candidate;

typedef struct {
    Graph *g;
    Candidate **by_id;
    uint32_t id_count;
    VECTOR(Candidate *) candidates;
    Node **contents;        /* Of each candidate at the current place: a REMOVED node, or NULL. */
    Node ***contents_after; /* By block number. */
    State *last_state, *last_mapped;
} Remover;

static Candidate *candidate_of(const Remover *r, Node *value) {
    value = node_origin(value);
    Candidate *candidate = value->id < r->id_count ? r->by_id[value->id] : NULL;
    return candidate && !candidate->escapes ? candidate : NULL;
}

static void consider(Remover *r, Node *node) {
    Class *type = node->op == IR_NEW || node->op == IR_NEW_ARRAY ? node_address(node->inputs[0]) : NULL;
    const Node *length = node->op == IR_NEW_ARRAY ? node_origin(node->inputs[1]) : NULL;
    if (!type || type->has_finalizer ||
        (length ? !is_constant(length) || (uint64_t)length->bits > LONGEST_ARRAY : type->shape != SHAPE_PLAIN))
        return;
    Candidate *candidate = r->by_id[node->id] = ARENA_NEW(r->g->arena, Candidate);
    *candidate = (Candidate){.allocation = node, .object = ARENA_NEW(r->g->arena, RemovedObject)};
    *candidate->object = (RemovedObject){.type = type, .length = length ? (int32_t)length->bits : 0};
    VECTOR_PUSH_IN(r->g->arena, &r->candidates, candidate);
}

/* The place that a load or a store reaches; its letter is 0 unless that is a field or a whole element. */
static Access place_reached(const RemovedObject *object, const Node *node) {
    const Node *index = node_origin(node->inputs[1]);
    Access access = node->access;
    if (access.field) return class_is_subtype(object->type, access.field->holder) ? access : (Access){0};
    const Class *component = object->type->component;
    bool is_element = component && access.base_kind == BASE_OBJECT && index->type == TYPE_INT &&
                      access.shift == object->type->element_shift && access.alias == alias_of_elements(access.letter) &&
                      access.alias == alias_of_elements(component->primitive ? component->primitive : 'L');
    if (!is_element || !is_constant(index) || (uint64_t)index->bits >= (uint64_t)object->length) return (Access){0};
    access.offset += (int32_t)index->bits << access.shift;
    return access;
}

/* Its index among a REMOVED node's inputs, or 0. */
static uint32_t field_input(const RemovedObject *object, Access access) {
    FOR_EACH (field, object->fields)
        if (field.offset == access.offset) return field_index + 1;
    return 0;
}

static bool is_harmless_use(Remover *r, Candidate *candidate, const Node *user, uint32_t input) {
    switch (user->op) {
    case IR_REFINE: return true;
    case IR_GUARD: return input == 2;
    case IR_MONITOR_ENTER:
    case IR_MONITOR_EXIT: candidate->is_locked = true; return true;
    case IR_LOAD:
    case IR_STORE: {
        Access access = input ? (Access){0} : place_reached(candidate->object, user);
        if (access.letter && user->op == IR_STORE && !field_input(candidate->object, access))
            VECTOR_PUSH_IN(r->g->arena, &candidate->object->fields, access);
        return access.letter;
    }
    default: return false;
    }
}

static bool is_needed_by_handler(const State *state, uint32_t slot) {
    for (size_t i = 0; i < COUNT_OF(state->handler_locals); i++)
        if (state->handler_locals[i] && slot < state->place->body->max_locals &&
            set_has(state->handler_locals[i], slot))
            return true;
    return false;
}

/* Deoptimization may find no room for the removed objects. The handlers of that error must be able to run even so. */
static void check_state(Remover *r, const Node *user) {
    bool is_monitor = user->op == IR_MONITOR_ENTER || user->op == IR_MONITOR_EXIT;
    const Candidate *locked = is_monitor ? candidate_of(r, user->inputs[0]) : NULL; /* The state goes with it. */
    for (const State *state = user->state; state; state = state->caller)
        for (uint32_t i = 1; (state->handler_locals[0] || state->handler_locals[1]) && i < state->count; i++) {
            Candidate *candidate = state->values[i]->type == TYPE_REF ? candidate_of(r, state->values[i]) : NULL;
            if (candidate && candidate != locked && is_needed_by_handler(state, state->slots[i]))
                candidate->escapes = true;
        }
}

static void check_uses(Remover *r, const Node *user) {
    check_state(r, user);
    for (uint32_t i = 0; i < user->input_count; i++) {
        Candidate *candidate = user->inputs[i]->type == TYPE_REF ? candidate_of(r, user->inputs[i]) : NULL;
        if (candidate && !is_harmless_use(r, candidate, user, i)) candidate->escapes = true;
    }
}

/* Whether the number of locks held is the same on all paths to each place, and never negative. */
static bool is_locked_in_balance(const Remover *r, const Candidate *candidate) {
    int *held = ARENA_ARRAY(r->g->arena, int, r->g->blocks.count); /* On entry, plus 1. */
    const Block *home = candidate->allocation->block;
    held[home->number] = 1;
    FOR_EACH (block, r->g->flow) {
        int count = held[block->number];
        if (!block_dominates(home, block)) continue;
        FOR_EACH (node, block->nodes) {
            bool is_monitor = node->op == IR_MONITOR_ENTER || node->op == IR_MONITOR_EXIT;
            if (!is_monitor || candidate_of(r, node->inputs[0]) != candidate) continue;
            count += node->op == IR_MONITOR_ENTER ? 1 : -1;
            if (!count) return false;
        }
        FOR_EACH (successor, block->successors) {
            if (successor == home || !block_dominates(home, successor)) continue;
            if (held[successor->number] && held[successor->number] != count) return false;
            held[successor->number] = count;
        }
    }
    return true;
}

static void find_candidates(Remover *r) {
    FOR_EACH (block, r->g->flow)
        FOR_EACH (node, block->nodes) consider(r, node);
    if (!r->candidates.count) return;
    FOR_EACH (block, r->g->flow) {
        FOR_EACH (phi, block->phis) check_uses(r, phi);
        FOR_EACH (node, block->nodes) check_uses(r, node);
        check_uses(r, block->end);
    }
    uint32_t kept = 0;
    FOR_EACH (candidate, r->candidates) {
        candidate->escapes |= kept == MOST_CANDIDATES ||
                              (!candidate->escapes && candidate->is_locked && !is_locked_in_balance(r, candidate));
        if (candidate->escapes) continue;
        candidate->number = kept;
        r->candidates.items[kept++] = candidate;
    }
    r->candidates.count = kept;
}

static Node *zero_for(Graph *g, Access access) { return constant(g, type_of_letter(access.letter), 0); }

static Node *fresh_contents(Graph *g, RemovedObject *object) {
    Node *contents = node_new(g, IR_REMOVED, TYPE_REF, object->fields.count + 1, NULL);
    contents->removed = object;
    contents->inputs[0] = constant_int(g, 0);
    FOR_EACH (field, object->fields) contents->inputs[field_index + 1] = zero_for(g, field);
    return contents;
}

static void set_input(Remover *r, const Candidate *candidate, uint32_t input, Node *value) {
    Node *changed = r->contents[candidate->number] = node_copy(r->g, r->contents[candidate->number]);
    changed->inputs[input] = value;
    r->last_state = NULL;
}

static bool differs_on_entry(const Remover *r, const Block *block, const Candidate *candidate, uint32_t input) {
    FOR_EACH (predecessor, block->predecessors) {
        Node **contents = r->contents_after[predecessor->number];
        if (!contents || contents[candidate->number]->inputs[input] != r->contents[candidate->number]->inputs[input])
            return true;
    }
    return false;
}

/* Until every block has been visited, each input of a new phi is unset, and its `bits` say what it is for. */
static void enter(Remover *r, Block *block, Nodes *phis) {
    size_t bytes = r->candidates.count * sizeof(Node *);
    r->last_state = NULL;
    r->contents = block->predecessors.count
                      ? arena_copy(r->g->arena, r->contents_after[block->predecessors.items[0]->number], bytes)
                      : arena_allocate(r->g->arena, bytes);
    FOR_EACH (candidate, r->candidates) {
        const Block *home = candidate->allocation->block;
        if (block->predecessors.count < 2 || home == block || !block_dominates(home, block)) continue;
        FOR_EACH (field, candidate->object->fields) {
            if (!differs_on_entry(r, block, candidate, field_index + 1)) continue;
            Node *phi = node_new(r->g, IR_PHI, type_of_letter(field.letter), block->predecessors.count, NULL);
            phi->bits = (int64_t)candidate->number << 32 | (field_index + 1);
            block_add_phi(r->g, block, phi);
            VECTOR_PUSH_IN(r->g->arena, phis, phi);
            set_input(r, candidate, field_index + 1, phi);
        }
    }
}

static Node *describe(void *context, Node *value) {
    const Remover *r = context;
    const Candidate *candidate = value->type == TYPE_REF ? candidate_of(r, value) : NULL;
    return candidate ? r->contents[candidate->number] : value;
}

static void rewrite_state(Remover *r, Node *node) {
    if (!node->state) return;
    if (node->state != r->last_state) {
        r->last_state = node->state;
        r->last_mapped = state_map(r->g, node->state, describe, r);
    }
    node->state = r->last_mapped;
}

/* Returns whether the node stays. */
static bool rewrite(Remover *r, Node *node) {
    Node *object = node->op == IR_NEW || node->op == IR_NEW_ARRAY ? node
                   : node->op == IR_GUARD                         ? node_refined(node)
                   : node->input_count                            ? node->inputs[0]
                                                                  : NULL;
    const Candidate *candidate = object && object->type == TYPE_REF ? candidate_of(r, object) : NULL;
    if (!candidate || node->op == IR_GUARD) {
        rewrite_state(r, node);
        return true;
    }
    const Node *contents = r->contents[candidate->number];
    if (node == candidate->allocation) {
        r->contents[candidate->number] = fresh_contents(r->g, candidate->object);
    } else if (node->op == IR_MONITOR_ENTER || node->op == IR_MONITOR_EXIT) {
        set_input(r, candidate, 0,
                  constant_int(r->g, (int32_t)contents->inputs[0]->bits + (node->op == IR_MONITOR_ENTER ? 1 : -1)));
    } else if (node->op != IR_REFINE) {
        uint32_t input = field_input(candidate->object, place_reached(candidate->object, node));
        if (node->op == IR_STORE)
            set_input(r, candidate, input, node_current(node->inputs[2]));
        else
            node->replacement = input ? contents->inputs[input] : zero_for(r->g, node->access);
    }
    return false;
}

/* A guard that refined a removed object keeps only its test. */
static void drop_refinements(Remover *r, Block *block) {
    FOR_EACH (node, block->nodes)
        if (node->op == IR_GUARD && node->type == TYPE_REF && candidate_of(r, node)) guard_drop_value(node);
}

static bool remove_once(Graph *g) {
    Remover r = {.g = g, .by_id = ARENA_ARRAY(g->arena, Candidate *, g->node_count), .id_count = g->node_count};
    find_candidates(&r);
    if (!r.candidates.count) return false;
    r.contents_after = ARENA_ARRAY(g->arena, Node **, g->blocks.count);
    Nodes phis = {0};
    FOR_EACH (block, g->flow) {
        enter(&r, block, &phis);
        uint32_t kept = 0;
        FOR_EACH (node, block->nodes)
            if (rewrite(&r, node)) block->nodes.items[kept++] = node;
        block->nodes.count = kept;
        rewrite_state(&r, block->end);
        r.contents_after[block->number] = r.contents;
    }
    FOR_EACH (block, g->flow) drop_refinements(&r, block);
    FOR_EACH (phi, phis)
        FOR_EACH (predecessor, phi->block->predecessors)
            phi->inputs[predecessor_index] =
                r.contents_after[predecessor->number][phi->bits >> 32]->inputs[(uint32_t)phi->bits];
    graph_resolve(g);
    return true;
}

void remove_allocations(Graph *g) {
    for (int round = 0; round < MOST_ROUNDS && !g->is_irreducible && g->arena->bytes < MOST_BYTES; round++) {
        remove_dead_code(g);
        if (!remove_once(g)) return;
        simplify_flow(g);
        number_values(g);
    }
}
