#include "jit/backend/direct_calls.h"

#include "jit/backend/instructions.h"

#include <string.h>

_Static_assert(offsetof(Method, entry) == 0, "the instructions below");

#define CALL_BYTES 5
#define CALL_RELATIVE 0xe8
#define JUMP_THROUGH_RAX 0x20ff

/* A long way to write `call [rax]`. */
static const uint8_t unlinked[CALL_BYTES] = {0x40, 0xff, 0x54, 0x20, 0x00};

void emit_linkable_call(Assembler *a) {
    for (int i = 0; i < CALL_BYTES; i++) asm_byte(a, unlinked[i]);
}

Method *linkable_call_method(const uint8_t *call) {
    MetaRef method;
    memcpy(&method, call - CALL_BYTES - sizeof method, sizeof method);
    return meta_pointer(method);
}

/* A store into code costs the processors what they have decoded of it, so a call that is right is left alone. */
void link_call(uint8_t *call, const uint8_t *target) {
    uint8_t linked[CALL_BYTES] = {CALL_RELATIVE};
    memcpy(linked + 1, &(int32_t){(int32_t)((uintptr_t)target - (uintptr_t)call)}, sizeof(int32_t));
    const uint8_t *wanted = target ? linked : unlinked;
    if (memcmp(call - CALL_BYTES, wanted, CALL_BYTES) != 0) memcpy(call - CALL_BYTES, wanted, CALL_BYTES);
}

/* The first instruction must have two bytes or more, and no jump may lead there. */
void prepare_for_forwarding(Emitter *e, bool has_checks) {
    if (!has_checks && (e->frame_bytes || e->g->loops.count)) asm_nops(e->a, 2);
}

void forward_calls(uint8_t *start) { STORE_RELEASE(*(uint16_t *)start, JUMP_THROUGH_RAX); }
