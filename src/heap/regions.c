/* Free regions are taken from the lowest address, resident ones first, so the heap stays dense. */
#include "heap/regions.h"

#include "base/flags.h"
#include "base/ledger.h"
#include "base/lock.h"
#include "base/process_memory.h"
#include "heap/placement.h"

#include <string.h>

#define RANGE_OVER_HEAP 4
#define WORST_RANGE_OVER_HEAP 2 /* An object may leave half of its regions unused. */
#define SPARE_REGIONS 256
#define WIDENING_BYTES (8 * MB)
#define SPARED_ADDRESS_BYTES (32 * MB)
#define SMALL_TABLE_BYTES (2 * MB)       /* So much of a side table stays in small pages. */
#define SLOW_TOUCH_NANOS NANOS_PER_MILLI /* For a huge page. */
#define MOST_TABLES 12
#define COUNT_BYTES_PER_CARD 32
#define WORTH_UNCOMMITTING_BYTES (16 * MB)
#define TRIM_SLACK_REGIONS 8
#define WORTH_TRIMMING_BYTES (32 * KB)

Heap heap;
Region regions[REGION_COUNT];
uint8_t region_traits[REGION_COUNT];

typedef struct {
    uint64_t words[REGION_COUNT / 64];
    RegionId lowest; /* No member is below it. */
    uint32_t count;
} RegionSet;

typedef struct {
    Reservation pages;
    size_t bytes; /* For each card. */
} SideTable;

static RegionsLock lock; /* Guards these, heap.end and heap.resident_regions. */
static Reservation heap_pages = {.area = AREA_HEAP};
static Reservation card_pages = {.area = AREA_GC};
static SideTable tables[MOST_TABLES];
static size_t table_count;
static RegionSet free_resident, free_zero;
static size_t touched_regions, ready_regions;
static bool has_huge_pages;
static bool is_touching_slow; /* As in a virtual machine whose host has yet to provide the memory. */
static size_t small_pages_bytes = SMALL_PAGES_BYTES;
static size_t untouched_bytes; /* What the ledger has promised to the heap. It is changed atomically. */

static RegionSet *set_for(RegionId id) { return regions[id].is_zero ? &free_zero : &free_resident; }
static bool set_has(const RegionSet *set, RegionId id) { return set->words[id / 64] >> id % 64 & 1; }

static void set_remove(RegionSet *set, RegionId id) {
    set->count -= set_has(set, id);
    set->words[id / 64] &= ~(UINT64_C(1) << id % 64);
}

static void set_add(RegionSet *set, RegionId id) {
    set->count++;
    set->words[id / 64] |= UINT64_C(1) << id % 64;
    set->lowest = MIN(set->lowest, id);
}

static RegionId set_lowest(RegionSet *set) {
    for (size_t word = set->lowest / 64; word * 64 < heap.end; word++)
        if (set->words[word]) return set->lowest = (RegionId)(word * 64 + __builtin_ctzll(set->words[word]));
    set->lowest = heap.end;
    return 0;
}

static bool commit_table(SideTable *table, RegionId end) {
    char *start = (char *)reservation_span(&table->pages).start;
    size_t bytes = region_first_card(end - heap.first) * table->bytes;
    return reservation_commit(&table->pages, start + bytes + (bytes > SMALL_TABLE_BYTES ? OS_HUGE_PAGE_BYTES : 0));
}

/* One region more than is asked for, so that a wide load may pass the end of the last object. The kernel gives a huge
 * page only where all of it is usable. */
static char *usable_end(RegionId end) { return (char *)align_up((uintptr_t)region_start(end + 1), OS_HUGE_PAGE_BYTES); }

static bool commit(RegionId end) {
    for (size_t i = 0; i < table_count; i++) TRY(commit_table(&tables[i], end + 1));
    TRY(reservation_commit(&card_pages, &card_table[region_first_card(end + 1)]));
    return reservation_commit(&heap_pages, usable_end(end));
}

