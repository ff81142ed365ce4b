#include "memory/watch.h"

#include "base/os.h"
#include "model/class.h"
#include "thread/gate.h"

#define MOST_CREDIT_BYTES (32 * MB)
#define SLICE_BYTES (16 * KB)
#define FASTEST_BYTES_PER_NANO 4 /* At which a process makes pages resident. */

/* A thread draws a slice of the credit at a time, so that small requests change no shared word. */
static bool has_credit(Watch *watch, size_t bytes) {
    static __thread size_t slice_bytes;
    static __thread int64_t slice_end_nanos; /* Of the credit that it came from. */
    int64_t end_nanos = LOAD_HINT(watch->credit_end_nanos);
    TRY(os_nanos() < end_nanos);
    if (slice_end_nanos != end_nanos || slice_bytes < bytes) {
        size_t drawn = MAX(MIN(bytes, MOST_CREDIT_BYTES), bytes ? SLICE_BYTES : 0);
        TRY(__atomic_sub_fetch(&watch->credit_bytes, (ptrdiff_t)drawn, RELAXED_COUNT) > 0);
        slice_bytes = drawn;
        slice_end_nanos = end_nanos;
    }
    slice_bytes -= bytes;
    return true;
}

bool runs_cleaners(const Thread *t) {
    const Symbol *name = t->object ? object_class(ref_decode(t->object))->name : NULL;
    return name == SYMBOL("jdk/internal/misc/InnocuousThread") ||
           name == SYMBOL("java/lang/ref/Reference$ReferenceHandler") ||
           name == SYMBOL("java/lang/ref/Finalizer$FinalizerThread");
}

bool watch_pass(Thread *t, Watch *watch, size_t bytes, MAY_GC ptrdiff_t (*measure)(Thread *t, ptrdiff_t bytes)) {
    if (LIKELY(has_credit(watch, bytes))) return true;
    if (bytes <= WATCH_LEAST_CREDIT_BYTES && runs_cleaners(t)) return true;
    gate_enter(t, &watch->gate);
    STORE_HINT(watch->is_busy, true);
    ptrdiff_t room = 0;
    if (!has_credit(watch, bytes)) {
        room = measure(t, (ptrdiff_t)bytes);
        ptrdiff_t credit = MAX(MIN(room, (ptrdiff_t)MOST_CREDIT_BYTES), (ptrdiff_t)WATCH_LEAST_CREDIT_BYTES);
        STORE_HINT(watch->credit_end_nanos, os_nanos() + credit / FASTEST_BYTES_PER_NANO);
        STORE_HINT(watch->credit_bytes, room < 0 ? 0 : credit);
    }
    STORE_HINT(watch->is_busy, false);
    gate_leave(&watch->gate);
    return room >= 0;
}
