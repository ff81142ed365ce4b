/* The analysis starts from all candidates, and gives up one after another until the rest can all be removed. It gives
 * one up if it would be allocated too often for its aim, or at a place where no allocation can be put. */
#include "jit/passes/escapes.h"

#include "jit/fold.h"
#include "jit/frontend/block_map.h"
#include "jit/passes/boxes.h"
#include "jit/passes/passes.h"

#include <string.h>

#define LONGEST_ARRAY 32
#define MOST_LOCKS 100
#define MOST_COPIES 8      /* Of one allocation. */
#define LARGEST_SHARE 0.7f /* Of an allocation's runs that may remain, for moving it to be worth the code. */
#define MOST_DELAYED_COPIES 2
#define LARGEST_DELAYED_SHARE 1.05f /* Frequencies are estimates. */

Access place_reached(const RemovedObject *object, const Node *node) {
    const Node *index = node_origin(node->inputs[1]);
    Access access = node->access;
    if (access.field) return class_is_subtype(object->type, access.field->holder) ? access : (Access){0};
    const Class *component = object->type->component;
    bool is_element = component && access.base_kind == BASE_OBJECT && index->type == TYPE_INT &&
                      access.shift == object->type->element_shift && access.alias == alias_of_elements(access.letter) &&
                      access.alias == alias_of_elements(component->primitive ? component->primitive : 'L') &&
                      access.offset == array_base(access.shift);
    if (!is_element || !is_constant(index) || (uint64_t)index->bits >= (uint64_t)object->length) return (Access){0};
    access.offset += (int32_t)index->bits << access.shift;
    return access;
}

uint32_t field_input(const RemovedObject *object, Access place) {
    FOR_EACH (field, object->fields)
        if (field.offset == place.offset) return field_index + 1;
    return 0;
}

/* Finding the candidates. */

static Candidate *listed(const Escapes *e, Node *value) {
    Candidate *candidate = value->type == TYPE_REF ? e->by_id[node_origin(value)->id] : NULL;
    return candidate && !candidate->is_dropped ? candidate : NULL;
}

static void list(Escapes *e, Node *node, const Node *model, Class *type, int32_t length) {
    Candidate *candidate = e->by_id[node->id] = ARENA_NEW(e->g->arena, Candidate);
    *candidate = (Candidate){.node = node, .model = model, .object = ARENA_NEW(e->g->arena, RemovedObject)};
    *candidate->object = (RemovedObject){.type = type, .length = length};
    VECTOR_PUSH_IN(e->g->arena, &e->candidates, candidate);
}

static void consider_allocation(Escapes *e, Node *node) {
    bool allocates = node->op == IR_NEW || node->op == IR_NEW_ARRAY || (node->op == IR_BOX && e->aim == AIM_REMOVE);
    Class *type = allocates ? node_address(node->inputs[0]) : NULL;
    const Node *length = node->op == IR_NEW_ARRAY ? node_origin(node->inputs[1]) : NULL;
    if (!type || type->has_finalizer ||
        (length ? !is_constant(length) || (uint64_t)length->bits > LONGEST_ARRAY : type->shape != SHAPE_PLAIN))
        return;
    list(e, node, node, type, length ? (int32_t)length->bits : 0);
}

static bool has_inputs_of_its_kind(const Escapes *e, const Candidate *phi) {
    for (uint32_t i = 0; i < phi->node->input_count; i++) {
        const Candidate *input = listed(e, phi->node->inputs[i]);
        if (!input || input->model->op != phi->model->op || input->object->type != phi->object->type ||
            input->object->length != phi->object->length)
            return false;
    }
    return true;
}

static void drop_mixed_phis(Escapes *e) {
    for (bool has_dropped = true; has_dropped;) {
        has_dropped = false;
        FOR_EACH (candidate, e->candidates) {
            if (candidate->is_dropped || candidate->node->op != IR_PHI || has_inputs_of_its_kind(e, candidate))
                continue;
            candidate->is_dropped = has_dropped = true;
        }
    }
}

