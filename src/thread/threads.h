/* The life of a thread record. runtime/java_thread.h ties one to a java.lang.Thread. */
#pragma once

#include "model/thread.h"

/* Gives the calling native thread a record and its stacks' limits, and leaves it running. `stack_bytes` is what Java
 * code may use, 0 for -Xss. NULL if there is no memory. */
MAY_GC Thread *thread_attach(size_t stack_bytes);
void thread_detach(Thread *t);

/* Runs `body` on a new attached thread, which is detached when that returns. Without a Java object it is unseen by
 * Java code and never delays the exit. False if the system refuses a thread. */
bool thread_spawn(const char *name, size_t stack_bytes, void (*body)(Thread *t, void *argument), void *argument);

/* At a safepoint: the references in the thread's record, handles, lock stack and frames. `reach_class` is called,
 * unless NULL, for the holder of each method that has a frame. */
void thread_visit_roots(Thread *t, RefVisitor *visitor, void (*reach_class)(Class *type));
