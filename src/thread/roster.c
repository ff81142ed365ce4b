/* One array holds all threads in three zones: the dormant ones that are owed a visit, the other dormant ones, and the
 * awake ones. A thread changes zones by trading places with the one at the border. */
#include "thread/roster.h"

#include "base/lock.h"
#include "heap/roots.h"
#include "thread/threads.h"

static RosterLock lock; /* Guards the rest, and the stacks of the dormant threads. */
static VECTOR(Thread *) roster;
static uint32_t owed_end, dormant_end;
static bool frozen;

static void move_to(Thread *t, uint32_t place) {
    Thread *other = roster.items[place];
    other->roster_place = t->roster_place;
    roster.items[other->roster_place] = other;
    t->roster_place = place;
    roster.items[place] = t;
}

void roster_add(Thread *t) {
    LOCK_SCOPE(&lock);
    t->roster_place = roster.count;
    VECTOR_PUSH(&roster, t);
}

void roster_remove(Thread *t) {
    LOCK_SCOPE(&lock);
    if (t->roster_place < owed_end) move_to(t, --owed_end);
    if (t->roster_place < dormant_end) move_to(t, --dormant_end);
    move_to(t, --roster.count);
}

void roster_freeze(bool is_frozen) {
    LOCK_SCOPE(&lock);
    frozen = is_frozen;
}

static void keep_root(UNUSED RefVisitor *self, Ref *slot) { barrier_keep_alive(*slot); }

/* A class that has no mirror yet is held by its definition. */
static void keep_class(Class *type) {
    if (type->mirror) barrier_keep_alive(LOAD_REF(*type->mirror));
}

static void wake(Thread *t) {
    if (t->roster_place < owed_end) {
        if (barrier_is_marking()) thread_visit_roots(t, &(RefVisitor){keep_root}, keep_class);
        move_to(t, --owed_end);
    }
    if (t->roster_place < dormant_end) move_to(t, --dormant_end);
    STORE_RELEASE(t->is_dormant, false);
}

bool roster_try_wake(Thread *t) {
    LOCK_SCOPE(&lock);
    TRY(!frozen);
    wake(t);
    return true;
}

void roster_wake(Thread *t) {
    LOCK_SCOPE(&lock);
    wake(t);
}

uint32_t roster_awake_count(void) { return roster.count - dormant_end; }
Thread *roster_awake(uint32_t index) { return roster.items[dormant_end + index]; }

/* Others write to the record of a thread that has not started, and link frames into a continuation's stack. */
void roster_try_make_dormant(Thread *t) {
    if (t == current_thread || !LOAD_ACQUIRE(t->native_id) || t->mount) return;
    LOCK_SCOPE(&lock);
    move_to(t, dormant_end++);
    move_to(t, owed_end++);
    STORE_RELEASE(t->is_dormant, true);
}

void roster_begin_round(void) {
    LOCK_SCOPE(&lock);
    owed_end = dormant_end;
}

bool roster_visit_next(RefVisitor *visitor, void (*reach_class)(Class *type)) {
    LOCK_SCOPE(&lock);
    TRY(owed_end);
    thread_visit_roots(roster.items[--owed_end], visitor, reach_class);
    return true;
}
