/* The opcodes that only MethodBody.quick has, and how that copy differs from the bytecode.
 *
 * - Constant pool indices, sipush's value and the offsets of 3-byte branches are in the processor's byte order.
 * - An opcode that names two instructions runs both. The second is left in place, as a branch may lead to it.
 * - Linking an instruction first stores its operand, if that changes, and then its opcode. Threads that race store
 *   the same operand, and one that still sees the old opcode takes its operand from the bytecode. */
#pragma once

#include "classfile/opcodes.h"

#include <string.h>

/* A number is the size of a field in bytes. The _any forms take every type, volatile or not; their operand is the pool
 * index, while the other getfield and putfield forms have the offset. The static _any and the _checking forms
 * initialize the class. */
#define QUICK_OPCODES(X)                                                                               \
    X(skip_2) /* Fills a 5-byte invoke, so that every call returns 3 bytes further on. */              \
    X(ldc_number)                                                                                      \
    X(ldc_w_number)                                                                                    \
    X(ldc2_number)                                                                                     \
    X(ldc_object)                                                                                      \
    X(ldc_w_object)                                                                                    \
    X(ldc_class)                                                                                       \
    X(ldc_w_class)                                                                                     \
    X(ldc_boxed) /* A dynamic constant of a primitive type, in any width. */                           \
    X(aload_0_before_getfield)                                                                         \
    X(aload_0_getfield_1)                                                                              \
    X(aload_0_getfield_4)                                                                              \
    X(iinc_goto)                                                                                       \
    X(getfield_1)                                                                                      \
    X(getfield_char)                                                                                   \
    X(getfield_short)                                                                                  \
    X(getfield_4)                                                                                      \
    X(getfield_8)                                                                                      \
    X(getfield_volatile_4)                                                                             \
    X(getfield_any)                                                                                    \
    X(putfield_boolean)                                                                                \
    X(putfield_1)                                                                                      \
    X(putfield_2)                                                                                      \
    X(putfield_4)                                                                                      \
    X(putfield_8)                                                                                      \
    X(putfield_ref)                                                                                    \
    X(putfield_any)                                                                                    \
    X(getstatic_1)                                                                                     \
    X(getstatic_4)                                                                                     \
    X(getstatic_8)                                                                                     \
    X(getstatic_any)                                                                                   \
    X(putstatic_initialized)                                                                           \
    X(putstatic_any)                                                                                   \
    X(invoke_static_checking)                                                                          \
    X(invoke_static)                                                                                   \
    X(invoke_direct)                                                                                   \
    X(invoke_direct_checking) /* An interface's invokespecial, whose receiver must implement it. */    \
    X(invoke_object_init)                                                                              \
    X(invoke_virtual)                                                                                  \
    X(invoke_interface)                                                                                \
    X(invoke_interface_checking) /* The table search does not prove the named interface. */            \
    X(invoke_adapter)                                                                                  \
    X(new_checking)                                                                                    \
    X(new_initialized)                                                                                 \
    X(anewarray_linked)                                                                                \
    X(multianewarray_linked)                                                                           \
    X(checkcast_linked)                                                                                \
    X(instanceof_linked)                                                                               \
    X(monitor_unpaired) /* Enters or exits, in a method that has_unpaired_monitors. */                 \
    X(return_checking)  /* Any return of such a method, or of one that may use the stack's reserve. */ \
    X(return_boolean)                                                                                  \
    X(return_narrow)                                                                                   \
    X(return_from_object_init)

#define AS_QUICK(name) OP_##name,
enum { LAST_STANDARD_OPCODE = OPCODE_COUNT - 1, QUICK_OPCODES(AS_QUICK) QUICK_OPCODE_END };
#undef AS_QUICK
_Static_assert(QUICK_OPCODE_END <= 256, "an opcode is a byte");

/* What a return instruction becomes in a method with this type of result. */
static inline uint8_t quick_return_opcode(uint8_t opcode, char type) {
    return opcode != OP_ireturn || type == 'I' ? opcode : type == 'Z' ? OP_return_boolean : OP_return_narrow;
}

static inline uint16_t quick_operand(const uint8_t *pc) {
    uint16_t operand;
    memcpy(&operand, pc + 1, sizeof operand);
    return operand;
}

static inline void quick_set_operand(uint8_t *pc, uint16_t operand) { memcpy(pc + 1, &operand, sizeof operand); }
static inline void quick_rewrite(const uint8_t *pc, int opcode) { STORE_RELEASE(*(uint8_t *)pc, (uint8_t)opcode); }
