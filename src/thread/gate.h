/* A gate is a lock that may be held across safepoints. Threads queue for it in a safe region, and get it in turn.
 * Thread.suspend takes effect only once a thread has left its gates, because it would otherwise hold up every thread
 * that queues behind it. */
#pragma once

#include "model/thread.h"

MAY_GC void any_gate_enter(Thread *t, AnyLock gate);
void any_gate_leave(AnyLock gate);

#define gate_enter(t, gate) any_gate_enter(t, ANY_LOCK(gate))
#define gate_leave(gate) any_gate_leave(ANY_LOCK(gate))
