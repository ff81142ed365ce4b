/* Where new objects go: a TLAB, shared Eden, a run of regions, or the old generation.
 *
 * Eden takes its regions a stretch at a time, into a stock. Threads cut their TLABs and their large objects from the
 * stocks by compare-and-swap, and take a lock only to refill a stock. No region comes back to a stock before the next
 * pause, so a swap cannot mistake a later state for an earlier one. */
#include "heap/allocate.h"

#include "base/flags.h"
#include "base/lock.h"
#include "heap/bitmap.h"
#include "heap/elements.h"
#include "heap/field_log.h"
#include "heap/sampling.h"
#include "heap/satb.h"
#include "model/hooks.h"

#include <string.h>

#define MOST_UNCOUNTED_BYTES (32 * MB)
#define SMALLEST_TLAB_BYTES (2 * KB)
#define CACHED_TLAB_BYTES (64 * KB) /* It is zeroed at once, and should still be in the cache when it is used. */
#define LARGEST_TLAB_BYTES (128 * KB)
#define TLAB_REFILL_WASTE 32 /* A TLAB is given up at once with less than this fraction left. */
#define MISSES_OVER_WASTE 8
#define STOCKS_PER_EDEN 16
#define LARGE_OBJECTS_PER_STOCK 4 /* At least, so that little is left over at its end. */

static AllocationLock lock; /* Guards the refilling of stocks, and all direct allocation in the old generation. */
static Stretch small_stock; /* Its first region is being filled. */
static Stretch large_stock;
static RegionId old_region;
static uint32_t allocating_threads; /* Those that have had a TLAB since the last collection. */
static uint32_t allocating_processors;

static size_t room_in(RegionId id) { return id ? REGION_BYTES - LOAD_ORDERED_BY(lock, regions[id].top) : 0; }

/* The program may take a pool up to its budget, and as far as the other pools leave room in the heap. */
static size_t charge(Pool pool, size_t least, size_t most) {
    size_t room = heap.capacity;
    for (Pool other = 0; other < POOL_COUNT; other++) {
        size_t used = other == pool ? 0 : LOAD_HINT(heap.used[other]);
        room -= MIN(room, used);
    }
    return pool_charge(pool, least, most, MIN(heap.budget[pool], room));
}

/* Takes `least` to *bytes from the region, and says how many. */
static char *bump(RegionId id, size_t least, size_t *bytes) {
    for (;;) {
        uint32_t top = LOAD_GUESS(regions[id].top);
        if (top + least > REGION_BYTES) return NULL;
        size_t taken = MIN(*bytes, REGION_BYTES - top);
        if (!COMPARE_AND_SET(regions[id].top, top, top + taken)) continue;
        *bytes = taken;
        return region_start(id) + top;
    }
}

/* What lies in a stock is memory that the program may not come to use, so a few processors do without. */
static size_t full_stock_regions(void) {
    return allocating_processors > FEW_PROCESSORS ? heap.budget[POOL_EDEN] / STOCKS_PER_EDEN / REGION_BYTES : 0;
}

static size_t stock_regions(void) {
    size_t budget = heap.budget[POOL_EDEN], left = budget - MIN(LOAD_HINT(heap.used[POOL_EDEN]), budget);
    return MIN(full_stock_regions(), left / REGION_BYTES);
}

static Stretch read_stock(const Stretch *stock) { return (Stretch){.bits = LOAD_ACQUIRE(stock->bits)}; }
static bool has_regions(Stretch stretch, size_t count) { return stretch.end - stretch.first >= count; }

static bool take_from_stock(Stretch *stock, Stretch seen, size_t count) {
    return COMPARE_AND_SET(stock->bits, seen.bits, ((Stretch){{seen.first + (RegionId)count, seen.end}}).bits);
}

/* The stock, once it has `count` regions; it has fewer if the heap has no room. The next pause frees what it drops. */
static Stretch stock_with(Stretch *stock, size_t count) {
    Stretch seen = read_stock(stock);
    if (LIKELY(has_regions(seen, count))) return seen;
    LOCK_SCOPE(&lock);
    seen = read_stock(stock);
    if (has_regions(seen, count)) return seen;
    seen = regions_take_young(count, stock_regions());
    STORE_RELEASE(stock->bits, seen.bits);
    return seen;
}

static char *bump_in_eden(size_t least, size_t *bytes) {
    for (;;) {
        Stretch stock = stock_with(&small_stock, 1);
        TRY(has_regions(stock, 1));
        char *start = bump(stock.first, least, bytes);
        if (start) return start;
        take_from_stock(&small_stock, stock, 1);
    }
}

static char *allocate_in_eden(size_t least, size_t *bytes) {
    size_t charged = *bytes = TRY(charge(POOL_EDEN, least, *bytes));
    char *start = bump_in_eden(least, bytes);
    pool_refund(POOL_EDEN, start ? charged - *bytes : charged);
    return start;
}