void *regions_map_table(size_t bytes) {
    LOCK_SCOPE(&lock);
    TRY(table_count < MOST_TABLES);
    SideTable table = {{.area = AREA_GC}, bytes};
    char *start = TRY(reservation_add(&table.pages, 0, region_first_card(heap.limit + 1 - heap.first) * bytes));
    if (heap.end > heap.first && !commit_table(&table, heap.end + 1)) {
        reservation_release(&table.pages);
        return NULL;
    }
    tables[table_count++] = table;
    return start - region_first_card(heap.first) * bytes;
}

/* For a table that is read at random. In small pages, most of those reads would miss the TLB. */
static void use_huge_pages_for(void *table, size_t card_bytes) {
    size_t bytes = region_first_card(heap.limit - heap.first) * card_bytes;
    char *start = (char *)table + region_first_card(heap.first) * card_bytes;
    if (bytes > SMALL_TABLE_BYTES && !flags.MemoryLimit)
        os_advise_huge_pages(start + SMALL_TABLE_BYTES, bytes - SMALL_TABLE_BYTES, true);
}

void regions_clear_table(void *table, size_t bytes) {
    os_discard((char *)table + region_first_card(heap.first) * bytes,
               align_up(region_first_card(heap.end - heap.first) * bytes, OS_PAGE_BYTES));
}

static size_t range_for(size_t bytes) { return align_up(bytes + SPARE_REGIONS * REGION_BYTES, HEAP_GRAIN_BYTES); }

/* The range lies at the top of the room. Under a limit on address space, stacks need their share, so the range then
 * starts tight, below room to grow into. Its last region stays unused: see commit. */
static bool reserve_range(size_t max_bytes) {
    size_t widest = range_for(max_bytes * WORST_RANGE_OVER_HEAP);
    AddressRange room = heap_place(max_bytes, widest);
    size_t most = TRY(range_bytes(room)), ample = MIN(range_for(max_bytes * RANGE_OVER_HEAP), most);
    if (ample > os_address_space_limit() / 4 || !reservation_add(&heap_pages, room.end - ample, ample))
        TRY(reservation_add(&heap_pages, room.end - MIN(widest, most), MIN(range_for(max_bytes), most)));
    heap.first = heap.end = region_at((void *)reservation_span(&heap_pages).start);
    heap.limit = region_at((char *)room.end - 1);
    free_resident.lowest = free_zero.lowest = heap.first;
    return true;
}

/* It leaves some addresses over, so that the program can still be told that its heap is full. */
static bool widen_range(void) {
    AddressRange *range = heap_pages.pieces.items;
    size_t bytes = TRY(MIN(WIDENING_BYTES, (uintptr_t)region_start(heap.limit + 1) - range->end));
    void *spared = TRY(os_reserve(AREA_HEAP, NULL, SPARED_ADDRESS_BYTES));
    bool is_widened = os_reserve(AREA_HEAP, (void *)range->end, bytes);
    os_unmap(AREA_HEAP, spared, SPARED_ADDRESS_BYTES);
    if (is_widened) range->end += bytes;
    return is_widened;
}

static void advise_huge_pages(bool are_wanted) {
    AddressRange range = reservation_span(&heap_pages);
    range.start += small_pages_bytes;
    os_advise_huge_pages((void *)range.start, range_bytes(range), are_wanted);
    has_huge_pages = are_wanted;
}

void regions_start_with_huge_pages(void) {
    LOCK_SCOPE(&lock);
    small_pages_bytes = 0;
    advise_huge_pages(has_huge_pages);
}

void regions_fit_huge_pages(size_t room) {
    LOCK_SCOPE(&lock);
    size_t holes = (heap.end - heap.first - heap.resident_regions) * REGION_BYTES;
    if (has_huge_pages != (holes <= room)) advise_huge_pages(!has_huge_pages);
}

static bool reserve_cards(void) {
    card_table =
        TRY(reservation_add(&card_pages, CARD_TABLE_START, CARD_COUNT) ?: reservation_add(&card_pages, 0, CARD_COUNT));
    /* Of the cards below the heap's, only this one is ever used. */
    card_pages.committed_end = (uintptr_t)&card_table[region_first_card(heap.first)];
    return os_commit(&card_table[SATB_CARD], OS_PAGE_BYTES, false);
}

