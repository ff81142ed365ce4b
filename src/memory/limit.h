/* One limit for the whole process: what is freed when base/ledger.h refuses a request, and how the heap is fitted into
 * what the rest leaves. docs/limit.md has the policy. */
#pragma once

#include "base/ledger.h"
#include "model/thread.h"

/* Follows a change of the cgroup's limit. It is cheap, and is for wherever memory may be about to grow. */
MAY_GC void limit_follow(Thread *t);

/* Before about `bytes` outside the heap become resident; 0 for an unknown amount. False if they do not fit, whatever
 * is freed: the caller then throws OutOfMemoryError. It may wait for cleaners. */
MAY_GC bool limit_make_room(Thread *t, size_t bytes);
#define LIMIT_MESSAGE "the process has reached its memory limit (-XX:MemoryLimit, or ulimit)"
/* The same for memory that is not touched at once. It is added to the promise. */
MAY_GC bool limit_promise(Thread *t, Promise *promise, size_t bytes);
/* The same for what code needs in order to run at all, which is the last to be refused. */
MAY_GC bool limit_make_running_room(Thread *t, size_t bytes);
/* The same for memory from malloc, which objects may own: if that has grown much, it collects without a limit too. */
MAY_GC bool limit_make_native_room(Thread *t, size_t bytes);

/* The same where the kernel sets the limit: see base/spare.h. */
MAY_GC bool limit_make_kernel_room(Thread *t, size_t bytes);
#define NATIVE_MEMORY_MESSAGE "the kernel refuses more memory (see ulimit -v and -d)"

/* Native code takes memory without asking, so its calls are checked now and then. False to refuse this one. */
MAY_GC bool limit_admit_native_call(Thread *t);
#define NATIVE_CALL_BYTES (256 * KB)  /* What one call of native code is taken to touch. */
bool limit_is_near(int native_calls); /* Whether so many could pass it. There is a limit. */

size_t limit_spare_bytes(void); /* What an analysis may take, the margin included. SIZE_MAX without a limit. */

/* For the collector, which calls them through model/hooks.h. */
void limit_fit_heap(void);     /* At a safepoint. */
void limit_note_failure(void); /* At a safepoint. An OutOfMemoryError is about to be thrown. */
/* The heap is full, and has been collected. Frees what it can outside; true if the heap may now be larger. */
MAY_GC bool limit_widen_heap(Thread *t);
