/* Scalar replacement. An object is not allocated for as long as this code only reads, writes, tests and locks it.
 *
 * For the candidates that escapes.h has chosen, a walk in flow order keeps the current value of each field. A store
 * changes that value, a load is replaced by it, and a join gets a phi where its paths disagree. Locking only changes a
 * count. A frame state that mentions the object gets a REMOVED node with the fields' values at that point, from which
 * deoptimization can make the object after all. Where the object escapes, it is allocated and filled, with the state of
 * the latest CHECKPOINT. An object that was stored only into a removed object is removed by the next round. */
#include "jit/fold.h"
#include "jit/passes/boxes.h"
#include "jit/passes/escapes.h"
#include "jit/passes/passes.h"

#define MOST_ROUNDS 8
#define MOST_BYTES (12 * MB) /* Of the compilation before a round, which may copy every state. */
#define WHOLE_OBJECT 0       /* In place of a field's input. */

/* A new phi, whose inputs are unset until every block has been visited. */
typedef struct {
    Node *phi;
    const Candidate *candidate;
    uint32_t input;
} OpenPhi;

/* The state of a CHECKPOINT: as it was, and with the candidates described. */
typedef struct {
    State *original, *described;
} Checkpoint;

typedef struct {
    Node **contents; /* Of each live candidate: a REMOVED node while it is virtual, and then the object. */
    Checkpoint checkpoint;
} Situation;

typedef struct {
    Graph *g;
    Escapes e;
    Block *block;
    Situation now, *after; /* By block number. */
    State *last_state, *last_mapped;
    VECTOR(OpenPhi) phis;
} Remover;

static Node *contents_of(const Remover *r, Node *value) {
    const Candidate *candidate = candidate_of(&r->e, value);
    return candidate ? r->now.contents[candidate->number] : value;
}

static bool is_virtual(const Node *contents) { return contents && contents->op == IR_REMOVED; }

static void set_contents(Remover *r, const Candidate *candidate, Node *contents) {
    r->now.contents[candidate->number] = contents;
    r->last_state = NULL;
}

static void set_input(Remover *r, const Candidate *candidate, uint32_t input, Node *value) {
    Node *changed = node_copy(r->g, r->now.contents[candidate->number]);
    changed->inputs[input] = value;
    set_contents(r, candidate, changed);
}

static Node *zero_for(Graph *g, Access access) { return constant(g, type_of_letter(access.letter), 0); }

static Node *fresh_contents(Graph *g, const Candidate *candidate) {
    RemovedObject *object = candidate->object;
    Node *contents = node_new(g, IR_REMOVED, TYPE_REF, object->fields.count + 1, NULL);
    contents->removed = object;
    contents->inputs[0] = constant_int(g, 0);
    FOR_EACH (field, object->fields) contents->inputs[field_index + 1] = zero_for(g, field);
    if (candidate->node->op == IR_BOX) box_fill_contents(candidate->node, contents);
    return contents;
}

static Node *describe(void *context, Node *value) { return contents_of(context, value); }

static State *described(Remover *r, State *state) {
    if (state != r->last_state) {
        r->last_state = state;
        r->last_mapped = state_map(r->g, state, describe, r);
    }
    return state ? r->last_mapped : NULL;
}

static void fill(Remover *r, Node *object, const Node *contents) {
    FOR_EACH (place, contents->removed->fields) {
        Node *value = contents->inputs[place_index + 1];
        if (is_constant_equal(value, 0)) continue;
        int32_t index = place.field ? 0 : (place.offset - array_base(place.shift)) >> place.shift;
        Node *store = NODE(r->g, IR_STORE, TYPE_VOID, object, constant_int(r->g, index), value);
        store->access = place;
        store->access.offset -= index << place.shift;
        store->initializes = true;
        block_append(r->g, r->block, store);
    }
}

/* The interpreter can only go on with the very object that is locked, so the checkpoint gets to mention that. */
static void take_lock(Remover *r, Node *object) {
    Node *enter = NODE(r->g, IR_MONITOR_ENTER, TYPE_VOID, object);
    enter->on_exception = SAFEPOINT_DEOPTIMIZES;
    enter->state = r->now.checkpoint.described = described(r, r->now.checkpoint.original);
    block_append(r->g, r->block, enter);
}

