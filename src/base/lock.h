/* Locks for the VM's own data. Zero-filled memory is a valid lock or Condition.
 *
 * - A thread that waits for a lock is not at a safepoint. So a running thread never holds one across a call
 *   marked MAY_GC or MAY_THROW, and waits on a Condition only inside a safe region.
 * - A lock's type gives its rank. The only such types are those of base/lock_order.h, so a lock without a rank does not
 *   compile. A build with DEBUG_ASSERT checks that each thread takes its locks in rising order of rank. */
#pragma once

#include "base/base.h"
#include "base/lock_order.h"

#define AS_RANK(Type) RANK_OF_##Type,
#define AS_TYPE(Type)  \
    typedef struct {   \
        uint32_t word; \
    } Type;
typedef enum { LOCK_ORDER(AS_RANK) LOCK_RANK_COUNT } LockRank;
LOCK_ORDER(AS_TYPE)
#undef AS_RANK
#undef AS_TYPE

/* A pointer to a lock of any type. */
typedef struct {
    uint32_t *word;
    LockRank rank;
} AnyLock;

#define LOCK_RANK_CASE(Type) , Type : RANK_OF_##Type
#define ANY_LOCK(lock) ((AnyLock){&(lock)->word, _Generic(*(lock)LOCK_ORDER(LOCK_RANK_CASE))})

typedef struct {
    uint32_t sequence;
} Condition;

AnyLock any_lock_acquire(AnyLock lock); /* Returns its argument. */
bool any_lock_try_acquire(AnyLock lock);
void any_lock_release(AnyLock lock);
/* For a lock that threads get in the order in which they ask. It is taken and released by these two alone. */
void any_lock_acquire_in_turn(AnyLock lock);
void any_lock_hand_over(AnyLock lock);
void any_lock_disown(AnyLock lock);
void any_lock_adopt(AnyLock lock);
void any_lock_wait(AnyLock lock, Condition *condition, int64_t timeout_nanos);
static inline void any_lock_end_scope(const AnyLock *lock) { any_lock_release(*lock); }

#define lock_acquire(lock) any_lock_acquire(ANY_LOCK(lock))
/* It never waits, so it may be called out of order. */
#define lock_try_acquire(lock) any_lock_try_acquire(ANY_LOCK(lock))
#define lock_release(lock) any_lock_release(ANY_LOCK(lock))
/* For a lock that one thread takes and another releases: the first disowns it, and the second adopts it. */
#define lock_disown(lock) any_lock_disown(ANY_LOCK(lock))
#define lock_adopt(lock) any_lock_adopt(ANY_LOCK(lock))
/* Holds the lock to the end of the block. */
#define LOCK_SCOPE(lock) __attribute__((cleanup(any_lock_end_scope))) UNUSED AnyLock held_lock_ = lock_acquire(lock)

/* May wake early. A negative timeout means no limit. */
#define condition_wait(condition, lock, timeout_nanos) any_lock_wait(ANY_LOCK(lock), condition, timeout_nanos)
void condition_broadcast(Condition *condition); /* The caller holds the lock with which threads wait. */
