/* One Java thread, platform or virtual, apart from the carrier that it runs on.
 *
 * A carrier's record (model/thread.h) has one chain of frames and one lock stack, which a mounted virtual thread shares
 * with the platform thread below it. So a switch costs no indirection, and a context is only a view of the part that
 * is one thread's own. engine/contexts.h finds them. */
#pragma once

#include "model/thread.h"

/* It is good while the thread stands still, and its references until the next collection. */
typedef struct {
    Ref thread;      /* Its java.lang.Thread. */
    Ref blocked_on;  /* The monitor that it is trying to enter or is waiting on. */
    Thread *carrier; /* NULL if it is parked. Its frames and locks are then copies, and writing to them does nothing. */
    Frame *frame;    /* The youngest. */
    Frame *base;     /* The first frame that is not its own, or NULL. */
    HeldLock *locks, *locks_top;
} ExecutionContext;
