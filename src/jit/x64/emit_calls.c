/* Calls of Java methods, of the VM and of C functions. */
#include "arch/calls.h"
#include "jit/x64/emitter.h"

Operand argument_location(Type type, ArgumentCounts *counts, bool is_incoming) {
    Operand place = next_argument_place(counts, type_is_float(type));
    return is_incoming && place.is_memory ? at(RBP, 2 * (int32_t)sizeof(void *) + place.displacement) : place;
}

static void pass_arguments(Emitter *e, const Node *node) {
    ArgumentCounts counts = {0};
    uint32_t count = node->input_count - (node->op == IR_CALL);
    for (uint32_t i = 0; i < count; i++)
        add_move(e, argument_location(node->inputs[i]->type, &counts, false), node->inputs[i]);
    if (node->op == IR_CALL) add_move(e, in_register(RAX), node->inputs[count]);
    e->stack_argument_count = MAX(e->stack_argument_count, counts.on_stack);
    emit_moves(e);
}

void emit_call(Emitter *e, Node *node) {
    RegisterSet lost = node->op == IR_CALL_LEAF ? ALLOCATABLE & ~KEPT_BY_C : ALLOCATABLE;
    store_survivors(e, lost);
    if (node->op == IR_CALL_VM) {
        load_value(e, RAX, node->inputs[0]);
        load_value(e, R11, node->inputs[1]);
    } else {
        pass_arguments(e, node);
    }
    release_registers(e, lost);
    if (node->op == IR_CALL_LEAF) {
        asm_load_constant(e->a, RAX, (intptr_t)node->leaf.function);
        note_fixup(e, FIXUP_FUNCTION, node->leaf.function);
        asm_call_indirect(e->a, in_register(RAX));
    } else {
        if (node->op == IR_CALL)
            asm_call_indirect(e->a, at(RAX, offsetof(Method, entry)));
        else
            asm_call_to(e->a, stubs.runtime[node->bits]);
        add_safepoint(e, describe_call(e, node));
    }
    e->locked = 0;
    if (node->type && outlives_node(e, node))
        asm_load(e->a, width_of(node), define_apart(e, node), in_register(type_is_float(node->type) ? XMM0 : RAX));
}

void emit_runtime_call(Emitter *e, SlowPath *path) {
    const Node *node = path->node;
    for (uint32_t i = 0; i < node->input_count; i++) {
        Register source = i ? path->second : path->first, target = i ? R11 : RAX;
        if (source == NO_REGISTER)
            load_constant(e, target, node->inputs[i]);
        else
            asm_load(e->a, DWORD, target, in_register(source));
    }
    asm_call_to(e->a, stubs.runtime[path->call]);
    if (!runtime_call_is_quiet(path->call)) add_safepoint(e, path->safepoint);
    if (path->result != NO_REGISTER) asm_load(e->a, DWORD, path->result, in_register(RAX));
    if (path->failure) {
        asm_op(e->a, DWORD, X_TEST, RAX, in_register(RAX));
        asm_jump(e->a, CC_E, path->failure);
    }
    asm_jump(e->a, CC_ALWAYS, &path->exit);
}