/* Whether the outcome follows from the candidate's class, or from nothing else being the same object. */
static bool is_decidable(const Escapes *e, const Candidate *candidate, const Node *user, uint32_t input) {
    if (user->test != TEST_EQ)
        return test_outcome_for(node_test(user), candidate->model->stamp, user->inputs[1]->stamp) != OUTCOME_UNKNOWN;
    Node *other = user->inputs[!input];
    const Candidate *rival = listed(e, other);
    if (candidate->model->op != IR_BOX) return !rival || rival->model->op != IR_BOX;
    return !rival && !node_origin(other)->is_fleeting;
}

static bool is_harmless_use(const Escapes *e, const Candidate *candidate, const Node *user, uint32_t input) {
    bool is_shared = candidate->model->op == IR_BOX; /* It may be the one in the JDK's cache. */
    switch (user->op) {
    case IR_REFINE:
    case IR_FREEZE:
    case IR_LENGTH: return true;
    case IR_GUARD: return input == 2 || is_decidable(e, candidate, user, input);
    case IR_IF:
    case IR_SELECT: return input < 2 && is_decidable(e, candidate, user, input);
    case IR_MONITOR_ENTER:
    case IR_MONITOR_EXIT: return !is_shared;
    case IR_LOAD: return !input && place_reached(candidate->object, user).letter;
    case IR_STORE: return !input && !is_shared && place_reached(candidate->object, user).letter;
    default: return false;
    }
}

/* Most objects escape at once, and must not use up the numbers. */
static void drop_if_escaping_at_home(Escapes *e, const Node *user) {
    for (uint32_t i = 0; i < user->input_count; i++) {
        Candidate *candidate = listed(e, user->inputs[i]);
        if (candidate && candidate->node->op != IR_PHI && candidate->node->block == user->block &&
            !node_has_test(user) && !is_harmless_use(e, candidate, user, i))
            candidate->is_dropped = true;
    }
}

static void find_removable(Escapes *e) {
    FOR_EACH (block, e->g->flow) {
        FOR_EACH (phi, block->phis) {
            const Candidate *first = listed(e, phi->inputs[0]);
            if (first) list(e, phi, first->model, first->object->type, first->object->length);
        }
        FOR_EACH (node, block->nodes) {
            consider_allocation(e, node);
            if (e->candidates.count) drop_if_escaping_at_home(e, node);
        }
        drop_if_escaping_at_home(e, block->end);
    }
    drop_mixed_phis(e);
}

/* `youngest` is the last safepoint, if that is known. */
static void look_for_barriers(Escapes *e, const Node *user, const Node *youngest) {
    for (uint32_t i = 0; i < user->input_count; i++) {
        Candidate *candidate = listed(e, user->inputs[i]);
        if (!candidate || candidate->needs_barriers || node_has_test(user)) continue;
        candidate->is_dropped = !is_harmless_use(e, candidate, user, i);
        candidate->needs_barriers = user->op == IR_STORE && user->access.letter == 'L' && candidate->node != youngest;
    }
}

/* Those that get a reference after a safepoint, and before they escape. */
static void find_delayable(Escapes *e) {
    const Node **youngest_at_end = ARENA_ARRAY(e->g->arena, const Node *, e->g->blocks.count);
    FOR_EACH (block, e->g->flow) {
        const Node *youngest = youngest_on_entry(block, youngest_at_end);
        FOR_EACH (node, block->nodes) {
            consider_allocation(e, node);
            if (e->candidates.count) look_for_barriers(e, node, youngest);
            if (op_has(node->op, COLLECTS)) youngest = node;
        }
        youngest_at_end[block->number] = youngest;
    }
    FOR_EACH (candidate, e->candidates) candidate->is_dropped |= !candidate->needs_barriers;
}

static void find_candidates(Escapes *e) {
    (e->aim == AIM_REMOVE ? find_removable : find_delayable)(e);
    uint32_t count = 0;
    FOR_EACH (candidate, e->candidates) {
        if (candidate->is_dropped || count == MOST_CANDIDATES) {
            e->by_id[candidate->node->id] = NULL;
            continue;
        }
        candidate->number = count;
        e->candidates.items[count++] = candidate;
        e->chosen |= candidate_bit(candidate);
    }
    e->candidates.count = count;
}

/* Uses and liveness, which do not depend on which candidates are given up. */

