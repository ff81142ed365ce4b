/* The life of a java.lang.Thread. It is alive while its `eetop` points to a thread record. */
#pragma once

#include "heap/handles.h"

/* Thread.threadStatus, in JVMTI's state bits. */
typedef enum {
    STATUS_NEW = 0,
    STATUS_TERMINATED = 0x2,
    STATUS_RUNNABLE = 0x5,
    STATUS_SLEEPING = 0xe1,
    STATUS_IN_WAIT = 0x191,
    STATUS_IN_TIMED_WAIT = 0x1a1,
    STATUS_PARKED = 0x291,
    STATUS_PARKED_TIMED = 0x2a1,
    STATUS_BLOCKED = 0x401,
} ThreadStatus;

static inline Object *java_thread_object(const Thread *t) { return ref_decode(t->object); }
/* NULL unless the thread is alive. Outside a safepoint the thread may end at any time, and its record, which is
 * never freed, may pass to another. */
Thread *java_thread_record(const Object *thread);
Thread *java_thread_by_id(int64_t id); /* The same holds. */

ThreadStatus java_thread_status(const Object *thread);
void java_thread_set_status(Thread *t, ThreadStatus status);
int64_t java_thread_id(const Object *thread);
bool java_thread_is_daemon(const Object *thread);
bool java_thread_is_virtual(const Object *thread);
int32_t java_thread_priority(const Object *thread);
Object *java_thread_group(const Object *thread); /* NULL for a virtual thread. */
Object *java_thread_name(const Object *thread);
const char *java_thread_native_name(Arena *scratch, const Object *name); /* Its start, for the kernel. */

/* At a safepoint: whether the thread has a java.lang.Thread that is alive. The compiler's threads have none. */
bool java_thread_is_visible(const Thread *t);
/* A Thread[] of those that are not virtual. */
MAY_THROW Object *java_threads_all(Thread *t);

typedef struct {
    int64_t blocked_nanos, waited_nanos;
} StallTimes;

/* While this is set, each thread adds up how long it is blocked and how long it waits. */
extern bool java_threads_time_stalls;
/* These two at a safepoint. The times include a stall that is under way. */
StallTimes java_thread_stall_times(const Thread *t);
void java_thread_reset_stall_times(Thread *t);

typedef struct {
    int32_t live, daemon, peak;
    int64_t started;
} ThreadCounts;

ThreadCounts java_thread_counts(void);
void java_threads_reset_peak(void);

/* Makes the system and main thread groups, and the main thread's object. */
MAY_THROW bool java_thread_bootstrap(Thread *t);
Object *java_thread_system_group(void);
/* Gives an attached thread its object. A NULL `group` is the main group; a NULL `name` lets the JDK choose. */
MAY_THROW bool java_thread_adopt(Thread *t, Object *group, const char *name, bool is_daemon);
MAY_THROW bool java_thread_start(Thread *t, Object *thread); /* Thread.start0 */
/* Starts a daemon of the system group that runs `body`, which never returns, in place of run(). */
MAY_THROW bool java_thread_start_service(Thread *t, const char *name, MAY_GC void (*body)(Thread *t, void *argument));
/* Starts a new thread object as a daemon that runs `body` in place of run(). `body` ends with java_thread_end. */
MAY_THROW bool java_thread_start_daemon(Thread *t, Handle thread, int32_t priority,
                                        MAY_GC void (*body)(Thread *t, void *argument), void *argument);
MAY_GC void java_thread_stop(Thread *t, Handle thread, Handle exception);
MAY_GC void java_thread_set_suspended(Thread *t, Handle thread, bool is_suspended);
/* Reports a pending exception as uncaught, releases the thread's monitors and ends its object's life. */
MAY_GC void java_thread_end(Thread *t);
/* Waits until no thread but `t` keeps the VM alive. */
MAY_GC void java_threads_await_others(Thread *t);
