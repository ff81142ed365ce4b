/* Samples of allocation, as EVENT_ALLOCATION_SAMPLE. Each byte has the same chance to be drawn, so no pattern in a
 * program can keep step with them. A thread's TLAB seems to end at the drawn byte, so the fast path pays nothing. */
#pragma once

#include "model/thread.h"

typedef enum {
    SAMPLES_FOR_PROFILE,
    SAMPLES_FOR_RECORDING,
    SAMPLES_FOR_AGENTS,
    SAMPLES_FOR_REPORT,
    SAMPLE_CLIENT_COUNT
} SampleClient;

/* The mean bytes between samples, or 0 for none. All readers get samples as often as the keenest client asks. A thread
 * follows a change once it has used up its TLAB. */
void allocation_sampling_ask(SampleClient client, size_t mean_bytes);

/* For a block outside the heap: the bytes that it stands for, or 0 if it is not drawn. */
size_t allocation_sampling_draw(const Thread *t, size_t bytes, size_t mean_bytes);

/* While the event is being read. A walk of the thread's stack then begins where the program asks for the object. */
extern __thread bool is_reporting_allocation;

/* For heap_allocate_slow, before and after it allocates. */
extern size_t allocation_sampling_mean;
static inline bool allocation_sampling_concerns(const Thread *t) {
    return LOAD_HINT(allocation_sampling_mean) || t->next_sample;
}
void allocation_sampling_restore_tlab(Thread *t);
void allocation_sampling_note(Thread *t, void *object, const Class *type, size_t bytes);
