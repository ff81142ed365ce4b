#include "engine/prelink.h"

#include "heap/handles.h"
#include "link/dry_resolve.h"
#include "link/resolve.h"
#include "model/well_known.h"
#include "runtime/exceptions.h"

/* Linking a signature-polymorphic call runs Java code. */
static bool is_at_hand(const MethodBody *body, int class_index) {
    const Symbol *name = constant_text(&body->pool->file->constants, class_index);
    if (name == known.MethodHandle->name || name == SYMBOL("java/lang/invoke/VarHandle")) return false;
    return dry_resolve_class(body->pool, class_index) != NULL;
}

MAY_THROW static bool link_instruction(Thread *t, MethodBody *body, const Instruction *instruction) {
    const Constants *constants = &body->pool->file->constants;
    int index = instruction->index;
    switch (instruction->opcode) {
    case OP_getstatic ... OP_putfield:
        return !is_at_hand(body, constant_first(constants, index)) ||
               link_field_access(t, body, instruction->opcode, index);
    case OP_invokevirtual ... OP_invokeinterface: {
        CallSite *site = method_body_site(body, instruction->bci);
        return site->kind != SITE_UNLINKED || !is_at_hand(body, constant_first(constants, index)) ||
               link_call_site(t, body, site);
    }
    case OP_ldc:
        if (constant_tag(constants, index) != CONSTANT_Class) return true;
        __attribute__((fallthrough));
    case OP_new:
    case OP_anewarray:
    case OP_checkcast:
    case OP_instanceof: return !is_at_hand(body, index) || resolve_class(t, body->pool, index);
    default: return true;
    }
}

/* Making a linkage error runs Java code, which must not come back here. The error comes again when the instruction
 * runs. */
void prelink(Thread *t, MethodBody *body) {
    static __thread bool is_busy;
    if (is_busy) return;
    is_busy = true;
    HANDLE_SCOPE(t);
    pool_hold(t, body->pool);
    for (int bci = 0; bci < body->bytecode->length;) {
        Instruction instruction = instruction_decode(body->bytecode, bci);
        if (!link_instruction(t, body, &instruction)) exception_take(t);
        bci = instruction.next;
    }
    is_busy = false;
}
