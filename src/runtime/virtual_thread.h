/* The VM's side of java.lang.VirtualThread's states, for a thread that unmounts at a monitor (JEP 491). The JDK
 * schedules such a thread again; the VM only says when. Nothing here collects, unless it is marked. */
#pragma once

#include "runtime/java_thread.h"

/* NULL if the object is no java.lang.VirtualThread, or is still being constructed. */
Object *virtual_thread_continuation(const Object *object);
Thread *virtual_thread_carrier(const Object *thread);     /* NULL unless it is mounted; see java_thread_record. */
ThreadStatus virtual_thread_status(const Object *thread); /* From JDK 25 on. If it runs, its carrier's says more. */

/* Whether `t` carries a virtual thread, and the JDK has that protocol. */
bool virtual_thread_carries_monitors(const Thread *t);
/* Whether, besides, that thread is in a state from which the VM may unmount it. */
bool virtual_thread_can_unmount(const Thread *t);

/* These two are for the thread itself, which is about to unmount. */
void virtual_thread_set_blocking(Object *thread);
void virtual_thread_set_waiting(Object *thread, int64_t millis);

void virtual_thread_notify(Object *thread);  /* It now waits to enter the monitor. */
void virtual_thread_unblock(Object *thread); /* It should try the monitor again. */
void virtual_threads_ask_for_recheck(void);  /* By monitors_recheck, on the thread that calls the next function. */
/* Blocks until some are to be unblocked, and returns them, linked by `next`. */
MAY_GC Object *virtual_threads_take_unblocked(Thread *t);
