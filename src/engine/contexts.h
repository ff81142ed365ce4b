/* Finds the frames and monitors of a Java thread, wherever they are. A carrier must be the caller, or be stopped by a
 * safepoint or a handshake. */
#pragma once

#include "base/arena.h"
#include "thread/execution_context.h"

/* A virtual thread's frames are on it. The JDK names the thread a little earlier, and a little longer. */
static inline bool thread_has_mounted_frames(const Thread *t) { return t->virtual_base != NULL; }

ExecutionContext context_of_platform_thread(const Thread *carrier); /* Without what is mounted on it. */
ExecutionContext context_running_on(const Thread *carrier);         /* The mounted virtual thread, if there is one. */

/* At a safepoint, for any java.lang.Thread. False if it has no frames anywhere: it is yet to run, or has ended. */
bool context_find(Arena *scratch, const Object *thread, ExecutionContext *context);
