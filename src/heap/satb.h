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
void satb_discard(void);     /* Once the barrier records no more. It clears heap.recorded too. */

/* Before it traces from the objects that are to be finalized, a marking has the soft and weak references cleared. For
 * that time its marks are frozen: nothing is traced, and what the barrier records waits. This changes only at a
 * safepoint. */
extern bool satb_has_frozen_marks;

void satb_freeze_marks(void);                 /* All that has been recorded must have been traced. */
void satb_note_born(Ref first, size_t count); /* In a pause, which has marked so many places for new objects. */
bool satb_was_marked_at_freeze(Ref ref);
