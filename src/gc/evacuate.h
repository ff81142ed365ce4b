/* Evacuation: empties the young generation, and any old regions that the caller has chosen, in one pause.
 *
 * An object that is pinned, or for which there is no room, is forwarded to itself; its region becomes old with all
 * such objects in place. A humongous (large) object is never copied: its regions change generation instead.
 * An old one that holds no references is freed too, if it has a remembered set and nothing refers to it. */
#pragma once

#include "heap/regions.h"

/* Adjacent slots: the address of the first, and above it their number. */
typedef uint64_t SlotRun;

#define SLOT_RUN_SHIFT 48
static inline SlotRun slot_run(const Ref *first, size_t count) { return (uintptr_t)first | count << SLOT_RUN_SHIFT; }
static inline Ref *slot_run_first(SlotRun run) { return (Ref *)(run & ((UINT64_C(1) << SLOT_RUN_SHIFT) - 1)); }

typedef struct {
    int workers;
    unsigned tenuring_threshold; /* An object of this age is promoted. */
    size_t old_limit;
    const RegionId *old_regions; /* Tracked, small and not pinned. */
    uint32_t old_region_count;
    size_t survivor_limit; /* 0 stands for the budget. */
    bool makes_dormant;    /* Threads that refer to nothing young or tracked: see thread/roster.h. */
    /* For reference counting. The cards are ignored, as `old_slots` has each old slot that refers to a young object,
     * once. No old object is freed, and the watched roots stay watched. */
    bool is_counting;
    const SlotRun *old_slots;
    uint32_t old_slot_runs;
} EvacuationPlan;

typedef struct {
    size_t survivors_by_age[AGE_COUNT];
    size_t promoted_bytes, overflow_bytes, copied_bytes, dirty_cards, logged_groups;
    size_t most_copied_bytes; /* By one worker. */
    uint32_t visited_threads;
    int64_t nanos;      /* The length of the pause, which the caller fills in. */
    int64_t busy_nanos; /* Processor time, without what went to other processes. */
    int64_t root_nanos; /* The part of that which went into finding the roots. */
    bool has_failed;
} Evacuation;

Evacuation evacuate(const EvacuationPlan *plan);
/* Promotion goes on in new regions from now on. */
void evacuate_close_old(void);
