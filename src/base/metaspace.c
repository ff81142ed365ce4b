/* Pages are handed out first fit from a bitmap. Smaller chunks are buddies within a page, so a page whose chunks have
 * all come back is whole again and returns to the kernel. Free memory is zero, but for the links of free chunks. */
#include "base/metaspace.h"

#include "base/ledger.h"
#include "base/lock.h"
#include "base/reservation.h"
#include "base/saved.h"
#include "base/spare.h"

#include <string.h>
#include <unistd.h>

#define PAGE_BYTES LEAST_PAGE_BYTES
#define RESERVED_BYTES GB
#define SCARCE_BYTES (128 * MB) /* With less room than this, the method area takes what it would spare. */
#define LEAST_BYTES (8 * MB)
#define ADDRESS_SPACE_SHARE 8 /* Under ulimit -v it takes this fraction at most. */
#define PAGE_COUNT (LOW_MEMORY_END / PAGE_BYTES)
#define ORDERS 4 /* Of chunks below a page. */

typedef struct {
    MetaRef next, previous;
    uint32_t bytes;
} FreeChunk;

static MetaspaceLock lock; /* Guards all of these. */
static Reservation reservation = {.area = AREA_METASPACE};
static char *base;
static size_t page_count, used_bytes, peak_bytes, committed_bytes;
static uint64_t pages_taken[PAGE_COUNT / 64]; /* The holes of the reservation count as taken. */
/* For each power of two, a page below which no run of that many free pages starts. */
static uint32_t search_from[32];
static uint16_t free_chunk_starts[PAGE_COUNT]; /* For each page, a bit for each place where a free chunk starts. */
static MetaRef free_chunks[ORDERS];
static size_t expected_bytes, huge_bytes; /* The second counts from `base`. */

/* The first page from `page` up to `end` that is taken, or free; else `end`. */
static size_t find_page(size_t page, size_t end, bool taken) {
    for (; page < end; page = (page | 63) + 1) {
        uint64_t bits = (taken ? pages_taken[page / 64] : ~pages_taken[page / 64]) >> page % 64;
        if (bits) return MIN(page + __builtin_ctzll(bits), end);
    }
    return end;
}

static void flip_pages(size_t first, size_t count) {
    for (size_t page = first; page < first + count; page++) pages_taken[page / 64] ^= UINT64_C(1) << page % 64;
}

static void reserve_lowest(BreakPolicy policy, uintptr_t end, size_t least_bytes) {
    AddressRanges free = {0};
    ranges_add_free(&free, (AddressRange){LOW_MEMORY_START, end}, policy);
    size_t room = ranges_bytes(&free), left = MIN(RESERVED_BYTES, os_address_space_limit() / ADDRESS_SPACE_SHARE);
    for (uint32_t i = 0; room >= least_bytes && left && i < free.count; i++) {
        size_t bytes = MIN(range_bytes(free.items[i]), left);
        uintptr_t start = free.items[i].start;
        if (start >= (uintptr_t)sbrk(0)) { /* As far out of the way of the host's heap as it can be. */
            bytes = MIN(bytes, RESERVED_BYTES / 2);
            start = (free.items[i].end - bytes) & ~(RESERVATION_GRAIN - 1);
        }
        if (reservation_add(&reservation, start, bytes)) left -= bytes;
    }
    VECTOR_FREE(&free);
}

static size_t page_at(uintptr_t address) { return (address - (uintptr_t)base) / PAGE_BYTES; }

static bool use_reservation(void) {
    const AddressRanges *pieces = &reservation.pieces;
    TRY(pieces->count);
    AddressRange span = reservation_span(&reservation);
    if (!reservation_commit(&reservation, (char *)span.start + OS_HUGE_PAGE_BYTES)) {
        reservation_release(&reservation);
        return false;
    }
    base = (char *)span.start;
    page_count = page_at(span.end);
    for (uint32_t i = 1; i < pieces->count; i++) {
        size_t hole = page_at(pieces->items[i - 1].end);
        flip_pages(hole, page_at(pieces->items[i].start) - hole);
    }
    return true;
}

