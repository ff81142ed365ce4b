/* The registers of an interrupted thread, for a signal's handler. `context` is a ucontext_t. */
#pragma once

#include "base/base.h"

const uint8_t *context_pc(const void *context);
void **context_sp(const void *context);
void **context_fp(const void *context);
const void *context_return_address(const void *context); /* It is that only until the function has made its frame. */

typedef struct {
    const char *name; /* NULL after the last. */
    uint64_t value;
    bool is_general; /* C may keep a variable in it. */
} ContextRegister;
ContextRegister context_register(const void *context, size_t index);

/* These take effect when the handler returns. */
void context_jump(void *context, const void *target);
void context_call(void *context, const void *target, const void *return_address);

#ifdef __aarch64__
#define DWARF_FRAME_POINTER 29
#define PC_NAME "PC"
#define SP_NAME "SP"

/* A library may have signed the return address that it has saved. */
static inline const void *without_signature(const void *return_address) {
    register const void *link __asm__("x30") = return_address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which does nothing on a processor that cannot sign. */
    return link;
}
#else
#define DWARF_FRAME_POINTER 6
#define PC_NAME "RIP"
#define SP_NAME "RSP"

static inline const void *without_signature(const void *return_address) { return return_address; }
#endif
