/* Exceptions. Until one has been seen at a place, the code leaves it to the interpreter. */
#include "jit/frontend/builder.h"
#include "model/well_known.h"

#include <string.h>

static bool covers(const Handler *handler, const Scope *s) {
    return s->instruction.bci >= handler->start && s->instruction.bci < handler->end;
}
static bool was_entered(const Scope *s, int handler) { return hint_handler_was_entered(s->body, handler); }

SafepointKind exception_route(const Builder *b, bool can_land) {
    bool is_protected = false, is_expected = false;
    for (const Scope *s = b->scope; s; s = s->caller) {
        is_protected |= s->lock != NULL;
        for (int i = 0; i < s->body->bytecode->handler_count; i++) {
            if (!covers(&bytecode_handlers(s->body->bytecode)[i], s)) continue;
            is_protected = true;
            is_expected |= was_entered(s, i);
        }
    }
    if (!is_protected) return SAFEPOINT_UNWINDS;
    return can_land && (is_expected || has_trapped(b, TRAP_EXCEPTION)) ? SAFEPOINT_LANDS : SAFEPOINT_DEOPTIMIZES;
}

static void throw_in_interpreter(Builder *b, Scope *s, Node *exception) {
    trap_with(b, TRAP_EXCEPTION, state_throwing(b, s, exception));
}

static void try_handlers(Builder *b, Scope *s, Node *exception) {
    const Bytecode *code = s->body->bytecode;
    for (int i = 0; i < code->handler_count && !b->is_dead; i++) {
        const Handler *handler = &bytecode_handlers(code)[i];
        if (!covers(handler, s)) continue;
        Class *type = handler->catch_type ? query_pool_class(b->c, s->body, handler->catch_type) : known.Object;
        if (!type) return throw_in_interpreter(b, s, exception);
        Test matches = {TEST_INSTANCE, false, exception, constant_class(b->g, type)};
        Edge other = fork_path(b, matches, was_entered(s, i) ? 0.7f : RARE);
        if (was_entered(s, i))
            arrive(b, s, handler->target, refine(b, matches, exception));
        else
            throw_in_interpreter(b, s, exception);
        resume(b, other);
    }
}

static void dispatch(Builder *b, Node *exception) {
    bool was_forked = b->scope->is_forked;
    b->scope->is_forked = true;
    for (Scope *s = b->scope; s && !b->is_dead; s = s->caller) {
        try_handlers(b, s, exception);
        scope_freeze(b, s);
        if (s->lock) scope_unlock(b, s, state_throwing(b, s, exception));
    }
    end_path(b, NODE(b->g, IR_UNWIND, TYPE_VOID, exception));
    b->scope->is_forked = was_forked;
}

static void land(Builder *b, float probability) {
    Block *from = b->block, *normal = block_new(b->g, from->frequency * (1 - probability));
    block_set_end(from, node_new(b->g, IR_CATCH, TYPE_VOID, 0, NULL));
    block_link(b->g, from, normal);
    b->block = block_new(b->g, from->frequency * probability);
    block_link(b->g, from, b->block);
    Node *exception = add_effect(b, node_new(b->g, IR_EXCEPTION, TYPE_REF, 0, NULL));
    exception->stamp = stamp_of_class(known.Throwable, true);
    dispatch(b, exception);
    resume(b, (Edge){.block = normal});
}

static void add_call_with(Builder *b, Node *call, State *state, float throw_probability) {
    if (b->is_dead) return;
    call->state = state;
    call->on_exception = exception_route(b, true);
    add_effect(b, call);
    if (call->on_exception == SAFEPOINT_LANDS) land(b, throw_probability);
}

void add_call(Builder *b, Node *call) {
    add_call_with(b, call, state_new(b, b->scope, RESUME_AFTER, b->scope->depth), RARE);
}

static Node *vm_call_node(Builder *b, RuntimeCall call, Type type, Node *first, Node *second) {
    Node *zero = constant_int(b->g, 0),
         *node = NODE(b->g, IR_CALL_VM, type, first ? first : zero, second ? second : zero);
    node->bits = call;
    return node;
}

