/* The shortest path to an executor's queue starts at one of its threads, and that to a database at a static of its
 * driver. The application holds them too, by a longer path. This looks for references from the application's fields to
 * the objects on a pile's path. */
#include "inspect/explain/holders.h"

#define MOST_LINKS_ABOVE 12 /* How far up from the pile a way may join its path. */
#define MOST_LINKS_BEFORE 3 /* How far from the application's field it may do so. */
#define MOST_CANDIDATES 8
#define MOST_REFERRERS 8 /* More are the pile's own elements, which point back. */

typedef struct {
    Detour way;
    uint32_t distance, referrers;
} Candidate;

/* An object on the path of a pile. */
typedef struct {
    Candidate candidates[MOST_CANDIDATES];
    uint32_t count;
} Junction;

typedef struct {
    Holders *holders;
    Table junctions;    /* By object. */
    bool *has_junction; /* By place. */
    PlaceId from;
} Search;

static uint32_t cost_of(const Candidate *candidate) {
    return candidate->distance * (MOST_REFERRERS + 1) + candidate->referrers;
}

static void consider(void *context, Object *target, Link *link) {
    Search *s = context;
    const HeapGraph *g = s->holders->graph;
    const Place *from = &g->places[s->from];
    uint32_t distance = link_is_applications_field(link) ? 0 : (uint32_t)heap_graph_distance(g, from) + 1;
    if (distance && (distance > MOST_LINKS_BEFORE || !link_is_applications_field(g->places[from->named].link))) return;
    PlaceId to = heap_graph_place_of(target);
    if (to == NO_PLACE || to == s->from || !s->has_junction[to]) return;
    Junction *junction = table_get(&s->junctions, target);
    if (!junction) return;
    uint32_t i = 0;
    while (i < junction->count &&
           (junction->candidates[i].way.link != link || (distance && junction->candidates[i].way.from != s->from)))
        i++;
    if (i == MOST_CANDIDATES) return;
    if (i == junction->count) junction->candidates[junction->count++] = (Candidate){{s->from, to, link}, distance, 0};
    junction->candidates[i].referrers++;
}

static const Detour *best_way(const Junction *junction) {
    const Candidate *best = NULL;
    for (const Candidate *one = junction->candidates; one != junction->candidates + junction->count; one++)
        if (one->referrers <= MOST_REFERRERS && (!best || cost_of(one) < cost_of(best))) best = one;
    return best ? &best->way : NULL;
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

void detours_find(Holders *h, const PlaceId *piles, uint32_t count, const Detour **ways) {
    HeapGraph *g = h->graph;
    Search s = {.holders = h, .has_junction = ARENA_ARRAY(&h->arena, bool, g->place_count)};
    const Object *objects[2 * MOST_LINKS_ABOVE];
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0, length = list_path(g, piles[i], objects); j < length; j++) {
            if (!table_get(&s.junctions, objects[j]))
                table_put(&s.junctions, objects[j], ARENA_NEW(&h->arena, Junction));
            s.has_junction[heap_graph_place_of(objects[j])] = true;
        }
    }
    if (s.junctions.count) {
        HEAP_GRAPH_FOR_EACH(g, object) {
            s.from = heap_graph_place_of(object);
            links_visit(&g->links, object, consider, &s);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        ways[i] = NULL;
        for (uint32_t j = 0, length = list_path(g, piles[i], objects); j < length && !ways[i]; j++)
            ways[i] = best_way(table_get(&s.junctions, objects[j]));
    }
    table_free(&s.junctions);
}
