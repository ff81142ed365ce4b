/* Blocking a Java thread until it is unparked or interrupted, or for a time. */
#pragma once

#include "base/events.h"
#include "base/os.h"
#include "model/thread.h"

/* Unsafe.park: `time` is milliseconds since 1970 if absolute, else nanoseconds from now, with 0 for no limit. */
MAY_GC void park(Thread *t, bool is_absolute, int64_t time);
/* These two take a java.lang.Thread, do nothing unless it is alive, and never collect. */
void unpark(const Object *thread);
void park_interrupt(const Object *thread); /* Java code has set its `interrupted` field. */

MAY_THROW bool park_sleep(Thread *t, int64_t nanos);

/* For EVENT_STALL. The first returns 0 while nobody reads those. */
static inline int64_t stall_begin(void) { return UNLIKELY(LOAD_HINT(events_want_stalls)) ? os_nanos() : 0; }
static inline void stall_end(Stall stall) {
    if (UNLIKELY(stall.start_nanos)) EMIT(STALL, .stall = stall);
}

/* For monitors. */
#define NO_DEADLINE INT64_MAX
int64_t deadline_after_millis(int64_t millis); /* On the clock of os_nanos. */
void thread_signal(Thread *target, uint32_t signal);
/* Blocks in a safe region until one of `signals` is set, and clears and returns those that are; 0 at the deadline. */
MAY_GC uint32_t thread_await(Thread *t, uint32_t signals, int64_t deadline);
bool thread_is_interrupted(const Thread *t);
bool thread_take_interrupt(Thread *t); /* Thread.interrupted() */

enum { SIGNAL_PERMIT = 1, SIGNAL_INTERRUPT = 2, SIGNAL_MONITOR = 4 };