static bool map_counting_tables(void) {
    heap.counts = TRY(regions_map_table(COUNT_BYTES_PER_CARD));
    uint8_t *by_offset = TRY(regions_map_table(CARD_BYTES >> SLOT_GROUP_SHIFT));
    use_huge_pages_for(heap.counts, COUNT_BYTES_PER_CARD);
    use_huge_pages_for(by_offset, CARD_BYTES >> SLOT_GROUP_SHIFT);
    armed_slots = by_offset - (ref_encoding.base >> SLOT_GROUP_SHIFT);
    return true;
}

bool regions_reserve(size_t max_bytes) {
    TRY(reserve_range(max_bytes));
    advise_huge_pages(true);
    TRY(reserve_cards());
    heap.starts = TRY(regions_map_table(sizeof *heap.starts));
    heap.marks = TRY(regions_map_table(sizeof *heap.marks));
    use_huge_pages_for(heap.starts, sizeof *heap.starts);
    use_huge_pages_for(heap.marks, sizeof *heap.marks);
    heap.recorded = TRY(regions_map_table(sizeof *heap.recorded));
    heap.destinations = TRY(regions_map_table(sizeof *heap.destinations));
    if (barrier_logs_fields) TRY(map_counting_tables());
    return commit(heap.first);
}

static bool is_reserved(RegionId first, size_t count) {
    return (uintptr_t)region_start(first) + count * REGION_BYTES < reservation_span(&heap_pages).end;
}

size_t regions_reserved_bytes(void) { return ranges_bytes(&heap_pages.pieces); }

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
    __atomic_and_fetch(&region_traits[id], (uint8_t)~REGION_TRACKED, RELAXED_WHOLE);
    VECTOR_FREE(&regions[id].remembered);
}

static bool extend_to(RegionId end) {
    TRY(commit(end));
    if (end <= heap.end) return true;
    for (RegionId id = heap.end; id < end; id++) {
        regions[id].is_zero = true;
        set_add(&free_zero, id);
    }
    STORE_RELEASE(heap.end, end);
    return true;
}

/* Once the regions are occupied, so that regions_find_touched does not settle the promise too early. */
static void hold_until_touched(Promise promise) {
    if (promise.bytes) __atomic_add_fetch(&untouched_bytes, promise.bytes, __ATOMIC_RELEASE);
}

/* For pages that become resident when their region is next used, which asks for nothing. */
static void promise_anyway(size_t bytes) {
    if (!ledger_is_kept()) return;
    ledger_promise_anyway(bytes);
    hold_until_touched((Promise){bytes});
}

/* Nothing is written past the end of a large object. */
static size_t writable_bytes(RegionId id) {
    unsigned traits = LOAD_HINT(region_traits[id]);
    if (traits & REGION_LARGE) return align_up(LOAD_HINT(regions[id].top), OS_PAGE_BYTES);
    return traits || !LOAD_HINT(regions[id].is_zero) ? REGION_BYTES : 0;
}

/* It takes no lock, as the thread that asks the ledger for a region holds that. */
void regions_find_touched(void) {
    size_t before = LOAD_ACQUIRE(untouched_bytes), writable = 0, touched = 0;
    PageMap pages = page_map_open();
    for (RegionId id = heap.first, end = LOAD_ACQUIRE(heap.end); id < end;) {
        const char *start = region_start(id);
        size_t bytes = 0;
        while (id < end && start + bytes == region_start(id)) bytes += writable_bytes(id++);
        touched += page_map_resident(&pages, start, bytes);
        writable += bytes;
    }
    page_map_close(&pages);
    /* Some sandboxes hide the page map, as does a capability on the executable. The heap must not count twice then. */
    size_t untouched = touched ? writable - touched : 0;
    if (untouched > before) {
        promise_anyway(untouched - before);
    } else {
        __atomic_sub_fetch(&untouched_bytes, before - untouched, RELAXED_COUNT);
        ledger_settle(before - untouched);
    }
}

static uint8_t *armed_slots_of(RegionId id) { return &armed_slots[slot_group((Ref *)region_start(id))]; }

