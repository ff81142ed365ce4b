/* The events that Java code writes, and what the native methods of jdk.jfr.internal.JVM share. */
#pragma once

#include "jdk/builtins.h"
#include "model/bindings.h"

#define JFR_VM JFR_CLASS("JVM")

/* Most of those methods have a receiver until JDK 21, and are static from JDK 25 on. This skips it. */
static inline Slot *parameters_of(Slot *args) { return args + release_is_in(UNTIL_21); }

/* Whether the JDK has asked that this java.lang.Thread, which may be NULL, be left out. */
bool java_events_excludes(const Object *thread);
void java_events_end_thread(const Object *thread); /* The calling one. */

void event_types_start(Thread *t);          /* When jdk.jfr is first used. */
void event_types_forget(const Class *type); /* It is being unloaded. The caller holds `recorder_lock`. */

void java_log_follow_levels(void); /* Tells the JDK which of its messages are wanted now. */
