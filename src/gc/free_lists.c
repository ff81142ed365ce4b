#include "gc/free_lists.h"

#include "base/lock.h"
#include "gc/slots.h"
#include "heap/bitmap.h"

#define SMALLEST_HOLE_BYTES 32

typedef struct {
    Ref next;
    uint32_t bytes;
} Hole;

static FreeListsLock lock;    /* Guards all of these. */
static Ref lists[32];         /* List N has the holes of 2^N bytes and up. */
static uint32_t filled_lists; /* A bit for each. */
static size_t total_bytes;

static int top_bit(size_t bits) { return 63 - __builtin_clzll(bits); }

void free_lists_add(char *start, size_t bytes) {
    if (bytes < SMALLEST_HOLE_BYTES) return;
    int list = top_bit(bytes);
    LOCK_SCOPE(&lock);
    *(Hole *)start = (Hole){lists[list], (uint32_t)bytes};
    lists[list] = ref_encode((Object *)start);
    STORE_RELAXED(filled_lists, filled_lists | 1u << list);
    STORE_RELAXED(total_bytes, total_bytes + bytes);
}

char *free_lists_take(size_t *bytes) {
    if (!LOAD_RELAXED(filled_lists)) return NULL;
    LOCK_SCOPE(&lock);
    int list = top_bit(TRY(filled_lists));
    Hole *hole = (Hole *)ref_decode(lists[list]);
    if (hole->bytes < *bytes) return NULL;
    lists[list] = hole->next;
    __builtin_prefetch(ref_decode(hole->next), 1);
    if (!hole->next) STORE_RELAXED(filled_lists, filled_lists & ~(1u << list));
    STORE_RELAXED(total_bytes, total_bytes - hole->bytes);
    *bytes = hole->bytes;
    return (char *)hole;
}

void free_lists_sweep(RegionId id) {
    char *gap = region_start(id);
    if (regions[id].live == regions[id].top) return;
    const Object *object;
    for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));) {
        free_lists_add(gap, (size_t)((char *)object - gap));
        gap = (char *)object + object_bytes(object);
    }
    free_lists_add(gap, (size_t)(region_start(id) + regions[id].top - gap));
}

void free_lists_clear(void) {
    LOCK_SCOPE(&lock);
    for (size_t list = 0; list < COUNT_OF(lists); list++) lists[list] = 0;
    STORE_RELAXED(filled_lists, 0);
    STORE_RELAXED(total_bytes, 0);
}

size_t free_lists_bytes(void) { return LOAD_RELAXED(total_bytes); }
