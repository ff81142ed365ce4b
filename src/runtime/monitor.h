/* Java monitors. Each is a thin lock: a bit in the header, which is never inflated to a record for the object.
 *
 * - An object is locked while its header has HEADER_LOCKED. Its owner is the thread whose lock stack holds it, with
 *   one entry for each acquisition.
 * - Threads that block on it or wait on it queue in a side table, keyed by its identity hash. HEADER_CONTENDED tells
 *   the owner that it must wake one when it unlocks.
 * - Compiled code inlines: set HEADER_LOCKED atomically if it is clear, and push; pop the top entry if it is the
 *   object and not recursive, and clear HEADER_LOCKED unless HEADER_CONTENDED is set, as arch_lone_swap does. It calls
 * these functions, having changed nothing, in every other case.
 * - A thread that is the only one to use monitors does without the atomic instruction: see runtime/lone_locking.h. */
#pragma once

#include "model/thread.h"

MAY_GC void monitor_enter(Thread *t, Object *object);
/* For Java code itself. If a virtual thread has to block, this may unmount it, and then does not return. */
MAY_GC void monitor_enter_or_unmount(Thread *t, Object *object);
/* False, with nothing thrown, if the thread does not own it. Never collects. */
bool monitor_exit(Thread *t, Object *object);
bool monitor_is_held(Thread *t, const Object *object);

MAY_THROW bool monitor_wait(Thread *t, Object *object, int64_t millis); /* It may unmount too. */
MAY_GC void monitor_wait_uninterruptibly(Thread *t, Object *object);    /* The thread owns it. */
MAY_THROW bool monitor_notify(Thread *t, Object *object, bool all);

/* For a thread that ends while it holds monitors, as JNI allows. */
void monitor_release_all(Thread *t);
/* At a safepoint, when one of them is suspended: all that are queued to enter try again. */
void monitor_wake_entrants(Thread *t, Object *object);

/* For engine/continuation.c: the steps of an entry or a wait for which a virtual thread unmounts. */
typedef struct Waiter Waiter;

/* These two take over t->blocked_on. The second unlocks it. */
Waiter *monitor_begin_unmounted_entry(Thread *t);
Waiter *monitor_begin_unmounted_wait(Thread *t, int64_t millis);
/* Before the frames go back. False if the thread is queued instead, and is to stay unmounted. */
MAY_GC bool monitor_enter_unmounted(Thread *t, Waiter *waiter);
/* Wakes those that were queued so, if an owner has missed them. Returns when it should be called again. */
int64_t monitors_recheck(Thread *t);
/* Once they are back. These two free the waiter. The second may leave InterruptedException pending. */
Ref monitor_end_unmounted_entry(Thread *t, Waiter *waiter);
MAY_GC void monitor_end_unmounted_wait(Thread *t, Waiter *waiter);
Object *monitor_awaited(const Waiter *waiter);
void monitor_push(Thread *t, HeldLock held); /* An entry of a monitor that the frames have held all along. */
