#include "thread/host_stacks.h"

#include "thread/stack_grant.h"
#include "thread/threads.h"

#define LEAST_ROOM_BYTES (8 * KB)

__thread NativeStack current_stack;

static __thread NativeStack own_stack, other_stack;

static size_t room_in(NativeStack stack, uintptr_t here) {
    return native_stack_holds(stack, here) ? here - MIN(here, stack.bottom + NATIVE_ZONE_BYTES) : 0;
}

/* Finding another stack is slow, so the latest is remembered. It may have been unmapped since, and is looked up again
 * before it would cause an error. */
static NativeStack stack_at(uintptr_t here) {
    if (native_stack_holds(own_stack, here)) return own_stack;
    if (room_in(other_stack, here) < NATIVE_ZONE_BYTES) other_stack = native_stack_around(here);
    return other_stack;
}

size_t host_stacks_survey(void) {
    own_stack = native_stack_of_thread();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    size_t room = room_in(stack_at(here), here);
    return room < LEAST_ROOM_BYTES ? 0 : room;
}

/* The grant is a place on the stack that is left, so it starts anew. */
static void move_limit(Thread *t, uintptr_t limit) {
    stacks_revoke(t);
    thread_set_stack_limit(t, limit);
}

void host_stacks_set_limit(Thread *t) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    NativeStack stack = stack_at(here);
    uintptr_t bottom = stack.bottom + (room_in(stack, here) - MIN(room_in(stack, here), t->stack_bytes));
    current_stack =
        (NativeStack){bottom, MIN(stack.bottom + stack.bytes - bottom, 2 * t->stack_bytes + NATIVE_ZONE_BYTES)};
    move_limit(t, bottom + NATIVE_ZONE_BYTES);
    stacks_grant(t, (StackDepth){here, thread_free_slots(t)});
}

void stack_visit_begin(Thread *t, StackVisit *visit) {
    *visit = (StackVisit){t, current_stack, t->stack_limit};
    host_stacks_set_limit(t);
}

void stack_visit_end(const StackVisit *visit) {
    current_stack = visit->earlier_stack;
    move_limit(visit->thread, visit->earlier_limit);
}
