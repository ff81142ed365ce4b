/* Structured locking (JVMS 2.11.10) in a method whose monitor instructions may not pair up. Such a method is only
 * interpreted, and each monitor that one of its frames enters is noted here. */
#include "heap/roots.h"
#include "interp/internal.h"
#include "runtime/exceptions.h"
#include "runtime/monitor.h"

typedef struct Entered {
    struct Entered *older;
    const Frame *frame;
    Ref *object;
} Entered;

static __thread Entered *newest;

static bool has_entered_any(const Frame *frame) { return newest && newest->frame == frame; }

/* A synchronized method may exit its own monitor, if it enters one again before it ends. */
static bool lacks_own_monitor(const Frame *frame) {
    return frame->body->method->access & ACC_SYNCHRONIZED && !frame->lock;
}

MAY_GC_ON_FAILURE static bool throw_unpaired(Thread *t) {
    return throw_new(t, "java/lang/IllegalMonitorStateException", NULL);
}

static bool exit_entered(Thread *t, Entered **link) {
    Entered *entered = *link;
    bool was_held = monitor_exit(t, root_get(entered->object));
    *link = entered->older;
    root_remove(&permanent_roots, entered->object);
    os_free(entered);
    return was_held;
}

bool unpaired_monitor_enter(Thread *t, Frame *frame, const Slot *operand) {
    TRY(running_room_settle(t)); /* A loop can enter monitors without end, and make no call. */
    monitor_enter(t, ref_decode(operand->ref));
    if (lacks_own_monitor(frame)) {
        frame->lock = operand->ref;
        return true;
    }
    Entered *entered = os_allocate(sizeof *entered);
    *entered = (Entered){newest, frame, root_add(&permanent_roots, ref_decode(operand->ref))};
    newest = entered;
    return true;
}

bool unpaired_monitor_exit(Thread *t, Frame *frame, Object *object) {
    for (Entered **link = &newest; *link && (*link)->frame == frame; link = &(*link)->older)
        if (root_get((*link)->object) == object) return exit_entered(t, link) || throw_illegal_monitor_state(t);
    return frame->lock == ref_encode(object) ? frame_unlock(t, frame) : throw_unpaired(t);
}

bool unpaired_monitors_allow_return(Thread *t, const Frame *frame) {
    return (!has_entered_any(frame) && !lacks_own_monitor(frame)) || throw_unpaired(t);
}

void unpaired_monitors_unwind(Thread *t, const Frame *frame) {
    if (!has_entered_any(frame) && !lacks_own_monitor(frame)) return;
    while (has_entered_any(frame)) exit_entered(t, &newest);
    exception_take(t);
    throw_unpaired(t);
}
