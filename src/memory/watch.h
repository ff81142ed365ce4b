/* A measurement of memory that is too slow for every request, so requests draw on a credit between two of them. */
#pragma once

#include "model/thread.h"

#define WATCH_LEAST_CREDIT_BYTES (256 * KB)

/* What is checked now and then, by one thread at a time. */
typedef struct {
    ptrdiff_t credit_bytes; /* Until either of these runs out, no measurement is needed. */
    int64_t credit_end_nanos;
    WatchGate gate;
    bool is_busy;
} Watch;

/* `measure` returns the growth that may pass unmeasured, or a negative number to refuse the request. */
MAY_GC bool watch_pass(Thread *t, Watch *watch, size_t bytes, MAY_GC ptrdiff_t (*measure)(Thread *t, ptrdiff_t bytes));

/* A thread in a gate may be waiting for such a one, which may have a class to load or a native method to look up. */
bool runs_cleaners(const Thread *t);