/* What it calls has no effect but to allocate, so the interpreter may repeat the instruction. */
Node *call_vm(Builder *b, RuntimeCall call, Type type, Node *first, Node *second) {
    Node *node = vm_call_node(b, call, type, first, second);
    add_call_with(b, node, checkpoint_here(b), RARE);
    return node;
}

/* The VM's function throws, and tells the agents that watch exceptions. */
static void throw_in_vm(Builder *b, RuntimeCall thrower, Node *first, Node *second) {
    add_call_with(b, vm_call_node(b, thrower, TYPE_VOID, first, second), state_new(b, b->scope, RESUME_AT, 0), 1);
    end_path(b, node_new(b->g, IR_DEAD_END, TYPE_VOID, 0, NULL));
}

void build_throw(Builder *b, Node *exception) {
    if (query_agents_watch_throws() && !b->is_dead)
        throw_in_vm(b, RUNTIME_THROW_OBJECT, exception, NULL);
    else
        dispatch(b, exception);
}

static bool catches(const Class *type, RuntimeCall thrower) {
    static const char *const thrown[RUNTIME_CALL_COUNT] = {
        [RUNTIME_NEW_ARRAY] = "java/lang/NegativeArraySizeException",
        [RUNTIME_THROW_NULL] = "java/lang/NullPointerException",
        [RUNTIME_THROW_INDEX] = "java/lang/ArrayIndexOutOfBoundsException",
        [RUNTIME_THROW_CAST] = "java/lang/ClassCastException",
        [RUNTIME_THROW_STORE] = "java/lang/ArrayStoreException",
        [RUNTIME_THROW_ZERO] = "java/lang/ArithmeticException",
    };
    if (!query_is_boot_class(type)) return false;
    return type == known.Throwable || type->name == SYMBOL("java/lang/Exception") ||
           type->name == SYMBOL("java/lang/RuntimeException") || !strcmp(type->name->text, thrown[thrower]) ||
           (thrower == RUNTIME_THROW_INDEX && type->name == SYMBOL("java/lang/IndexOutOfBoundsException"));
}

static bool drops_exception(const Scope *s, const Handler *handler) {
    Opcode first = instruction_decode(s->body->bytecode, handler->target).opcode;
    return first == OP_pop || (first == OP_astore && s->map->is_dead_after[handler->target]);
}

/* An exception that nobody looks at is not made. Returns false if its handler is not known to be of that kind. */
static bool skip_to_handler(Builder *b, RuntimeCall thrower) {
    for (Scope *s = b->scope; s; s = s->caller) {
        for (int i = 0; i < s->body->bytecode->handler_count; i++) {
            const Handler *handler = &bytecode_handlers(s->body->bytecode)[i];
            if (!covers(handler, s)) continue;
            const Class *type =
                handler->catch_type ? query_pool_class(b->c, s->body, handler->catch_type) : known.Throwable;
            if (type && !catches(type, thrower)) continue;
            if (!type || !drops_exception(s, handler)) return false;
            arrive(b, s, handler->target, constant_null(b->g));
            return true;
        }
        if (s->lock) return false;
        scope_freeze(b, s);
    }
    return false;
}

Node *check(Builder *b, Test test, Node *value, TrapReason reason, RuntimeCall thrower, Node *first, Node *second) {
    if (test_outcome_for(test, test.a->stamp, test.b->stamp) == OUTCOME_TRUE) return value;
    if (!has_trapped(b, reason)) return guard(b, test, value, reason);
    Edge passed = fork_path(b, test_not(test), RARE);
    if (query_agents_watch_throws() || !skip_to_handler(b, thrower)) throw_in_vm(b, thrower, first, second);
    resume(b, passed);
    return value ? refine(b, test, value) : NULL;
}

Node *check_null(Builder *b, Node *object) {
    if (object->stamp.non_null) return object;
    return check(b, (Test){TEST_EQ, true, object, constant_null(b->g)}, object, TRAP_NULL_CHECK, RUNTIME_THROW_NULL,
                 NULL, NULL);
}
