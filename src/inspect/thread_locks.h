/* Who holds which lock, and who waits for whom. Everything here runs at a safepoint, and its references are raw. */
#pragma once

#include "base/vector.h"
#include "thread/execution_context.h"

#define NO_FRAME (-1)

typedef struct {
    Object *object;
    int depth; /* Of the frame that locked it, counted from the youngest; NO_FRAME if JNI did. */
} HeldMonitor;

typedef VECTOR(HeldMonitor) HeldMonitors;
typedef VECTOR(Object *) ObjectList;

/* Found once for all the threads of a dump. It starts as zero, and is good until the safepoint ends. */
typedef struct {
    Table monitors;      /* From a locked object to its owner's record. */
    Table synchronizers; /* From a java.lang.Thread to an ObjectList. */
} LockOwners;

void lock_owners_free(LockOwners *owners);

/* Youngest first, and without the one that the thread is waiting on. */
HeldMonitors thread_held_monitors(Arena *scratch, const ExecutionContext *thread);

/* The monitor that the thread is entering or waiting on, or the blocker that it is parked for; else NULL. */
Object *thread_awaited_lock(const Thread *thread);
/* The java.lang.Thread that holds that monitor, or owns that blocker exclusively; else NULL. */
Object *thread_awaited_owner(LockOwners *owners, const Thread *thread);

/* Finds every AbstractOwnableSynchronizer in the heap that has an owner, even if it is garbage. */
void lock_owners_find_synchronizers(LockOwners *owners, Arena *scratch);
ObjectList thread_owned_synchronizers(const LockOwners *owners, const Thread *thread); /* Of those. */

/* The java.lang.Threads that are part of a cycle, each cycle's together. Parked threads count if `of_synchronizers`. */
ObjectList threads_deadlocked(LockOwners *owners, Arena *scratch, bool of_synchronizers);
