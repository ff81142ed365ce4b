/* The strongly reachable heap, divided among places. At a safepoint.
 *
 * - A place is a path of links from a root, such as `static Shop.users -> User.cart`. All objects with that path share
 *   it, so equal paths add up. A link that repeats, as along a list, leads back to the place that it made first.
 * - Each object is in one place: that of its shortest path, where statics come before threads, and those before locals.
 * - Nothing is collected or moved, and an object costs one bit. While the graph is open, it has HEADER_FORWARDED set
 *   and its place instead of its hash. Closing puts both back. */
#pragma once

#include "base/vector.h"
#include "heap/bitmap.h"
#include "inspect/explain/links.h"

typedef uint32_t PlaceId; /* Higher than its parent's. */
#define ROOT_PLACE 0
#define NO_PLACE UINT32_MAX
#define PLACE_IS_TEXT 0x80000000u /* Beside the place of a String's array. */

typedef struct {
    Link *link;
    PlaceId parent;
    PlaceId named; /* The nearest at or above it whose link is the application's; else ROOT_PLACE. */
    uint8_t depth;
    bool is_queued;
    PlaceId next_queued;
    Ref pending;       /* The objects that are yet to be scanned, chained through their hashes. */
    Ref source, first; /* Both ends of the first reference that led here. */
    Ref loader;        /* If that began at a ClassLoader, or at its class or instance: that loader. */
    uint32_t entries;  /* How many references led here. */
    uint32_t objects, loader_count;
    size_t bytes, native_bytes, class_bytes; /* The first includes the others. The last is of the method area. */
    size_t total_bytes;                      /* With the places below. */
} Place;

/* A lifetime that can end, and is reachable. */
typedef struct {
    const Lifetime *lifetime;
    const Object *pin; /* The first of its instances, Class objects or loader to be found; NULL for a running method. */
    PlaceId pin_place, classes_place;
} GraphLifetime;

typedef struct {
    Ref object;
    uint32_t hash;
} SavedHash;

typedef struct {
    Links links;
    Place *places;
    uint32_t place_count, most_places;
    size_t reachable_bytes, object_count;
    bool lacks_places; /* A field of the application got none. */
    bool lacks_hashes; /* Some objects kept their hashes. They are counted, but heap_graph_place_of finds no place. */

    uint64_t *scanned; /* A bitmap. */
    SavedHash *hashes;
    size_t hash_count, most_hashes;
    Table children;  /* From a place and a link to a place. */
    Table lifetimes; /* To a GraphLifetime. */
    VECTOR(GraphLifetime *) unfinished_lifetimes;
    PlaceId queue_head, queue_tail, thread_tables, thread_list;
    int nesting;
    const Class *direct_buffer, *arena_block;
} HeapGraph;

/* Takes about `budget` bytes at most, and leaves a part of that for its readers. False if it has no addresses. */
bool heap_graph_open(HeapGraph *graph, size_t budget);
void heap_graph_close(HeapGraph *graph);

static inline PlaceId heap_graph_place_of(const Object *object) {
    return object->header & HEADER_FORWARDED ? object->hash & ~PLACE_IS_TEXT : NO_PLACE;
}

/* The number of links from `named` down to the place. */
static inline int heap_graph_distance(const HeapGraph *graph, const Place *place) {
    return place->depth - graph->places[place->named].depth;
}

/* The native memory that the object owns: it is a direct buffer, or stands for a block of an arena. */
size_t heap_graph_native_bytes(const HeapGraph *graph, const Object *object);

/* The ClassLoader that the object is, or that has defined its class or the class that it mirrors. NULL if that is the
 * boot loader. */
const Object *loader_behind(const Object *object);
/* The JDK's loaders, and that of a program run from its source file, whose statics should count even at exit. */
bool lifetime_is_lasting(const Lifetime *lifetime);

/* The lifetime that a mirror or a ClassLoader stands for, or NULL. */
static inline const Lifetime *represented_lifetime(const Object *object) {
    Shape shape = object_class(object)->shape;
    if (shape == SHAPE_MIRROR) return mirror_class(object) ? mirror_class(object)->lifetime : NULL;
    if (shape != SHAPE_LOADER) return NULL;
    const Loader *loader = meta_pointer(FIELD(object, MetaRef, offsets.ClassLoader_vm_loader));
    return loader ? loader->lifetime : NULL;
}

static inline BitmapWalk heap_graph_walk(const HeapGraph *graph) {
    return (BitmapWalk){graph->scanned, region_first_card(heap.first) - 1, region_first_card(heap.end), 0};
}

/* Each object that has a place, by address. */
#define HEAP_GRAPH_FOR_EACH(graph, object)                                        \
    for (BitmapWalk walk_ = heap_graph_walk(graph); walk_.card < walk_.end_card;) \
        for (Object * object; (object = bitmap_next(&walk_));)                    \
            if (object->header & HEADER_FORWARDED)
