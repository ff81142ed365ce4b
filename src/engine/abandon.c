#include "engine/abandon.h"

#include "base/vector.h"
#include "classfile/opcodes.h"
#include "model/method.h"
#include "runtime/monitor.h"

typedef struct {
    int bci, locks;
} Reached;

/* A frame does not list the monitors that it has entered, so they are counted on a path to its instruction. */
static int monitors_entered(const Bytecode *code, int bci) {
    SCRATCH_ARENA(arena);
    bool *seen = ARENA_ARRAY(&arena, bool, code->length);
    VECTOR(Reached) work = {0};
    VECTOR_PUSH_IN(&arena, &work, (Reached){0});
    while (work.count) {
        Reached at = work.items[--work.count];
        if (at.bci == bci) return at.locks;
        if (seen[at.bci]) continue;
        seen[at.bci] = true;
        for (const Handler *h = bytecode_handlers(code); h < bytecode_handlers(code) + code->handler_count; h++) {
            if (at.bci < h->start || at.bci >= h->end) continue;
            VECTOR_PUSH_IN(&arena, &work, ((Reached){h->target, at.locks}));
            if (!h->catch_type) break;
        }
        Instruction instruction = instruction_decode(code, at.bci);
        int locks = at.locks + (instruction.opcode == OP_monitorenter) - (instruction.opcode == OP_monitorexit);
        for (int i = 0; i < instruction_target_count(&instruction); i++)
            VECTOR_PUSH_IN(&arena, &work, ((Reached){instruction_target(&instruction, i), locks}));
        if (!(opcode_info[instruction.opcode].effects & STOPS) && instruction.next < code->length)
            VECTOR_PUSH_IN(&arena, &work, ((Reached){instruction.next, locks}));
    }
    return 0;
}

void abandon_frames(Thread *t, const Frame *outermost, uint32_t never_taken) {
    int held = -(int)never_taken;
    t->owes_stack_overflow = false; /* Its debtor may be among them. */
    for (const Frame *frame = NULL; frame != outermost; t->frame = frame->caller) {
        frame = t->frame;
        held += !!(frame->body->method->access & ACC_SYNCHRONIZED);
        held += monitors_entered(frame->body->bytecode, frame_bci(frame));
    }
    for (; held > 0 && t->locks_top > t->locks; held--) monitor_exit(t, ref_decode(t->locks_top[-1].object));
}
