#include "jit/backend/direct_calls.h"

#include "arch/code_sync.h"
#include "jit/backend/instructions.h"

#include <string.h>

_Static_assert(offsetof(Method, entry) == 0, "the instructions below");

static const uint32_t unlinked[] = {A_LDR | METHOD_REGISTER << 5 | VALUE_TEMPORARY, A_BLR | VALUE_TEMPORARY << 5};

void emit_linkable_call(Assembler *a) {
    for (size_t i = 0; i < COUNT_OF(unlinked); i++) asm_int32(a, (int32_t)unlinked[i]);
}

Method *linkable_call_method(const uint8_t *call) { return meta_pointer(code_field_word(call - sizeof unlinked)); }

static uint32_t branch(uint32_t opcode, const uint8_t *end, const void *target) {
    code_field_write((uint8_t *)(&opcode + 1), FIELD_DISTANCE, (uintptr_t)target - (uintptr_t)end);
    return opcode;
}

void link_call(uint8_t *call, const uint8_t *target) {
    const uint32_t linked[] = {A_NOP, branch(A_BL, call, target)}, *wanted = target ? linked : unlinked;
    uint8_t *start = call - sizeof unlinked;
    if (memcmp(start, wanted, sizeof unlinked) == 0) return;
    memcpy(start, wanted, sizeof unlinked);
    arch_code_written(start, sizeof unlinked);
}

/* An instruction that another core may be running can be changed only from and to a few kinds, such as these two. */
void prepare_for_forwarding(Emitter *e, UNUSED bool has_checks) { asm_nops(e->a, INSTRUCTION_SIZE); }

void forward_calls(uint8_t *start) {
    STORE_RELEASE(*(uint32_t *)start, branch(A_B, start + INSTRUCTION_SIZE, stubs.forward));
    arch_code_written(start, INSTRUCTION_SIZE);
}
