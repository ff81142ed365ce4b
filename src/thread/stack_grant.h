/* Under a memory limit a thread gets its two stacks a step at a time, and each step is touched at once, so that the
 * kernel counts it. Calls are checked against the grants; without a limit those are the stacks' own limits. */
#pragma once

#include "model/thread.h"

/* How far a call takes each stack. */
typedef struct {
    uintptr_t native;
    const Slot *side;
} StackDepth;

static ALWAYS_INLINE bool stacks_are_granted(const Thread *t, const void *side) {
    return side <= (const void *)t->side_stack_granted && (uintptr_t)__builtin_frame_address(0) >= t->stack_granted;
}

/* These are for the thread itself. A grant never passes a stack's limit. */
size_t stacks_bytes_to_grant(const Thread *t, StackDepth depth);
void stacks_grant(Thread *t, StackDepth depth);
void stacks_follow_limit(Thread *t); /* stack_limit has changed. */

/* These are also for a safepoint. */
void stacks_revoke(Thread *t);                        /* Its next call will have to ask. */
void stacks_lower_grant(Thread *t, StackDepth depth); /* The pages past `depth` have been given back. */
bool stacks_are_revoked(const Thread *t);
