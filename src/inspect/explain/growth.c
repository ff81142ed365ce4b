/* What has grown between two inspections. Piles and their names may differ between them, so places are compared, by
 * their paths.
 *
 * Objects may also have just been found by another path. So what a place has lost is set against the gains of places
 * with the same two names: its own link, and the nearest one of the application. The rest of the loss counts for the
 * nearest place on its path that still exists. */
#include "base/hash.h"
#include "inspect/explain/holders.h"

#define LEAST_KEPT_BYTES KB

typedef struct {
    const void *path, *names; /* Hashes. */
    size_t bytes;
    uint32_t parent;  /* An index. The first record is the root's. */
    PlaceId place;    /* In the graph of the present inspection. */
    bool is_unsteady; /* Its objects are likely to be found by another path, even while this one exists. */
    bool is_in_pool;  /* Pools have equal paths, and only their order tells them apart. */
} Record;

typedef VECTOR(Record) Records;

/* Of the last inspection. They are used only at a safepoint. */
static Records earlier;
static double earlier_seconds;
static size_t earlier_total_bytes;

static const void *key_of(uint64_t first, uint64_t second) { return (void *)(hash_word(first, second) | 1); }

/* `by_path` leads to a record's index. */
static Records record_places(const HeapGraph *g, Table *by_path) {
    SCRATCH_ARENA(scratch);
    uint32_t *indices = ARENA_ARRAY(&scratch, uint32_t, g->place_count);
    Records records = {0};
    VECTOR_PUSH(&records, (Record){0});
    for (PlaceId id = 1; id < g->place_count; id++) {
        const Place *place = &g->places[id];
        if (place->total_bytes < LEAST_KEPT_BYTES) continue;
        const Record *parent = &records.items[indices[place->parent]];
        Record record = {.path = key_of((uintptr_t)parent->path, place->link->key),
                         .names = key_of(place->link->key, place->named ? g->places[place->named].link->key : 0),
                         .bytes = place->bytes >= LEAST_KEPT_BYTES ? place->bytes : 0,
                         .parent = indices[place->parent],
                         .place = id,
                         .is_in_pool = parent->is_in_pool || place->link->leads_to_pool};
        record.is_unsteady = record.is_in_pool || !place->link->is_applications;
        while (table_get(by_path, record.path)) record.path = key_of((uintptr_t)record.path, 0);
        indices[id] = records.count;
        table_put(by_path, record.path, (void *)(uintptr_t)records.count);
        VECTOR_PUSH(&records, record);
    }
    return records;
}

/* `losses` leads from two names to bytes. */
static ptrdiff_t take_loss(Table *losses, const void *names, ptrdiff_t most) {
    ptrdiff_t lost = (intptr_t)table_get(losses, names), taken = MIN(lost, most);
    if (taken <= 0) return 0;
    table_put(losses, names, (void *)(lost - taken));
    return taken;
}

/* Each earlier record is left with its loss, and with the place that is nearest to it now. */
static void subtract_earlier(Holding *holdings, const Records *now, const Table *by_path, Table *losses) {
    for (Record *old = earlier.items + 1; old != earlier.items + earlier.count; old++) {
        uintptr_t index = (uintptr_t)table_get(by_path, old->path);
        const Record *same = &now->items[index];
        old->place = index ? same->place : earlier.items[old->parent].place;
        size_t kept = index && !old->is_unsteady ? old->bytes : MIN(old->bytes, same->bytes);
        holdings[old->place].gained_bytes -= (ptrdiff_t)kept;
        old->bytes -= kept;
        if (old->bytes) table_put(losses, old->names, (void *)((uintptr_t)table_get(losses, old->names) + old->bytes));
    }
}

static void offset_gains(Holding *holdings, const Records *now, Table *losses, bool only_new) {
    for (const Record *record = now->items + 1; record != now->items + now->count; record++) {
        ptrdiff_t *gained = &holdings[record->place].gained_bytes;
        if (!only_new || *gained == (ptrdiff_t)record->bytes) *gained -= take_loss(losses, record->names, *gained);
    }
}

static void set_gains(Holding *holdings, const Records *now, const Table *by_path) {
    Table losses = {0};
    for (const Record *record = now->items; record != now->items + now->count; record++)
        holdings[record->place].gained_bytes = (ptrdiff_t)record->bytes;
    subtract_earlier(holdings, now, by_path, &losses);
    offset_gains(holdings, now, &losses, true);
    offset_gains(holdings, now, &losses, false);
    for (const Record *old = earlier.items + 1; old != earlier.items + earlier.count; old++)
        holdings[old->place].gained_bytes -= take_loss(&losses, old->names, (ptrdiff_t)old->bytes);
    table_free(&losses);
}

double growth_compare(Holders *h, double seconds, ptrdiff_t *gained_bytes) {
    size_t total_bytes = h->graph->places[ROOT_PLACE].total_bytes;
    Table by_path = {0};
    Records now = record_places(h->graph, &by_path);
    double elapsed = earlier.count ? seconds - earlier_seconds : 0;
    if (earlier.count) {
        set_gains(h->holdings, &now, &by_path);
        *gained_bytes = (ptrdiff_t)(total_bytes - earlier_total_bytes);
    }
    table_free(&by_path);
    VECTOR_FREE(&earlier);
    earlier = now;
    earlier_seconds = seconds;
    earlier_total_bytes = total_bytes;
    return elapsed;
}
