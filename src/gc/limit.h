/* One limit for the whole process, and collections prompted by growth outside the heap. docs/limit.md has the policy.
 *
 * - The kernel's count of resident memory is the measure, so memory of every origin counts.
 * - The heap may have what the rest leaves of the limit, less a margin for what grows between two measurements.
 * - A measurement is taken before each collection, and whenever the memory could have run out since the last one. */
#pragma once

#include "model/thread.h"

/* Settles flags.MemoryLimit, and the default heap under it. Returns NULL, or why the flags cannot be met. */
const char *limit_initialize(void);

/* Before about `bytes` outside the heap become resident; 0 for an unknown amount. False if they do not fit, whatever
 * is freed: the caller then throws OutOfMemoryError. It may wait for cleaners. */
MAY_GC bool limit_make_room(Thread *t, size_t bytes);
#define LIMIT_MESSAGE "the process has reached its memory limit (-XX:MemoryLimit)"
/* The same for memory from malloc, which objects may own: if that has grown much, it collects without a limit too. */
MAY_GC bool limit_make_native_room(Thread *t, size_t bytes);
/* The same for a caller that can neither fail nor wait for another thread, as it may be a cleaner. */
MAY_GC void limit_notice_growth(Thread *t);

size_t limit_spare_bytes(void); /* What an analysis may take, the margin included. SIZE_MAX without a limit. */

/* For the collector. */
void limit_fit_heap(void);     /* At a safepoint. */
void limit_note_failure(void); /* At a safepoint. An OutOfMemoryError is about to be thrown. */
/* The heap is full, and has been collected. Frees what it can outside; true if the heap may now be larger. */
MAY_GC bool limit_widen_heap(Thread *t);