static uint8_t *counts_of(RegionId id) { return &heap.counts[region_first_card(id) * COUNT_BYTES_PER_CARD]; }

static void discard_counting(RegionId first, RegionId end) {
    os_discard(counts_of(first), region_first_card(end - first) * COUNT_BYTES_PER_CARD);
    os_discard(armed_slots_of(first), (end - first) * REGION_BYTES >> SLOT_GROUP_SHIFT);
}

void regions_clear_counting(void) { discard_counting(heap.first, heap.end); }

static void discard(RegionId first, RegionId end) {
    if (barrier_logs_fields) discard_counting(first, end);
    os_discard(region_start(first), (end - first) * REGION_BYTES);
    os_discard(&heap.starts[region_first_card(first)], region_first_card(end - first) * sizeof(uint64_t));
    for (RegionId id = first; id < end; id++) {
        set_remove(&free_resident, id);
        regions[id].is_zero = true;
        set_add(&free_zero, id);
    }
    STORE_HINT(heap.resident_regions, heap.resident_regions - (end - first));
}

/* Under ulimit -d or strict overcommit, what the heap no longer needs is wanted for stacks and by the host. */
static void uncommit_top(void) {
    RegionId end = MIN(heap.end, region_at((char *)heap_pages.committed_end - 1) + 1);
    while (end > heap.first && regions[end - 1].is_zero && !region_traits[end - 1]) end--;
    size_t slack = heap_pages.committed_bytes / 4 + WORTH_UNCOMMITTING_BYTES; /* More than a step of growth. */
    if ((uintptr_t)usable_end(end) + slack >= heap_pages.committed_end) return;
    reservation_uncommit(&heap_pages, usable_end(end));
    advise_huge_pages(has_huge_pages);
}

static void trim_to(size_t kept) {
    STORE_HINT(ready_regions, MIN(ready_regions, kept));
    for (RegionId end = heap.end; end > free_resident.lowest && heap.resident_regions > kept;) {
        RegionId first = end;
        while (set_has(&free_resident, first - 1) && heap.resident_regions - (end - first) > kept) first--;
        if (first < end) discard(first, end);
        end = first - 1;
    }
    uncommit_top();
}

static void occupy(RegionId id, unsigned traits) {
    set_remove(set_for(id), id);
    STORE_HINT(heap.resident_regions, heap.resident_regions + regions[id].is_zero);
    if (traits & REGION_OLD) region_clean_cards(id);
    if (traits == REGION_OLD) region_clear_starts(id);
    STORE_ORDERED_BY(lock, region_traits[id], (uint8_t)traits);
}

static RegionId find_run(size_t count) {
    RegionId first = MIN(set_lowest(&free_resident) ?: heap.end, set_lowest(&free_zero) ?: heap.end);
    for (RegionId id = first; id < heap.end && id - first < count; id++) {
        if (id % 64 == 0 && !(free_resident.words[id / 64] | free_zero.words[id / 64])) id = MIN(id + 64, heap.end) - 1;
        if (region_traits[id]) first = id + 1;
    }
    return is_reserved(first, count) ? first : 0;
}

static bool promise_run(Promise *promise, RegionId first, size_t count) {
    size_t bytes = 0;
    for (RegionId id = first; id < first + count; id++) bytes += regions[id].is_zero ? REGION_BYTES : 0;
    return !bytes || promise_add(promise, bytes, LINE_HEAP);
}

static RegionId find_run_or_widen(size_t count) {
    RegionId first = find_run(count);
    while (!first && widen_range()) first = find_run(count);
    return first;
}

static RegionId find_one(void) { return set_lowest(&free_resident) ?: set_lowest(&free_zero) ?: find_run_or_widen(1); }

static bool take(RegionId id, unsigned traits) {
    TRY(extend_to(id + 1));
    Promise promise = {0};
    if (regions[id].is_zero) TRY(promise_add(&promise, REGION_BYTES, LINE_HEAP));
    occupy(id, traits);
    hold_until_touched(promise);
    return true;
}

RegionId region_take(unsigned traits) {
    LOCK_SCOPE(&lock);
    RegionId id = TRY(find_one());
    return take(id, traits) ? id : 0;
}