bool metaspace_reserve(void) {
    if (base) return true;
    reserve_lowest(SPARE_THE_BREAK, CARD_TABLE_START, SCARCE_BYTES);
    if (!reservation.pieces.count) reserve_lowest(CROWD_THE_BREAK, LOW_MEMORY_END, LEAST_BYTES);
    return use_reservation();
}

bool metaspace_reserve_for_snapshot(void) {
    return !base && reservation_add(&reservation, SNAPSHOT_START, LOW_MEMORY_END - SNAPSHOT_START) && use_reservation();
}

size_t metaspace_extent(void) {
    LOCK_SCOPE(&lock);
    size_t end = page_count;
    while (end && find_page(end - 1, end, true) == end) end--;
    return end * PAGE_BYTES;
}

void metaspace_count_snapshot(size_t bytes, size_t used) {
    LOCK_SCOPE(&lock);
    committed_bytes += bytes;
    used_bytes += used;
    peak_bytes = MAX(peak_bytes, used_bytes);
    ledger_note(bytes);
}

void metaspace_expect(size_t bytes) {
    LOCK_SCOPE(&lock);
    expected_bytes = MAX(expected_bytes, bytes);
}

size_t metaspace_expected_bytes(void) { return LOAD_HINT(expected_bytes); }

/* For the untouched huge pages that an allocation up to `end` reaches, if most of each is expected to be used. */
static void populate_expected(size_t end) {
    for (; huge_bytes < end && snapshot_bytes + huge_bytes + OS_HUGE_PAGE_BYTES / 2 <= expected_bytes;
         huge_bytes += OS_HUGE_PAGE_BYTES) {
        char *page = base + huge_bytes;
        bool is_ours = reservation.pieces.count == 1 && huge_bytes + OS_HUGE_PAGE_BYTES <= page_count * PAGE_BYTES;
        if (!is_ours || ledger_is_kept() || !reservation_commit(&reservation, page + OS_HUGE_PAGE_BYTES)) return;
        os_populate_huge_page(page);
    }
}

/* NULL if the range is full, or the kernel refuses. */
static char *take_pages(size_t count) {
    TRY(metaspace_reserve());
    int power = 63 - __builtin_clzll(count);
    size_t first = search_from[power];
    for (;;) {
        first = find_page(first, page_count, false);
        TRY(first + count <= page_count);
        size_t obstacle = find_page(first, first + count, true);
        if (obstacle == first + count) break;
        first = obstacle;
    }
    while (!reservation_commit(&reservation, base + (first + count) * PAGE_BYTES)) TRY(spare_give_up());
    if (count == (size_t)1 << power) search_from[power] = (uint32_t)(first + count);
    flip_pages(first, count);
    committed_bytes += count * PAGE_BYTES;
    ledger_note(count * PAGE_BYTES);
    if (committed_bytes > metaspace_full_bytes()) ledger_overdraw();
    populate_expected((first + count) * PAGE_BYTES);
    if (count > 1) os_populate(base + first * PAGE_BYTES, count * PAGE_BYTES);
    return base + first * PAGE_BYTES;
}

/* A page of the kernel may hold several of ours. It goes back with the last of them. */
static void discard_pages(size_t first, size_t end) {
    size_t ratio = OS_PAGE_BYTES / PAGE_BYTES, before = first & -ratio, after = align_up(end, ratio);
    if (find_page(before, first, true) == first) first = before;
    if (find_page(end, after, true) == after) end = after;
    os_discard(base + first * PAGE_BYTES, (end - first) * PAGE_BYTES);
}

static void give_back_pages(char *memory, size_t count) {
    size_t first = (size_t)(memory - base) / PAGE_BYTES;
    discard_pages(first, first + count);
    flip_pages(first, count);
    committed_bytes -= count * PAGE_BYTES;
    for (size_t power = 0; power < COUNT_OF(search_from); power++)
        search_from[power] = (uint32_t)MIN(search_from[power], first - MIN(first, ((size_t)1 << power) - 1));
}

