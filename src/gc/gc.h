/* What the rest of the VM asks of the collector. */
#pragma once

#include "base/events.h"
#include "model/thread.h"

/* Start-up takes these steps in order. Each returns NULL, or why the flags cannot be met. */
const char *gc_choose(void);
const char *gc_size_heap(void);
const char *gc_reserve_heap(size_t bytes);

/* Collects the whole heap and unloads classes. Under a concurrent collector, only the caller may have to wait. */
MAY_GC void gc_collect_full(Thread *t, GcCause cause);
MAY_GC void gc_collect_for_stress(Thread *t); /* Moves objects, as -XX:CollectAtEvery does. */
/* These two are for a safepoint that the caller has begun. The first leaves only live objects, and moves them. The
 * second also visits garbage, whose references are sound; one that is to be kept must pass through heap_load_weak. */
void gc_collect_for_inspection(void);
void gc_for_each_object(void (*visit)(Object *object, void *context), void *context);
/* For a safepoint in which referents or weak roots are read without their barrier. Dead ones are null afterwards. */
void gc_settle_references(void);

/* Runtime.maxMemory, totalMemory, and totalMemory less freeMemory. */
size_t gc_max_bytes(void);
size_t gc_committed_bytes(void);
size_t gc_used_bytes(void);
int64_t gc_last_full_collection_nanos(void);

/* Reference counting: see gc/counting/. */
#define GC_STUCK_COUNT 15

typedef struct {
    size_t by_counting, by_tracing;
} GcReclaimed;

bool gc_counts_references(void);
GcReclaimed gc_reclaimed(void);               /* The old bytes that have been freed so far. */
int gc_reference_count(const Object *object); /* -1 if it has none, because it is young or nothing is counted. */
/* Before the first pause: all counts are to be final when a pause ends. Weak roots then do not make them stick. */
void gc_count_in_pauses(void);

/* The references that collections have cleared, linked by `discovered`, for the Reference Handler. */
Object *gc_take_pending_references(void);
bool gc_has_pending_references(void);
MAY_GC void gc_wait_for_pending_references(Thread *t);
