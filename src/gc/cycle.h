/* A concurrent cycle: a start pause, SATB marking while threads run, a remark pause, the collector's sweep, a cleanup
 * pause.
 *
 * - The marking starts with the young generation empty, and covers the objects that are old then. All later ones
 *   count as live. gc/mark.c explains SATB (snapshot at the beginning).
 * - The thread that drives a cycle is not in a safe region, so a safepoint waits for it. Its workers stop when it is
 *   asked to poll, and therefore a pause never overlaps concurrent work. */
#pragma once

#include "gc/gc.h"

MAY_GC void cycle_prepare(void); /* Starts that thread, if it is not running. */
/* Runs a whole cycle that starts after the call, or a full collection in its place, and waits for its end. */
MAY_GC void cycle_run(Thread *t, GcCause cause);

/* The rest is for a safepoint. */

/* Whether the next minor pause should start one: because of `cause`, because the old generation's occupancy has
 * reached `threshold` or, if `adapts`, because it is about to outgrow its budget. */
bool cycle_is_due(GcCause cause, size_t threshold, bool adapts);
void cycle_start(void);
/* Whether the program is promoting faster than the marking can keep up with, so that pauses should help it. */
bool cycle_is_behind(void);
bool cycle_abandon(void); /* False if none was under way. */
