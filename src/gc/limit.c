#include "gc/limit.h"

#include "base/flags.h"
#include "base/process_memory.h"
#include "gc/gc.h"
#include "gc/pause.h"
#include "gc/sizing.h"
#include "model/class.h"
#include "model/hooks.h"
#include "thread/gate.h"
#include "thread/safepoint.h"

#include <malloc.h>
#include <unistd.h>

#define SMALLEST_LIMIT_BYTES (32 * MB)
#define TIGHT_ADDRESS_SPACE_BYTES (4 * GB)
#define BARE_VM_BYTES (8 * MB)
#define LEAST_MARGIN_BYTES (6 * MB)
#define MARGIN_SHARE 16
#define GRACE_BYTES (2 * MB) /* Of the margin, for handling the error. */
#define LEAST_HEAP_ROOM_BYTES (2 * MB)
/* The kernel can drop the pages of a mapped file. This many cover the libraries and the JDK's image. */
#define COUNTED_FILE_BYTES (32 * MB)
#define NATIVE_ALLOWANCE_BYTES (32 * MB)
#define FASTEST_BYTES_PER_NANO 4 /* At which a process makes pages resident. */
#define LEAST_CREDIT_BYTES (256 * KB)
#define SLIPS_OF_A_THREAD 8
#define SLIPS_IN_ALL 64
#define CENSUS_TIME_SHARE 200
#define CLEANER_POLL_MILLIS 2
#define CLEANER_START_MILLIS 20
#define CLEANER_LAST_CHANCE_MILLIS 200
#define CLEANER_MOST_MILLIS 1000

/* What is checked now and then, by one thread at a time. */
typedef struct {
    ptrdiff_t credit_bytes; /* Until either of these runs out, no measurement is needed. */
    int64_t credit_end_nanos;
    Lock gate;
    bool is_busy;
} Watch;

/* Each has its own gate, so that a thread that allocates nothing from malloc does not wait for cleaners in vain. */
static Watch limit_watch, growth_watch;

/* Guarded by the limit's gate and a running state, or by a safepoint. */
/* From a failure until there is room again: what each may grow to, so that the error can be handled. */
static struct { size_t heap_bytes, process_bytes; } grace;
static size_t untouched_heap_bytes; /* Counted in heap.resident_regions, but never written. */
static int64_t next_census_nanos;

/* Guarded by the growth's gate. */
static size_t settled_malloc_bytes;     /* In use after the latest collection for its sake. */
static int64_t late_cleaners_end_nanos; /* Until then it may still fall. */
static ptrdiff_t growth_trigger_bytes = NATIVE_ALLOWANCE_BYTES;

static uint32_t growth_round, slips; /* The measurements of growth, and the requests let through during the latest. */

static size_t margin_bytes(void) { return LEAST_MARGIN_BYTES + flags.MemoryLimit / MARGIN_SHARE; }

const char *limit_initialize(void) {
    /* Each arena that malloc makes for a thread reserves 64 MB of addresses, which stacks would then lack. */
    if (os_address_space_limit() < TIGHT_ADDRESS_SPACE_BYTES) mallopt(M_ARENA_MAX, 1);
    if (flags_given.MemoryLimit && flags.MemoryLimit && flags.MemoryLimit < SMALLEST_LIMIT_BYTES)
        return "Too small memory limit: -XX:MemoryLimit must be at least 32m";
    size_t of_cgroup = os_cgroup_memory_limit();
    if (!flags_given.MemoryLimit && of_cgroup >= SMALLEST_LIMIT_BYTES && of_cgroup == os_memory_limit())
        flags.MemoryLimit = of_cgroup;
    if (!flags.MemoryLimit) return NULL;
    process_memory_keep_open();
    flags.MemoryLimit = MIN(flags.MemoryLimit, (size_t)PTRDIFF_MAX / 2);
    if (flags_given.InitialHeapSize && flags.InitialHeapSize > flags.MemoryLimit - BARE_VM_BYTES - LEAST_MARGIN_BYTES)
        return "The initial heap (-Xms) does not fit beside the VM in the memory limit (-XX:MemoryLimit, or the "
               "cgroup's)";
    bool has_share = flags_given.MaxRAM || flags_given.MaxRAMPercentage || flags_given.MinRAMPercentage;
    size_t most = MIN(flags.MemoryLimit - margin_bytes() - BARE_VM_BYTES, MIN(os_memory_limit(), HEAP_MOST_BYTES));
    if (!flags_given.MaxHeapSize && !has_share) flags.MaxHeapSize = MAX(most / MB * MB, flags.InitialHeapSize);
    return NULL;
}

