/* The bounds of stacks that the VM did not make, and the size of those that it makes. */
#pragma once

#include "base/base.h"

typedef struct {
    uintptr_t bottom;
    size_t bytes;
} NativeStack;

static inline bool native_stack_holds(NativeStack stack, uintptr_t address) {
    return address - stack.bottom < stack.bytes;
}

NativeStack native_stack_of_thread(void); /* The one that the calling thread was started on. It may be empty. */
/* For any other, such as a coroutine's: the mapping that it lies in, which may hold more than that stack. */
NativeStack native_stack_around(uintptr_t address);

/* What to ask of pthread_attr_setstacksize. The C library takes the thread-local data of the host out of each stack. */
size_t native_stack_bytes_for(size_t usable_bytes);
