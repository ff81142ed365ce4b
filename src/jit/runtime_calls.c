#include "jit/runtime_calls.h"

#include "jit/intrinsics/leaf_functions.h"
#include "link/resolve.h"
#include "link/running_room.h"
#include "model/agent_notices.h"
#include "runtime/exceptions.h"
#include "runtime/monitor.h"
#include "runtime/objects.h"
#include "thread/safepoint.h"

#include <string.h>

#define RUNTIME(name)                  \
    static RuntimeFunction run_##name; \
    static uint32_t run_##name(UNUSED Thread *t, UNUSED uint32_t first, UNUSED uint32_t second)

/* A frame may reach past the stack's grant, and its loops would then come here at each turn. */
RUNTIME(poll) {
    safepoint_poll_in_java(t);
    return !exception_is_pending(t) && running_room_settle(t);
}

RUNTIME(new_object) { return ref_encode(object_new(t, meta_pointer(first))); }
RUNTIME(new_array) { return ref_encode(array_new(t, meta_pointer(first), (int32_t)second)); }

RUNTIME(new_multi_array) {
    int32_t counts[UINT8_MAX], rank = array_length(ref_decode(second));
    memcpy(counts, ARRAY_DATA(ref_decode(second), int32_t), (size_t)rank * sizeof *counts);
    return ref_encode(array_new_multi(t, meta_pointer(first), counts, rank));
}

RUNTIME(resolve_string) { return *TRY(resolve_constant(t, meta_pointer(first), (int)second)); }
RUNTIME(monitor_enter) {
    monitor_enter_or_unmount(t, ref_decode(first));
    return 0;
}
RUNTIME(monitor_exit) { return monitor_exit(t, ref_decode(first)); }
RUNTIME(load_referent) {
    barrier_before_referent_load(first, second);
    return 0;
}
RUNTIME(keep_alive) {
    barrier_keep_alive(first);
    return first;
}

MAY_GC static bool announce(Thread *t, bool result_of_throw) {
    NOTIFY_WATCHER(t, THROWING);
    return result_of_throw;
}

RUNTIME(throw_object) { return announce(t, throw_object(t, ref_decode(first))); }
RUNTIME(log_group) {
    barrier_log_group((size_t)second << 32 | first);
    return 0;
}
RUNTIME(finish_leaf) { return (uint32_t)leaf_run_postponed(t); }
RUNTIME(throw_null) { return announce(t, throw_null_pointer(t)); }
RUNTIME(throw_index) { return announce(t, throw_array_index(t, (int32_t)first, (int32_t)second)); }
RUNTIME(throw_cast) { return announce(t, throw_class_cast(t, object_class(ref_decode(first)), meta_pointer(second))); }
RUNTIME(throw_store) { return announce(t, throw_array_store(t, object_class(ref_decode(first)))); }
RUNTIME(throw_zero) { return announce(t, throw_division_by_zero(t)); }

#define AS_FUNCTION(name, function) run_##function,
RuntimeFunction *const runtime_functions[] = {RUNTIME_CALLS(AS_FUNCTION)};
