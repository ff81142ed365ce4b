#include "heap/sampling.h"

#include "base/events.h"
#include "base/hash.h"
#include "base/os.h"
#include "heap/allocate.h"

#include <math.h>

size_t allocation_sampling_mean;
__thread bool is_reporting_allocation;

static size_t wishes[SAMPLE_CLIENT_COUNT];

static size_t keenest_wish(void) {
    size_t mean = 0;
    for (SampleClient client = 0; client < SAMPLE_CLIENT_COUNT; client++) {
        size_t wish = __atomic_load_n(&wishes[client], __ATOMIC_SEQ_CST);
        if (wish && (!mean || wish < mean)) mean = wish;
    }
    return mean;
}

void allocation_sampling_ask(SampleClient client, size_t mean_bytes) {
    __atomic_store_n(&wishes[client], mean_bytes, __ATOMIC_SEQ_CST);
    size_t mean;
    do {
        mean = keenest_wish();
        __atomic_store_n(&allocation_sampling_mean, mean, __ATOMIC_SEQ_CST);
    } while (mean != keenest_wish());
}

static void move_tlab_end(Thread *t, ptrdiff_t bytes) {
    STORE_HINT(t->tlab.end, t->tlab.end + bytes);
    STORE_HINT(t->allocated_bytes, t->allocated_bytes + (size_t)bytes);
    t->withheld_bytes -= (uint32_t)bytes;
}

void allocation_sampling_restore_tlab(Thread *t) { move_tlab_end(t, t->withheld_bytes); }

static size_t draw_gap(const Thread *t, size_t mean) {
    uint64_t bits = hash_word((uintptr_t)t, (uint64_t)os_nanos());
    return (size_t)(-log((double)((bits >> 11) + 1) * 0x1p-53) * (double)mean) + 1;
}

/* Its size over its chance to be drawn. */
static size_t weight_of(size_t bytes, size_t mean) {
    return (size_t)((double)bytes / -expm1(-(double)bytes / (double)mean));
}

size_t allocation_sampling_draw(const Thread *t, size_t bytes, size_t mean) {
    return draw_gap(t, mean) <= bytes ? weight_of(bytes, mean) : 0;
}

void allocation_sampling_note(Thread *t, void *object, const Class *type, size_t bytes) {
    size_t mean = LOAD_HINT(allocation_sampling_mean), allocated = thread_allocated_bytes(t);
    if (!mean) {
        t->next_sample = 0;
        return;
    }
    if (!t->next_sample) t->next_sample = allocated - bytes + draw_gap(t, mean);
    if (allocated >= t->next_sample) {
        t->next_sample = allocated + draw_gap(t, mean);
        is_reporting_allocation = true;
        EMIT(ALLOCATION_SAMPLE, .allocation = {object, type, bytes, weight_of(bytes, mean)});
        is_reporting_allocation = false;
    }
    size_t room = (size_t)(t->tlab.end - t->tlab.top);
    size_t before_sample = (t->next_sample - allocated - 1) & ~(size_t)(OBJECT_ALIGNMENT - 1);
    if (before_sample < room) move_tlab_end(t, -(ptrdiff_t)(room - before_sample));
}
