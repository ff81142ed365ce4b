/* The SATB (snapshot at the beginning) queues. They hold the references that the write barrier saw being overwritten
 * during a concurrent marking, since each may have been the marker's last path to an object.
 * Each thread fills a buffer of its own, and hands it over when it is full. */
#pragma once

#include "model/thread.h"

typedef struct SatbBuffer {
    struct SatbBuffer *next;
    uint32_t count;
    Ref refs[509];
} SatbBuffer;

void satb_flush(Thread *t);  /* By the thread itself, or at a safepoint. */
SatbBuffer *satb_take(void); /* One that was handed over, for the caller to free; or NULL. */
bool satb_was_refused(void); /* Whether a buffer was refused memory. If so, heap.recorded has the rest. */
bool satb_record(Ref ref);   /* Sets its bit in heap.recorded. True for the first caller with this object. */
void satb_discard(void);     /* Once the barrier records no more. It clears heap.recorded too. */
