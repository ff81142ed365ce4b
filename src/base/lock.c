#include "base/lock.h"

#include "base/os.h"

#include <limits.h>

enum { FREE, HELD, HELD_WITH_WAITERS, HANDED_OVER };

#define SPINS 4000     /* A few microseconds, which is less than sleeping and waking take. */
#define HAS_WAITERS 1u /* In a Condition's sequence. */

#ifdef TENURE_DEBUG_CHECKS
#define AS_NAME(Type) #Type,
static const char *const rank_names[] = {LOCK_ORDER(AS_NAME)};
#undef AS_NAME

static __thread uint8_t held_counts[LOCK_RANK_COUNT];

/* The report of a fatal error takes locks under whatever its thread held. */
static void check_order(LockRank wanted) {
    for (LockRank held = wanted; held < LOCK_RANK_COUNT; held++)
        if (held_counts[held] && !fatal_message)
            fatal("lock order: %s is taken while %s is held", rank_names[wanted], rank_names[held]);
}

static void note_acquired(LockRank rank) { held_counts[rank]++; }
static void note_released(LockRank rank) { held_counts[rank]--; }
#else
static void check_order(UNUSED LockRank wanted) {}
static void note_acquired(UNUSED LockRank rank) {}
static void note_released(UNUSED LockRank rank) {}
#endif

static NOINLINE void acquire_contended(AnyLock lock) {
    for (int i = 0; i < SPINS; i++)
        if (LOAD_GUESS(*lock.word) == FREE && COMPARE_AND_SET(*lock.word, FREE, HELD)) return;
    while (__atomic_exchange_n(lock.word, HELD_WITH_WAITERS, __ATOMIC_ACQUIRE) != FREE)
        os_futex_wait(lock.word, HELD_WITH_WAITERS, -1);
}

AnyLock any_lock_acquire(AnyLock lock) {
    check_order(lock.rank);
    note_acquired(lock.rank);
    if (UNLIKELY(!COMPARE_AND_SET(*lock.word, FREE, HELD))) acquire_contended(lock);
    return lock;
}

bool any_lock_try_acquire(AnyLock lock) {
    /* The load keeps those who find it held from taking its cache line in turn. */
    TRY(LOAD_GUESS(*lock.word) == FREE && COMPARE_AND_SET(*lock.word, FREE, HELD));
    note_acquired(lock.rank);
    return true;
}

void any_lock_release(AnyLock lock) {
    note_released(lock.rank);
    if (UNLIKELY(__atomic_exchange_n(lock.word, FREE, __ATOMIC_RELEASE) == HELD_WITH_WAITERS))
        os_futex_wake(lock.word, 1);
}

/* The kernel wakes the waiters of a futex in the order in which they came. Only a thread that it has woken may take a
 * lock that has been handed over, so a newcomer cannot overtake. */
void any_lock_acquire_in_turn(AnyLock lock) {
    check_order(lock.rank);
    note_acquired(lock.rank);
    for (bool is_woken = false;;) {
        uint32_t state = LOAD_GUESS(*lock.word);
        if (state == FREE || (state == HANDED_OVER && is_woken)) {
            if (COMPARE_AND_SET(*lock.word, state, is_woken ? HELD_WITH_WAITERS : HELD)) return;
        } else if (state == HELD) {
            COMPARE_AND_SET(*lock.word, HELD, HELD_WITH_WAITERS);
        } else {
            is_woken = os_futex_wait(lock.word, state, -1);
        }
    }
}

void any_lock_hand_over(AnyLock lock) {
    note_released(lock.rank);
    if (COMPARE_AND_SET(*lock.word, HELD, FREE)) return;
    STORE_RELEASE(*lock.word, HANDED_OVER);
    if (os_futex_wake(lock.word, 1)) return;
    /* Nobody was asleep, but a thread may have gone to sleep since. */
    if (COMPARE_AND_SET(*lock.word, HANDED_OVER, FREE)) os_futex_wake(lock.word, 1);
}

void any_lock_disown(AnyLock lock) { note_released(lock.rank); }
void any_lock_adopt(AnyLock lock) { note_acquired(lock.rank); }

void any_lock_wait(AnyLock lock, Condition *condition, int64_t timeout_nanos) {
    uint32_t sequence = __atomic_or_fetch(&condition->sequence, HAS_WAITERS, __ATOMIC_SEQ_CST);
    any_lock_release(lock);
    os_futex_wait(&condition->sequence, sequence, timeout_nanos);
    any_lock_acquire(lock);
}

void condition_broadcast(Condition *condition) {
    uint32_t sequence = LOAD_ORDERED_BY(any_lock_wait, condition->sequence);
    /* The step clears the bit. If another thread takes it first, that one wakes the same waiters. */
    if (sequence & HAS_WAITERS && COMPARE_AND_SET(condition->sequence, sequence, sequence + 1))
        os_futex_wake(&condition->sequence, INT_MAX);
}
