/* In `static App.shop -> Shop.orders -> Order.lines`, each field keeps the same memory alive. The one to name is where
 * objects pile up: there is one shop, and there are many orders. So this takes two steps.
 *
 * 1. A place joins the pile above it if many more references lead to it than to that pile, unless far more still lead
 *    on from it. Eight workers with a long list each are a pile at Worker.list, not at Pool.workers.
 * 2. A pile is named by the nearest field of the application, and the piles of one name are a holder. */
#include "inspect/explain/holders.h"

#define LEAST_PILE_REFERENCES 10
#define LEAST_PILE_RATIO 3
#define INNER_BIAS 16  /* A ratio of N outweighs a fan-out of N * N over this, further down. */
#define LEAST_COPIES 3 /* So many copies of a class are a pile, whatever they hold. */
#define NEAR_LINKS 3
#define LARGE_PILE_BYTES (512 * KB)
#define LEAST_HOLDER_BYTES (2 * KB)
#define MOST_DETOURS 256
#define MOST_LARGEST 10

void holders_begin(Holders *h, HeapGraph *graph) {
    *h = (Holders){.graph = graph};
    h->holdings = ARENA_ARRAY(&h->arena, Holding, graph->place_count);
}

void holders_free(Holders *h) {
    table_free(&h->by_name);
    arena_free(&h->arena);
}

static uint32_t ratio(uint32_t count, const Place *place) { return count / MAX(place->entries, 1); }

/* Follows most of the bytes down from each place. The spread is the least number of references on that way, and the
 * fan-out is the most by which their number multiplies. An element of a collection is taken to be two objects. */
static void measure_places(Holders *h) {
    const Place *places = h->graph->places;
    for (PlaceId id = h->graph->place_count; id-- > 1;) {
        const Place *place = &places[id];
        Holding *own = &h->holdings[id], *above = &h->holdings[place->parent];
        const Holding *below = &h->holdings[own->heaviest_child];
        bool goes_on = own->heaviest_child && places[own->heaviest_child].total_bytes > place->bytes;
        own->spread = MIN(place->entries, goes_on ? below->spread : place->objects);
        own->fan_out = goes_on ? MAX(ratio(below->spread, place), below->fan_out) : ratio(place->objects / 2, place);
        if (!above->heaviest_child || place->total_bytes > places[above->heaviest_child].total_bytes)
            above->heaviest_child = id;
    }
}

static bool is_in_copied_class(const Holders *h, PlaceId id, PlaceId pile) {
    for (; id != pile; id = h->graph->places[id].parent)
        if (h->graph->places[id].loader_count >= LEAST_COPIES) return true;
    return false;
}

static bool joins(const Holders *h, PlaceId id, PlaceId pile) {
    const Holding *own = &h->holdings[id];
    if (pile == ROOT_PLACE) return false;
    if (h->graph->places[id].entries >= LEAST_COPIES && is_in_copied_class(h, id, pile)) return true;
    uint64_t times = ratio(own->spread, &h->graph->places[pile]);
    return own->spread >= LEAST_PILE_REFERENCES && times >= LEAST_PILE_RATIO &&
           times * times / INNER_BIAS >= own->fan_out;
}

/* A pile's first place takes over the gains of the others. */
static void form_piles(Holders *h) {
    for (PlaceId id = 1; id < h->graph->place_count; id++) {
        Holding *own = &h->holdings[id];
        PlaceId above = h->holdings[h->graph->places[id].parent].pile;
        own->pile = joins(h, id, above) ? above : id;
        h->holdings[own->pile].pile_bytes += h->graph->places[id].bytes;
        if (own->pile != id) h->holdings[own->pile].gained_bytes += own->gained_bytes;
    }
}

static bool is_large(const Holding *pile) {
    return pile->pile_bytes >= LARGE_PILE_BYTES || is_growth(pile->gained_bytes);
}

/* Small piles far inside a library keep their own names. Else a field would be blamed for a whole framework. */
static PlaceId naming_place(const Holders *h, PlaceId id) {
    const Place *place = &h->graph->places[id];
    if (place->named && (is_large(&h->holdings[id]) || heap_graph_distance(h->graph, place) <= NEAR_LINKS))
        return place->named;
    while (place->parent && place->link->kind > LINK_LOCAL) {
        id = place->parent;
        place = &h->graph->places[id];
    }
    return id;
}

static void name_pile(Holders *h, PlaceId id, const Detour *way) {
    Holding *pile = &h->holdings[id];
    const Place *named = &h->graph->places[naming_place(h, id)];
    const Link *name = way ? way->links[0] : named->link;
    Holder *holder = table_get(&h->by_name, name);
    if (!holder && !name->is_applications && pile->pile_bytes < LEAST_HOLDER_BYTES) return;
    if (!holder) {
        holder = ARENA_NEW(&h->arena, Holder);
        *holder = (Holder){.name = name, .rank = UNLISTED};
        table_put(&h->by_name, name, holder);
    }
    pile->holder = holder;
    holder->gained_bytes += pile->gained_bytes;
    if (holder->pile && h->holdings[holder->pile].pile_bytes >= pile->pile_bytes) return;
    holder->pile = id;
    holder->way = way;
    holder->instances = way ? 1 : named->entries;
}

static void name_piles(Holders *h) {
    PlaceId far[MOST_DETOURS] = {0};
    const Detour *ways[MOST_DETOURS];
    uint32_t far_count = 0;
    for (PlaceId id = 1; id < h->graph->place_count; id++) {
        if (h->holdings[id].pile != id) continue;
        if (far_count < MOST_DETOURS && is_large(&h->holdings[id]) &&
            !link_is_applications_field(h->graph->places[id].link))
            far[far_count++] = id;
        else
            name_pile(h, id, NULL);
    }
    detours_find(h, far, far_count, ways);
    for (uint32_t i = 0; i < far_count; i++) name_pile(h, far[i], ways[i]);
    for (PlaceId id = 1; id < h->graph->place_count; id++) {
        const Place *place = &h->graph->places[id];
        Holder *holder = h->holdings[id].holder = h->holdings[h->holdings[id].pile].holder;
        if (!holder) continue;
        holder->bytes += place->bytes;
        holder->native_bytes += place->native_bytes;
        holder->class_bytes += place->class_bytes;
        holder->objects += place->objects;
    }
}

static void list_next(Holders *h, bool by_gain) {
    Holder *best = NULL;
    TABLE_FOR_EACH(&h->by_name, entry) {
        Holder *holder = entry->value;
        if (holder->rank != UNLISTED || !holder->bytes || (by_gain && !is_growth(holder->gained_bytes))) continue;
        if (!best || (by_gain ? holder->gained_bytes > best->gained_bytes : holder->bytes > best->bytes)) best = holder;
    }
    if (!best) return;
    best->rank = h->listed_count;
    h->listed[h->listed_count++] = best;
}

void holders_choose(Holders *h) {
    measure_places(h);
    form_piles(h);
    name_piles(h);
    for (int i = 0; i < MOST_LARGEST; i++) list_next(h, false);
    h->largest_count = h->listed_count;
    for (int i = MOST_LARGEST; i < MOST_LISTED; i++) list_next(h, true);
}