static void materialize(Remover *r, CandidateSet escaping) {
    FOR_EACH_MEMBER(number, escaping & r->e.chosen) {
        const Candidate *candidate = r->e.candidates.items[number];
        const Node *contents = r->now.contents[number];
        if (!is_virtual(contents)) continue;
        Node *object = node_copy(r->g, candidate->model);
        object->place = object->place ?: object->state->place;
        object->state = r->now.checkpoint.described;
        object->on_exception = SAFEPOINT_DEOPTIMIZES;
        if (object->op == IR_NEW_ARRAY) object->inputs[1] = constant_int(r->g, candidate->object->length);
        block_append(r->g, r->block, object);
        if (object->op == IR_BOX)
            object->inputs[BOX_VALUE] = box_value_in(contents);
        else
            fill(r, object, contents);
        set_contents(r, candidate, object);
        if (contents->inputs[0]->bits) take_lock(r, object);
    }
}

static Node *value_after(const Remover *r, const Block *block, const Candidate *candidate, uint32_t input) {
    Node *contents = r->after[block->number].contents[candidate->number];
    return input == WHOLE_OBJECT ? contents : contents->inputs[input];
}

static bool differs_on_entry(const Remover *r, const Candidate *candidate, uint32_t input) {
    if (candidate->node->block == r->block) return true;
    const Node *first = value_after(r, r->block->predecessors.items[0], candidate, input);
    FOR_EACH (predecessor, r->block->predecessors)
        if (!r->after[predecessor->number].contents || value_after(r, predecessor, candidate, input) != first)
            return true;
    return false;
}

static Node *open_phi(Remover *r, const Candidate *candidate, uint32_t input, char letter) {
    Node *phi = node_new(r->g, IR_PHI, type_of_letter(letter), r->block->predecessors.count, NULL);
    if (input == WHOLE_OBJECT) phi->stamp = candidate->model->stamp;
    VECTOR_PUSH_IN(r->g->arena, &r->phis, ((OpenPhi){phi, candidate, input}));
    phi->block = r->block;
    return phi;
}

static void merge(Remover *r, const Candidate *candidate) {
    if (!is_virtual(r->now.contents[candidate->number])) {
        if (differs_on_entry(r, candidate, WHOLE_OBJECT))
            set_contents(r, candidate, open_phi(r, candidate, WHOLE_OBJECT, 'L'));
        return;
    }
    FOR_EACH (field, candidate->object->fields)
        if (differs_on_entry(r, candidate, field_index + 1))
            set_input(r, candidate, field_index + 1, open_phi(r, candidate, field_index + 1, field.letter));
}

static void enter(Remover *r, Block *block) {
    size_t bytes = r->e.candidates.count * sizeof(Node *);
    r->block = block;
    r->last_state = NULL;
    if (!block->predecessors.count) {
        r->now.contents = arena_allocate(r->g->arena, bytes);
        return;
    }
    r->now = r->after[block->predecessors.items[0]->number];
    r->now.contents = arena_copy(r->g->arena, r->now.contents, bytes);
    FOR_EACH_MEMBER(number, r->e.chosen & r->e.live_in[block->number]) merge(r, r->e.candidates.items[number]);
    FOR_EACH (phi, block->phis) {
        const Candidate *candidate = candidate_of(&r->e, phi);
        if (!candidate) continue;
        set_contents(r, candidate, fresh_contents(r->g, candidate));
        merge(r, candidate);
    }
}

static Test known_test(Graph *g, bool holds) { return (Test){TEST_EQ, !holds, constant_int(g, 0), constant_int(g, 0)}; }

/* The first operand is virtual. */
static Test decide(Remover *r, Test test) {
    const Candidate *candidate = candidate_of(&r->e, test.a);
    if (test.kind != TEST_EQ) return known_test(r->g, test_outcome_for(test, candidate->model->stamp, test.b->stamp));
    bool is_same = node_same_value(test.a, test.b);
    if (candidate->model->op != IR_BOX || is_same || is_constant(test.b))
        return known_test(r->g, is_same != test.negated);
    Node *equal = box_add_identity_test(r->g, r->block, candidate->model, box_value_in(contents_of(r, test.a)), test.b);
    return (Test){TEST_EQ, !test.negated, equal, constant_int(r->g, 0)};
}

static void rewrite_test(Remover *r, Node *node) {
    Test test = node_test(node);
    if (is_virtual(contents_of(r, test.b))) test = (Test){test.kind, test.negated, test.b, test.a};
    if (is_virtual(contents_of(r, test.a))) node_set_test(node, decide(r, test));
}

/* A node whose first input is virtual. */
static void absorb(Remover *r, Node *node) {
    const Candidate *candidate = candidate_of(&r->e, node->inputs[0]);
    const Node *contents = r->now.contents[candidate->number];
    if (node->op == IR_FREEZE) return; /* If the object is ever allocated, a fence comes with that. */
    if (node->op == IR_MONITOR_ENTER || node->op == IR_MONITOR_EXIT) {
        int32_t locks = (int32_t)contents->inputs[0]->bits + (node->op == IR_MONITOR_ENTER ? 1 : -1);
        return set_input(r, candidate, 0, constant_int(r->g, locks));
    }
    if (node->op == IR_LENGTH) {
        node->replacement = constant_int(r->g, candidate->object->length);
        return;
    }
    uint32_t input = field_input(candidate->object, place_reached(candidate->object, node));
    if (node->op == IR_STORE)
        set_input(r, candidate, input, node_current(contents_of(r, node->inputs[2])));
    else
        node->replacement = input ? contents->inputs[input] : zero_for(r->g, node->access);
}

