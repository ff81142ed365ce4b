/* The pauses that a collector is made of, with their logging, checks and sizing. All threads are stopped. */
#pragma once

#include "gc/evacuate.h"
#include "gc/gc.h"

EvacuationPlan pause_plan_minor(void);
/* With `starts_cycle` it promotes everything, and then starts a concurrent SATB marking. */
Evacuation pause_minor(GcCause cause, EvacuationPlan *plan, bool starts_cycle);

typedef enum {
    FULL_ORDINARY,
    FULL_THOROUGH,
    FULL_LAST_RESORT, /* Soft references go too. */
} FullEffort;

void pause_full(GcCause cause, const char *reason, FullEffort effort);
void pause_of_cycle(PauseKind kind, void (*work)(void));
uint32_t pause_id(void); /* Of the one under way. */
int pause_old_workers(void);
/* For the thread that drives the cycles, while threads run: gives back pages that a pause has found to be too many.
 * True after the last step. */
bool pause_finish_trimming_step(void);
