/* Orders that x86-64 keeps by itself, and that a processor with a weaker memory model must be asked for. These are for
 * hot paths, where C's own orders would also hold the C compiler back on x86-64. So use them only where the compiler
 * cannot make the reordering either. */
#pragma once

#ifdef __x86_64__
#define MEMORY_IS_WEAK false
#define WEAK_MEMORY_ORDER(order) __ATOMIC_RELAXED
#define WEAK_MEMORY_FENCE(order) ((void)0)
#else
#define MEMORY_IS_WEAK true
#define WEAK_MEMORY_ORDER(order) (order)
#define WEAK_MEMORY_FENCE(order) __atomic_thread_fence(order)
#endif

#define WEAK_MEMORY_LOAD_ACQUIRE(place) __atomic_load_n(&(place), WEAK_MEMORY_ORDER(__ATOMIC_ACQUIRE))
