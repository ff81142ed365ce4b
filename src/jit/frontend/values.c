/* The operand stack, new nodes, and the states from which the interpreter can take over. */
#include "classfile/flow.h"
#include "jit/frontend/builder.h"

void push(Builder *b, Node *value) {
    Scope *s = b->scope;
    if (!value) return;
    s->slots[s->max_locals + s->depth++] = value;
    if (type_is_wide(value->type)) s->slots[s->max_locals + s->depth++] = NULL;
}

Node *pop(Builder *b, Type type) {
    Scope *s = b->scope;
    s->depth -= 1 + type_is_wide(type);
    return s->slots[s->max_locals + s->depth];
}

static void append(Builder *b, Node *node) {
    if (!node->place && !node->state) node->place = place_of(b, b->scope);
    block_append(b->g, b->block, node);
}

Node *add(Builder *b, Node *node) {
    Node *folded = fold(b->g, node);
    if (folded == node) append(b, node);
    return folded;
}

Node *add_effect(Builder *b, Node *node) {
    append(b, node);
    b->checkpoint = NULL;
    b->marked = NULL;
    return node;
}

Node *add_with_bits(Builder *b, Node *node, int64_t bits) {
    node->bits = bits;
    return add(b, node);
}

Node *add_select(Builder *b, Test test, Node *if_true, Node *if_false) {
    return add(b, node_with_test(b->g, IR_SELECT, if_true->type, test, if_true, if_false));
}

Node *add_boolean(Builder *b, Test test) { return add_select(b, test, constant_int(b->g, 1), constant_int(b->g, 0)); }

Node *narrow(Builder *b, char letter, Node *value) {
    if (letter == 'Z') return ADD(b, IR_AND, TYPE_INT, value, constant_int(b->g, 1));
    if (letter != 'B' && letter != 'C' && letter != 'S') return value;
    return add_with_bits(b, NODE(b->g, IR_NARROW, TYPE_INT, value), letter);
}

Place *place_of(Builder *b, Scope *scope) {
    if (!scope->place) {
        scope->place = ARENA_NEW(b->g->arena, Place);
        *scope->place = (Place){scope->body, scope->caller ? place_of(b, scope->caller) : NULL,
                                (uint16_t)scope->instruction.bci, 0};
    }
    return scope->place;
}

static bool catches_out_of_memory(const MethodBody *body, const Handler *handler) {
    if (!handler->catch_type) return true;
    const Symbol *name = constant_text(&body->pool->file->constants, handler->catch_type);
    return name == SYMBOL("java/lang/Throwable") || name == SYMBOL("java/lang/Error") ||
           name == SYMBOL("java/lang/VirtualMachineError") || name == SYMBOL("java/lang/OutOfMemoryError");
}

/* The handler of a synchronized block can do without its lock (see interp/catch.c), so it needs only what the next
 * handler does. */
static const uint64_t *handler_locals(const Scope *scope, int bci) {
    const Bytecode *code = scope->body->bytecode;
    for (const Handler *h = bytecode_handlers(code); h < bytecode_handlers(code) + code->handler_count; h++) {
        if (bci < h->start || bci >= h->end || !catches_out_of_memory(scope->body, h)) continue;
        UnlockHandler unlock = handler_as_unlock(code, h);
        if (unlock.rethrow_bci > bci) return handler_locals(scope, unlock.rethrow_bci);
        return scope->map->starting_at[h->target]->live_in;
    }
    return NULL;
}

State *state_new(Builder *b, Scope *scope, Resumption resumption, int depth) {
    if (scope->caller && !scope->caller_state)
        scope->caller_state = state_new(b, scope->caller, RESUME_AFTER, scope->caller->depth);
    uint32_t count = 1, slot_count = (uint32_t)(scope->max_locals + depth);
    for (uint32_t i = 0; i < slot_count; i++) count += scope->slots[i] != NULL;
    State *state = arena_allocate(b->g->arena, sizeof(State) + count * (sizeof(Node *) + sizeof(uint32_t)));
    *state = (State){.caller = scope->caller_state,
                     .place = place_of(b, scope),
                     .resumption = resumption,
                     .operand_count = (uint32_t)depth,
                     .count = 1,
                     .values = (Node **)(state + 1)};
    state->handler_locals[0] = handler_locals(scope, scope->instruction.bci);
    if (resumption == RESUME_AFTER) state->handler_locals[1] = handler_locals(scope, scope->instruction.next);
    state->slots = (uint32_t *)(state->values + count);
    state->values[0] = scope->lock ? scope->lock : constant_null(b->g);
    for (uint32_t i = 0; i < slot_count; i++) {
        if (!scope->slots[i]) continue;
        state->slots[state->count] = i;
        state->values[state->count++] = scope->slots[i];
    }
    return state;
}

State *state_throwing(Builder *b, Scope *scope, Node *exception) {
    Node **operand = &scope->slots[scope->max_locals], *displaced = *operand;
    *operand = exception;
    State *state = state_new(b, scope, RESUME_THROW, 1);
    *operand = displaced;
    return state;
}

State *checkpoint(Builder *b) { return b->checkpoint ? b->checkpoint : checkpoint_here(b); }

State *checkpoint_here(Builder *b) {
    if (!b->checkpoint || b->checkpoint->place != b->scope->place)
        b->checkpoint = state_new(b, b->scope, RESUME_AT, b->scope->depth_before);
    return b->checkpoint;
}

void mark_checkpoint(Builder *b) {
    if (!b->has_allocations || b->marked == b->block || b->is_dead || !is_optimizing(b)) return;
    Node *mark = node_new(b->g, IR_CHECKPOINT, TYPE_VOID, 0, NULL);
    mark->state = state_new(b, b->scope, RESUME_AT, b->scope->depth);
    block_append(b->g, b->block, mark);
    b->marked = b->block;
    b->counting_nodes++;
}

bool has_trapped(const Builder *b, TrapReason reason) {
    return history_has_trapped(b->scope->body, b->scope->instruction.bci, reason);
}