static char *allocate_in_old(size_t bytes) {
    LOCK_SCOPE(&lock);
    if (room_in(old_region) < bytes) old_region = TRY(region_take(REGION_OLD));
    char *start = bump(old_region, bytes, &bytes);
    bitmap_set(heap.starts, ref_encode((Object *)start));
    return start;
}

static RegionId take_run_from_stock(size_t bytes) {
    size_t count = regions_for(bytes);
    TRY(count * LARGE_OBJECTS_PER_STOCK <= full_stock_regions());
    for (;;) {
        Stretch stock = stock_with(&large_stock, count);
        TRY(has_regions(stock, count));
        if (!take_from_stock(&large_stock, stock, count)) continue;
        region_make_large(stock.first, bytes);
        return stock.first;
    }
}

static char *allocate_large(Pool pool, size_t bytes) {
    RegionId id = pool == POOL_EDEN ? take_run_from_stock(bytes) : 0;
    if (!id) id = TRY(region_take_run(bytes, pool == POOL_OLD ? REGION_OLD | REGION_TRACKED : REGION_YOUNG));
    /* The run may have had to pass over free regions that are resident. Without a limit, more of those are kept,
     * since the next runs would have to touch them again. */
    regions_trim(regions_budget_bytes() / 8 * (flags.MemoryLimit ? 9 : 12));
    return region_start(id);
}

bool heap_allocates_old(size_t bytes) {
    return bytes > heap.budget[POOL_EDEN] || (flags.PretenureSizeThreshold && bytes >= flags.PretenureSizeThreshold);
}

/* Counts change only in pauses, so a program that allocates nothing young needs pauses too. */
static bool is_census_due(void) {
    size_t uncounted = LOAD_HINT(heap.pretenured_bytes) - field_log.counted_pretenured_bytes;
    return barrier_logs_fields && uncounted > MAX(heap.budget[POOL_EDEN], MOST_UNCOUNTED_BYTES);
}

void *heap_try_allocate(size_t bytes) {
    Pool pool = heap_allocates_old(bytes) ? POOL_OLD : POOL_EDEN;
    bool is_large = bytes > LARGE_OBJECT_BYTES;
    if (pool == POOL_EDEN && !is_large) return allocate_in_eden(bytes, &bytes);
    TRY(pool != POOL_OLD || !is_census_due());
    TRY(charge(pool, bytes, bytes));
    char *start = is_large ? allocate_large(pool, bytes) : allocate_in_old(bytes);
    if (!start) {
        pool_refund(pool, bytes);
    } else if (pool == POOL_OLD) {
        barrier_after_stores((Ref *)start, bytes / sizeof(Ref));
        __atomic_add_fetch(&heap.pretenured_bytes, bytes, RELAXED_COUNT);
    }
    return start;
}

static void zero(char *start, size_t bytes) {
    for (char *end = start + bytes, *next; start < end; start = next) {
        next = MIN(end, region_start(region_at(start) + 1));
        if (!regions[region_at(start)].is_zero) memset(start, 0, (size_t)(next - start));
    }
}

void heap_zero_rest(Object *array, size_t bytes) { zero((char *)array + LONG_WORK_BYTES, bytes - LONG_WORK_BYTES); }

void heap_discard_rest(Object *array, size_t bytes) {
    os_discard((char *)array + LONG_WORK_BYTES, align_up(bytes - LONG_WORK_BYTES, OS_PAGE_BYTES));
}

void heap_expect_barriers(Object *array) {
    RegionId last_dirty = region_at((char *)array + LONG_WORK_BYTES);
    FOR_EACH_IN_RUN(id, region_at(array)) {
        if (id > last_dirty) region_clean_cards(id);
    }
    if (barrier_logs_fields && object_class(array)->shape == SHAPE_REF_ARRAY &&
        (region_traits[last_dirty] & REGION_OLD)) {
        Ref *first = (Ref *)region_start(last_dirty + 1), *end = ARRAY_DATA(array, Ref) + array_length(array);
        if (first < end) field_log_arm_regions(first, end);
    }
}

/* A thread's TLABs double from one refill to the next. On average each thread leaves half of one unused. */
static size_t next_tlab_bytes(const Thread *t, size_t object_bytes) {
    if (flags.TLABSize) return align_up(MIN(MAX(flags.TLABSize, SMALLEST_TLAB_BYTES), REGION_BYTES), OBJECT_ALIGNMENT);
    size_t waste = heap.budget[POOL_EDEN] / 100 * (size_t)flags.TLABWasteTargetPercent;
    size_t share = 2 * waste / MAX(LOAD_HINT(allocating_threads), 1);
    size_t most = allocating_processors > FEW_PROCESSORS ? LARGEST_TLAB_BYTES : CACHED_TLAB_BYTES;
    size_t bytes = MIN(2 * MAX(t->tlab_bytes, object_bytes), MIN(share, most));
    return align_up(MAX(bytes, SMALLEST_TLAB_BYTES), SMALLEST_TLAB_BYTES);
}