static size_t resident_heap_bytes(void) { return LOAD_RELAXED(heap.resident_regions) * REGION_BYTES; }

static size_t counted_bytes(void) {
    ProcessMemory process = process_memory();
    return process.anonymous_bytes + MIN(process.file_bytes, COUNTED_FILE_BYTES) + process_kernel_bytes();
}

static void count_untouched_heap(void) {
    int64_t start = os_nanos();
    PageMap pages = page_map_open();
    size_t touched = page_map_resident(&pages, region_start(heap.first), (heap.end - heap.first) * REGION_BYTES);
    page_map_close(&pages);
    /* Some sandboxes hide the page map, as does a capability on the executable. The heap must not count twice then. */
    untouched_heap_bytes = touched ? resident_heap_bytes() - MIN(touched, resident_heap_bytes()) : 0;
    next_census_nanos = start + (os_nanos() - start) * CENSUS_TIME_SHARE;
}

/* The ends of regions that no object fits, as far as they may be resident. Budgets do not count them. */
static size_t wasted_heap_bytes(void) {
    size_t bytes = 0;
    FOR_EACH_REGION(id, REGION_YOUNG | REGION_OLD) bytes += REGION_BYTES - LOAD_RELAXED(regions[id].top);
    return bytes - MIN(bytes, untouched_heap_bytes);
}

/* A program that catches the error and goes on growing gets no more than two thirds of the margin this way. */
void limit_note_failure(void) {
    if (!flags.MemoryLimit) return;
    size_t bytes = counted_bytes() + GRACE_BYTES + PAGES_AHEAD_BYTES;
    if (grace.heap_bytes && bytes > flags.MemoryLimit - margin_bytes() / 3) return;
    grace.heap_bytes = heap_used_bytes() + GRACE_BYTES;
    grace.process_bytes = MIN(bytes, flags.MemoryLimit - GRACE_BYTES);
}

/* Negative if the process is past its limit without any heap. */
static ptrdiff_t heap_ceiling(bool is_exact) {
    if (is_exact || os_nanos() > next_census_nanos) count_untouched_heap();
    size_t counted = counted_bytes(),
           in_heap = resident_heap_bytes() - MIN(untouched_heap_bytes, resident_heap_bytes());
    size_t outside = counted - MIN(in_heap, counted);
    return (ptrdiff_t)(flags.MemoryLimit - margin_bytes() - outside - wasted_heap_bytes());
}

static void apply_ceiling(ptrdiff_t ceiling) {
    size_t bytes = (size_t)MAX(ceiling, (ptrdiff_t)MAX(2 * LEAST_HEAP_ROOM_BYTES, grace.heap_bytes));
    sizing_set_ceiling(bytes / REGION_BYTES * REGION_BYTES);
    regions_trim(bytes - LEAST_HEAP_ROOM_BYTES);
}

void limit_fit_heap(void) {
    if (!flags.MemoryLimit) return;
    ptrdiff_t ceiling = heap_ceiling(false);
    if (ceiling > (ptrdiff_t)(heap_used_bytes() + 4 * GRACE_BYTES)) grace.heap_bytes = grace.process_bytes = 0;
    apply_ceiling(ceiling);
    STORE_RELAXED(limit_watch.credit_bytes, 0); /* The heap may take what the credit counted on. */
}

static size_t malloc_bytes(void) {
    struct mallinfo2 blocks = mallinfo2();
    return blocks.uordblks + blocks.hblkhd;
}

/* Cleaners run on Java threads that the VM knows nothing of, so this waits until memory stops being freed. */
static MAY_GC void await_cleaners(Thread *t, int start_millis) {
    size_t in_use = malloc_bytes();
    safe_region_enter(t);
    for (int waited = 0, deadline = start_millis; waited < MIN(deadline, CLEANER_MOST_MILLIS);) {
        usleep(CLEANER_POLL_MILLIS * 1000);
        waited += CLEANER_POLL_MILLIS;
        size_t before = in_use;
        in_use = malloc_bytes();
        if (in_use + OS_PAGE_BYTES < before) deadline = waited + start_millis / 2;
    }
    arena_trim();
    malloc_trim(0);
    safe_region_leave(t);
}

