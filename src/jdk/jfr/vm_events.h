/* The VM's own events: those of base/events.h, samples of stacks, and facts that the JDK asks for now and then. */
#pragma once

#include "jdk/jfr/constants.h"

/* The type may be NULL. */
static inline bool type_is_recorded(const RecordType *type) {
    return type && LOAD_WHOLE(type->is_enabled) && store_is_recording();
}

/* The JDK makes one call of these at a time, without `recorder_lock`. */
void vm_events_subscribe(void);
MAY_GC void vm_events_follow_settings(void); /* After a change of a type's settings, or of store_is_recording. */
MAY_GC void samples_follow_settings(void);

/* The caller holds `recorder_lock`, and may read the heap. */
void samples_record(void);                                   /* Those that have been taken since the last call. */
void samples_before_pause(void);                             /* The same, before objects move and classes die. */
bool periodic_record(const RecordType *type, int64_t nanos); /* False if Tenure lacks the event. */
