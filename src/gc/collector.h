/* A collector: the policy that combines the shared parts. gc/collect.c stops the world and asks it what to do. */
#pragma once

#include "gc/evacuate.h"
#include "gc/gc.h"

typedef struct {
    const char *name; /* As the log has it. The others are JMX's. */
    const char *pool_names[POOL_COUNT];
    const char *kind_names[COLLECTION_KIND_COUNT];
    bool has_parallel_minor, has_parallel_full;
    /* Eden is full, or the old generation has no room for an object. Returns NULL, or why the whole heap must be
     * collected. */
    const char *(*collect_young)(GcCause cause);
} Collector;

extern const Collector serial_collector;
extern const Collector *collector;

/* The pauses that a policy is made of, with their logging, checks and sizing. All threads are stopped. */
EvacuationPlan pause_plan_minor(void);
Evacuation pause_minor(GcCause cause, const EvacuationPlan *plan);

typedef enum {
    FULL_QUICK,
    FULL_THOROUGH,
    FULL_LAST_RESORT, /* Soft references go too. */
} FullEffort;

void pause_full(GcCause cause, const char *reason, FullEffort effort);
