/* Setting and clearing the lock bit. */
#include "jit/backend/instructions.h"

/* The lone locker jumps over the lock prefix, unless the object is locked: it might then undo the owner's unlock. */
void emit_set_lock_bit(Assembler *a, Operand header, Label *failure) {
    asm_immediate(a, BYTE, X_CMP, THREAD_FIELD(locks_alone), false);
    uint32_t has_company = asm_skip(a, CC_E);
    asm_immediate(a, BYTE, X_TEST, header, HEADER_LOCKED);
    uint32_t is_free = asm_skip(a, CC_E);
    asm_land(a, has_company);
    asm_immediate(a, DWORD, X_SUB, THREAD_FIELD(atomic_locks_left), 1);
    asm_jump(a, CC_L, failure);
    asm_lock(a);
    asm_land(a, is_free);
    asm_bit_test_and_set(a, header, __builtin_ctz(HEADER_LOCKED));
    asm_jump(a, CC_B, failure);
}

void emit_clear_lock_bit(Assembler *a, Operand header, Label *failure) {
    asm_load(a, DWORD, RAX, header);
    asm_immediate(a, DWORD, X_AND, in_register(RAX), (int32_t)~HEADER_CONTENDED); /* If it is set, the swap fails. */
    asm_op(a, DWORD, X_LEA, R11, at(RAX, -(int32_t)HEADER_LOCKED));
    asm_op(a, DWORD, X_CMPXCHG, R11, header); /* Without a lock prefix: see runtime/monitor.c. */
    asm_jump(a, CC_NE, failure);
}
