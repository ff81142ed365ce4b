#include "gc/limit.h"

#include "base/flags.h"
#include "base/process_memory.h"
#include "gc/gc.h"
#include "gc/native_growth.h"
#include "gc/pause.h"
#include "gc/sizing.h"
#include "gc/watch.h"
#include "model/hooks.h"
#include "thread/safepoint.h"

#include <malloc.h>

#define SMALLEST_LIMIT_BYTES (32 * MB)
#define TIGHT_ADDRESS_SPACE_BYTES (4 * GB)
#define BARE_VM_BYTES (8 * MB)
#define LEAST_MARGIN_BYTES (6 * MB)
#define MARGIN_SHARE 16
#define GRACE_BYTES (2 * MB) /* Of the margin, for handling the error. */
#define LEAST_HEAP_ROOM_BYTES (2 * MB)
/* The kernel can drop the pages of a mapped file. This many cover the libraries and the JDK's image. */
#define COUNTED_FILE_BYTES (32 * MB)
#define CENSUS_TIME_SHARE 200

static Watch limit_watch;

/* Guarded by the limit's gate and a running state, or by a safepoint. */
/* From a failure until there is room again: what each may grow to, so that the error can be handled. */
static struct { size_t heap_bytes, process_bytes; } grace;
static size_t untouched_heap_bytes; /* Counted in heap.resident_regions, but never written. */
static int64_t next_census_nanos;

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

/* Young objects count twice, as a minor pause copies them. */
static ptrdiff_t least_heap_bytes(void) {
    return (ptrdiff_t)(2 * heap_used_bytes() - LOAD_RELAXED(heap.used[POOL_OLD]) + LEAST_HEAP_ROOM_BYTES);
}

static MAY_GC void free_more(Thread *t, bool is_last_chance) {
    if (is_last_chance && hooks.evict_code) hooks.evict_code(t);
    gc_collect_full(t, is_last_chance ? GC_LIMIT_LAST : GC_LIMIT);
    await_cleaners(t, is_last_chance);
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

bool limit_make_room(Thread *t, size_t bytes) {
    return !flags.MemoryLimit || (bytes <= flags.MemoryLimit && watch_pass(t, &limit_watch, bytes, keep_to_limit));
}

bool limit_make_native_room(Thread *t, size_t bytes) {
    native_growth_follow(t, bytes);
    return limit_make_room(t, bytes);
}

void limit_notice_growth(Thread *t) {
    if (!LOAD_RELAXED(limit_watch.is_busy) && !native_growth_is_busy() && !LOAD_RELAXED(grace.heap_bytes))
        limit_make_native_room(t, 0);
}

bool limit_widen_heap(Thread *t) {
    size_t capacity = heap.capacity;
    if (!flags.MemoryLimit || capacity >= sizing_unlimited_capacity()) return false;
    if (hooks.evict_code) hooks.evict_code(t);
    await_cleaners(t, false);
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
