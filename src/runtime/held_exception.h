/* Setting aside an exception that is in flight, so that Java code can run. It then goes on as the same throw, which
 * agents do not hear of again. */
#pragma once

#include "heap/handles.h"
#include "runtime/exceptions.h"

typedef struct {
    Handle exception; /* Of NULL if none was pending. */
    uint32_t thrown_hash;
} HeldException;

static inline HeldException exception_hold(Thread *t) {
    return (HeldException){handle_new(t, exception_take(t)), t->thrown_hash};
}

static inline void exception_resume(Thread *t, HeldException held) {
    t->exception = *held.exception.slot;
    t->thrown_hash = held.thrown_hash;
}
