/* The limit of a thread's native stack. A host may call the VM on any stack: a large one that it has mostly used, or
 * that of a coroutine. So each call checks that it is on the stack for which the limit was set. */
#pragma once

#include "base/native_stack.h"
#include "model/thread.h"

/* Below stack_limit, for the VM's and the libraries' C code: libnet puts 64 KB buffers on the stack. */
#define NATIVE_ZONE_BYTES (96 * KB)

extern __thread NativeStack current_stack; /* The part for which the limit holds. */

/* Looks at the calling thread, and returns what Java code could use of the stack that it is on; 0 if that is too small.
 */
size_t host_stacks_survey(void);
/* After that, by the running thread: its limit leaves Java code t->stack_bytes from here, as far as there is room. */
void host_stacks_set_limit(Thread *t);

typedef struct {
    Thread *thread; /* NULL if it has stayed on its stack. */
    NativeStack earlier_stack;
    uintptr_t earlier_limit;
} StackVisit;

void stack_visit_begin(Thread *t, StackVisit *visit);
void stack_visit_end(const StackVisit *visit);

static ALWAYS_INLINE void stack_scope_begin(Thread *t, StackVisit *visit) {
    visit->thread = NULL;
    if (UNLIKELY(!native_stack_holds(current_stack, (uintptr_t)__builtin_frame_address(0))))
        stack_visit_begin(t, visit);
}

static ALWAYS_INLINE void stack_scope_end(const StackVisit *visit) {
    if (UNLIKELY(visit->thread)) stack_visit_end(visit);
}

/* For a running thread that the host has called: the limit fits the caller's stack to the end of the block. */
#define HOST_STACK_SCOPE(t)                                            \
    __attribute__((cleanup(stack_scope_end))) StackVisit stack_visit_; \
    stack_scope_begin(t, &stack_visit_)