void metaspace_use_huge_pages(void) {
    LOCK_SCOPE(&lock);
    reservation_use_huge_pages(&reservation);
}

static MetaRef *free_list(size_t bytes) { return &free_chunks[__builtin_ctzll(bytes / METASPACE_SMALLEST_CHUNK)]; }
static uint16_t *start_bits(const void *chunk) { return &free_chunk_starts[((char *)chunk - base) / PAGE_BYTES]; }
static uint16_t start_bit(const void *chunk) { return 1 << meta_ref(chunk) % PAGE_BYTES / METASPACE_SMALLEST_CHUNK; }

static void link_chunk(FreeChunk *chunk, size_t bytes) {
    MetaRef *list = free_list(bytes);
    *chunk = (FreeChunk){.next = *list, .bytes = (uint32_t)bytes};
    if (*list) ((FreeChunk *)meta_pointer(*list))->previous = meta_ref(chunk);
    *list = meta_ref(chunk);
    *start_bits(chunk) ^= start_bit(chunk);
}

static void unlink_chunk(FreeChunk *chunk) {
    FreeChunk *next = meta_pointer(chunk->next), *previous = meta_pointer(chunk->previous);
    *(previous ? &previous->next : free_list(chunk->bytes)) = chunk->next;
    if (next) next->previous = chunk->previous;
    *start_bits(chunk) ^= start_bit(chunk);
    *chunk = (FreeChunk){0};
}

static char *take_chunk(size_t bytes) {
    if (bytes >= PAGE_BYTES) return take_pages(bytes / PAGE_BYTES);
    char *chunk = meta_pointer(*free_list(bytes));
    if (chunk) {
        unlink_chunk((FreeChunk *)chunk);
    } else {
        chunk = TRY(take_chunk(2 * bytes));
        link_chunk((FreeChunk *)(chunk + bytes), bytes);
    }
    return chunk;
}

size_t metaspace_chunk_bytes(size_t bytes) {
    if (bytes > PAGE_BYTES) return align_up(bytes, PAGE_BYTES);
    size_t chunk = METASPACE_SMALLEST_CHUNK;
    while (chunk < bytes) chunk *= 2;
    return chunk;
}

void *metaspace_take(size_t bytes) {
    LOCK_SCOPE(&lock);
    void *chunk = take_chunk(bytes);
    if (!chunk) fatal("the method area is full");
    used_bytes += bytes;
    peak_bytes = MAX(peak_bytes, used_bytes);
    return chunk;
}

void metaspace_give_back(void *chunk, size_t bytes) {
    if (bytes < PAGE_BYTES) memset(chunk, 0, bytes);
    LOCK_SCOPE(&lock);
    used_bytes -= bytes;
    if (is_in_snapshot(chunk)) return;
    for (; bytes < PAGE_BYTES; bytes *= 2) {
        FreeChunk *buddy = meta_pointer(meta_ref(chunk) ^ bytes);
        if (!(*start_bits(buddy) & start_bit(buddy)) || buddy->bytes != bytes) {
            link_chunk(chunk, bytes);
            return;
        }
        unlink_chunk(buddy);
        chunk = meta_pointer(meta_ref(chunk) & ~bytes);
    }
    give_back_pages(chunk, bytes / PAGE_BYTES);
}

void metaspace_count_out(size_t bytes) {
    LOCK_SCOPE(&lock);
    used_bytes -= bytes;
}

void metaspace_count_in(size_t bytes) {
    LOCK_SCOPE(&lock);
    used_bytes += bytes;
}

void metaspace_reset_peak(void) {
    LOCK_SCOPE(&lock);
    peak_bytes = used_bytes;
}

size_t metaspace_used_bytes(void) { return LOAD_HINT(used_bytes); }
size_t metaspace_peak_bytes(void) { return LOAD_HINT(peak_bytes); }
size_t metaspace_committed_bytes(void) { return LOAD_HINT(committed_bytes); }
size_t metaspace_reserved_bytes(void) { return ranges_bytes(&reservation.pieces); }
size_t metaspace_full_bytes(void) { return metaspace_reserved_bytes() / 8 * 7; }
