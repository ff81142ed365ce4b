/* Which instructions are ready to compile. One that the interpreter has not linked has never run, and becomes a trap.
 * With CompileAtOnce nothing has run, so there it is enough that the engine has resolved what the instruction names. */
#include "base/flags.h"
#include "jit/frontend/builder.h"
#include "model/well_known.h"

static bool is_field_ready(const MethodBody *body, Opcode opcode, const Field *field) {
    bool is_static = opcode == OP_getstatic || opcode == OP_putstatic,
         stores = opcode == OP_putstatic || opcode == OP_putfield;
    if (is_static != !!(field->access & ACC_STATIC)) return false;
    if (!stores || !(field->access & ACC_FINAL)) return true;
    return field->holder == body->method->holder &&
           body->method->name == (is_static ? SYMBOL("<clinit>") : SYMBOL("<init>"));
}

static bool is_resolved(const MethodBody *body, const Instruction *instruction) {
    if (opcode_info[instruction->opcode].effects & INVOKES) {
        int class_index = constant_first(&body->pool->file->constants, instruction->index);
        return LOAD_ACQUIRE(method_body_site(body, instruction->bci)->kind) != SITE_UNLINKED &&
               (instruction->opcode != OP_invokeinterface || resolved(body, class_index));
    }
    void *entry = resolved(body, instruction->index);
    const Class *type = entry;
    if (!entry) return false;
    switch (instruction->opcode) {
    case OP_getstatic ... OP_putfield: return is_field_ready(body, instruction->opcode, entry);
    case OP_new:
        return !(type->access & (ACC_INTERFACE | ACC_ABSTRACT)) && !class_is_array(type) && type != known.Class;
    case OP_anewarray: return LOAD_ACQUIRE(type->array_class) != NULL;
    default: return true;
    }
}

bool is_linked(const MethodBody *body, const Instruction *instruction) {
    if (LOAD_ACQUIRE(body->quick[instruction->bci]) != body->bytecode->bytes[instruction->bci]) return true;
    /* These need no linking for null, so the interpreter may have run them. */
    bool tests_class = instruction->opcode == OP_checkcast || instruction->opcode == OP_instanceof;
    return (flags.CompileAtOnce || tests_class) && is_resolved(body, instruction);
}

static bool links_when_run(Opcode opcode) {
    return (opcode >= OP_getstatic && opcode <= OP_new) || opcode == OP_anewarray || opcode == OP_multianewarray;
}

Evidence evidence_of(const MethodBody *body, const BytecodeBlock *block) {
    for (int bci = block->start; bci < block->end;) {
        Instruction instruction = instruction_decode(body->bytecode, bci);
        if (links_when_run(instruction.opcode)) return is_linked(body, &instruction) ? HAS_RUN : HAS_NEVER_RUN;
        bci = instruction.next;
    }
    return MAY_HAVE_RUN;
}
