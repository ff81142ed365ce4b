/* What has grown between two inspections. Paths and piles may differ between them, so bytes are compared by two names:
 * a place's own link, and the nearest one of the application. */
#include "base/hash.h"
#include "inspect/explain/holders.h"

#define LEAST_KEPT_BYTES KB

/* Of the last inspection. They are used only at a safepoint. */
static Table earlier; /* From a key to bytes. */
static double earlier_seconds;
static size_t earlier_total_bytes;

static const void *key_of(const HeapGraph *g, PlaceId id) {
    const Place *place = &g->places[id];
    return (void *)(hash_word(place->link->key, place->named ? g->places[place->named].link->key : 0) | 1);
}

double growth_compare(Holders *h, double seconds, ptrdiff_t *gained_bytes) {
    const HeapGraph *g = h->graph;
    Table now = {0}, largest = {0}; /* The second leads to the place that is given the key's gain. */
    for (PlaceId id = 1; id < g->place_count; id++) {
        if (g->places[id].bytes < LEAST_KEPT_BYTES) continue;
        const void *key = key_of(g, id);
        table_put(&now, key, (void *)((uintptr_t)table_get(&now, key) + g->places[id].bytes));
        if (g->places[id].bytes > g->places[(uintptr_t)table_get(&largest, key)].bytes)
            table_put(&largest, key, (void *)(uintptr_t)id);
    }
    double elapsed = earlier_total_bytes ? seconds - earlier_seconds : 0;
    if (earlier_total_bytes) {
        TABLE_FOR_EACH(&now, entry) {
            h->holdings[(uintptr_t)table_get(&largest, entry->key)].gained_bytes =
                (intptr_t)entry->value - (intptr_t)table_get(&earlier, entry->key);
        }
        *gained_bytes = (ptrdiff_t)(g->places[ROOT_PLACE].total_bytes - earlier_total_bytes);
    }
    table_free(&largest);
    table_free(&earlier);
    earlier = now;
    earlier_seconds = seconds;
    earlier_total_bytes = g->places[ROOT_PLACE].total_bytes;
    return elapsed;
}
