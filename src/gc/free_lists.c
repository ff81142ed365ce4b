#include "gc/free_lists.h"

#include "base/lock.h"
#include "gc/slots.h"
#include "heap/bitmap.h"

#define SMALLEST_HOLE_BYTES 64
#define WORTH_WAITING_BYTES 512 /* Such a hole is kept for smaller objects, unless many in a row have been too big. */
#define SWEEP_AHEAD_BYTES 2048
#define HOLES_AHEAD 6
#define FETCHED_BYTES 192
#define MOST_MISSES 8
#define MOST_SKIPS 16

/* It covers no more than a dead object's header, as heap/field_log.h requires. */
typedef struct {
    Ref next;
    uint16_t units; /* Of the object alignment. */
    uint16_t ahead; /* The distance in those to a hole further on, for fetching it into the cache in time. */
} Hole;

static size_t hole_bytes(const Hole *hole) { return (size_t)hole->units << REF_SHIFT; }

static FreeListsLock lock;     /* Guards all of these. */
static VECTOR(RegionId) queue; /* From `front` on. A region whose holes have been dropped is passed over. */
static uint32_t front;
static size_t total_bytes;

static Hole *first_hole(const Region *region) { return (Hole *)ref_decode(region->holes); }

static void enqueue(RegionId id) {
    if (regions[id].is_queued) return;
    regions[id].is_queued = true;
    if (front > queue.count / 2) {
        for (uint32_t i = front; i < queue.count; i++) queue.items[i - front] = queue.items[i];
        queue.count -= front;
        front = 0;
    }
    VECTOR_PUSH(&queue, id);
}

typedef struct {
    Hole *latest[HOLES_AHEAD];
    uint32_t count;
} Chain;

static void chain(Region *region, Chain *made, char *start, const char *end) {
    if (end - start < SMALLEST_HOLE_BYTES) return;
    Hole *hole = (Hole *)start;
    *hole = (Hole){.units = (uint16_t)((end - start) >> REF_SHIFT)};
    *(made->count ? &made->latest[(made->count - 1) % HOLES_AHEAD]->next : &region->holes) =
        ref_encode((Object *)start);
    Hole **earlier = &made->latest[made->count++ % HOLES_AHEAD];
    if (*earlier) (*earlier)->ahead = (uint16_t)((start - (char *)*earlier) >> REF_SHIFT);
    *earlier = hole;
    region->hole_bytes += (uint32_t)(end - start);
}

void free_lists_sweep(RegionId id) {
    Region *region = &regions[id];
    if (region->live == region->top && (region_traits[id] & REGION_MARKING)) return;
    Chain made = {0};
    char *gap = region_start(id);
    const Object *object;
    for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));) {
        chain(region, &made, gap, (char *)object);
        __builtin_prefetch((char *)object + SWEEP_AHEAD_BYTES);
        gap = (char *)object + object_bytes(object);
    }
    chain(region, &made, gap, region_start(id) + region->top);
    if (!region->holes) return;
    LOCK_SCOPE(&lock);
    enqueue(id);
    STORE_ORDERED_BY(lock, total_bytes, total_bytes + region->hole_bytes);
}

static void unlist(Region *region) {
    region->holes = region->hole_bytes = 0;
    region->is_queued = false;
}

void free_lists_drop(RegionId id) {
    if (!regions[id].holes) return;
    LOCK_SCOPE(&lock);
    STORE_ORDERED_BY(lock, total_bytes, total_bytes - regions[id].hole_bytes);
    unlist(&regions[id]);
}

void free_lists_clear(void) {
    LOCK_SCOPE(&lock);
    for (uint32_t i = front; i < queue.count; i++) unlist(&regions[queue.items[i]]);
    VECTOR_FREE(&queue);
    front = 0;
    STORE_ORDERED_BY(lock, total_bytes, 0);
}

size_t free_lists_bytes(void) { return LOAD_RECHECKED_BY(lock, total_bytes); }

/* Its bytes are out of the total for as long as a worker has it. */
static bool take_region(HoleCursor *cursor) {
    cursor->region = 0;
    TRY(free_lists_bytes());
    LOCK_SCOPE(&lock);
    while (front < queue.count && !regions[queue.items[front]].is_queued) front++;
    TRY(front < queue.count);
    cursor->region = queue.items[front++];
    regions[cursor->region].is_queued = false;
    STORE_ORDERED_BY(lock, total_bytes, total_bytes - regions[cursor->region].hole_bytes);
    return true;
}

char *free_lists_take(HoleCursor *cursor, size_t *bytes) {
    for (int skips = 0; skips < MOST_SKIPS; skips++) {
        if (!regions[cursor->region].holes) TRY(take_region(cursor));
        Region *region = &regions[cursor->region];
        Hole *hole = first_hole(region);
        bool fits = hole_bytes(hole) >= *bytes;
        if (!fits && hole_bytes(hole) >= WORTH_WAITING_BYTES && ++cursor->misses < MOST_MISSES) return NULL;
        region->holes = hole->next;
        region->hole_bytes -= (uint32_t)hole_bytes(hole);
        const char *later = (char *)hole + ((size_t)hole->ahead << REF_SHIFT);
        for (size_t line = 0; line < FETCHED_BYTES; line += 64) __builtin_prefetch(later + line, 1);
        if (!fits) continue;
        cursor->misses = 0;
        *bytes = hole_bytes(hole);
        return (char *)hole;
    }
    return NULL;
}

void free_lists_put_back(HoleCursor *cursor, char *start, size_t bytes) {
    if (bytes < SMALLEST_HOLE_BYTES) return;
    Region *region = &regions[cursor->region];
    *(Hole *)start = (Hole){region->holes, .units = (uint16_t)(bytes >> REF_SHIFT)};
    region->holes = ref_encode((Object *)start);
    region->hole_bytes += (uint32_t)bytes;
}

void free_lists_leave(HoleCursor *cursor) {
    RegionId id = cursor->region;
    *cursor = (HoleCursor){0};
    if (!regions[id].holes) return;
    LOCK_SCOPE(&lock);
    enqueue(id);
    STORE_ORDERED_BY(lock, total_bytes, total_bytes + regions[id].hole_bytes);
}