static ptrdiff_t native_estimate(void) {
    size_t resident = process_memory().anonymous_bytes;
    return (ptrdiff_t)(resident ? resident - resident_heap_bytes() : malloc_bytes());
}

/* As much again as is in use, so that the number of collections follows the logarithm of a steady growth. */
static size_t native_allowance(void) {
    return MAX(NATIVE_ALLOWANCE_BYTES, MAX(settled_malloc_bytes, heap_used_bytes()));
}

/* Returns the growth that may pass unmeasured. The kernel's count is cheap; malloc's says whether a cleaner could help.
 */
static MAY_GC ptrdiff_t follow_native_growth(Thread *t, UNUSED ptrdiff_t bytes) {
    STORE_RELAXED(slips, 0);
    STORE_RELAXED(growth_round, growth_round + 1);
    if (os_nanos() < late_cleaners_end_nanos) {
        size_t before = native_allowance();
        size_t in_use = malloc_bytes();
        settled_malloc_bytes = MIN(settled_malloc_bytes, in_use);
        growth_trigger_bytes -= (ptrdiff_t)(before - MIN(native_allowance(), before));
    }
    ptrdiff_t estimate = native_estimate(), allowance = (ptrdiff_t)native_allowance();
    growth_trigger_bytes = MIN(growth_trigger_bytes, estimate + allowance);
    if (estimate < growth_trigger_bytes) return growth_trigger_bytes - estimate;
    size_t in_use = malloc_bytes();
    settled_malloc_bytes = MIN(settled_malloc_bytes, in_use);
    if (in_use > settled_malloc_bytes + native_allowance()) {
        gc_collect_full(t, GC_NATIVE_GROWTH);
        await_cleaners(t, CLEANER_START_MILLIS);
        settled_malloc_bytes = malloc_bytes();
        late_cleaners_end_nanos = os_nanos() + (int64_t)CLEANER_MOST_MILLIS * NANOS_PER_MILLI;
        allowance = (ptrdiff_t)native_allowance();
    } else {
        allowance /= 4;
    }
    growth_trigger_bytes = native_estimate() + allowance;
    return allowance;
}

/* Young objects count twice, as a minor pause copies them. */
static ptrdiff_t least_heap_bytes(void) {
    return (ptrdiff_t)(2 * heap_used_bytes() - LOAD_RELAXED(heap.used[POOL_OLD]) + LEAST_HEAP_ROOM_BYTES);
}

static MAY_GC void free_more(Thread *t, bool is_last_chance) {
    if (is_last_chance && hooks.evict_code) hooks.evict_code(t);
    gc_collect_full(t, is_last_chance ? GC_LIMIT_LAST : GC_LIMIT);
    await_cleaners(t, is_last_chance ? CLEANER_LAST_CHANCE_MILLIS : CLEANER_START_MILLIS);
}

/* Returns the growth that may pass unmeasured, or a negative number if `bytes` do not fit. */
static MAY_GC ptrdiff_t keep_to_limit(Thread *t, ptrdiff_t bytes) {
    ptrdiff_t ceiling = heap_ceiling(false) - bytes;
    ptrdiff_t wanted = (ptrdiff_t)MAX(regions_budget_bytes(), resident_heap_bytes());
    if (ceiling >= wanted + (ptrdiff_t)GRACE_BYTES) grace.heap_bytes = grace.process_bytes = 0;
    if (ceiling >= wanted) return ceiling - wanted;
    if (grace.process_bytes && counted_bytes() + (size_t)bytes < grace.process_bytes) return 0;
    for (int effort = 0; (ceiling = heap_ceiling(true) - bytes) < least_heap_bytes() && effort < 2; effort++)
        free_more(t, effort > 0);
    safepoint_begin(t);
    /* Other threads have gone on allocating meanwhile, and their garbage is no reason to fail. */
    if (ceiling < least_heap_bytes()) {
        pause_full(GC_LIMIT_LAST, NULL, FULL_LAST_RESORT);
        ceiling = heap_ceiling(true) - bytes;
    }
    ptrdiff_t room = ceiling - least_heap_bytes();
    if (room < 0) {
        limit_note_failure();
        ceiling += bytes;
    }
    /* The heap yields half of the room, so that it need not be stopped again at once. */
    apply_ceiling(ceiling - MAX(room, 0) / 2);
    safepoint_end(t);
    return room < 0 ? -1 : room / 2;
}

