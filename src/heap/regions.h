/* The heap: one reserved range of equal regions, each free or part of a generation.
 *
 * - Budgets count bytes, not regions. The range is several times the largest heap, since addresses cost nothing.
 * - A small object lies within one region. A large one, which G1 calls humongous, has a run of regions to itself.
 * - Regions are numbered from the heap's base, so a reference gives its region by one shift, and null's has no traits.
 * - Regions and cards grow with the object alignment, so their numbers and tables are the same for every heap. */
#pragma once

#include "base/events.h"
#include "base/vector.h"
#include "heap/barrier.h"

#define REGION_REF_SHIFT 15 /* A region usually has 256 KB. */
#define REGION_SHIFT (REGION_REF_SHIFT + REF_SHIFT)
#define REGION_BYTES ((size_t)1 << REGION_SHIFT)
#define LARGE_OBJECT_BYTES (REGION_BYTES / 2) /* Anything bigger is large (humongous). */
#define REGION_COUNT ((size_t)1 << (32 - REGION_REF_SHIFT))
#define REGION_CARDS ((size_t)1 << (REGION_REF_SHIFT - CARD_REF_SHIFT))

typedef uint32_t RegionId; /* 0 is none. */

/* A free region has no traits. */
enum {
    REGION_YOUNG = 1,
    REGION_OLD = 2,
    REGION_LARGE = 4,
    REGION_TRACKED = 8,    /* It is old, and has a remembered set: see gc/remember.h. */
    REGION_COLLECTED = 16, /* The pause that is under way moves its objects, or may free it. */
    REGION_FIXED = 32,     /* Collected, but large or pinned: what lives stays in place. */
    REGION_MARKING = 64,   /* The marking that is under way decides which of its objects live. */
};

typedef struct {
    Ref first, end;
} RefRange;

/* What the reference-counting collector knows of an old region: see gc/counting/. */
typedef struct {
    uint32_t top;           /* The objects below it have been counted, but for those in `filled_holes`. */
    uint32_t dead_bytes;    /* Below that. */
    uint32_t offered_bytes; /* Those that were dead already when its holes were last listed. */
    bool is_armed;          /* Its part of armed_slots may have bits set. */
    VECTOR(RefRange) filled_holes;
} CountedSpace;

typedef struct {
    uint32_t top;  /* The bytes in use from its start. */
    uint32_t live; /* What the latest marking found. */
    RegionId head; /* Of a large object's run. */
    uint32_t pins;
    bool is_zero;                /* Above `top`, or all of it if it is free. A free one that is zero is not resident. */
    bool needs_remembering;      /* Its slots have yet to be added to the remembered sets. */
    bool has_stayers;            /* During an evacuation: some of its objects stay in place. */
    uint8_t age;                 /* Of a tracked large object: the collections that it has survived as such. */
    VECTOR(uint32_t) remembered; /* Its remembered set of cards, if it is tracked. */
    bool is_promotion_target;    /* A PLAB is refilled from it: see gc/promote.h. */
    bool is_queued;              /* See gc/free_lists.h, for these three. */
    Ref holes;
    uint32_t hole_bytes;
    CountedSpace counted;
} Region;

typedef struct {
    RegionId first, end; /* All that have ever been used. */
    RegionId limit;
    size_t capacity; /* What all pools together may hold. */
    size_t used[POOL_COUNT], budget[POOL_COUNT];
    size_t pretenured_bytes; /* All that has ever been allocated old. */
    size_t resident_regions; /* Used or free. */
    bool has_final_marks;    /* From the end of a concurrent marking to the end of its cycle. */
    /* A bit for each reference, so a word for each card. See heap/bitmap.h. */
    uint64_t *starts;   /* Of the small old objects. Only these are ever walked, so a dead one needs no filler. */
    uint64_t *marks;    /* Clear between markings. */
    uint64_t *recorded; /* Of some objects that the SATB barrier has seen. Clear between markings. */
    uint8_t *counts;    /* If barrier_logs_fields. See gc/counting/counts.h. */
    Ref *destinations;  /* One for each card. See gc/compact.c. */
} Heap;

/* The regions from `first` up to `end`. */
typedef union {
    struct {
        RegionId first, end;
    };
    uint64_t bits; /* For changing both at once. */
} Stretch;

extern Heap heap;
extern Region regions[REGION_COUNT];
extern uint8_t region_traits[REGION_COUNT];

/* The bytes from the heap's base, for a table that has an entry for each slot. */
static inline size_t heap_offset(const void *address) { return (uintptr_t)address - ref_encoding.base; }
static inline bool heap_contains(const void *address) {
    return (heap_offset(address) >> REGION_SHIFT) - heap.first < heap.limit - heap.first;
}
static inline RegionId region_of(Ref ref) { return ref >> REGION_REF_SHIFT; }
static inline RegionId region_at(const void *address) { return region_of(ref_encode(address)); } /* In the heap. */
/* It needs no order: the region had its traits before the reference was published, and the load depends on that. */
static inline unsigned traits_of(Ref ref) { return LOAD_PUBLISHED_BY(heap_store, region_traits[region_of(ref)]); }
static inline char *region_start(RegionId id) { return (char *)(ref_encoding.base + ((uintptr_t)id << REGION_SHIFT)); }
static inline Object *region_object(RegionId id) { return (Object *)region_start(id); }
static inline size_t region_first_card(RegionId id) { return (size_t)id * REGION_CARDS; }
static inline size_t regions_for(size_t bytes) { return align_up(bytes, REGION_BYTES) >> REGION_SHIFT; }
static inline bool region_is_run_head(RegionId id) {
    return (region_traits[id] & REGION_LARGE) && regions[id].head == id;
}
static inline size_t heap_used_bytes(void) {
    return LOAD_HINT(heap.used[POOL_EDEN]) + LOAD_HINT(heap.used[POOL_SURVIVOR]) + LOAD_HINT(heap.used[POOL_OLD]);
}

