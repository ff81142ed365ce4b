/* The listed holders as the report shows them: their names and paths, what they hold, and where that was allocated. */
#include "inspect/explain/paths.h"
#include "inspect/explain/report.h"
#include "inspect/explain/sites.h"

#include <string.h>

#define MOST_CLASSES 10
#define MOST_DETAILS 3  /* Classes, sites and inner fields of one retainer. */
#define BRANCH_SHARE 50 /* A branch holds at least this fraction of its retainer. */
#define DEEPEST_BRANCH 12
#define STANDS_OUT_SHARE 4
#define STANDS_OUT_BYTES (8 * MB) /* The class library's own tables stay below this. */

typedef struct {
    Report *report;
    Holders *holders;
    Table classes[MOST_LISTED + 1]; /* From Class to Amount, by rank. */
} Survey;

static Amount *amount_for(Survey *s, Table *classes, const void *type) {
    Amount *amount = table_get(classes, type);
    if (!amount) {
        amount = ARENA_NEW(&s->holders->arena, Amount);
        table_put(classes, type, amount);
    }
    return amount;
}

/* Names are made only for the few that are kept: until then an entry's name is its Class. */
static Amounts largest_classes(Survey *s, const Table *classes, uint32_t most) {
    Amounts all = {0}, largest = {0};
    TABLE_FOR_EACH(classes, entry) {
        const Amount *amount = entry->value;
        VECTOR_PUSH(&all, ((Amount){entry->key, amount->bytes, amount->count}));
    }
    amounts_keep_largest(&all, most);
    Arena *arena = &s->report->arena;
    for (uint32_t i = 0; i < all.count; i++)
        amounts_add(arena, &largest, type_text(arena, (const Class *)all.items[i].name), all.items[i].bytes,
                    all.items[i].count);
    VECTOR_FREE(&all);
    return largest;
}

static void add_sample(const Object *object, SampledSite site, void *context) {
    Survey *s = context;
    uint32_t rank = holders_rank_of(s->holders, heap_graph_place_of(object));
    if (rank != UNLISTED)
        amounts_add(&s->report->arena, &s->report->retainers.items[rank].sites, site.name, site.bytes, 1);
}

/* The object has its block's address in one of its few long fields. */
static void add_native_sample(Survey *s, const Object *owner) {
    for (const Class *type = object_class(owner); type; type = type->super) {
        for (const Field *field = type->fields; field != type->fields + type->field_count; field++) {
            if (field->type != 'J' || field->access & ACC_STATIC) continue;
            SampledSite site = site_of_block(FIELD(owner, void *, field->offset));
            if (site.name) return add_sample(owner, site, s);
        }
    }
}

static void survey_objects(Survey *s) {
    const HeapGraph *g = s->holders->graph;
    HEAP_GRAPH_FOR_EACH(g, object) {
        uint32_t rank = holders_rank_of(s->holders, heap_graph_place_of(object));
        Amount *amount = amount_for(s, &s->classes[rank], object_class(object));
        amount->bytes += object_bytes(object);
        amount->count++;
        if (heap_graph_native_bytes(g, object)) add_native_sample(s, object);
    }
    sites_for_each(add_sample, s);
    for (uint32_t rank = 0; rank < s->holders->listed_count; rank++) {
        s->report->retainers.items[rank].classes = largest_classes(s, &s->classes[rank], MOST_DETAILS);
        amounts_keep_largest(&s->report->retainers.items[rank].sites, MOST_DETAILS);
        TABLE_FOR_EACH(&s->classes[rank], entry) {
            Amount *sum = amount_for(s, &s->classes[UNLISTED], entry->key);
            sum->bytes += ((const Amount *)entry->value)->bytes;
            sum->count += ((const Amount *)entry->value)->count;
        }
        table_free(&s->classes[rank]);
    }
    s->report->classes = largest_classes(s, &s->classes[UNLISTED], MOST_CLASSES);
    table_free(&s->classes[UNLISTED]);
}

static const char *first_type_text(Arena *arena, const Place *place) {
    return place->first ? type_text(arena, object_class(ref_decode(place->first))) : "java.lang.Object";
}

/* The places of the holder's largest pile. */
static const Branch *grow_tree(Arena *arena, const Holders *h, PlaceId pile) {
    const HeapGraph *g = h->graph;
    size_t pile_bytes = h->holdings[pile].pile_bytes;
    Table branches = {0};
    for (PlaceId id = pile; id < g->place_count; id++) {
        const Place *place = &g->places[id];
        if (h->holdings[id].pile != pile) continue;
        Branch *parent = table_get(&branches, &g->places[place->parent]);
        if (id != pile && (!parent || place->total_bytes <= pile_bytes / BRANCH_SHARE ||
                           place->depth > g->places[pile].depth + DEEPEST_BRANCH))
            continue;
        Branch *branch = ARENA_NEW(arena, Branch);
        *branch = (Branch){.type = first_type_text(arena, place),
                           .field = link_text(arena, place->link),
                           .bytes = MIN(place->total_bytes, pile_bytes),
                           .count = place->entries};
        table_put(&branches, place, branch);
        if (!parent) continue;
        Branch **link = &parent->first_child;
        while (*link && (*link)->bytes >= branch->bytes) link = &(*link)->next_sibling;
        branch->next_sibling = *link;
        *link = branch;
    }
    const Branch *tree = table_get(&branches, &g->places[pile]);
    table_free(&branches);
    return tree;
}

