#include "arch/context.h"

#include <ucontext.h>

#define MACHINE(context) (((ucontext_t *)(context))->uc_mcontext)
enum { FRAME = 29, LINK };

const uint8_t *context_pc(const void *context) { return (const uint8_t *)MACHINE(context).pc; }
void **context_sp(const void *context) { return (void **)MACHINE(context).sp; }
void **context_fp(const void *context) { return (void **)MACHINE(context).regs[FRAME]; }
const void *context_return_address(const void *context) {
    return without_signature((const void *)MACHINE(context).regs[LINK]);
}

ContextRegister context_register(const void *context, size_t index) {
    static const char names[][4] = {"X0",  "X1",  "X2",  "X3",  "X4",  "X5",  "X6",  "X7",  "X8",  "X9",  "X10",
                                    "X11", "X12", "X13", "X14", "X15", "X16", "X17", "X18", "X19", "X20", "X21",
                                    "X22", "X23", "X24", "X25", "X26", "X27", "X28", "FP",  "LR"};
    switch (index) {
    case 0 ... LINK: return (ContextRegister){names[index], MACHINE(context).regs[index], index < FRAME};
    case LINK + 1: return (ContextRegister){SP_NAME, MACHINE(context).sp, false};
    case LINK + 2: return (ContextRegister){PC_NAME, MACHINE(context).pc, false};
    default: return (ContextRegister){0};
    }
}

void context_jump(void *context, const void *target) { MACHINE(context).pc = (uintptr_t)target; }

/* Code that may fault has a frame, so its own return address is safe. */
void context_call(void *context, const void *target, const void *return_address) {
    MACHINE(context).regs[LINK] = (uintptr_t)return_address;
    context_jump(context, target);
}
