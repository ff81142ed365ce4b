/* The changes of counts that pauses have found, and that are applied while the program runs. Each pause adds one batch.
 *
 * - Batches are applied in order, and each one's increments before its decrements. So a count that falls to zero
 * belongs to an object that was unreachable in that batch's pause. It is freed, and what it refers to is decremented in
 * turn.
 * - A decrement may always be put off to a later batch.
 * - A marking may have any object of its snapshot on a work stack or in a list of discovered references, which can even
 *   make it reachable again. So in the regions that it covers, a batch that is newer than the snapshot puts off each
 *   object's last decrement until the cycle is over. From the remark pause until then, all decrements are put off.
 * - Older batches are finished before the remark pause, since they may refer to objects that it finds dead. Newer ones
 *   refer only to objects that are marked or newer than the snapshot. */
#pragma once

#include "heap/packets.h"
#include "model/thread.h"

typedef struct Batch {
    PacketList increments, decrements;
    bool is_newer_than_snapshot;
    struct Batch *next;
} Batch;

/* When work on the backlog has to stop: once `yielder`, unless it is NULL, is asked to poll, or at the deadline. */
typedef struct {
    const Thread *yielder;
    int64_t deadline_nanos;
} Until;

#define UNTIL_DONE ((Until){NULL, INT64_MAX})

bool until_has_come(Until until);

/* These two may run beside the program. The first returns whether the backlog is empty. */
bool backlog_apply(int workers, Until until);
size_t backlog_packets(void);

/* The rest is for a safepoint. */
Batch *backlog_open_batch(void); /* For the caller to fill, before anything more is applied. */
void backlog_close_batch(Batch *batch);
void backlog_discard(void);
/* Each reference that has a change pending, with the change. It may be rewritten. */
void backlog_visit(void (*visit)(Ref *slot, int change));

void backlog_marking_begins(void);
void backlog_marking_ends(int workers); /* Before the marking's results are used. */
void backlog_cycle_ends(void);