/* A region that is not resident is left alone for as long as others are. */
static bool is_good_to_take(RegionId id) {
    return set_has(&free_resident, id) || (!region_traits[id] && is_reserved(id, 1) && !free_resident.count);
}

Stretch regions_take_young(size_t least, size_t most) {
    LOCK_SCOPE(&lock);
    RegionId first = least == 1 ? find_one() : find_run_or_widen(least), end = first;
    while (first && (end - first < least || (end - first < most && is_good_to_take(end))) && take(end, REGION_YOUNG))
        end++;
    return (Stretch){{first, end}};
}

/* Before the regions get their traits, by which other threads know that they belong to a run. */
static void shape_run(RegionId first, size_t bytes) {
    for (RegionId id = first; id < first + regions_for(bytes); id++) {
        regions[id].head = first;
        STORE_ORDERED_BY(region_make_large, regions[id].top,
                         (uint32_t)MIN(bytes - (id - first) * REGION_BYTES, REGION_BYTES));
    }
}

void region_make_large(RegionId first, size_t bytes) {
    shape_run(first, bytes);
    for (RegionId id = first; id < first + regions_for(bytes); id++)
        STORE_RELEASE(region_traits[id], REGION_LARGE | REGION_YOUNG);
}

RegionId region_take_run(size_t bytes, unsigned traits) {
    LOCK_SCOPE(&lock);
    size_t count = regions_for(bytes);
    RegionId first = TRY(find_run_or_widen(count));
    TRY(extend_to(first + (RegionId)count));
    Promise promise = {0};
    if (!promise_run(&promise, first, count)) {
        trim_to(0); /* The run may have had to pass over free regions that are resident. */
        TRY(commit(first + (RegionId)count));
        TRY(promise_run(&promise, first, count));
    }
    shape_run(first, bytes);
    for (RegionId id = first; id < first + count; id++)
        occupy(id, REGION_LARGE | (id == first ? traits : traits & ~REGION_TRACKED));
    hold_until_touched(promise);
    return first;
}

static void vacate(RegionId id) {
    size_t unwritten = REGION_BYTES - writable_bytes(id);
    STORE_ORDERED_BY(lock, region_traits[id], 0);
    if (regions[id].counted.is_armed) memset(armed_slots_of(id), 0, REGION_BYTES >> SLOT_GROUP_SHIFT);
    regions[id] = (Region){0};
    if (unwritten) promise_anyway(unwritten);
    set_add(&free_resident, id);
}

static void vacate_run(RegionId id) {
    if (regions[id].remembered.items) VECTOR_FREE(&regions[id].remembered);
    if (!(region_traits[id] & REGION_LARGE)) return vacate(id);
    FOR_EACH_IN_RUN(part, id) vacate(part);
}

void regions_free(const RegionId *ids, size_t count) {
    LOCK_SCOPE(&lock);
    for (size_t i = 0; i < count; i++) vacate_run(ids[i]);
}

void region_free(RegionId id) { regions_free(&id, 1); }

void region_move(RegionId to, RegionId from) {
    LOCK_SCOPE(&lock);
    bool may_keep_both = !regions[to].is_zero || ledger_take(REGION_BYTES, LINE_HEAP);
    occupy(to, region_traits[from]);
    regions[to] = regions[from];
    regions[to].is_zero = false;
    if (regions[to].head) regions[to].head -= from - to;
    memcpy(region_start(to), region_start(from), regions[from].top);
    if (!regions[to].head)
        memcpy(&heap.starts[region_first_card(to)], &heap.starts[region_first_card(from)],
               REGION_CARDS * sizeof(uint64_t));
    vacate(from);
    if (!may_keep_both) discard(from, from + 1);
}

/* What was touched at start-up stays, as far as the memory limit leaves it to the heap. */
static size_t least_resident_regions(void) {
    size_t ceiling = heap.capacity + heap.budget[POOL_SURVIVOR];
    return flags.MemoryLimit ? MIN(touched_regions, ceiling / REGION_BYTES) : touched_regions;
}

