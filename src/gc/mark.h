/* Marking: sets the bit in heap.marks of each reachable object in the regions that have REGION_MARKING, and finds
 * which lifetimes are reached. Objects of other regions, and those whose bit is set already, are not traced. */
#pragma once

#include "model/thread.h"

typedef enum {
    MARK_QUICKLY, /* It starts without a look at compiled code, so invalid code may keep objects alive. */
    MARK_ORDINARY,
    MARK_CLEARING_SOFT,
} MarkEffort;

/* At a safepoint, once the caller has chosen the regions: queues the roots. */
void mark_begin(MarkEffort effort);
/* Traces all that is queued, and what the SATB barrier has handed over. Unless `yielder` is NULL, it stops early,
 * returning false, when that thread is asked to poll. */
bool mark_trace(int workers, const Thread *yielder);
/* At a safepoint: does some of that, until os_nanos() reaches `deadline`. True if it has done all. */
bool mark_trace_until(int workers, int64_t deadline);
/* At a safepoint, with all traced: processes references, unloads classes, and sets each small region's `live`. */
void mark_end(void);

/* The rest is for a concurrent marking. A step is done while threads run, and is true after the last. */

/* In a pause: these bytes of a region that is being marked hold new objects, which count as live. Other workers
 * may do the same to other regions. */
void mark_born(const char *start, size_t bytes);
size_t mark_found_bytes(void);    /* So far, or by the latest marking. */
bool mark_prepare_end_step(void); /* Once all has been traced for the first time. */
void mark_roots_again(void);      /* At a safepoint. */
/* At a safepoint, with all traced. True, once in a marking, if objects may be due for finalization. The marks are then
 * frozen (see heap/satb.h), the next three follow in their order, and the tracing goes on. */
bool mark_freeze_for_finalizers(void);
bool mark_decide_step(void);
void mark_thaw(void); /* At a safepoint. */
bool mark_resurrect_step(void);
/* mark_end in three parts. The first is for a safepoint at which mark_freeze_for_finalizers has been false, and sets
 * heap.has_final_marks. */
void mark_end_but_for_clearing(void);
bool mark_clear_step(void);
bool mark_forget_step(void); /* Once the barrier is off. */
/* At a safepoint, before references are read without the barrier: does what is left of the clearing, if any. */
void mark_finish_clearing(void);
void mark_abandon(void); /* At a safepoint. */
