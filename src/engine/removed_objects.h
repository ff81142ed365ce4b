/* Rematerialization: making the objects that scalar replacement removed, when a frame is deoptimized. Their records
 * are read first, since allocating may move what they refer to, or free the code. */
#pragma once

#include "thread/compiled_frame.h"

typedef struct RemovedRecord RemovedRecord;

typedef struct {
    RemovedRecord *object;
    Ref *slot;
} RemovedRequest;

typedef struct {
    const CompiledFrame *frame;
    Arena arena;
    VECTOR(RemovedRecord *) objects; /* Each after those that it refers to. */
    VECTOR(RemovedRequest) requests;
} RemovedObjects;

/* The slot, which is outside the heap, stays as it is until the objects are made. Never collects. */
void removed_objects_request(RemovedObjects *removed, StateValue value, Ref *slot);
/* Frees the records. A pending exception stays, unless the heap is full and it returns false. */
MAY_THROW bool removed_objects_make(Thread *t, RemovedObjects *removed);
