#include "base/lock.h"

#include "base/os.h"

#include <limits.h>

enum { FREE, HELD, HELD_WITH_WAITERS };

#define SPINS 100
#define HAS_WAITERS 1u /* In a Condition's sequence. */

#ifdef TENURE_DEBUG_CHECKS
static __thread uint64_t held_ranks[4];

static void note_acquired(const Lock *lock) {
    if (!lock->rank) return;
    for (int rank = lock->rank; rank <= UINT8_MAX; rank++)
        if (held_ranks[rank / 64] >> rank % 64 & 1) fatal("lock of rank %d taken under rank %d", lock->rank, rank);
    held_ranks[lock->rank / 64] |= UINT64_C(1) << lock->rank % 64;
}

static void note_released(const Lock *lock) { held_ranks[lock->rank / 64] &= ~(UINT64_C(1) << lock->rank % 64); }
#else
static void note_acquired(UNUSED const Lock *lock) {}
static void note_released(UNUSED const Lock *lock) {}
#endif

static NOINLINE void acquire_contended(Lock *lock) {
    for (int i = 0; i < SPINS; i++)
        if (LOAD_RELAXED(lock->word) == FREE && COMPARE_AND_SET(lock->word, FREE, HELD)) return;
    while (__atomic_exchange_n(&lock->word, HELD_WITH_WAITERS, __ATOMIC_ACQUIRE) != FREE)
        os_futex_wait(&lock->word, HELD_WITH_WAITERS, -1);
}

void lock_acquire(Lock *lock) {
    note_acquired(lock);
    if (UNLIKELY(!COMPARE_AND_SET(lock->word, FREE, HELD))) acquire_contended(lock);
}

bool lock_try_acquire(Lock *lock) {
    TRY(COMPARE_AND_SET(lock->word, FREE, HELD));
    note_acquired(lock);
    return true;
}

void lock_release(Lock *lock) {
    note_released(lock);
    if (UNLIKELY(__atomic_exchange_n(&lock->word, FREE, __ATOMIC_RELEASE) == HELD_WITH_WAITERS))
        os_futex_wake(&lock->word, 1);
}

void condition_wait(Condition *condition, Lock *lock, int64_t timeout_nanos) {
    uint32_t sequence = __atomic_or_fetch(&condition->sequence, HAS_WAITERS, __ATOMIC_SEQ_CST);
    lock_release(lock);
    os_futex_wait(&condition->sequence, sequence, timeout_nanos);
    lock_acquire(lock);
}

void condition_broadcast(Condition *condition) {
    FULL_FENCE();
    uint32_t sequence = LOAD_RELAXED(condition->sequence);
    /* The step clears the bit. If another thread takes it first, that one wakes the same waiters. */
    if (sequence & HAS_WAITERS && COMPARE_AND_SET(condition->sequence, sequence, sequence + 1))
        os_futex_wake(&condition->sequence, INT_MAX);
}
