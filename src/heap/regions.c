/* Free regions are taken from the lowest address, resident ones first, so the heap stays dense. */
#include "heap/regions.h"

#include "base/flags.h"
#include "base/lock.h"

#include <string.h>
#include <sys/mman.h>

#define REGION_COUNT (HEAP_END / REGION_BYTES)
#define RANGE_OVER_HEAP 4
#define SPARE_RANGE_BYTES (64 * MB)
#define SMALL_PAGES_BYTES (8 * MB) /* Past these, a huge page's waste is small beside its speed. */
#define TRIM_SLACK_REGIONS 8
#define WORTH_TRIMMING_BYTES (32 * KB)

Heap heap;
Region regions[REGION_COUNT];
uint8_t region_traits[REGION_COUNT];

typedef struct {
    uint64_t words[REGION_COUNT / 64];
    RegionId lowest; /* No member is below it. */
} RegionSet;

static Lock lock; /* Guards these, heap.end and heap.resident_regions. */
static RegionSet free_resident, free_zero;
static size_t touched_regions;

static RegionSet *set_for(RegionId id) { return regions[id].is_zero ? &free_zero : &free_resident; }
static bool set_has(const RegionSet *set, RegionId id) { return set->words[id / 64] >> id % 64 & 1; }
static void set_remove(RegionSet *set, RegionId id) { set->words[id / 64] &= ~(UINT64_C(1) << id % 64); }

static void set_add(RegionSet *set, RegionId id) {
    set->words[id / 64] |= UINT64_C(1) << id % 64;
    set->lowest = MIN(set->lowest, id);
}

static RegionId set_lowest(RegionSet *set) {
    for (size_t word = set->lowest / 64; word * 64 < heap.end; word++)
        if (set->words[word]) return set->lowest = (RegionId)(word * 64 + __builtin_ctzll(set->words[word]));
    set->lowest = heap.end;
    return 0;
}

void *regions_map_table(size_t bytes) {
    char *table = os_map(AREA_GC, NULL, region_first_card(heap.limit - heap.first) * bytes);
    return table ? table - region_first_card(heap.first) * bytes : NULL;
}

void regions_clear_table(void *table, size_t bytes) {
    os_discard((char *)table + region_first_card(heap.first) * bytes,
               align_up(region_first_card(heap.end - heap.first) * bytes, OS_PAGE_BYTES));
}

bool regions_reserve(size_t max_bytes) {
    card_table = TRY(low_memory_map(AREA_GC, HEAP_END / CARD_BYTES));
    /* Under a limit on address space, a tighter range will do. */
    for (size_t factor = RANGE_OVER_HEAP; factor > 0; factor /= 2) {
        size_t bytes = MIN(align_up(max_bytes * factor + SPARE_RANGE_BYTES, OS_HUGE_PAGE_BYTES), HEAP_MOST_BYTES);
        if (factor > 1 && bytes > os_address_space_limit() / 4) continue;
        char *start = os_map(AREA_HEAP, (void *)(HEAP_END - bytes), bytes);
        if (!start) continue;
        madvise(start + SMALL_PAGES_BYTES, bytes - SMALL_PAGES_BYTES, MADV_HUGEPAGE);
        heap.first = heap.end = free_resident.lowest = free_zero.lowest = region_at(start);
        heap.limit = REGION_COUNT;
        heap.starts = regions_map_table(sizeof(uint64_t));
        heap.marks = regions_map_table(sizeof(uint64_t));
        heap.recorded = regions_map_table(sizeof(uint64_t));
        return heap.starts && heap.marks && heap.recorded;
    }
    return false;
}

size_t regions_run_bytes(RegionId head) {
    size_t bytes = 0;
    FOR_EACH_IN_RUN(id, head) bytes += regions[id].top;
    return bytes;
}

void region_clean_cards(RegionId id) { memset(&card_table[region_first_card(id)], CARD_CLEAN, REGION_CARDS); }
void region_clear_starts(RegionId id) {
    memset(&heap.starts[region_first_card(id)], 0, REGION_CARDS * sizeof(uint64_t));
}

void region_untrack(RegionId id) {
    __atomic_and_fetch(&region_traits[id], (uint8_t)~REGION_TRACKED, __ATOMIC_RELAXED);
    VECTOR_FREE(&regions[id].remembered);
}

static void extend_to(RegionId end) {
    for (RegionId id = heap.end; id < end; id++) {
        regions[id].is_zero = true;
        set_add(&free_zero, id);
    }
    if (end > heap.end) STORE_RELEASE(heap.end, end);
}

static void occupy(RegionId id, unsigned traits) {
    set_remove(set_for(id), id);
    heap.resident_regions += regions[id].is_zero;
    if (traits & REGION_OLD) region_clean_cards(id);
    if (traits == REGION_OLD) region_clear_starts(id);
    STORE_RELAXED(region_traits[id], (uint8_t)traits);
}