/* The field's own object may be reachable only through the pile, as a service is through its queued tasks. */
static const char *detour_text(Arena *arena, const HeapGraph *g, const Detour *way, PlaceId pile) {
    PlaceId above = way->from;
    while (above > pile) above = g->places[above].parent;
    const char *path = above == pile ? link_text(arena, way->links[0]) : path_over(arena, g, way->from, way->links[0]);
    for (uint32_t i = 1; i < way->length; i++) path = path_join(arena, path, link_text(arena, way->links[i]));
    return path;
}

/* Holders that are about as large as the largest do not count against each other, so that four leaks stand out too. */
static bool stands_out(const Holders *h, const Holder *holder) {
    size_t whole = h->graph->places[ROOT_PLACE].total_bytes, least_peer = h->listed[0]->bytes / 2;
    for (uint32_t rank = 0; rank < h->largest_count && holder->bytes >= least_peer; rank++)
        if (h->listed[rank] != holder && h->listed[rank]->bytes >= least_peer) whole -= h->listed[rank]->bytes;
    return holder->bytes >= MAX(STANDS_OUT_BYTES, whole / STANDS_OUT_SHARE);
}

static Retainer describe(Arena *arena, const Holders *h, const Holder *holder) {
    const HeapGraph *g = h->graph;
    const Detour *way = holder->way;
    const char *path = path_text(arena, g, way ? way->to : ROOT_PLACE, holder->pile);
    return (Retainer){.name = link_text(arena, holder->name),
                      .path = way ? path_join(arena, detour_text(arena, g, way, holder->pile), path) : path,
                      .type = first_type_text(arena, &g->places[holder->pile]),
                      .is_applications = holder->name->is_applications,
                      .stands_out = stands_out(h, holder),
                      .bytes = holder->bytes,
                      .direct_bytes = holder->native_bytes,
                      .method_area_bytes = holder->class_bytes,
                      .gained_bytes = holder->gained_bytes,
                      .object_count = holder->objects,
                      .instance_count = holder->name->kind == LINK_ROOT ? 1 : holder->instances,
                      .tree = grow_tree(arena, h, holder->pile)};
}

void report_add_retainers(Report *report, Holders *holders) {
    for (uint32_t rank = 0; rank < holders->listed_count; rank++)
        VECTOR_PUSH_IN(&report->arena, &report->retainers, describe(&report->arena, holders, holders->listed[rank]));
    report->largest_count = holders->largest_count;
    survey_objects(&(Survey){.report = report, .holders = holders});
    for (const Retainer *one = report->retainers.items; one != report->retainers.items + report->retainers.count;
         one++) {
        if (!is_growth(one->gained_bytes)) continue;
        VECTOR_PUSH_IN(&report->arena, &report->growing, one);
        const Retainer **slot = &report->growing.items[report->growing.count - 1];
        for (; slot != report->growing.items && slot[-1]->gained_bytes < one->gained_bytes; slot--) slot[0] = slot[-1];
        *slot = one;
    }
}

/* The application's fields are named together, and a library's come after them. */
static void add_sharer(Arena *arena, const HeapGraph *g, Retainer *retainer, const Sharer *sharer) {
    const char *name = link_text(arena, sharer->name), *path = path_over(arena, g, sharer->from, sharer->link);
    if (!sharer->name->is_applications) {
        VECTOR_PUSH_IN(arena, &retainer->other_holders, name);
    } else if (retainer->is_applications) {
        retainer->name = arena_format(arena, "%s and %s", retainer->name, name);
        retainer->path = arena_format(arena, "%s and %s", retainer->path, path);
        retainer->instance_count = 1;
    } else {
        VECTOR_PUSH_IN(arena, &retainer->other_holders, retainer->name);
        retainer->name = name;
        retainer->path = path;
        retainer->is_applications = true;
        retainer->instance_count = 1;
    }
}

void report_add_sharers(Report *report, Holders *holders) {
    sharers_find(holders);
    for (uint32_t rank = 0; rank < holders->listed_count; rank++)
        for (int i = 0; i < MOST_SHARERS && holders->sharers[rank][i].name; i++)
            add_sharer(&report->arena, holders->graph, &report->retainers.items[rank], &holders->sharers[rank][i]);
}