static CandidateSet mentioned_in(const Escapes *e, Node *const *values, uint32_t count) {
    CandidateSet set = 0;
    for (uint32_t i = 0; i < count; i++)
        set |= values[i]->op == IR_REMOVED ? mentioned_in(e, values[i]->inputs, values[i]->input_count)
                                           : candidate_bit(candidate_of(e, values[i]));
    return set;
}

/* Deoptimization may find no room for the removed objects. The handlers of that error must be able to run even so. */
static CandidateSet needed_by_handlers(const Escapes *e, const State *state) {
    CandidateSet set = 0;
    for (uint32_t i = 1; (state->handler_locals[0] || state->handler_locals[1]) && i < state->count; i++)
        if (state_handler_needs(state, state->slots[i])) set |= candidate_bit(candidate_of(e, state->values[i]));
    return set;
}

static bool is_monitor(const Node *node) { return node->op == IR_MONITOR_ENTER || node->op == IR_MONITOR_EXIT; }

/* Returns the candidates that the node mentions. */
static CandidateSet note_uses(Escapes *e, const Node *user) {
    CandidateSet used = mentioned_in(e, user->inputs, user->input_count), *escaping = &e->escaping[user->id];
    for (const State *state = user->state; state; state = state->caller) {
        used |= mentioned_in(e, state->values, state->count);
        *escaping |= needed_by_handlers(e, state);
    }
    if (is_monitor(user)) *escaping &= ~candidate_bit(candidate_of(e, user->inputs[0])); /* The state goes with it. */
    for (uint32_t i = 0; i < user->input_count; i++) {
        const Candidate *candidate = candidate_of(e, user->inputs[i]);
        if (candidate && !is_harmless_use(e, candidate, user, i)) *escaping |= candidate_bit(candidate);
    }
    return used;
}

static void find_liveness(Escapes *e) {
    CandidateSet *defined = ARENA_ARRAY(e->g->arena, CandidateSet, e->g->blocks.count);
    FOR_EACH (candidate, e->candidates) defined[candidate->node->block->number] |= candidate_bit(candidate);
    FOR_EACH (block, e->g->flow) {
        CandidateSet used = note_uses(e, block->end);
        FOR_EACH (node, block->nodes) used |= note_uses(e, node);
        FOR_EACH (successor, block->successors)
            FOR_EACH (phi, successor->phis)
                used |= candidate_bit(candidate_of(e, phi->inputs[block_predecessor_index(successor, block)]));
        e->live_in[block->number] = used & ~defined[block->number];
    }
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t i = e->g->flow.count; i--;) {
            const Block *block = e->g->flow.items[i];
            CandidateSet *live = &e->live_in[block->number], before = *live;
            FOR_EACH (successor, block->successors) *live |= e->live_in[successor->number] & ~defined[block->number];
            has_grown |= *live != before;
        }
    }
}

/* Where each candidate is real. */

static CandidateSet escaping_into_phis(const Escapes *e, const Block *block) {
    CandidateSet set = 0;
    FOR_EACH (successor, block->successors)
        FOR_EACH (phi, successor->phis)
            if (!candidate_of(e, phi))
                set |= candidate_bit(candidate_of(e, phi->inputs[block_predecessor_index(successor, block)]));
    return set;
}

CandidateSet escaping_on_exit(const Escapes *e, const Block *block) {
    CandidateSet set = e->escaping[block->end->id] | escaping_into_phis(e, block);
    return block->successors.count == 1 ? set | e->real_in[block->successors.items[0]->number] : set;
}

static void find_real(Escapes *e, const CandidateSet *escaping_within) {
    memset(e->real_in, 0, e->g->blocks.count * sizeof *e->real_in);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        FOR_EACH (block, e->g->flow) {
            CandidateSet real =
                e->real_in[block->number] | escaping_within[block->number] | escaping_into_phis(e, block);
            FOR_EACH (successor, block->successors) {
                CandidateSet added = real & e->live_in[successor->number] & ~e->real_in[successor->number];
                e->real_in[successor->number] |= added;
                has_grown |= added && block_dominates(successor, block);
            }
        }
    }
}

/* The trial: a walk like that of the removal, which only finds out what would go wrong and what would be gained. */

