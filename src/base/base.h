/* What every file may assume: fixed-width types, hints, assertions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Libraries such as JOL and JMH trust only a VM whose name holds "OpenJDK" or "HotSpot". */
#define VM_NAME "Tenure 64-Bit Server VM for OpenJDK"

#define KB ((size_t)1024)
#define MB (KB * KB)
#define GB (KB * MB)

#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* Each operand is evaluated once, since it may read a clock or what another thread changes. */
#define EXTREME(a, beats, b)                                           \
    ({                                                                 \
        __auto_type first_ = (a);                                      \
        __auto_type second_ = (b);                                     \
        typeof(0 ? first_ : second_) left_ = first_, right_ = second_; \
        left_ beats right_ ? left_ : right_;                           \
    })
#define MIN(a, b) EXTREME(a, <, b)
#define MAX(a, b) EXTREME(a, >, b)

/* The marks that scripts/check-gc reads. They do not change the generated code. */
#ifdef TENURE_CHECK_GC
#define GC_MARK(name) __attribute__((annotate(name)))
#else
#define GC_MARK(name)
#endif
/* The call may stop at a safepoint, so objects may move. It marks a function, a function pointer or a typedef. */
#define MAY_GC GC_MARK("MAY_GC")
/* The call may also leave a Java exception pending, and then returns NULL or false. */
#define MAY_THROW __attribute__((warn_unused_result)) GC_MARK("MAY_THROW")
/* The call collects only if it returns NULL or false, so raw references are still valid after it has succeeded. */
#define MAY_GC_ON_FAILURE GC_MARK("MAY_GC_ON_FAILURE")
/* MAY_GC for a function that itself lets other threads collect. Every other MAY_GC follows from these. */
#define GC_POINT GC_MARK("GC_POINT")
/* No collection can happen here, for a reason that the check cannot see: while this variable or field is in use, or
 * during the marked calls that this function makes. */
#define GC_SAFE(reason) GC_MARK("GC_SAFE")

/* Yields the result of a MAY_THROW call, or passes its failure up. */
#define TRY(call)                 \
    ({                            \
        __auto_type ok_ = (call); \
        if (!ok_) return 0;       \
        ok_;                      \
    })

/* Accesses that race: see docs/memory-order.md. */
#define LOAD_ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
/* An acquire that also cannot pass an earlier sequentially consistent store. On x86-64 both are plain loads. */
#define LOAD_SEQ_CST(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define STORE_RELEASE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define COMPARE_AND_SET(place, expected, value) __sync_bool_compare_and_swap(&(place), expected, value)
#define FULL_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)

/* A relaxed access orders nothing. So the VM uses only the names below these two, each of which gives a reason why that
 * is enough. A `partner` is the lock or function that the access pairs with. */
#define LOAD_RELAXED(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE_RELAXED(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
/* A count or a hint: a stale value does no harm. */
#define LOAD_HINT LOAD_RELAXED
#define STORE_HINT STORE_RELAXED
#define RELAXED_COUNT __ATOMIC_RELAXED
/* The value is whole in one word, and says nothing about other memory. */
#define LOAD_WHOLE LOAD_RELAXED
#define STORE_WHOLE STORE_RELAXED
#define RELAXED_WHOLE __ATOMIC_RELAXED
/* It only prepares or spares an atomic update, which decides. */
#define LOAD_GUESS LOAD_RELAXED
#define RELAXED_GUESS __ATOMIC_RELAXED
/* A first look, which the partner repeats with an order before anything rests on it. */
#define LOAD_RECHECKED_BY(partner, place) LOAD_RELAXED(place)
/* The partner's lock, fence, release or acquire gives the order. */
#define LOAD_ORDERED_BY(partner, place) LOAD_RELAXED(place)
#define STORE_ORDERED_BY(partner, place, value) STORE_RELAXED(place, value)
#define ORDERED_BY(partner) __ATOMIC_RELAXED
/* The partner has published the data, and the load is part of a chain in which each address comes from the last load.
 */
#define LOAD_PUBLISHED_BY(partner, place) LOAD_RELAXED(place)
#define LOAD_REF(slot) LOAD_PUBLISHED_BY(heap_store, slot)

/* For a bug in the VM or an exhausted host, never for bad input. Prints the message and aborts. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1, 2);
extern __thread const char *fatal_message; /* For the report of the crash; NULL until then. */

#define ASSERT(condition) (LIKELY(condition) ? (void)0 : fatal("%s:%d: %s", __FILE__, __LINE__, #condition))
#define UNREACHABLE() fatal("%s:%d: unreachable", __FILE__, __LINE__)
#ifdef TENURE_DEBUG_CHECKS
#define DEBUG_ASSERT(condition) ASSERT(condition)
#else
#define DEBUG_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

static inline size_t align_up(size_t value, size_t power_of_two) {
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}
