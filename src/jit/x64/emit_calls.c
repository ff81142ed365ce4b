/* Calls of Java methods, of the VM and of C functions. */
#include "arch/calls.h"
#include "jit/x64/direct_calls.h"
#include "jit/x64/emitter.h"

/* Code without VEX prefixes is slow on some processors while the upper halves of the registers are in use. */
void leave_vector_mode(Emitter *e) {
    if (e->a->uses_vex) asm_clear_upper_halves(e->a);
}

void target_call_stub(Emitter *e, const void *stub) {
    leave_vector_mode(e);
    asm_call_to(e->a, stub);
}

static void pass_to_runtime(Emitter *e, const Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) load_value(e, i ? R11 : RAX, node->inputs[i]);
}

void emit_call(Emitter *e, Node *node) {
    if (!type_is_vector(node->type)) leave_vector_mode(e); /* Such a function takes vectors too. */
    if (node->op == IR_CALL_LEAF) {
        asm_load_constant(e->a, RAX, (intptr_t)node->leaf.function);
        note_fixup(e, FIXUP_FUNCTION, node->leaf.function);
        asm_call_indirect(e->a, in_register(RAX));
    } else if (is_linkable(e, node)) {
        target_move_constant(e, in_register(METHOD_REGISTER), node->inputs[argument_count(node)]);
        emit_linkable_call(e->a);
    } else if (node->op == IR_CALL) {
        asm_call_indirect(e->a, at(METHOD_REGISTER, offsetof(Method, entry)));
    } else {
        pass_to_runtime(e, node);
        asm_call_to(e->a, stubs.runtime[node->bits]);
    }
    if (node->op != IR_CALL_LEAF) {
        PendingSafepoint pending = describe_call(e, node);
        pending.safepoint.is_linkable = is_linkable(e, node);
        add_safepoint(e, pending);
    }
    Register result = type_is_float(node->type) || type_is_vector(node->type) ? XMM0 : RAX;
    if (result_of(e) != NO_REGISTER) target_move(e, node->type, in_register(result_of(e)), in_register(result));
}

void emit_runtime_call(Emitter *e, SlowPath *path) {
    save_vectors(e);
    pass_to_runtime(e, path->node);
    target_call_stub(e, stubs.runtime[path->call]);
    if (!runtime_call_is_quiet(path->call)) add_safepoint(e, path->safepoint);
    restore_vectors(e);
    if (result_of(e) != NO_REGISTER) asm_load(e->a, DWORD, result_of(e), in_register(RAX));
    if (path->node->type == TYPE_LONG) emit_decode(e->a, result_of(e), result_of(e), NULL_FAULTS); /* An allocation. */
    if (path->failure) {
        asm_op(e->a, DWORD, X_TEST, RAX, in_register(RAX));
        asm_jump(e->a, CC_E, path->failure);
    }
    asm_jump(e->a, CC_ALWAYS, &path->exit);
}
