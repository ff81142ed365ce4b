/* The life of a thread record. runtime/java_thread.h ties one to a java.lang.Thread. */
#pragma once

#include "model/thread.h"

/* Gives the calling native thread a record and its stacks' limits, and leaves it running. `stack_bytes` is what Java
 * code may use, 0 for all that its stack has. NULL if there is no memory, or too little of the stack is left. */
MAY_GC Thread *thread_attach(size_t stack_bytes);
MAY_GC void thread_detach(Thread *t);

/* Runs `body` on a new attached thread, which is detached when that returns. Without a Java object it is unseen by
 * Java code and never delays the exit. False if the system refuses a thread. */
MAY_GC bool thread_spawn(const char *name, size_t stack_bytes, MAY_GC void (*body)(Thread *t, void *argument),
                         void *argument);

typedef enum { SPAWN_NOT_YET, SPAWN_UNDER_WAY, SPAWN_DONE } SpawnState;

/* For a thread of which there is one, however many ask at once. After a refusal, the next call tries again. */
MAY_GC bool thread_spawn_once(SpawnState *state, const char *name, size_t stack_bytes,
                              MAY_GC void (*body)(Thread *t, void *unused));

/* thread_spawn in steps, so that the parent can fill in the record before the child runs. thread_create returns NULL
 * if there is no memory; a record that cannot be launched must be discarded. */
MAY_GC Thread *thread_create(size_t stack_bytes);
bool thread_launch(Thread *child, const char *name, MAY_GC void (*body)(Thread *t, void *argument), void *argument);
MAY_GC void thread_discard(Thread *child);

/* The size of native stack that leaves Java code `stack_bytes`, 0 for -Xss. */
size_t thread_native_stack_bytes(size_t stack_bytes);
void thread_set_native_name(const char *name);           /* Of the calling thread, for ps and debuggers. */
void thread_set_stack_limit(Thread *t, uintptr_t limit); /* By the running thread itself. */

size_t threads_allocated_bytes(void); /* At a safepoint. Threads that have ended count too. */

extern const void *thread_jni_functions; /* What each new record starts with. */

/* At a safepoint: the references in the thread's record, handles, lock stack and frames. `reach_class` is called,
 * unless NULL, for the holder of each method that has a frame. */
void thread_visit_roots(Thread *t, RefVisitor *visitor, void (*reach_class)(Class *type));
void thread_visit_record(Thread *t, RefVisitor *visitor); /* Only the first two of those. */