RegionId region_take(unsigned traits) {
    LOCK_SCOPE(&lock);
    RegionId id = set_lowest(&free_resident);
    if (!id) id = set_lowest(&free_zero);
    if (!id) {
        if (heap.end == heap.limit) return 0;
        id = heap.end;
        extend_to(id + 1);
    }
    occupy(id, traits);
    return id;
}

static RegionId find_run(size_t count) {
    RegionId first = MIN(free_resident.lowest, free_zero.lowest);
    for (RegionId id = first; id < heap.end && id - first < count; id++) {
        if (id % 64 == 0 && !(free_resident.words[id / 64] | free_zero.words[id / 64])) id = MIN(id + 64, heap.end) - 1;
        if (region_traits[id]) first = id + 1;
    }
    return first + count <= heap.limit ? first : 0;
}

RegionId region_take_run(size_t bytes, unsigned traits) {
    LOCK_SCOPE(&lock);
    size_t count = align_up(bytes, REGION_BYTES) / REGION_BYTES;
    RegionId first = TRY(find_run(count));
    extend_to(first + (RegionId)count);
    for (RegionId id = first; id < first + count; id++) {
        regions[id].head = first;
        regions[id].top = (uint32_t)MIN(bytes - (id - first) * REGION_BYTES, REGION_BYTES);
        occupy(id, REGION_LARGE | (id == first ? traits : traits & ~REGION_TRACKED));
    }
    return first;
}

static void vacate(RegionId id) {
    STORE_RELAXED(region_traits[id], 0);
    regions[id] = (Region){0};
    set_add(&free_resident, id);
}

void region_free(RegionId id) {
    if (regions[id].remembered.items) VECTOR_FREE(&regions[id].remembered);
    LOCK_SCOPE(&lock);
    if (!(region_traits[id] & REGION_LARGE)) {
        vacate(id);
        return;
    }
    FOR_EACH_IN_RUN(part, id) vacate(part);
}

void region_move(RegionId to, RegionId from) {
    LOCK_SCOPE(&lock);
    occupy(to, region_traits[from]);
    regions[to] = regions[from];
    regions[to].is_zero = false;
    if (regions[to].head) regions[to].head -= from - to;
    memcpy(region_start(to), region_start(from), regions[from].top);
    if (!regions[to].head)
        memcpy(&heap.starts[region_first_card(to)], &heap.starts[region_first_card(from)],
               REGION_CARDS * sizeof(uint64_t));
    vacate(from);
}

static void discard(RegionId first, RegionId end) {
    os_discard(region_start(first), (end - first) * REGION_BYTES);
    os_discard(&heap.starts[region_first_card(first)], region_first_card(end - first) * sizeof(uint64_t));
    for (RegionId id = first; id < end; id++) {
        set_remove(&free_resident, id);
        regions[id].is_zero = true;
        set_add(&free_zero, id);
    }
    heap.resident_regions -= end - first;
}

/* What was touched at start-up stays, as far as the memory limit leaves it to the heap. */
static size_t least_resident_regions(void) {
    size_t ceiling = heap.capacity + heap.budget[POOL_SURVIVOR];
    return flags.MemoryLimit ? MIN(touched_regions, ceiling / REGION_BYTES) : touched_regions;
}

void regions_trim(size_t bytes) {
    LOCK_SCOPE(&lock);
    size_t kept = MAX(bytes / REGION_BYTES, least_resident_regions());
    if (heap.resident_regions <= kept + TRIM_SLACK_REGIONS) return;
    for (RegionId end = heap.end; end > free_resident.lowest && heap.resident_regions > kept;) {
        RegionId first = end;
        while (set_has(&free_resident, first - 1) && heap.resident_regions - (end - first) > kept) first--;
        if (first < end) discard(first, end);
        end = first - 1;
    }
}

size_t regions_budget_bytes(void) {
    return heap.budget[POOL_EDEN] + 2 * heap.budget[POOL_SURVIVOR] +
           MAX(heap.budget[POOL_OLD], LOAD_RELAXED(heap.used[POOL_OLD]));
}

void regions_trim_ends(void) {
    size_t waste = 0;
    FOR_EACH_REGION(id, REGION_OLD) waste += REGION_BYTES - regions[id].top;
    if (touched_regions || waste < heap.used[POOL_OLD] / 8 + 4 * MB) return;
    FOR_EACH_REGION(id, REGION_OLD) {
        size_t used = align_up(regions[id].top, OS_PAGE_BYTES);
        if (REGION_BYTES - used >= WORTH_TRIMMING_BYTES) os_discard(region_start(id) + used, REGION_BYTES - used);
    }
}

void regions_touch(size_t bytes) {
    LOCK_SCOPE(&lock);
    touched_regions = heap.resident_regions =
        MIN(align_up(bytes, REGION_BYTES) / REGION_BYTES, heap.limit - heap.first);
    heap.end = heap.first + (RegionId)touched_regions;
    for (RegionId id = heap.first; id < heap.end; id++) set_add(&free_resident, id);
    for (volatile char *page = region_start(heap.first); page < region_start(heap.end); page += OS_PAGE_BYTES)
        *page = 0;
}
