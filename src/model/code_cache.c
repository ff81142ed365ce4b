/* A block is a run of granules. It starts with the end of its first granule holding the owner, so that the code itself
 * is aligned. A byte for each granule tells how far back towards the block's start to go. */
#include "model/code_cache.h"

#include "base/reservation.h"

#include <string.h>

#define GRANULE 16
#define HEADER_BYTES GRANULE
#define FIRST_BYTES (32 * KB) /* Committed at launch, since the stubs come later and cannot be refused. */

typedef struct {
    uint32_t first, count; /* Granules. */
} Span;

static struct {
    CodeCacheLock lock; /* Guards `free`, `top` and the counts. */
    Reservation code_pages, step_pages;
    uint8_t *base, *steps_back;
    size_t bytes, used, peak;
    uint32_t top;
    VECTOR(Span) free; /* By address, never adjacent. */
    VECTOR(CodeRange) stubs;
} cache = {.code_pages = {.area = AREA_CODE, .is_executable = true}, .step_pages = {.area = AREA_CODE}};

const void *code_lazy_deoptimization_pc;

static bool commit(size_t granules) {
    return reservation_commit(&cache.step_pages, cache.steps_back + granules) &&
           reservation_commit(&cache.code_pages, cache.base + granules * GRANULE);
}

bool code_cache_initialize(size_t bytes) {
    bytes = align_up(MIN(bytes, 2 * GB - OS_PAGE_BYTES), OS_PAGE_BYTES);
    cache.base = TRY(reservation_add(&cache.code_pages, 0, bytes));
    cache.steps_back = TRY(reservation_add(&cache.step_pages, 0, bytes / GRANULE));
    cache.bytes = bytes;
    cache.top = (CODE_ALIGNMENT - HEADER_BYTES) / GRANULE;
    return commit(MIN(bytes, FIRST_BYTES) / GRANULE);
}

/* One byte more, so that a return address at the very end still lies in the block. */
static uint32_t granules_for(size_t bytes) {
    return (uint32_t)(align_up(HEADER_BYTES + bytes + 1, CODE_ALIGNMENT) / GRANULE);
}

static void remove_free_span(uint32_t i) {
    Span *spans = cache.free.items;
    memmove(&spans[i], &spans[i + 1], (--cache.free.count - i) * sizeof(Span));
}

static bool take_granules(uint32_t count, uint32_t *first) {
    for (uint32_t i = 0; i < cache.free.count; i++) {
        Span *span = &cache.free.items[i];
        if (span->count < count) continue;
        *first = span->first;
        span->first += count;
        span->count -= count;
        if (!span->count) remove_free_span(i);
        return true;
    }
    if ((size_t)cache.top + count > cache.bytes / GRANULE || !commit(cache.top + count)) return false;
    *first = cache.top;
    STORE_ORDERED_BY(arch_code_written, cache.top, cache.top + count);
    return true;
}

uint8_t *code_cache_allocate(Code *owner, size_t bytes) {
    LOCK_SCOPE(&cache.lock);
    uint32_t count = granules_for(bytes), first;
    if (!take_granules(count, &first)) return NULL;
    for (uint32_t i = 0; i < count; i++) cache.steps_back[first + i] = (uint8_t)MIN(i, UINT8_MAX);
    cache.used += (size_t)count * GRANULE;
    cache.peak = MAX(cache.peak, cache.used);
    uint8_t *block = cache.base + (size_t)first * GRANULE;
    if (!owner) VECTOR_PUSH(&cache.stubs, ((CodeRange){block + HEADER_BYTES, bytes}));
    *(Code **)block = owner;
    return block + HEADER_BYTES;
}

static void discard_whole_pages(Span span) {
    size_t from = align_up((size_t)span.first * GRANULE, OS_PAGE_BYTES);
    size_t to = os_page_start((size_t)(span.first + span.count) * GRANULE);
    /* A hole would split a huge page for good. */
    bool is_in_huge_page = (uintptr_t)cache.base + from < cache.code_pages.huge_end;
    if (to >= from + (is_in_huge_page ? OS_HUGE_PAGE_BYTES / 2 : 64 * KB)) os_discard(cache.base + from, to - from);
}

void code_cache_free(uint8_t *start, size_t bytes) {
    LOCK_SCOPE(&cache.lock);
    Span span = {(uint32_t)((size_t)(start - HEADER_BYTES - cache.base) / GRANULE), granules_for(bytes)};
    *(Code **)(start - HEADER_BYTES) = NULL;
    cache.used -= (size_t)span.count * GRANULE;
    uint32_t i = 0;
    for (uint32_t high = cache.free.count; i < high;) {
        uint32_t middle = (i + high) / 2;
        if (cache.free.items[middle].first < span.first)
            i = middle + 1;
        else
            high = middle;
    }
    if (i < cache.free.count && cache.free.items[i].first == span.first + span.count) {
        span.count += cache.free.items[i].count;
        remove_free_span(i);
    }
    if (i > 0 && cache.free.items[i - 1].first + cache.free.items[i - 1].count == span.first) {
        cache.free.items[--i].count += span.count;
    } else {
        VECTOR_PUSH(&cache.free, span);
        memmove(&cache.free.items[i + 1], &cache.free.items[i], (cache.free.count - 1 - i) * sizeof(Span));
        cache.free.items[i] = span;
    }
    discard_whole_pages(cache.free.items[i]);
}

void code_cache_use_huge_pages(void) {
    LOCK_SCOPE(&cache.lock);
    reservation_use_huge_pages(&cache.code_pages);
}

size_t code_cache_used_bytes(void) { return LOAD_HINT(cache.used); }
size_t code_cache_peak_bytes(void) { return LOAD_HINT(cache.peak); }
size_t code_cache_committed_bytes(void) { return align_up((size_t)LOAD_HINT(cache.top) * GRANULE, OS_PAGE_BYTES); }

void code_cache_reset_peak(void) {
    LOCK_SCOPE(&cache.lock);
    cache.peak = cache.used;
}

const uint8_t *code_cache_start(void) { return cache.base; }
bool code_cache_contains(const void *pc) { return (uintptr_t)pc - (uintptr_t)cache.base < cache.bytes; }

Code *code_find(const void *pc) {
    if (!code_cache_contains(pc)) return NULL;
    size_t granule = (size_t)((const uint8_t *)pc - cache.base) / GRANULE;
    if (granule >= LOAD_ORDERED_BY(arch_code_written, cache.top)) return NULL;
    while (cache.steps_back[granule]) granule -= cache.steps_back[granule];
    return *(Code **)(cache.base + granule * GRANULE);
}

CodeRange code_cache_stub(uint32_t index) {
    LOCK_SCOPE(&cache.lock);
    return index < cache.stubs.count ? cache.stubs.items[index] : (CodeRange){0};
}
