/* While one thread alone uses monitors, its compiled code locks them without atomic instructions.
 *
 * It is biased locking, but of the whole VM to one thread, and so needs no room in objects. Compiled code counts down
 * Thread.atomic_locks_left at each atomic entry. When that runs out and no other thread is running, a safepoint makes
 * the thread the lone locker, and sets all other counts to 0. So whoever else enters a monitor comes here first, and
 * ends that state at another safepoint. The count grows if this happens too often. */
#pragma once

#include "model/thread.h"

extern bool has_lone_locker; /* It changes only at a safepoint. */

/* Whether the thread may set a header's lock bit. That holds until it next polls or blocks. */
static inline bool may_try_lock(const Thread *t) { return LIKELY(!has_lone_locker || t->locks_alone); }

MAY_GC void lone_locking_end(Thread *t); /* Afterwards may_try_lock holds. */
/* Compiled code has used up the thread's count. */
MAY_GC void lone_locking_consider(Thread *t);