/* Adds `least` to `most` bytes to what a pool has used, as far as `limit` allows, and returns how many; 0 if there is
 * no room. Thread-safe. */
static inline size_t pool_charge(Pool pool, size_t least, size_t most, size_t limit) {
    for (;;) {
        size_t used = LOAD_GUESS(heap.used[pool]);
        if (used + least > limit) return 0;
        size_t bytes = MIN(most, (limit - used) & ~(OBJECT_ALIGNMENT - 1));
        if (COMPARE_AND_SET(heap.used[pool], used, used + bytes)) return bytes;
    }
}
static inline void pool_refund(Pool pool, size_t bytes) {
    if (bytes) __atomic_sub_fetch(&heap.used[pool], bytes, RELAXED_COUNT);
}

static inline bool heap_is_in_cycle(void) { return barrier_is_marking() || heap.has_final_marks; }

/* The first region from `id` on that has one of the traits, or heap.end. It passes others eight at a time. */
static inline RegionId region_next_with(RegionId id, unsigned traits) {
    for (uint64_t eight; id + sizeof eight <= heap.end; id += sizeof eight) {
        __builtin_memcpy(&eight, &region_traits[id], sizeof eight);
        eight &= traits * (UINT64_MAX / UINT8_MAX);
        if (eight) return id + (RegionId)__builtin_ctzll(eight) / 8;
    }
    while (id < heap.end && !(region_traits[id] & traits)) id++;
    return id;
}

#define FOR_EACH_REGION(id, traits) \
    for (RegionId id = region_next_with(heap.first, traits); id < heap.end; id = region_next_with(id + 1, traits))
/* The next region may be joining another run. That needs no order, since the `head` of a free region is 0. */
#define FOR_EACH_IN_RUN(id, first) \
    for (RegionId id = first;      \
         id < heap.limit && (LOAD_WHOLE(region_traits[id]) & REGION_LARGE) && regions[id].head == (first); id++)

bool regions_reserve(size_t max_bytes);
/* A side table with `bytes` for each card of the heap, to be indexed by card. It grows with the heap.
 * NULL if there is no room. */
void *regions_map_table(size_t bytes);
void regions_clear_table(void *table, size_t bytes); /* And gives its pages back. */
void regions_clear_counting(void);                   /* The same for heap.counts and armed_slots. */

/* These are thread-safe, and leave heap.used to the caller. The first two return 0 if the range has no room, or
 * the kernel or the ledger refuses the memory. */
RegionId region_take(unsigned traits);
RegionId region_take_run(size_t bytes, unsigned traits);
/* Adjacent young regions, so that many allocations cost one lock. There are up to `most`, and fewer than `least` only
 * if the heap has no more room. */
Stretch regions_take_young(size_t least, size_t most);
void region_make_large(RegionId first, size_t bytes); /* Of such regions, which are still empty. It takes no lock. */
void regions_free(const RegionId *ids, size_t count); /* region_free for each, at the price of one lock. */
void region_free(RegionId id);                        /* The whole run, given its head. */
/* At a safepoint: the free region `to` takes the place and the contents of `from`, which becomes free. */
void region_move(RegionId to, RegionId from);

size_t regions_reserved_bytes(void);
size_t regions_run_bytes(RegionId head);
void region_clean_cards(RegionId id);
void region_clear_starts(RegionId id);
void region_untrack(RegionId id);

/* Gives free regions back to the kernel until `bytes` are resident, or none is left. */
void regions_trim(size_t bytes);
void regions_trim_all(void); /* Those that were touched at start-up too. */
/* The ledger counts regions as promised until this finds them touched. */
void regions_find_touched(void);
/* The first touch of a huge page can take milliseconds, so another thread does it before a pause needs the memory.
 * At a safepoint, the first function says how much should be resident besides the regions in use. It returns that sum.
 */
size_t regions_want_ready(size_t bytes);
bool regions_need_readying(void);
void regions_make_one_ready(void);        /* In a safe region. */
bool regions_readying_lags(void);         /* It is slow, and the next pause may not find what it needs. */
#define SMALL_PAGES_BYTES (8 * MB)        /* Past these, a huge page's waste is small beside its speed. */
void regions_start_with_huge_pages(void); /* For a program that will use more than those. */
/* The kernel may fill the holes of a heap in huge pages. This forbids that while they would not fit in `room`. */
void regions_fit_huge_pages(size_t room);
size_t regions_budget_bytes(void);
/* Gives back the unused ends of regions, if they have come to matter. At a safepoint, with none being allocated from.
 */
void regions_trim_ends(void);
bool regions_touch(size_t bytes); /* Makes that much resident, for good. False if the kernel refuses. */
