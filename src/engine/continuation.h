/* Continuations, on which the JDK builds virtual threads: see docs/virtual-threads.md.
 *
 * A continuation runs on the stacks of the thread that enters it, its carrier. To yield, it copies its Java frames to
 * the heap (engine/parked_frames.h) and jumps back to where it was entered. The C frames that lie between Java frames
 * where the engines change are dropped, and resuming makes others that do the same. Any other C frame pins it. */
#pragma once

#include "heap/handles.h"

/* The reasons that jdk.internal.vm.Continuation knows. */
typedef enum { NOT_PINNED = 0, PINNED_BY_COUNT = 2, PINNED_BY_NATIVE = 3, PINNED_BY_MONITOR = 4 } Pinning;

/* Runs it, from its start or from where it has stopped, until it ends or stops. The top frame is enterSpecial's.
 * If compiled code has called that, it may go straight back there. */
MAY_GC void continuation_enter(Thread *t, Handle continuation, bool is_virtual_thread);
/* The top frame is doYield's. It returns only if it cannot yield. */
MAY_GC Pinning continuation_yield(Thread *t);

/* Whether a yield would fail, from the innermost continuation out to the one that has this scope. */
Pinning continuation_pinning(const Thread *t, const Object *scope);

/* Where the mounted virtual thread's own entries start in the lock stack. */
HeldLock *continuation_first_virtual_lock(const Thread *t);
/* The frame below those of the innermost continuation that has this scope; NULL if there is none. */
const Frame *continuation_base(const Thread *t, const Object *scope);
