/* Which threads a pause has to visit. A thread that has no reference to anything that a minor pause moves falls
 * dormant, and safepoints and minor pauses then pass it by. Its poll limit stays raised, so it wakes before it runs.
 *
 * Work that needs every stack, such as a marking, is done in a round: each dormant thread is owed a visit, and gets it
 * while other threads run. One that wakes first passes its references to the marking itself. */
#pragma once

#include "model/thread.h"

/* For thread/safepoint.c. While the roster is frozen, which is for a safepoint, no thread can wake by itself. */
void roster_add(Thread *t);
void roster_remove(Thread *t);
void roster_freeze(bool is_frozen);
bool roster_try_wake(Thread *t);

/* At a safepoint or in a handshake, by a running thread, before it gives `t` a reference. It may be awake already. */
void roster_wake(Thread *t);

/* For a safepoint. A thread that falls dormant changes the order of the awake ones. */
uint32_t roster_awake_count(void);
Thread *roster_awake(uint32_t index);
void roster_try_make_dormant(Thread *t); /* It is then owed a visit. */

#define FOR_EACH_AWAKE(t)                                     \
    for (uint32_t left_ = roster_awake_count(); left_-- > 0;) \
        for (Thread *t = roster_awake(left_); t; t = NULL)

/* Threads may be running. */
void roster_begin_round(void);
/* As thread_visit_roots, for one thread that is owed a visit. False if there was none. */
bool roster_visit_next(RefVisitor *visitor, void (*reach_class)(Class *type));
