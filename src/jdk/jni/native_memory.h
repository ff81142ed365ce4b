/* What native code takes from the C heap, as far as the VM can foresee it or has to provide it. */
#pragma once

#include "base/ledger.h"
#include "model/thread.h"

/* Before a call of a JNI function, whose frame is on top. The promise is to be settled after the call. */
MAY_THROW bool native_memory_before_call(Thread *t, const Method *method, const Slot *args, Promise *promise);
void native_memory_after_call(const Method *method, uint64_t result);

/* From malloc, for a copy that JNI hands out. The promise is to be settled once it is filled. */
MAY_THROW void *native_memory_for_copy(Thread *t, size_t bytes, Promise *promise);

/* For a stub, which makes the quick tests itself. A call needs native_memory_watch only if limit_is_near, at each
 * CALLS_PER_SAMPLE of the thread's unwatched_calls (which may start below 0), or if it may allocate and there is a new
 * address. Under a limit, one for which jdk_may_demand holds needs all of native_memory_before_call. */
#define CALLS_PER_SAMPLE 64
#define LEAST_NATIVE_ADDRESS (32 * GB) /* A smaller result is taken for a plain number. */
extern bool native_has_new_address;
static inline bool native_may_allocate(const Method *method) {
    return method->result_type == 'J' && method_is_static(method);
}
MAY_THROW bool native_memory_watch(Thread *t, const Method *method);
