/* The shortest path to an executor's queue starts at one of its threads, and that to a database at a static of its
 * driver. The application holds them too, by a longer path. So from each field of the application, this looks a few
 * references ahead for an object on a pile's path. */
#include "inspect/explain/holders.h"

#define MOST_LINKS_ABOVE 12 /* How far up from the pile a way may join its path. */
#define MOST_INSTANCES 8    /* A field with more is one of the pile's own elements, which points back. */
#define MOST_REFERENCES 6   /* Of a way, with those inside collections. */
#define MOST_VISITS 1000    /* From one object. */
#define LONGEST_ARRAY 64

/* Where the references in one field of the application lead. */
typedef struct {
    uint32_t count;
    struct {
        PlaceId from;
        Ref target;
    } ends[MOST_INSTANCES];
} Starts;

typedef struct {
    Holders *holders;
    Table junctions; /* From an object on a pile's path to the shortest Detour so far. */
    Table starts;    /* By link. */
    Detour way;      /* The one that is being tried. */
    uint32_t references, visits;
} Search;

static void note_start(void *context, Object *target, Link *link) {
    Search *s = context;
    if (!link_is_applications_field(link)) return;
    Starts *starts = table_get(&s->starts, link);
    if (!starts) {
        starts = ARENA_NEW(&s->holders->arena, Starts);
        table_put(&s->starts, link, starts);
    }
    if (starts->count < MOST_INSTANCES) {
        starts->ends[starts->count].from = s->way.from;
        starts->ends[starts->count].target = ref_encode(target);
    }
    starts->count += starts->count <= MOST_INSTANCES;
}

/* From a class, a loader or a thread, nearly everything is close. */
static bool leads_on(const Object *object) {
    const Class *type = object_class(object);
    if (type->shape == SHAPE_REF_ARRAY) return array_length(object) <= LONGEST_ARRAY;
    return type->shape == SHAPE_PLAIN && !class_is_subtype(type, known.Thread);
}

static void look_ahead(void *context, Object *object, Link *link) {
    Search *s = context;
    Detour *way = &s->way;
    if (link && way->length && (link->is_applications || way->length == COUNT_OF(way->links))) return;
    if (s->visits++ >= MOST_VISITS) return;
    if (link) way->links[way->length++] = link;
    Detour *best = table_get(&s->junctions, object);
    if (best && (!best->length || way->length < best->length ||
                 (way->length == best->length && way->instances < best->instances))) {
        *best = *way;
        best->to = heap_graph_place_of(object);
    }
    if (!best && s->references < MOST_REFERENCES && leads_on(object)) {
        s->references++;
        links_visit(&s->holders->graph->links, object, look_ahead, s);
        s->references--;
    }
    if (link) way->length--;
}

static void find_ways(Search *s) {
    HeapGraph *g = s->holders->graph;
    HEAP_GRAPH_FOR_EACH(g, object) {
        if (object_class(object)->shape >= SHAPE_REF_ARRAY) continue;
        s->way.from = heap_graph_place_of(object);
        links_visit(&g->links, object, note_start, s);
    }
    TABLE_FOR_EACH(&s->starts, entry) {
        const Starts *starts = entry->value;
        for (uint32_t i = 0; i < starts->count && starts->count <= MOST_INSTANCES; i++) {
            s->way = (Detour){.from = starts->ends[i].from, .instances = starts->count};
            s->visits = 0;
            look_ahead(s, ref_decode(starts->ends[i].target), (Link *)entry->key);
        }
    }
    table_free(&s->starts);
}

/* Lists the objects that the whole pile hangs on, nearest first. Above a class loader, a path says little. */
static uint32_t list_path(const HeapGraph *g, PlaceId id, const Object **objects) {
    uint32_t count = 0;
    for (int i = 0; id != ROOT_PLACE && i < MOST_LINKS_ABOVE; i++, id = g->places[id].parent) {
        const Place *place = &g->places[id];
        if (link_is_applications_field(place->link) || place->link->kind == LINK_CLASSES) break;
        if (place->entries != 1 || !place->first) continue;
        const Object *source = place->link->kind == LINK_FIELD ? ref_decode(place->source) : NULL;
        if (source && object_class(source)->shape == SHAPE_LOADER) break;
        if (heap_graph_place_of(ref_decode(place->first)) == id) objects[count++] = ref_decode(place->first);
        if (source && heap_graph_place_of(source) == place->parent) objects[count++] = source;
    }
    return count;
}

/* The way with the fewest links from its field to the pile, if that is fewer than the pile's own path has. */
static const Detour *best_way(const Search *s, PlaceId pile) {
    const HeapGraph *g = s->holders->graph;
    const Place *place = &g->places[pile];
    uint32_t fewest =
        link_is_applications_field(g->places[place->named].link) ? (uint32_t)heap_graph_distance(g, place) : UINT32_MAX;
    const Object *objects[2 * MOST_LINKS_ABOVE];
    const Detour *best = NULL;
    for (uint32_t i = 0, count = list_path(g, pile, objects); i < count; i++) {
        const Detour *way = table_get(&s->junctions, objects[i]);
        uint32_t links = way->length - 1 + place->depth - g->places[way->to].depth;
        if (!way->length || links >= fewest) continue;
        best = way;
        fewest = links;
    }
    return best;
}

void detours_find(Holders *h, const PlaceId *piles, uint32_t count, const Detour **ways) {
    Search s = {.holders = h};
    const Object *objects[2 * MOST_LINKS_ABOVE];
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0, length = list_path(h->graph, piles[i], objects); j < length; j++)
            if (!table_get(&s.junctions, objects[j])) table_put(&s.junctions, objects[j], ARENA_NEW(&h->arena, Detour));
    if (s.junctions.count) find_ways(&s);
    for (uint32_t i = 0; i < count; i++) ways[i] = best_way(&s, piles[i]);
    table_free(&s.junctions);
}
