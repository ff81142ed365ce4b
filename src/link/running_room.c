#include "link/running_room.h"

#include "base/spare.h"
#include "link/lifetime.h"
#include "memory/limit.h"
#include "runtime/exceptions.h"
#include "thread/stack_walk.h"

#define LARGE_MAPS_BYTES (256 * KB)

static StackDepth depth_of(const Slot *side, uintptr_t native) {
    return (StackDepth){MIN(native, (uintptr_t)__builtin_frame_address(0)), side};
}

/* An error inside a @ReservedStackAccess method could leave a lock broken, so that takes from the margin. */
static MAY_THROW bool refuse(Thread *t, const char *message) {
    StackWalk walk = stack_walk_begin(t);
    return stack_walk_to_reserved_method(&walk) || throw_out_of_memory(t, message);
}

/* For what the VM has taken where it could not throw. NULL, or the message for the error. */
static MAY_GC const char *settle_debts(Thread *t) {
    size_t of_kernel = spare_collect_debt();
    if (of_kernel && !limit_make_kernel_room(t, of_kernel)) return NATIVE_MEMORY_MESSAGE;
    return lifetime_make_running_room(t, 0) ?: limit_make_running_room(t, ledger_collect_debt()) ? NULL : LIMIT_MESSAGE;
}

static MAY_THROW bool make_room_for_stacks(Thread *t, StackDepth depth) {
    const char *obstacle = stacks_are_revoked(t) ? settle_debts(t) : NULL;
    size_t bytes = stacks_bytes_to_grant(t, depth);
    if (!obstacle && bytes && !limit_make_running_room(t, bytes))
        obstacle = "unable to grow a thread's stack: " LIMIT_MESSAGE;
    if (obstacle) TRY(refuse(t, obstacle));
    stacks_grant(t, depth);
    return true;
}

/* A collection makes a method's frame maps when it first needs them, and cannot be refused. So large ones are made now.
 */
static MAY_THROW bool make_body(Thread *t, Method *method) {
    size_t map_bytes = method_frame_maps_most_bytes(method);
    bool has_large_maps = map_bytes > LARGE_MAPS_BYTES;
    const char *obstacle =
        lifetime_make_running_room(t, method_body_most_bytes(method) + (has_large_maps ? 2 * map_bytes : 0));
    if (obstacle) TRY(refuse(t, obstacle));
    MethodBody *body = method_body(method);
    if (has_large_maps) method_body_frame_maps(body);
    return true;
}

static MAY_THROW bool make_room_for_frame(Thread *t, Method *method, Slot *args, uintptr_t native) {
    if (method->kind != METHOD_BYTECODE) return make_room_for_stacks(t, depth_of(args, native));
    if (!LOAD_ACQUIRE(method->body)) TRY(make_body(t, method));
    const Slot *record = args + method_body(method)->max_locals;
    return (stacks_are_granted(t, record) && native >= t->stack_granted) ||
           make_room_for_stacks(t, depth_of(record, native));
}

bool running_room_for_call(Thread *t, Method *method, Slot *args, uintptr_t native) {
    Frame *frame = native_frame_push(t, method, args);
    bool has_room = make_room_for_frame(t, method, args, native);
    t->frame = frame->caller;
    return has_room;
}

bool running_room_settle(Thread *t) {
    const Slot *side = (const Slot *)t->frame ?: t->side_stack;
    return stacks_are_granted(t, side) || make_room_for_stacks(t, depth_of(side, UINTPTR_MAX));
}
