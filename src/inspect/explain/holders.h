/* Answers "which field of my code?". The places of the heap graph are gathered into holders, which do not overlap. */
#pragma once

#include "inspect/explain/heap_graph.h"

#define MOST_LISTED 16
#define UNLISTED MOST_LISTED
#define MOST_SHARERS 3

/* A way from an object of `from` to one of `to` that is not the shortest. Its first link is the application's. */
typedef struct {
    PlaceId from, to;
    const Link *links[4];
    uint32_t length, instances;
} Detour;

/* Another field that leads to the same objects. Its path goes to `from`, and then over `link` if there is one. */
typedef struct {
    const Link *name;
    PlaceId from;
    const Link *link;
    size_t bytes;
} Sharer;

typedef struct {
    const Link *name;
    PlaceId pile;       /* The largest of its piles: see holders.c. */
    uint32_t instances; /* In how many objects the field leads to that pile. */
    const Detour *way;  /* If the name is not on the pile's own path; else NULL. */
    size_t bytes, native_bytes, class_bytes, objects;
    ptrdiff_t gained_bytes;
    uint32_t rank; /* Its index among the listed ones, or UNLISTED. */
} Holder;

/* What is known of each place. */
typedef struct {
    Holder *holder; /* NULL for a few bytes. */
    PlaceId pile, heaviest_child;
    uint32_t spread, fan_out;
    size_t pile_bytes;
    ptrdiff_t gained_bytes;
} Holding;

typedef struct {
    HeapGraph *graph;
    Arena arena;
    Holding *holdings; /* By place. */
    Table by_name;
    Holder *listed[MOST_LISTED]; /* The largest in order, then others that have gained. */
    uint32_t listed_count, largest_count;
    Sharer sharers[MOST_LISTED][MOST_SHARERS];
} Holders;

/* Call growth_compare between the first two, if at all. */
void holders_begin(Holders *holders, HeapGraph *graph);
void holders_choose(Holders *holders);
void holders_free(Holders *holders);

static inline uint32_t holders_rank_of(const Holders *holders, PlaceId place) {
    const Holder *holder = place == NO_PLACE ? NULL : holders->holdings[place].holder;
    return holder ? holder->rank : UNLISTED;
}

/* Whether a gain is more than the comings and goings of a healthy program's small tables. */
static inline bool is_growth(ptrdiff_t bytes) { return bytes >= (ptrdiff_t)(32 * KB); }

/* detours.c. For each pile, the way from a field of the application that is nearer than any on its path, or NULL. */
void detours_find(Holders *holders, const PlaceId *piles, uint32_t count, const Detour **ways);

/* sharing.c. It is the last reader of the objects' places, which it overwrites. */
void sharers_find(Holders *holders);

/* growth.c. Sets what each place has gained since the last call, and returns the seconds since then: 0 at the first. */
double growth_compare(Holders *holders, double seconds, ptrdiff_t *gained_bytes);
