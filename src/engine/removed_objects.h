/* Rematerialization: making the objects that scalar replacement removed, when a frame is deoptimized. Their records
 * are read first, since allocating may move what they refer to, or free the code. */
#pragma once

#include "thread/compiled_frame.h"

typedef struct RemovedRecord RemovedRecord;

typedef struct {
    RemovedRecord *object;
    Ref *slot;
} RemovedRequest;

typedef struct RemovedObjects {
    const CompiledFrame *frame;
    /* Or NULL. The root slots of the frame's objects that have been made for a debugger, by the names of their records.
     */
    Table *made_early;
    Arena arena;
    VECTOR(RemovedRecord *) objects; /* Each after those that it refers to. */
    VECTOR(RemovedRequest) requests;
} RemovedObjects;

/* The slot, which is outside the heap, stays as it is until the objects are made. Never collects. */
void removed_objects_request(RemovedObjects *removed, StateValue value, Ref *slot);
/* Frees the records. A pending exception stays, unless the heap is full and it returns false. */
MAY_THROW bool removed_objects_make(Thread *t, RemovedObjects *removed);
/* For a debugger, while the frame is still compiled: makes the objects in `roots`, adds them to `made_early`, and locks
 * none. It fills no slot. */
MAY_THROW bool removed_objects_make_early(Thread *t, RemovedObjects *removed, RootSet *roots);
static inline const void *removed_object_name(uint64_t offset) { return (const void *)(uintptr_t)(offset + 1); }
