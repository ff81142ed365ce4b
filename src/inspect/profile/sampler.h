/* Takes samples of stacks, by processor time and by wall time, with no privilege and no perf_event.
 *
 * The kernel's timer of the process's CPU time interrupts whichever thread is running, at most once in each of its
 * ticks. For wall time a thread of ours visits the others in turn: it interrupts one that is running Java code, and
 * reads the stack of one that is waiting. */
#pragma once

#include "inspect/profile/capture.h"

typedef enum { SAMPLE_OF_CPU, SAMPLE_OF_WALL } SampleKind;

typedef struct {
    SampleKind kind;
    int64_t nanos;        /* That it stands for. */
    const Thread *thread; /* NULL for one that is not attached, which is then the caller. */
    const CapturedStack *stack;
    const Class *lock; /* Of the monitor or lock that the thread is waiting for, else NULL. */
} Sample;

typedef struct SampleReader {
    /* It may be in a signal handler, on several threads at once, and inside capture_try. */
    void (*read)(const Sample *sample);
    /* On the visiting thread, about ten times a second at least. It may be NULL. */
    void (*tick)(void);
} SampleReader;

MAY_GC bool sampler_prepare(void); /* Before the first reader. False if the system refuses a thread. */
/* The last two are samples a second, or 0; all readers get as many as the keenest. Returns NULL, or why it cannot. */
const char *sampler_add(const SampleReader *reader, int cpu, int wall);
/* Afterwards `read` is no longer running. The world may be stopped. */
void sampler_remove(const SampleReader *reader);

/* The class of the lock of java.util.concurrent for which a stopped thread has parked, else NULL. */
const Class *sampler_parking_lock(const CapturedStack *stack);
