/* The verifier's walk over a method.
 *
 * It runs the code on types in place of values. The "current frame" has the type of each local and operand, and each
 * instruction checks the types that it takes and leaves those of its results. Where paths meet, the types would have to
 * be merged, and loops run until nothing changes. But javac has done that already: the StackMapTable declares a
 * frame for each such place. So one pass from first to last instruction is enough. At a jump, the current frame must be
 * assignable to the frame that the target declares; at a declared frame, the walk goes on with that frame. A handler is
 * a jump from every instruction that it covers, so it is checked where its range starts and whenever a local changes.
 *
 * This does not use abstract_step.h, which takes for granted all that is proved here. */
#include "classfile/verify_method.h"

static bool mark_instructions(Verifier *v) {
    const Bytecode *code = v->code;
    v->marks = arena_allocate(v->scratch, code->length + 1u);
    for (int length; v->bci < code->length; v->bci += length) {
        length = instruction_checked_length(code, v->bci);
        if (!length) return verify_fail(v, "Bad instruction", "It is unknown, ill formed or cut short.");
        v->marks[v->bci] = STARTS_INSTRUCTION;
    }
    v->marks[code->length] = STARTS_INSTRUCTION; /* A range may end there. */
    v->bci = 0;
    return true;
}

MAY_GC static bool check_handler(Verifier *v, const Handler *handler) {
    if (!v->marks[handler->start] || !v->marks[handler->end])
        return verify_fail_format(v, "Illegal exception table range");
    if (!v->marks[handler->target]) return verify_fail_format(v, "Illegal exception table handler");
    v->marks[handler->start] |= STARTS_HANDLER_RANGE;
    if (!handler->catch_type) return true;
    Type caught = verify_class_type(v, handler->catch_type);
    Assignability answer = type_assignability(v->host, caught, type_named(SYMBOL("java/lang/Throwable")));
    if (answer != NOT_ASSIGNABLE) return answer == ASSIGNABLE;
    v->bci = handler->target;
    return verify_fail(
        v, arena_format(v->scratch, "Catch type is not a subclass of Throwable in exception handler %d", v->bci),
        "Type %s (constant pool %d) is not assignable to 'java/lang/Throwable'", type_describe(v->scratch, caught),
        handler->catch_type);
}

MAY_GC static bool check_tables(Verifier *v) {
    for (int i = 0; i < v->code->handler_count; i++) TRY(check_handler(v, &bytecode_handlers(v->code)[i]));
    Bytes variables = attribute_find(v->code->attributes, ATTRIBUTE_LocalVariableTable);
    for (uint32_t i = 2; i < variables.length; i += VARIABLE_ENTRY_BYTES) {
        int start = read_u16(variables.data + i), end = start + read_u16(variables.data + i + 2);
        if (!v->marks[start] || !v->marks[end]) return verify_fail_format(v, "Illegal local variable table range");
    }
    return true;
}

MAY_GC static bool check_instructions(Verifier *v) {
    const Bytecode *code = v->code;
    bool is_reached = true; /* From the instruction before. */
    for (int next_frame = 0; v->bci < code->length;) {
        if (next_frame < v->frame_count && v->frames[next_frame].bci == v->bci) {
            if (is_reached) TRY(verify_fall_into(v, &v->frames[next_frame]));
            verify_enter_frame(v, &v->frames[next_frame++]);
        } else if (!is_reached) {
            return verify_fail(v, "Expecting a stack map frame", "Expected stackmap frame at this location.");
        }
        if (code->handler_count && (v->have_locals_changed || v->marks[v->bci] & STARTS_HANDLER_RANGE)) {
            TRY(verify_handlers(v));
            v->have_locals_changed = false;
        }
        Instruction instruction = instruction_decode(code, v->bci);
        TRY(verify_instruction(v, &instruction));
        is_reached = !(opcode_info[instruction.opcode].effects & STOPS);
        v->bci = instruction.next;
    }
    return !is_reached || verify_fail(v, "Control flow falls through code end", "The last instruction goes on.");
}

/* The spare slots let a check look at the one after any local or operand. */
MAY_GC static bool check_method(Verifier v, const MemberInfo *method) {
    SCRATCH_ARENA(scratch);
    v.scratch = &scratch;
    v.method = method;
    v.code = meta_pointer(method->bytecode);
    v.locals = ARENA_ARRAY(&scratch, Type, v.code->max_locals + 1);
    v.stack = ARENA_ARRAY(&scratch, Type, v.code->max_stack + 1);
    return mark_instructions(&v) && check_tables(&v) && verify_read_frames(&v) && check_instructions(&v);
}

bool classfile_verify(const ClassFile *file, VerifierHost *host, Arena *scratch, VerifierError *error) {
    *error = (VerifierError){0};
    Verifier v = {.file = file,
                  .constants = &file->constants,
                  .host = host,
                  .own_type = type_named(host->own_name),
                  .messages = scratch,
                  .error = error};
    for (int i = 0; i < file->method_count; i++)
        if (file->methods[i].bytecode) TRY(check_method(v, &file->methods[i]));
    return true;
}