static size_t tlab_room(const Thread *t) { return (size_t)(t->tlab.end - t->tlab.top); }

/* A TLAB with much left is kept for smaller objects. If those do not come, the thread must not go on taking each object
 * from shared Eden, so the waste that is accepted grows with what has missed the TLAB. */
static bool is_time_for_new_tlab(const Thread *t, size_t object_bytes, size_t new_bytes) {
    static __thread size_t missed_bytes;
    bool is_time = tlab_room(t) <= new_bytes / TLAB_REFILL_WASTE + missed_bytes / MISSES_OVER_WASTE;
    missed_bytes = is_time ? 0 : missed_bytes + object_bytes;
    return is_time;
}

static void *allocate_in_new_tlab(Thread *t, size_t bytes) {
    size_t wanted = next_tlab_bytes(t, bytes), size = wanted;
    if (bytes > size || heap_allocates_old(bytes) || !is_time_for_new_tlab(t, bytes, size)) return NULL;
    char *start = TRY(allocate_in_eden(bytes, &size));
    zero(start, size);
    if (!t->tlab_bytes) __atomic_add_fetch(&allocating_threads, 1, RELAXED_COUNT);
    t->tlab_bytes = (uint32_t)wanted;
    t->allocated_bytes += size - tlab_room(t);
    t->tlab = (Tlab){start + bytes, start + size};
    return start;
}

static bool is_time_for_stress(void) {
    static int64_t allocations;
    return flags.CollectAtEvery > 0 && __atomic_add_fetch(&allocations, 1, RELAXED_COUNT) % flags.CollectAtEvery == 0;
}

MAY_GC static void *allocate_elsewhere(Thread *t, const Class *type, size_t bytes) {
    if (barrier_is_marking() || regions_readying_lags())
        hooks.pace(t, flags.UseTLAB ? MAX(bytes, t->tlab_bytes) : bytes);
    char *start = flags.UseTLAB && !flags.CollectAtEvery ? allocate_in_new_tlab(t, bytes) : NULL;
    if (start) return start;
    bool is_stress = is_time_for_stress();
    if (!is_stress) start = heap_try_allocate(bytes);
    if (!start) start = TRY(hooks.collect(t, bytes, is_stress));
    zero(start, bytes > LONG_WORK_BYTES && class_is_array(type) ? LONG_WORK_BYTES : bytes);
    t->allocated_bytes += bytes;
    return start;
}

void *heap_allocate_slow(Thread *t, const Class *type, size_t bytes) {
    if (LIKELY(!allocation_sampling_concerns(t))) return allocate_elsewhere(t, type, bytes);
    allocation_sampling_restore_tlab(t);
    void *start = TRY(tlab_allocate(t, bytes) ?: allocate_elsewhere(t, type, bytes));
    allocation_sampling_note(t, start, type, bytes);
    return start;
}

/* One short interval between two pauses says little, so the count falls only by one at each. */
void heap_close_eden(void) {
    small_stock = large_stock = (Stretch){0};
    uint32_t count = MAX(allocating_threads, allocating_processors - (allocating_processors > 0));
    allocating_processors = count > 1 ? MIN(count, (uint32_t)active_processor_count()) : count;
    allocating_threads = 0;
}

uint32_t heap_allocating_processors(void) { return allocating_processors; }

void heap_close_old(void) { old_region = 0; }

void tlab_retire(Thread *t) {
    t->allocated_bytes -= tlab_room(t);
    t->tlab = (Tlab){0};
    t->tlab_bytes = t->withheld_bytes = 0;
    satb_flush(t);
}

size_t thread_allocated_bytes(const Thread *t) {
    /* Another thread's TLAB may change between the loads. */
    size_t room = (size_t)(LOAD_HINT(t->tlab.end) - LOAD_HINT(t->tlab.top));
    return LOAD_HINT(t->allocated_bytes) - (room <= REGION_BYTES ? room : 0);
}

void heap_pin(Object *object) { __atomic_add_fetch(&regions[region_at(object)].pins, 1, ORDERED_BY(safepoint_begin)); }

/* An unbalanced release is ignored. */
void heap_unpin(Object *object) {
    uint32_t *pins = &regions[region_at(object)].pins;
    for (;;) {
        uint32_t count = LOAD_GUESS(*pins);
        if (!count || COMPARE_AND_SET(*pins, count, count - 1)) return;
    }
}