static void rewrite_inputs(Remover *r, Node *node) {
    if (node_has_test(node)) rewrite_test(r, node);
    for (uint32_t i = 0; i < (node->op == IR_GUARD ? 2 : node->input_count); i++)
        node->inputs[i] = contents_of(r, node->inputs[i]);
    node->state = described(r, node->state);
}

static bool keep_checkpoint(Remover *r, Node *node) {
    FOR_EACH_MEMBER(number, r->e.escaping[node->id] & r->e.chosen)
    if (is_virtual(r->now.contents[number])) return false;
    r->now.checkpoint = (Checkpoint){node->state, described(r, node->state)};
    node->state = r->now.checkpoint.described;
    return true;
}

/* Returns whether the node stays. */
static bool rewrite(Remover *r, Node *node) {
    if (node->op == IR_CHECKPOINT) return keep_checkpoint(r, node);
    materialize(r, r->e.escaping[node->id]);
    const Candidate *candidate = node->op == IR_GUARD ? NULL : candidate_of(&r->e, node);
    if (candidate) {
        if (candidate->node == node) set_contents(r, candidate, fresh_contents(r->g, candidate));
        return false;
    }
    if (node->input_count && !node_has_test(node) && is_virtual(contents_of(r, node->inputs[0]))) {
        absorb(r, node);
        return false;
    }
    rewrite_inputs(r, node);
    return true;
}

static void leave_block(Remover *r, Block *block) {
    materialize(r, escaping_on_exit(&r->e, block));
    rewrite_inputs(r, block->end);
    FOR_EACH (successor, block->successors)
        FOR_EACH (phi, successor->phis) {
            Node **input = &phi->inputs[block_predecessor_index(successor, block)];
            if (!candidate_of(&r->e, phi)) *input = contents_of(r, *input);
        }
    r->after[block->number] = r->now;
}

static void close_phi(Remover *r, OpenPhi open) {
    Block *block = open.phi->block;
    const Node *merged = open.candidate->node->block == block ? open.candidate->node : NULL;
    FOR_EACH (predecessor, block->predecessors) {
        const Candidate *source = merged ? candidate_of(&r->e, merged->inputs[predecessor_index]) : open.candidate;
        open.phi->inputs[predecessor_index] = value_after(r, predecessor, source, open.input);
    }
    block_add_phi(r->g, block, open.phi);
}

/* The old names of the candidates go last, since the walk finds the candidates by them. */
static void drop_names(Remover *r, Block *block) {
    uint32_t kept = 0;
    FOR_EACH (phi, block->phis)
        if (!candidate_of(&r->e, phi)) block->phis.items[kept++] = phi;
    block->phis.count = kept;
    for (uint32_t i = block->nodes.count; i--;) {
        Node *node = block->nodes.items[i];
        if (node->op == IR_GUARD && candidate_of(&r->e, node)) guard_drop_value(node);
    }
}

static bool remove_once(Graph *g, EscapeAim aim) {
    TRY(!g->is_irreducible && g->arena->bytes < MOST_BYTES);
    if (aim == AIM_REMOVE) remove_dead_code(g);
    Remover r = {.g = g, .e = find_escapes(g, aim)};
    if (!r.e.chosen) return false;
    r.after = ARENA_ARRAY(g->arena, Situation, g->blocks.count);
    FOR_EACH (block, g->flow) {
        enter(&r, block);
        Nodes nodes = block->nodes;
        block->nodes = (Nodes){0};
        FOR_EACH (node, nodes)
            if (rewrite(&r, node)) block_append(g, block, node);
        leave_block(&r, block);
    }
    FOR_EACH (open, r.phis) close_phi(&r, open);
    for (uint32_t i = g->flow.count; i--;) drop_names(&r, g->flow.items[i]);
    graph_resolve(g);
    return true;
}

void remove_allocations(Graph *g) {
    for (int round = 0; round < MOST_ROUNDS && remove_once(g, AIM_REMOVE); round++) {
        simplify_flow(g);
        number_values(g);
        simplify_flow(g);
    }
}

/* `new Pair(f(), g())` allocates before the calls, either of which may collect and so make the object old. */
void delay_allocations(Graph *g) {
    if (remove_once(g, AIM_DELAY)) simplify_flow(g);
}
