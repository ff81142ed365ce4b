/* A concurrent cycle: a start pause, SATB marking while threads run, a remark pause, the clearing of references and
 * the sweep while threads run again, and a cleanup pause.
 *
 * - The marking starts with the young generation empty, and covers the objects that are old then. All later ones
 *   count as live. gc/mark.c explains SATB (snapshot at the beginning).
 * - If objects are due for finalization, a first remark only freezes the marks. Soft and weak references are then
 *   cleared and those objects traced, both while threads run, and a second remark follows.
 * - The thread that drives a cycle is not in a safe region, so a safepoint waits for it. Its workers stop when it is
 *   asked to poll, and therefore a pause never overlaps concurrent work.
 * - Whatever takes time in proportion to the heap, the roots or the references is done in steps between polls. */
#pragma once

#include "gc/gc.h"

MAY_GC void cycle_prepare(void); /* Starts that thread, if it is not running. */
/* Runs a whole cycle that starts after the call, or a full collection in its place, and waits for its end. */
MAY_GC void cycle_run(Thread *t, GcCause cause);
MAY_GC bool cycle_await_end(Thread *t); /* False if none was under way. */

/* The rest is for a safepoint. */

/* Whether the next minor pause should start one: because of `cause`, because the old generation's occupancy has
 * reached `threshold` or, if `adapts`, because it is about to outgrow its budget. */
bool cycle_is_due(GcCause cause, size_t threshold, bool adapts);
size_t cycle_initiating_bytes(void); /* By -XX:InitiatingHeapOccupancyPercent, or SIZE_MAX if that is not given. */
bool cycle_has_driver(void);
bool cycle_is_under_way(void);
bool cycle_must_be_brief(void); /* One is under way, and the program is not idle and has not asked for it. */
void cycle_start(GcCause cause);
void cycle_wake(void);    /* Has the driver do its chores, even if no cycle is under way. */
bool cycle_abandon(void); /* False if none was under way. */
