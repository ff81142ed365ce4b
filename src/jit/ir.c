#include "jit/ir.h"

#include "jit/frontend/block_map.h"

#include "classfile/descriptor.h"
#include "model/object.h"

#include <string.h>

#define AS_EFFECTS(name, effects) effects,
const uint8_t op_effects[IR_OP_COUNT] = {IR_OPS(AS_EFFECTS)};
#undef AS_EFFECTS

uint8_t alias_of_elements(char letter) {
    static const char letters[ARRAY_ALIASES + 1] = "BCSIJFDL";
    return (uint8_t)(strchr(letters, letter == 'Z' ? 'B' : letter) - letters);
}

uint8_t alias_of_field(const Field *field) {
    return (uint8_t)(FIRST_FIELD_ALIAS + meta_ref(field) / sizeof *field % (ALIAS_COUNT - FIRST_FIELD_ALIAS));
}

Access element_access(char letter) {
    int shift = type_shift(letter);
    return (Access){
        .offset = array_base(shift), .shift = (uint8_t)shift, .alias = alias_of_elements(letter), .letter = letter};
}

Node *node_new(Graph *g, Op op, Type type, uint32_t input_count, Node *const *inputs) {
    Node *node = arena_allocate(g->arena, sizeof(Node) + input_count * sizeof(Node *));
    node->op = op;
    node->type = type;
    node->id = g->node_count++;
    node->input_count = input_count;
    node->inputs = (Node **)(node + 1);
    for (uint32_t i = 0; inputs && i < input_count; i++) node->inputs[i] = inputs[i];
    if (type == TYPE_INT) node->stamp = (Stamp){.min = INT32_MIN, .max = INT32_MAX};
    return node;
}

void node_set_test(Node *node, Test test) {
    node->test = test.kind;
    node->negated = test.negated;
    node->inputs[0] = test.a;
    node->inputs[1] = test.b;
}

Node *node_with_test(Graph *g, Op op, Type type, Test test, Node *third, Node *fourth) {
    Node *node = node_new(g, op, type, 2 + (third != NULL) + (fourth != NULL), (Node *[]){NULL, NULL, third, fourth});
    node_set_test(node, test);
    return node;
}

Node *node_copy(Graph *g, const Node *original) {
    Node *copy = node_new(g, original->op, original->type, original->input_count, original->inputs);
    Node fresh = *copy;
    *copy = *original;
    copy->id = fresh.id;
    copy->inputs = fresh.inputs;
    copy->block = NULL;
    return copy;
}

/* Inputs that have moved out of the node have room up to the next power of two. */
void node_add_input(Graph *g, Node *phi, Node *input) {
    uint32_t count = phi->input_count;
    if (phi->inputs == (Node **)(phi + 1) || !(count & (count - 1))) {
        uint32_t capacity = 2;
        while (capacity <= count) capacity *= 2;
        phi->inputs = memcpy(ARENA_ARRAY(g->arena, Node *, capacity), phi->inputs, count * sizeof(Node *));
    }
    phi->inputs[phi->input_count++] = input;
}

Node *constant(Graph *g, Type type, int64_t bits) {
    if (type == TYPE_INT) bits = (int32_t)bits;
    if (type == TYPE_FLOAT) bits = (uint32_t)bits;
    Node **cached = &g->constants[((uint64_t)bits * 8 + type) * 0x9e3779b97f4a7c15u >> 58];
    if (*cached && (*cached)->bits == bits && (*cached)->type == type) return *cached;
    Node *node = node_new(g, IR_CONSTANT, type, 0, NULL);
    node->bits = bits;
    if (type == TYPE_INT) node->stamp.min = node->stamp.max = (int32_t)bits;
    *cached = node;
    return node;
}

Node *constant_address(Graph *g, AddressKind kind, const void *address) {
    FOR_EACH (node, g->addresses)
        if (node->bits == meta_ref(address)) return node;
    Node *node = node_new(g, IR_CONSTANT, TYPE_INT, 0, NULL);
    node->bits = meta_ref(address);
    node->address_kind = kind;
    node->stamp.min = 1;
    VECTOR_PUSH_IN(g->arena, &g->addresses, node);
    return node;
}

bool node_is_removable(const Node *node) {
    if (node->op == IR_CALL_LEAF) return !node->leaf.writes;
    if (node->op == IR_NEW_ARRAY)
        return is_constant(node->inputs[1]) && node->inputs[1]->bits >= 0 && node->inputs[1]->bits < 1024;
    if (node->op == IR_LOAD || node->op == IR_VECTOR_LOAD) return !node->state;
    return op_has(node->op, REMOVABLE) && !node->checks_null;
}

uint64_t node_writes(const Node *node) {
    bool is_store = node->op == IR_STORE || node->op == IR_VECTOR_STORE;
    if (is_store && node->access.alias == ALIAS_UNKNOWN) return UINT64_MAX;
    if (is_store) return node->access.alias < ALIAS_COUNT ? (uint64_t)1 << node->access.alias : 0;
    if (node->op == IR_CALL_LEAF) return node->leaf.writes;
    return op_has(node->op, CLOBBERS) ? UINT64_MAX : 0;
}

void node_resolve_inputs(Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) node->inputs[i] = node_current(node->inputs[i]);
}

