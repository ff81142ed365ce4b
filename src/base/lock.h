/* Locks for the VM's own data. Zero-filled memory is a valid Lock or Condition.
 *
 * - A thread that waits for a Lock is not at a safepoint. So a running thread never holds one across a call
 *   marked MAY_GC or MAY_THROW, and waits on a Condition only inside a safe region.
 * - Debug builds check that locks are taken in rising order of rank. */
#pragma once

#include "base/base.h"

typedef struct {
    uint32_t word;
    uint8_t rank; /* 0 is a leaf: no other lock is taken while it is held, but those of base/. */
} Lock;

typedef struct {
    uint32_t sequence;
} Condition;

void lock_acquire(Lock *lock);
bool lock_try_acquire(Lock *lock);
void lock_release(Lock *lock);
/* May wake early. A negative timeout means no limit. */
void condition_wait(Condition *condition, Lock *lock, int64_t timeout_nanos);
void condition_broadcast(Condition *condition);

static inline Lock *lock_scope_begin(Lock *lock) {
    lock_acquire(lock);
    return lock;
}
static inline void lock_scope_end(Lock **lock) { lock_release(*lock); }
/* Holds the lock to the end of the block. */
#define LOCK_SCOPE(lock) __attribute__((cleanup(lock_scope_end))) UNUSED Lock *held_lock_ = lock_scope_begin(lock)
