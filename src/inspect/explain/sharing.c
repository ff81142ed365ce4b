/* Which other fields lead to what a holder has. Each reference into a listed holder from outside is followed as far as
 * the holder goes. What it finds is marked, so that no object is visited twice. */
#include "inspect/explain/holders.h"

#define LEAST_SHARED_BYTES (256 * KB)
#define MOST_REFERRERS 4096
#define SHARED_PLACE 0x40000000u /* With a holder's rank, in place of a marked object's place. */

/* The references into one holder from one other, over one link. */
typedef struct {
    Sharer sharer;
    uint32_t rank, references;
    const Holder *outside;
    const Class *node_class; /* Of both ends, if the link is like a list's `next`. That makes a poor name. */
} Referrer;

typedef struct {
    Holders *holders;
    uint32_t *above; /* By place: a bit for each listed holder that it lies below. */
    Table referrers;
    const Object *source;
    PlaceId from;
    uint32_t rank;
    Ref pending;
} Search;

static uint32_t rank_at(const Search *s, PlaceId place) {
    return place != NO_PLACE && place & SHARED_PLACE ? place & ~SHARED_PLACE : holders_rank_of(s->holders, place);
}

/* While it waits in the chain, an object has no place. */
static void take(void *context, Object *object, UNUSED Link *link) {
    Search *s = context;
    PlaceId place = heap_graph_place_of(object);
    if (place & SHARED_PLACE || holders_rank_of(s->holders, place) != s->rank) return;
    object->header &= ~HEADER_FORWARDED;
    object->hash = s->pending;
    s->pending = ref_encode(object);
}

static size_t mark_from(Search *s, Object *first) {
    HeapGraph *g = s->holders->graph;
    size_t bytes = 0;
    for (take(s, first, NULL); s->pending;) {
        Object *object = ref_decode(s->pending);
        s->pending = object->hash;
        object->header |= HEADER_FORWARDED;
        object->hash = SHARED_PLACE | s->rank;
        bytes += object_bytes(object) + heap_graph_native_bytes(g, object);
        links_visit(&g->links, object, take, s);
    }
    return bytes;
}

static Referrer *referrer_for(Search *s, const Holder *outside, Link *link) {
    const void *key =
        (void *)((uintptr_t)outside->name->number << 36 | (link ? (uintptr_t)link->number : 0) << 8 | s->rank);
    Referrer *referrer = table_get(&s->referrers, key);
    if (referrer || s->referrers.count >= (outside->name->is_applications ? 2 : 1) * MOST_REFERRERS) return referrer;
    referrer = ARENA_NEW(&s->holders->arena, Referrer);
    *referrer = (Referrer){.sharer = {.from = s->from, .link = link}, .rank = s->rank, .outside = outside};
    table_put(&s->referrers, key, referrer);
    return referrer;
}

static void consider(void *context, Object *target, Link *link) {
    Search *s = context;
    const Holders *h = s->holders;
    PlaceId to = heap_graph_place_of(target);
    if (to == s->from) return;
    s->rank = rank_at(s, to);
    const Holder *outside = h->holdings[s->from].holder;
    if (s->rank == UNLISTED || s->rank == outside->rank || s->above[s->from] >> s->rank & 1) return;
    const Holder *holder = h->listed[s->rank];
    if (holder->bytes < LEAST_SHARED_BYTES || (link && (link == holder->name || link->kind > LINK_STATIC))) return;
    if (link && !(to & SHARED_PLACE) && h->graph->places[to].link == link) return; /* The holder's own way in. */
    Referrer *referrer = referrer_for(s, outside, link);
    if (!referrer) return;
    referrer->references++;
    if (object_class(s->source) == object_class(target)) referrer->node_class = object_class(target);
    referrer->sharer.bytes += mark_from(s, target);
}

/* A single reference is named by its own field, and many by the holder of the objects that they are in. */
static void name_referrer(const HeapGraph *g, Referrer *referrer) {
    Sharer *sharer = &referrer->sharer;
    const Link *link = sharer->link;
    if (link && link->is_applications && referrer->node_class) {
        PlaceId id = sharer->from;
        while (g->places[id].link->kind == LINK_FIELD &&
               class_is_subtype(referrer->node_class, g->places[id].link->holder))
            id = g->places[id].parent;
        *sharer = (Sharer){g->places[id].link, id, NULL, sharer->bytes};
    } else if (link && (link->kind == LINK_STATIC || (link->is_applications && referrer->references == 1))) {
        sharer->name = link;
    } else {
        *sharer = (Sharer){referrer->outside->name, referrer->outside->pile, NULL, sharer->bytes};
    }
}

/* If there is no room, a field of the application takes a library's. */
static void add_sharer(Holders *h, uint32_t rank, Sharer sharer) {
    if (sharer.name->kind > LINK_STATIC || sharer.name == h->listed[rank]->name) return;
    Sharer *spare = NULL;
    for (Sharer *slot = h->sharers[rank]; slot != h->sharers[rank] + MOST_SHARERS; slot++) {
        if (slot->name == sharer.name) return;
        if (!slot->name || (sharer.name->is_applications && !slot->name->is_applications)) spare = slot;
        if (!slot->name) break;
    }
    if (spare) *spare = sharer;
}

/* The first referrer marks all that it shares. Another with about as many references is taken to share it too. */
static void choose_sharers(Search *s, uint32_t rank) {
    const Referrer *best = NULL;
    size_t shared_bytes = 0;
    TABLE_FOR_EACH(&s->referrers, entry) {
        const Referrer *referrer = entry->value;
        if (referrer->rank != rank) continue;
        if (!best || referrer->sharer.bytes > best->sharer.bytes) best = referrer;
        if (referrer->sharer.bytes >= s->holders->listed[rank]->bytes / 8) shared_bytes += referrer->sharer.bytes;
    }
    if (!best || shared_bytes < s->holders->listed[rank]->bytes / 2) return;
    add_sharer(s->holders, rank, best->sharer);
    TABLE_FOR_EACH(&s->referrers, entry) {
        const Referrer *referrer = entry->value;
        bool has_as_many = best->references > 2 && referrer->references > best->references / 2;
        if (referrer->rank == rank && (has_as_many || referrer->sharer.bytes >= shared_bytes / 4))
            add_sharer(s->holders, rank, referrer->sharer);
    }
}

void sharers_find(Holders *h) {
    HeapGraph *g = h->graph;
    Search s = {.holders = h, .above = ARENA_ARRAY(&h->arena, uint32_t, g->place_count)};
    for (uint32_t rank = 0; rank < h->listed_count; rank++) s.above[h->listed[rank]->pile] |= 1u << rank;
    for (PlaceId id = 1; id < g->place_count; id++) s.above[id] |= s.above[g->places[id].parent];
    HEAP_GRAPH_FOR_EACH(g, object) {
        s.source = object;
        s.from = heap_graph_place_of(object);
        if (!(s.from & SHARED_PLACE) && h->holdings[s.from].holder) links_visit(&g->links, object, consider, &s);
    }
    TABLE_FOR_EACH(&s.referrers, entry) name_referrer(g, entry->value);
    for (uint32_t rank = 0; rank < h->listed_count; rank++) choose_sharers(&s, rank);
    table_free(&s.referrers);
}