Block *block_new(Graph *g, float frequency) {
    Block *block = ARENA_NEW(g->arena, Block);
    block->id = g->block_count++;
    block->frequency = frequency;
    return block;
}

void block_append(Graph *g, Block *block, Node *node) {
    node->block = block;
    VECTOR_PUSH_IN(g->arena, &block->nodes, node);
}

void block_add_phi(Graph *g, Block *block, Node *phi) {
    phi->block = block;
    VECTOR_PUSH_IN(g->arena, &block->phis, phi);
}

void block_set_end(Block *block, Node *end) {
    end->block = block;
    block->end = end;
}

/* Most lists of edges hold one or two. */
static void add_edge(Graph *g, Blocks *list, Block *block) {
    if (!list->capacity) *list = (Blocks){ARENA_ARRAY(g->arena, Block *, 2), 0, 2};
    VECTOR_PUSH_IN(g->arena, list, block);
}

void block_link(Graph *g, Block *from, Block *to) {
    add_edge(g, &from->successors, to);
    add_edge(g, &to->predecessors, from);
}

void block_goto(Graph *g, Block *from, Block *to) {
    block_set_end(from, node_new(g, IR_GOTO, TYPE_VOID, 0, NULL));
    block_link(g, from, to);
}

uint32_t block_predecessor_index(const Block *block, const Block *predecessor) {
    uint32_t index = 0;
    while (block->predecessors.items[index] != predecessor) index++;
    return index;
}

void block_remove_predecessor(Block *block, uint32_t index) {
    size_t after = --block->predecessors.count - index;
    memmove(&block->predecessors.items[index], &block->predecessors.items[index + 1], after * sizeof(Block *));
    FOR_EACH (phi, block->phis) {
        memmove(&phi->inputs[index], &phi->inputs[index + 1], after * sizeof(Node *));
        phi->input_count--;
    }
}

void block_keep_successor(Graph *g, Block *block, uint32_t index) {
    Block *kept = block->successors.items[index];
    FOR_EACH (successor, block->successors)
        if (successor != kept) block_remove_predecessor(successor, 0);
    block->successors.items[0] = kept;
    block->successors.count = 1;
    kept->frequency = block->frequency;
    block_set_end(block, node_new(g, IR_GOTO, TYPE_VOID, 0, NULL));
}

bool state_handler_needs(const State *state, uint32_t slot) {
    for (size_t i = 0; i < COUNT_OF(state->handler_locals); i++)
        if (state->handler_locals[i] && slot < state->place->body->max_locals &&
            set_has(state->handler_locals[i], slot))
            return true;
    return false;
}

typedef Node *ValueMap(void *context, Node *value);

static Node *map_value(Graph *g, Node *value, ValueMap *map, void *context);

/* NULL if none changes. */
static Node **map_values(Graph *g, Node **values, uint32_t count, ValueMap *map, void *context) {
    Node **changed = NULL;
    for (uint32_t i = 0; i < count; i++) {
        Node *value = map_value(g, values[i], map, context);
        if (value != values[i] && !changed) changed = arena_copy(g->arena, values, count * sizeof(Node *));
        if (changed) changed[i] = value;
    }
    return changed;
}

static Node *map_value(Graph *g, Node *value, ValueMap *map, void *context) {
    value = node_current(value);
    if (value->op != IR_REMOVED) value = map(context, value);
    Node **inputs = value->op == IR_REMOVED ? map_values(g, value->inputs, value->input_count, map, context) : NULL;
    if (!inputs) return value;
    Node *copy = node_copy(g, value);
    copy->inputs = inputs;
    return copy;
}

State *state_map(Graph *g, State *state, ValueMap *map, void *context) {
    if (!state) return NULL;
    State *caller = state_map(g, state->caller, map, context);
    Node **values = map_values(g, state->values, state->count, map, context);
    if (!values && caller == state->caller) return state;
    State *copy = arena_copy(g->arena, state, sizeof *state);
    copy->caller = caller;
    if (values) copy->values = values;
    return copy;
}

static void visit_values(Node **values, uint32_t count, void (*visit)(void *context, Node **value), void *context) {
    for (uint32_t i = 0; i < count; i++) {
        visit(context, &values[i]);
        if (values[i]->op == IR_REMOVED) visit_values(values[i]->inputs, values[i]->input_count, visit, context);
    }
}

void state_visit(Graph *g, State *state, void (*visit)(void *context, Node **value), void *context) {
    for (; state && state->visit != g->visit; state = state->caller) {
        state->visit = g->visit;
        visit_values(state->values, state->count, visit, context);
    }
}

static void resolve_value(UNUSED void *context, Node **value) { *value = node_current(*value); }

static void resolve_node(Graph *g, Node *node) {
    node_resolve_inputs(node);
    state_visit(g, node->state, resolve_value, NULL);
}

static void resolve_nodes(Graph *g, Nodes *nodes) {
    uint32_t kept = 0;
    FOR_EACH (node, *nodes) {
        if (node->replacement) continue;
        resolve_node(g, node);
        nodes->items[kept++] = node;
    }
    nodes->count = kept;
}

void graph_resolve(Graph *g) {
    g->visit++;
    FOR_EACH (block, g->blocks) {
        resolve_nodes(g, &block->phis);
        resolve_nodes(g, &block->nodes);
        resolve_node(g, block->end);
    }
}
