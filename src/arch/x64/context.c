#include "arch/context.h"

#include <ucontext.h>

#define REGISTERS(context) (((ucontext_t *)(context))->uc_mcontext.gregs)

const uint8_t *context_pc(const void *context) { return (const uint8_t *)REGISTERS(context)[REG_RIP]; }
void **context_sp(const void *context) { return (void **)REGISTERS(context)[REG_RSP]; }
void **context_fp(const void *context) { return (void **)REGISTERS(context)[REG_RBP]; }
const void *context_return_address(const void *context) { return *context_sp(context); }

ContextRegister context_register(const void *context, size_t index) {
#define REGISTER(name) \
    { #name, REG_##name }
    static const struct {
        char name[4];
        uint8_t number;
    } registers[] = {REGISTER(RAX), REGISTER(RBX), REGISTER(RCX), REGISTER(RDX), REGISTER(RSP), REGISTER(RBP),
                     REGISTER(RSI), REGISTER(RDI), REGISTER(R8),  REGISTER(R9),  REGISTER(R10), REGISTER(R11),
                     REGISTER(R12), REGISTER(R13), REGISTER(R14), REGISTER(R15), REGISTER(RIP), REGISTER(EFL)};
    if (index >= COUNT_OF(registers)) return (ContextRegister){0};
    int number = registers[index].number;
    return (ContextRegister){registers[index].name, (uint64_t)REGISTERS(context)[number], number <= REG_RCX};
}

void context_jump(void *context, const void *target) { REGISTERS(context)[REG_RIP] = (greg_t)target; }

/* Compiled code keeps nothing below its stack pointer, and the kernel keeps the signal's frame clear of that word. */
void context_call(void *context, const void *target, const void *return_address) {
    REGISTERS(context)[REG_RSP] -= (greg_t)sizeof(void *);
    *(const void **)context_sp(context) = return_address;
    context_jump(context, target);
}