typedef struct {
    bool is_reached;
    const State *checkpoint; /* No effect has followed it; or NULL. */
    uint8_t locks[MOST_CANDIDATES];
} Progress;

typedef struct {
    Escapes *e;
    Progress now, *on_entry; /* By block number. */
    CandidateSet virtual, failed;
    float remaining[MOST_CANDIDATES]; /* How often it is still allocated. */
    uint32_t copies[MOST_CANDIDATES];
} Trial;

/* Tells apart the handlers that get an OutOfMemoryError. */
static const void *handler_of(const State *state) {
    while (state && !state->handler_locals[0]) state = state->caller;
    return state ? state->handler_locals[0] : NULL;
}

static void try_to_allocate(Trial *t, CandidateSet escaping, const Block *block) {
    uint32_t most_copies = t->e->aim == AIM_REMOVE ? MOST_COPIES : MOST_DELAYED_COPIES;
    FOR_EACH_MEMBER(number, escaping & t->virtual) {
        const Candidate *candidate = t->e->candidates.items[number];
        if (!t->now.checkpoint || handler_of(t->now.checkpoint) != handler_of(candidate->model->state) ||
            t->now.locks[number] > 1 || ++t->copies[number] > most_copies)
            t->failed |= candidate_bit(candidate);
        t->remaining[number] += block->frequency;
    }
    t->virtual &= ~escaping;
}

/* Whether the interpreter may repeat it. */
static bool is_repeatable(const Node *node) {
    switch (node->op) {
    case IR_GUARD:
    case IR_LOAD:
    case IR_FENCE:
    case IR_FREEZE:
    case IR_NEW_ARRAY:
    case IR_FIND_METHOD:
    case IR_KEEP_ALIVE: return true;
    default: return node->initializes || node_is_removable(node);
    }
}

static void try_node(Trial *t, Node *node) {
    const Escapes *e = t->e;
    if (node->op == IR_CHECKPOINT) {
        if (!(e->escaping[node->id] & t->virtual)) t->now.checkpoint = node->state;
        return;
    }
    try_to_allocate(t, e->escaping[node->id], node->block);
    const Candidate *made = e->by_id[node->id], *locked = is_monitor(node) ? candidate_of(e, node->inputs[0]) : NULL;
    if (made) t->now.locks[made->number] = 0;
    t->virtual |= candidate_bit(made) & e->chosen;
    if (candidate_bit(locked) & t->virtual) {
        t->now.locks[locked->number] += node->op == IR_MONITOR_ENTER ? 1 : -1;
        if (t->now.locks[locked->number] > MOST_LOCKS) t->failed |= candidate_bit(locked);
    }
    if (!is_repeatable(node)) t->now.checkpoint = NULL;
}

/* A phi takes over the identity of its input, which must therefore have no other name afterwards. */
static void try_edge(Trial *t, const Block *from, const Block *to) {
    const Escapes *e = t->e;
    CandidateSet live = e->live_in[to->number], available = t->virtual & ~live;
    FOR_EACH (phi, to->phis) {
        const Candidate *merged = candidate_of(e, phi);
        if (!merged) continue;
        const Candidate *input = candidate_of(e, phi->inputs[block_predecessor_index(to, from)]);
        if (!(candidate_bit(input) & available) || t->now.locks[input->number]) t->failed |= candidate_bit(merged);
        available &= ~candidate_bit(input);
    }
    Progress *entry = &t->on_entry[to->number];
    if (!entry->is_reached) *entry = t->now;
    if (to->predecessors.count > 1) entry->checkpoint = NULL;
    FOR_EACH_MEMBER(number, t->virtual & live)
    if (entry->locks[number] != t->now.locks[number]) t->failed |= (CandidateSet)1 << number;
}

static void try_block(Trial *t, const Block *block) {
    const Escapes *e = t->e;
    t->now = t->on_entry[block->number];
    t->now.is_reached = true;
    t->virtual = e->chosen & e->live_in[block->number] & ~e->real_in[block->number];
    FOR_EACH (phi, block->phis) {
        const Candidate *merged = candidate_of(e, phi);
        if (merged) t->now.locks[merged->number] = 0;
        t->virtual |= candidate_bit(merged);
    }
    FOR_EACH (node, block->nodes) try_node(t, node);
    try_to_allocate(t, escaping_on_exit(e, block), block);
    FOR_EACH (successor, block->successors) try_edge(t, block, successor);
}