static bool has_credit(Watch *watch, size_t bytes) {
    return __atomic_sub_fetch(&watch->credit_bytes, (ptrdiff_t)MIN(bytes, HEAP_END), __ATOMIC_RELAXED) > 0 &&
           os_nanos() < LOAD_RELAXED(watch->credit_end_nanos);
}

/* The thread in the gate may be waiting for it, and it may have a class to load or a native method to look up. */
static bool runs_cleaners(const Thread *t) {
    const Symbol *name = t->object ? object_class(ref_decode(t->object))->name : NULL;
    return name == SYMBOL("jdk/internal/misc/InnocuousThread") ||
           name == SYMBOL("java/lang/ref/Reference$ReferenceHandler") ||
           name == SYMBOL("java/lang/ref/Finalizer$FinalizerThread");
}

/* `measure` returns the growth that may pass unmeasured, or a negative number to refuse the request. */
static MAY_GC bool pass(Thread *t, Watch *watch, size_t bytes, ptrdiff_t (*measure)(Thread *t, ptrdiff_t bytes)) {
    if (LIKELY(has_credit(watch, bytes))) return true;
    if (bytes <= LEAST_CREDIT_BYTES && runs_cleaners(t)) return true;
    gate_enter(t, &watch->gate);
    STORE_RELAXED(watch->is_busy, true);
    ptrdiff_t room = 0;
    if (!has_credit(watch, bytes)) {
        room = measure(t, (ptrdiff_t)bytes);
        ptrdiff_t credit = MAX(MIN(room, (ptrdiff_t)NATIVE_ALLOWANCE_BYTES), (ptrdiff_t)LEAST_CREDIT_BYTES);
        STORE_RELAXED(watch->credit_end_nanos, os_nanos() + credit / FASTEST_BYTES_PER_NANO);
        STORE_RELAXED(watch->credit_bytes, room < 0 ? 0 : credit);
    }
    STORE_RELAXED(watch->is_busy, false);
    gate_leave(&watch->gate);
    return room >= 0;
}

bool limit_make_room(Thread *t, size_t bytes) {
    return !flags.MemoryLimit || (bytes <= flags.MemoryLimit && pass(t, &limit_watch, bytes, keep_to_limit));
}

/* Threads that allocate wait for a collection, so as not to outrun it. Reading a class takes a few small requests too,
 * which are let through. */
static bool may_slip_by(size_t bytes) {
    static __thread uint32_t own_round, own_slips;
    if (!LOAD_RELAXED(growth_watch.is_busy) || bytes > LEAST_CREDIT_BYTES) return false;
    uint32_t round = LOAD_RELAXED(growth_round);
    own_slips = own_round == round ? own_slips + 1 : 1;
    own_round = round;
    return own_slips <= SLIPS_OF_A_THREAD && __atomic_add_fetch(&slips, 1, __ATOMIC_RELAXED) <= SLIPS_IN_ALL;
}

bool limit_make_native_room(Thread *t, size_t bytes) {
    return (may_slip_by(bytes) || pass(t, &growth_watch, bytes, follow_native_growth)) && limit_make_room(t, bytes);
}

void limit_notice_growth(Thread *t) {
    if (!LOAD_RELAXED(limit_watch.is_busy) && !LOAD_RELAXED(growth_watch.is_busy) && !LOAD_RELAXED(grace.heap_bytes))
        limit_make_native_room(t, 0);
}

bool limit_widen_heap(Thread *t) {
    size_t capacity = heap.capacity;
    if (!flags.MemoryLimit || capacity >= sizing_unlimited_capacity()) return false;
    if (hooks.evict_code) hooks.evict_code(t);
    await_cleaners(t, CLEANER_START_MILLIS);
    safepoint_begin(t);
    apply_ceiling(heap_ceiling(true));
    safepoint_end(t);
    return heap.capacity > capacity + MB;
}

size_t limit_spare_bytes(void) {
    if (!flags.MemoryLimit) return SIZE_MAX;
    size_t taken = counted_bytes() + GRACE_BYTES + resident_heap_bytes() / 64; /* The last is a bitmap of the heap. */
    return MAX(flags.MemoryLimit - MIN(taken, flags.MemoryLimit), MB);
}