void regions_trim(size_t bytes) {
    size_t kept = MAX(bytes / REGION_BYTES, least_resident_regions());
    if (LOAD_HINT(heap.resident_regions) <= kept + TRIM_SLACK_REGIONS) return;
    LOCK_SCOPE(&lock);
    trim_to(kept);
}

void regions_trim_all(void) {
    LOCK_SCOPE(&lock);
    trim_to(0);
}

size_t regions_budget_bytes(void) {
    return heap.budget[POOL_EDEN] + 2 * heap.budget[POOL_SURVIVOR] +
           MAX(heap.budget[POOL_OLD], LOAD_HINT(heap.used[POOL_OLD]));
}

void regions_trim_ends(void) {
    size_t waste = 0;
    FOR_EACH_REGION(id, REGION_OLD) waste += REGION_BYTES - regions[id].top;
    if (touched_regions || waste < heap.used[POOL_OLD] / 8 + 4 * MB) return;
    FOR_EACH_REGION(id, REGION_OLD) {
        size_t used = align_up(regions[id].top, OS_PAGE_BYTES);
        if (REGION_BYTES - used < WORTH_TRIMMING_BYTES) continue;
        os_discard(region_start(id) + used, REGION_BYTES - used);
        if (!(region_traits[id] & REGION_LARGE)) promise_anyway(REGION_BYTES - used);
    }
}

static void count_as_resident(RegionId id) {
    set_remove(&free_zero, id);
    regions[id].is_zero = false;
    set_add(&free_resident, id);
    heap.resident_regions++;
}

size_t regions_want_ready(size_t bytes) {
    LOCK_SCOPE(&lock);
    size_t wanted = heap.resident_regions - free_resident.count + bytes / REGION_BYTES;
    wanted = bytes && !ledger_is_kept() ? MIN(wanted, heap.capacity / REGION_BYTES) : 0;
    STORE_HINT(ready_regions, wanted);
    return wanted * REGION_BYTES;
}

bool regions_need_readying(void) { return LOAD_HINT(heap.resident_regions) < LOAD_HINT(ready_regions); }

static RegionId take_for_readying(void) {
    LOCK_SCOPE(&lock);
    TRY(regions_need_readying());
    RegionId id = set_lowest(&free_zero) ?: heap.end;
    if (!is_reserved(id, 1) || !extend_to(id + 1)) {
        STORE_HINT(ready_regions, 0);
        return 0;
    }
    count_as_resident(id);
    return id;
}

/* The region may be in use by now, so the kernel is asked for its pages and nothing is written. Its marks get theirs
 * too: a huge page that is first only read is the kernel's page of zeros, which a write splits into small ones. */
void regions_make_one_ready(void) {
    RegionId id = take_for_readying();
    if (!id) return;
    int64_t start = os_nanos();
    os_populate(region_start(id), REGION_BYTES);
    if ((uintptr_t)region_start(id) % OS_HUGE_PAGE_BYTES == 0)
        STORE_HINT(is_touching_slow, os_nanos() - start > SLOW_TOUCH_NANOS);
    os_populate(&heap.starts[region_first_card(id)], REGION_CARDS * sizeof *heap.starts);
    os_populate(&heap.marks[region_first_card(id)], REGION_CARDS * sizeof *heap.marks);
    if (!barrier_logs_fields) return;
    os_populate(counts_of(id), REGION_CARDS * COUNT_BYTES_PER_CARD);
    os_populate(armed_slots_of(id), REGION_BYTES >> SLOT_GROUP_SHIFT);
}

bool regions_readying_lags(void) {
    return LOAD_HINT(is_touching_slow) &&
           LOAD_HINT(heap.resident_regions) + OS_HUGE_PAGE_BYTES / REGION_BYTES < LOAD_HINT(ready_regions);
}

bool regions_touch(size_t bytes) {
    LOCK_SCOPE(&lock);
    for (; touched_regions * REGION_BYTES < bytes; touched_regions++) {
        RegionId id = heap.end;
        if (!is_reserved(id, 1)) break;
        TRY(extend_to(id + 1));
        count_as_resident(id);
        for (volatile char *page = region_start(id); page < region_start(id + 1); page += OS_PAGE_BYTES) *page = 0;
    }
    return true;
}
