/* The old generation's space under reference counting: how much of each region is dead, and how it is used again. A
 * dead object only loses its bit in heap.starts. A region that has nothing left is freed, and the holes of those that
 * have lost the most are listed just ahead of the promotion that will fill them. */
#pragma once

#include "gc/counting/backlog.h"
#include "gc/gc.h"
#include "heap/regions.h"

/* These are thread-safe. */
size_t space_dead_bytes(void); /* In regions that are still in use. */
GcReclaimed space_reclaimed(void);
void space_note_freed(size_t bytes); /* Small objects, which the caller has added to their regions' dead bytes. */
void space_free_large(RegionId head);
/* Objects of `live_bytes` have been counted for the first time, and the dead bytes have changed by `dead_change`. */
void space_note_counted(size_t live_bytes, ptrdiff_t dead_change);

/* Frees empty regions, and lists holes for the next pauses. It may run beside the program, but not beside other work on
 * the backlog. False if it had to stop. */
bool space_recycle(Until until);

/* For a safepoint. */
void space_expect_promotion(size_t bytes); /* That of the latest pause. */
void space_marking_ends(void);             /* The marked regions' dead bytes follow from what the marking has found. */
void space_start_afresh(size_t old_live_bytes); /* After a full collection, which has found so much of it live. */
