/* Calls of Java methods, of the VM and of C functions. */
#include "arch/calls.h"
#include "jit/backend/direct_calls.h"
#include "jit/backend/instructions.h"

void target_call_stub(Emitter *e, const void *stub) {
    leave_vector_mode(e);
    asm_call_to(e->a, stub);
}

static void pass_to_runtime(Emitter *e, const Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) load_value(e, i ? SECOND_SCRATCH : SCRATCH, node->inputs[i]);
}

void emit_call(Emitter *e, Node *node) {
    if (!type_is_vector(node->type)) leave_vector_mode(e); /* Such a function takes vectors too. */
    if (node->op == IR_CALL_LEAF) {
        asm_load_field(e->a, SCRATCH, FIELD_POINTER, (uintptr_t)node->leaf.function);
        note_fixup(e, FIXUP_FUNCTION, node->leaf.function);
        asm_call_indirect(e->a, in_register(SCRATCH));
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
    if (result_of(e) == NO_REGISTER) return;
    if (register_is_float(result_of(e)))
        return target_move(e, node->type, in_register(result_of(e)), in_register(FIRST_FLOAT_REGISTER));
    /* Even a move to itself is needed, as it clears the upper half of an int. */
    asm_op(e->a, width_of(node), X_LOAD, result_of(e), in_register(node->op == IR_CALL_LEAF ? C_RESULT : SCRATCH));
}

void emit_runtime_call(Emitter *e, SlowPath *path) {
    save_vectors(e);
    pass_to_runtime(e, path->node);
    target_call_stub(e, stubs.runtime[path->call]);
    if (!runtime_call_is_quiet(path->call)) add_safepoint(e, path->safepoint);
    restore_vectors(e);
    if (result_of(e) != NO_REGISTER) asm_load(e->a, DWORD, result_of(e), in_register(SCRATCH));
    if (path->node->type == TYPE_LONG) emit_decode(e->a, result_of(e), result_of(e), NULL_FAULTS); /* An allocation. */
    if (path->failure) {
        asm_op(e->a, DWORD, X_TEST, SCRATCH, in_register(SCRATCH));
        asm_jump(e->a, CC_E, path->failure);
    }
    asm_jump(e->a, CC_ALWAYS, &path->exit);
}