/* For each chosen candidate, those that phis connect it with. */
static void find_webs(const Escapes *e, CandidateSet webs[MOST_CANDIDATES]) {
    FOR_EACH_MEMBER(number, e->chosen) webs[number] = (CandidateSet)1 << number;
    FOR_EACH_MEMBER(number, e->chosen) {
        const Node *phi = e->candidates.items[number]->node;
        CandidateSet web = webs[number];
        for (uint32_t i = 0; phi->op == IR_PHI && i < phi->input_count; i++)
            FOR_EACH_MEMBER(input, candidate_bit(candidate_of(e, phi->inputs[i]))) web |= webs[input];
        FOR_EACH_MEMBER(member, web) webs[member] = web;
    }
}

static CandidateSet find_unprofitable(const Trial *t) {
    CandidateSet webs[MOST_CANDIDATES], unprofitable = 0;
    find_webs(t->e, webs);
    float largest_share = t->e->aim == AIM_REMOVE ? LARGEST_SHARE : LARGEST_DELAYED_SHARE;
    FOR_EACH_MEMBER(number, t->e->chosen) {
        float before = 0, after = 0;
        FOR_EACH_MEMBER(member, webs[number]) {
            const Node *node = t->e->candidates.items[member]->node;
            before += node->op == IR_PHI ? 0 : node->block->frequency;
            after += t->remaining[member];
        }
        if (after > largest_share * before) unprofitable |= (CandidateSet)1 << number;
    }
    return unprofitable;
}

static void choose(Escapes *e) {
    Graph *g = e->g;
    CandidateSet *escaping_within = ARENA_ARRAY(g->arena, CandidateSet, g->blocks.count);
    FOR_EACH (block, g->flow) {
        escaping_within[block->number] = e->escaping[block->end->id];
        FOR_EACH (node, block->nodes)
            if (node->op != IR_CHECKPOINT) escaping_within[block->number] |= e->escaping[node->id];
    }
    Progress *on_entry = ARENA_ARRAY(g->arena, Progress, g->blocks.count);
    while (e->chosen) {
        find_real(e, escaping_within);
        Trial t = {.e = e, .on_entry = memset(on_entry, 0, g->blocks.count * sizeof *on_entry)};
        FOR_EACH (block, g->flow) try_block(&t, block);
        CandidateSet given_up = t.failed ?: find_unprofitable(&t);
        if (!given_up) return;
        e->chosen &= ~given_up;
    }
}

/* All the members of a web get the same fields. */
static void find_fields(Escapes *e) {
    CandidateSet webs[MOST_CANDIDATES];
    find_webs(e, webs);
    FOR_EACH (block, e->g->flow)
        FOR_EACH (node, block->nodes) {
            const Candidate *candidate = node->op == IR_STORE ? candidate_of(e, node->inputs[0]) : NULL;
            if (!candidate || e->escaping[node->id] & candidate_bit(candidate)) continue;
            Access place = place_reached(candidate->object, node);
            if (field_input(candidate->object, place)) continue;
            FOR_EACH_MEMBER(member, webs[candidate->number])
            VECTOR_PUSH_IN(e->g->arena, &e->candidates.items[member]->object->fields, place);
        }
    FOR_EACH (candidate, e->candidates)
        if (candidate->model->op == IR_BOX) box_add_fields(e->g, candidate->model, candidate->object);
}

Escapes find_escapes(Graph *g, EscapeAim aim) {
    Escapes e = {
        .g = g, .aim = aim, .id_count = g->node_count, .by_id = ARENA_ARRAY(g->arena, Candidate *, g->node_count)};
    find_candidates(&e);
    if (!e.chosen) return e;
    e.escaping = ARENA_ARRAY(g->arena, CandidateSet, e.id_count);
    e.live_in = ARENA_ARRAY(g->arena, CandidateSet, g->blocks.count);
    e.real_in = ARENA_ARRAY(g->arena, CandidateSet, g->blocks.count);
    find_liveness(&e);
    choose(&e);
    if (e.chosen) find_fields(&e);
    return e;
}
