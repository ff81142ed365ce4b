/* Raw heap memory, of which runtime/objects.h makes objects. Each thread cuts a thread-local allocation buffer
 * (TLAB) from Eden, and allocates in it by advancing a pointer, with no lock or atomic operation. */
#pragma once

#include "model/thread.h"

/* Refills the TLAB, allocates outside it, or collects. NULL means that the heap is full. `type` is for samples. */
MAY_GC void *heap_allocate_slow(Thread *t, const Class *type, size_t bytes);

/* NULL if the TLAB lacks the room. Never collects. */
static inline void *tlab_allocate(Thread *t, size_t bytes) {
    char *start = t->tlab.top;
    if (UNLIKELY(bytes > (size_t)(t->tlab.end - start))) return NULL;
    t->tlab.top = start + bytes;
    return start;
}

/* Returns zeroed memory, which the caller gives a header before its next poll; `bytes` is already aligned.
 * The memory is young, or old with its cards dirty, so stores into it need no barrier until that poll.
 * The stress mode keeps the TLAB empty, at no cost to this path. */
MAY_GC static inline void *heap_allocate(Thread *t, const Class *type, size_t bytes) {
    return tlab_allocate(t, bytes) ?: heap_allocate_slow(t, type, bytes);
}

/* Of an array of more than LONG_WORK_BYTES, heap_allocate zeroes only that much. These zero the rest: the first needs
 * no running thread, and the second is quicker but leaves the pages to be touched again. */
void heap_zero_rest(Object *array, size_t bytes);
void heap_discard_rest(Object *array, size_t bytes);
/* Of such an array, just allocated: stores past its first LONG_WORK_BYTES will have their barriers, so the next pause
 * need not scan the rest. */
void heap_expect_barriers(Object *array);

/* For the collector: the same memory, not yet zeroed, if a budget has room for it. Never collects. */
void *heap_try_allocate(size_t bytes);
bool heap_allocates_old(size_t bytes);
/* At a safepoint, once all TLABs are retired: no region is allocated from any longer. */
void heap_close_eden(void);
void heap_close_old(void);

#define FEW_PROCESSORS 2 /* With more at work, Eden and the TLABs get more memory, so that threads wait less. */
/* How many processors may lately have been allocating at once. It changes only at a safepoint. */
uint32_t heap_allocating_processors(void);

void tlab_retire(Thread *t); /* Before a collection, and before a thread ends. */
size_t thread_allocated_bytes(const Thread *t);

/* Keeps an object in place, for a JNI critical section. Calls nest, and collections go on meanwhile. */
void heap_pin(Object *object);
void heap_unpin(Object *object);
