/* Collections for the sake of native memory that dead objects own. docs/limit.md has the policy. */
#pragma once

#include "model/thread.h"

/* Before about `bytes` are taken from malloc; 0 for an unknown amount. It may collect, and wait for cleaners. */
MAY_GC void native_growth_follow(Thread *t, size_t bytes);
bool native_growth_is_busy(void); /* Whether a call of the above would wait for another thread. */

/* Of all collections for this cause. At a safepoint. */
typedef struct {
    size_t grown_bytes, freed_bytes;
    size_t freed_java_bytes; /* The part that Java code had allocated, as for direct buffers. */
} NativeGrowth;

NativeGrowth native_growth_totals(void);

/* After a collection: waits until cleaners stop freeing memory, then gives what is free back to the kernel. */
MAY_GC void await_cleaners(Thread *t, bool is_last_chance);
