#include "jdk/jni/native_memory.h"

#include "base/reservation.h"
#include "jdk/jni/jdk_demands.h"
#include "jdk/jni/support.h"
#include "memory/limit.h"
#include "runtime/exceptions.h"

#include <stdlib.h>

#define WORTH_ASKING_BYTES (64 * KB)
#define QUICK_CALL_NANOS 50
#define MOST_SKIPPED_CALLS (7 * CALLS_PER_SAMPLE)

/* What a library allocates and keeps, it mostly hands to Java as an address in a long. The next call that may do the
 * same waits for room. Other calls are sampled. */
bool native_has_new_address;

static bool may_be_address(uint64_t bits) {
    return bits >= LEAST_NATIVE_ADDRESS && bits < ADDRESS_SPACE_END && bits % sizeof bits == 0;
}

/* Calls that are very short cannot be touching much memory, and a sample costs as much as ten of them. So without a
 * limit they get fewer samples. */
static int32_t calls_to_skip(void) {
    static __thread int64_t quick_until_nanos;
    if (ledger_is_kept()) return 0;
    int64_t now = os_nanos();
    int32_t skipped = now < quick_until_nanos ? MOST_SKIPPED_CALLS : 0;
    quick_until_nanos = now + (int64_t)(CALLS_PER_SAMPLE + skipped) * QUICK_CALL_NANOS;
    return skipped;
}

MAY_GC static void count_towards_remote_fences(Thread *t) {
    if (!remote_fence_is_due(CALLS_PER_SAMPLE - t->unwatched_calls)) return;
    NATIVE_SCOPE(t);
    remote_fence_register();
}

bool native_memory_watch(Thread *t, const Method *method) {
    if (native_may_allocate(method) && LOAD_HINT(native_has_new_address)) {
        if (!limit_make_native_room(t, 0)) return throw_out_of_memory(t, LIMIT_MESSAGE);
        STORE_HINT(native_has_new_address, false);
    } else if (UNLIKELY((int32_t)++t->unwatched_calls >= CALLS_PER_SAMPLE ||
                        (ledger_is_kept() && limit_is_near(CALLS_PER_SAMPLE)))) {
        bool is_full_sample = t->unwatched_calls >= CALLS_PER_SAMPLE;
        t->unwatched_calls = (uint32_t)-calls_to_skip();
        if (is_full_sample) count_towards_remote_fences(t);
        if (!limit_admit_native_call(t)) return throw_out_of_memory(t, LIMIT_MESSAGE);
    }
    return true;
}

bool native_memory_before_call(Thread *t, const Method *method, const Slot *args, Promise *promise) {
    size_t bytes = ledger_is_kept() ? jdk_demand_begins(method, args) : 0;
    if (bytes && !limit_promise(t, promise, bytes)) return throw_out_of_memory(t, LIMIT_MESSAGE);
    return native_memory_watch(t, method);
}

/* The same address again, such as the thread's own, stands for no more memory than it did. */
void native_memory_after_call(const Method *method, uint64_t result) {
    static __thread uint64_t last_address;
    if (!native_may_allocate(method) || !may_be_address(result) || result == last_address) return;
    last_address = result;
    STORE_HINT(native_has_new_address, true);
}

void *native_memory_for_copy(Thread *t, size_t bytes, Promise *promise) {
    if (bytes < WORTH_ASKING_BYTES) ledger_note(bytes);
    bool has_room = bytes < WORTH_ASKING_BYTES || limit_promise(t, promise, bytes);
    void *copy = has_room ? malloc(MAX(bytes, 1)) : NULL;
    if (!copy) throw_out_of_memory(t, has_room ? NATIVE_MEMORY_MESSAGE : LIMIT_MESSAGE);
    return copy;
}
