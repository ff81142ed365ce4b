#include "thread/stack_grant.h"

#include "base/ledger.h"
#include "thread/safepoint.h"

#define REVOKED (POLL_REQUESTED - 1)
#define LARGEST_STEP_BYTES (64 * KB)
#define STEP_SHARE 8 /* Of what is in use. */

static size_t step_after(size_t used) { return MIN(used / STEP_SHARE, LARGEST_STEP_BYTES); }

static uintptr_t native_grant_for(const Thread *t, uintptr_t needed) {
    if (!ledger_is_kept() || needed < t->stack_limit + OS_PAGE_BYTES) return t->stack_limit;
    if (needed >= t->stack_granted) return t->stack_granted;
    size_t left = needed - t->stack_limit, step = step_after(t->stack_bytes - MIN(left, t->stack_bytes));
    return MAX(os_page_start(needed - MIN(step, left)), t->stack_limit);
}

static Slot *side_grant_for(const Thread *t, const Slot *needed) {
    if (!ledger_is_kept()) return t->side_stack_limit;
    if (t->side_stack_granted && needed <= t->side_stack_granted) return t->side_stack_granted;
    size_t step = step_after((size_t)(needed - t->side_stack) * sizeof(Slot));
    return MIN((Slot *)os_page_start((uintptr_t)needed + step + OS_PAGE_BYTES), t->side_stack_limit);
}

/* What is in use has been touched already, whatever was granted. */
static size_t new_native_bytes(const Thread *t, uintptr_t grant) {
    uintptr_t touched = MIN(t->stack_granted, os_page_start((uintptr_t)__builtin_frame_address(0)));
    return MIN(touched - MIN(grant, touched), t->stack_bytes);
}

static Slot *side_touched_end(const Thread *t) {
    return (Slot *)os_page_start((uintptr_t)MAX(t->side_stack_granted, thread_free_slots(t)));
}

static size_t new_side_bytes(const Thread *t, const Slot *grant) {
    return (size_t)MAX(grant - side_touched_end(t), 0) * sizeof(Slot);
}

size_t stacks_bytes_to_grant(const Thread *t, StackDepth depth) {
    if (!ledger_is_kept()) return 0;
    return new_native_bytes(t, native_grant_for(t, depth.native)) + new_side_bytes(t, side_grant_for(t, depth.side));
}

/* If a safepoint is asked for, its end copies the new grant. */
static void set_native_grant(Thread *t, uintptr_t grant) {
    STORE_ORDERED_BY(safe_region_enter, t->stack_granted, grant);
    uintptr_t old = LOAD_GUESS(t->poll_limit);
    if (old != POLL_REQUESTED) COMPARE_AND_SET(t->poll_limit, old, grant);
}

void stacks_grant(Thread *t, StackDepth depth) {
    uintptr_t native = native_grant_for(t, depth.native);
    Slot *side = side_grant_for(t, depth.side);
    if (ledger_is_kept()) {
        size_t native_bytes = new_native_bytes(t, native), side_bytes = new_side_bytes(t, side);
        if (native_bytes) os_populate((void *)os_page_start(native), native_bytes);
        if (side_bytes) os_populate(side_touched_end(t), side_bytes);
    }
    t->side_stack_granted = side;
    set_native_grant(t, native);
}

void stacks_follow_limit(Thread *t) {
    bool keeps_grant = ledger_is_kept() || stacks_are_revoked(t);
    set_native_grant(t, keeps_grant ? MAX(t->stack_granted, t->stack_limit) : t->stack_limit);
}

void stacks_revoke(Thread *t) {
    t->side_stack_granted = NULL;
    set_native_grant(t, REVOKED);
}

void stacks_lower_grant(Thread *t, StackDepth depth) {
    if (!ledger_is_kept()) return;
    t->side_stack_granted = MIN(t->side_stack_granted, (Slot *)depth.side);
    set_native_grant(t, MAX(t->stack_granted, depth.native));
}

bool stacks_are_revoked(const Thread *t) { return !t->side_stack_granted; }
