#include "memory/native_growth.h"

#include "base/arena.h"
#include "base/c_heap.h"
#include "base/os.h"
#include "base/process_memory.h"
#include "gc/gc.h"
#include "heap/regions.h"
#include "memory/watch.h"
#include "thread/safepoint.h"

#include <unistd.h>

#define NATIVE_ALLOWANCE_BYTES (32 * MB)
#define SLIPS_OF_A_THREAD 8
#define SLIPS_IN_ALL 64
#define CLEANER_POLL_MILLIS 2
#define CLEANER_START_MILLIS 20
#define CLEANER_LAST_CHANCE_MILLIS 200
#define CLEANER_MOST_MILLIS 1000

/* Apart from the limit's, so that a thread that allocates nothing from malloc does not wait for cleaners in vain. */
static Watch growth_watch;

/* Guarded by the growth's gate. */
static size_t settled_malloc_bytes;     /* In use after the latest collection for its sake. */
static int64_t late_cleaners_end_nanos; /* Until then it may still fall. */
static ptrdiff_t growth_trigger_bytes = NATIVE_ALLOWANCE_BYTES;
static NativeGrowth totals;

static uint32_t growth_round, slips; /* The measurements of growth, and the requests let through during the latest. */

static ptrdiff_t resident_outside_heap(void) {
    size_t resident = process_memory().anonymous_bytes;
    return (ptrdiff_t)(resident ? resident - LOAD_HINT(heap.resident_regions) * REGION_BYTES : c_heap_used_bytes());
}

/* For a malloc that keeps no count, the kernel's stands in, once the free pages have been taken out of it. */
static size_t malloc_bytes(void) {
    size_t bytes = c_heap_used_bytes();
    if (bytes) return bytes;
    c_heap_trim();
    ptrdiff_t resident = resident_outside_heap();
    return (size_t)MAX(resident, 0);
}

/* Cleaners run on Java threads that the VM knows nothing of, so this waits until memory stops being freed. */
void await_cleaners(Thread *t, bool is_last_chance) {
    int start_millis = is_last_chance ? CLEANER_LAST_CHANCE_MILLIS : CLEANER_START_MILLIS;
    size_t in_use = malloc_bytes();
    safe_region_enter(t);
    for (int waited = 0, deadline = start_millis; waited < MIN(deadline, CLEANER_MOST_MILLIS);) {
        usleep(CLEANER_POLL_MILLIS * 1000);
        waited += CLEANER_POLL_MILLIS;
        size_t before = in_use;
        in_use = malloc_bytes();
        if (in_use + 4 * KB < before) deadline = waited + start_millis / 2;
    }
    arena_trim();
    c_heap_trim();
    safe_region_leave(t);
}

/* As much again as is in use, so that the number of collections follows the logarithm of a steady growth. */
static size_t native_allowance(void) {
    return MAX(NATIVE_ALLOWANCE_BYTES, MAX(settled_malloc_bytes, heap_used_bytes()));
}

/* Returns the growth that may pass unmeasured. The kernel's count is cheap; malloc's says whether a cleaner could help.
 */
static MAY_GC ptrdiff_t follow_native_growth(Thread *t, UNUSED ptrdiff_t bytes) {
    STORE_HINT(slips, 0);
    STORE_HINT(growth_round, growth_round + 1);
    if (os_nanos() < late_cleaners_end_nanos) {
        size_t before = native_allowance();
        size_t in_use = malloc_bytes();
        settled_malloc_bytes = MIN(settled_malloc_bytes, in_use);
        growth_trigger_bytes -= (ptrdiff_t)(before - MIN(native_allowance(), before));
    }
    ptrdiff_t estimate = resident_outside_heap(), allowance = (ptrdiff_t)native_allowance();
    growth_trigger_bytes = MIN(growth_trigger_bytes, estimate + allowance);
    if (estimate < growth_trigger_bytes) return growth_trigger_bytes - estimate;
    size_t in_use = malloc_bytes();
    settled_malloc_bytes = MIN(settled_malloc_bytes, in_use);
    if (in_use > settled_malloc_bytes + native_allowance()) {
        size_t java_bytes = c_heap_java_bytes();
        gc_collect_full(t, GC_NATIVE_GROWTH);
        await_cleaners(t, false);
        totals.grown_bytes += in_use - settled_malloc_bytes;
        settled_malloc_bytes = malloc_bytes();
        totals.freed_bytes += in_use - MIN(in_use, settled_malloc_bytes);
        size_t java_bytes_left = c_heap_java_bytes();
        totals.freed_java_bytes += java_bytes - MIN(java_bytes, java_bytes_left);
        late_cleaners_end_nanos = os_nanos() + (int64_t)CLEANER_MOST_MILLIS * NANOS_PER_MILLI;
        allowance = (ptrdiff_t)native_allowance();
    } else {
        allowance /= 4;
    }
    growth_trigger_bytes = resident_outside_heap() + allowance;
    return allowance;
}

/* Threads that allocate wait for a collection, so as not to outrun it. Reading a class takes a few small requests too,
 * which are let through. */
static bool may_slip_by(size_t bytes) {
    static __thread uint32_t own_round, own_slips;
    if (!LOAD_HINT(growth_watch.is_busy) || bytes > WATCH_LEAST_CREDIT_BYTES) return false;
    uint32_t round = LOAD_HINT(growth_round);
    own_slips = own_round == round ? own_slips + 1 : 1;
    own_round = round;
    return own_slips <= SLIPS_OF_A_THREAD && __atomic_add_fetch(&slips, 1, RELAXED_COUNT) <= SLIPS_IN_ALL;
}

void native_growth_follow(Thread *t, size_t bytes) {
    if (!may_slip_by(bytes)) watch_pass(t, &growth_watch, bytes, follow_native_growth);
}

NativeGrowth native_growth_totals(void) { return totals; }

bool native_growth_is_busy(void) { return LOAD_HINT(growth_watch.is_busy); }
