/* A compare-and-swap for a word that, as a rule, only the caller writes. */
#pragma once

#include "base/base.h"

/* It is a release, and on x86-64 several times cheaper than the atomic one. But it may wipe out what another processor
 * stores within the same few nanoseconds, whether it succeeds or not. */
static inline bool arch_lone_swap(uint32_t *word, uint32_t expected, uint32_t value) {
#ifdef __aarch64__
    return __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELEASE, RELAXED_GUESS);
#else
    bool is_swapped;
    __asm__ volatile("cmpxchgl %3, %1" : "=@ccz"(is_swapped), "+m"(*word), "+a"(expected) : "r"(value) : "memory");
    return is_swapped;
#endif
}
