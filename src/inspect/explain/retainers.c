/* What holds the heap. A retainer is an object that nothing dominates but a root or a class, so no two overlap. */
#include "inspect/explain/paths.h"
#include "inspect/explain/report.h"
#include "inspect/explain/sites.h"
#include "model/well_known.h"

#include <stdlib.h>

#define MOST_RETAINERS 10
#define MOST_CLASSES 10
#define MOST_DETAILS 3   /* Classes and sites of one retainer. */
#define BRANCH_SHARE 200 /* A branch holds at least this fraction of the heap. */
#define DEEPEST_BRANCH 24
#define NEARLY_ALL_PERCENT 95
#define STANDS_OUT_SHARE 4
#define STANDS_OUT_BYTES (8 * MB) /* The class library's own tables stay below this. */

/* In graph->scratch, where the other values are indexes of retainers. */
#define TRANSPARENT (UINT32_MAX - 1)
#define UNLISTED UINT32_MAX

typedef struct {
    Branch branch;
    NodeId node;
    int depth;
} Twig;

typedef struct {
    Report *report;
    HeapGraph *graph;
    NodeId holders[MOST_RETAINERS];
    uint32_t holder_count;
    Table twigs;                       /* By node. */
    Table classes[MOST_RETAINERS + 1]; /* From Class to Amount; the last is for the whole heap. */
    Arena scratch;
} Survey;

static const void *key_of(NodeId node) { return (void *)(uintptr_t)node; }

static void offer_holder(Survey *s, NodeId node) {
    const uint32_t *retained = s->graph->retained;
    if (s->holder_count == MOST_RETAINERS && retained[s->holders[MOST_RETAINERS - 1]] >= retained[node]) return;
    uint32_t place = s->holder_count < MOST_RETAINERS ? s->holder_count++ : MOST_RETAINERS - 1;
    for (; place > 0 && retained[s->holders[place - 1]] < retained[node]; place--)
        s->holders[place] = s->holders[place - 1];
    s->holders[place] = node;
}

static void choose_holders(Survey *s) {
    HeapGraph *g = s->graph;
    g->scratch[0] = TRANSPARENT;
    for (NodeId node = 1; node < g->tree.count; node++) {
        g->scratch[node] = UNLISTED;
        if (g->scratch[g->tree.dominator[node]] != TRANSPARENT) continue;
        const Object *object = heap_graph_object(g, node);
        if (!object || object_class(object)->shape == SHAPE_MIRROR)
            g->scratch[node] = TRANSPARENT;
        else
            offer_holder(s, node);
    }
}

static Twig *add_twig(Survey *s, NodeId node, Twig *parent) {
    Arena *arena = &s->report->arena;
    Twig *twig = ARENA_NEW(arena, Twig);
    *twig = (Twig){{.type = node_text(arena, s->graph, node),
                    .field = step_text(arena, s->graph, node),
                    .bytes = heap_graph_retained(s->graph, node)},
                   node,
                   parent ? parent->depth + 1 : 0};
    table_put(&s->twigs, key_of(node), twig);
    if (!parent) return twig;
    Branch **link = &parent->branch.first_child;
    while (*link && (*link)->bytes >= twig->branch.bytes) link = &(*link)->next_sibling;
    twig->branch.next_sibling = *link;
    *link = &twig->branch;
    return twig;
}

static const Class *class_at(const HeapGraph *g, NodeId node) {
    const Object *object = heap_graph_object(g, node);
    return object ? object_class(object) : NULL;
}

/* The links of a list would each be a branch. */
static void grow_tree(Survey *s, NodeId node) {
    const HeapGraph *g = s->graph;
    if (g->retained[node] <= g->retained[0] / BRANCH_SHARE) return;
    NodeId above = g->tree.dominator[node];
    Twig *parent = table_get(&s->twigs, key_of(above));
    if (parent && parent->depth < DEEPEST_BRANCH && class_at(g, node) != class_at(g, above)) add_twig(s, node, parent);
}

static void tally(Survey *s, Table *classes, const Object *object) {
    Amount *amount = table_get(classes, object_class(object));
    if (!amount) table_put(classes, object_class(object), amount = ARENA_NEW(&s->scratch, Amount));
    amount->bytes += object_bytes(object);
    amount->count++;
}

static void assign_nodes(Survey *s) {
    HeapGraph *g = s->graph;
    for (NodeId node = 1; node < g->tree.count; node++) {
        uint32_t above = g->scratch[g->tree.dominator[node]];
        if (above < MOST_RETAINERS) {
            g->scratch[node] = above;
            grow_tree(s, node);
        }
        const Object *object = heap_graph_object(g, node);
        if (!object) continue;
        tally(s, &s->classes[MOST_RETAINERS], object);
        if (g->scratch[node] >= MOST_RETAINERS) continue;
        Retainer *retainer = &s->report->retainers.items[g->scratch[node]];
        retainer->object_count++;
        retainer->direct_bytes += heap_graph_direct_bytes(g, object);
        tally(s, &s->classes[g->scratch[node]], object);
    }
}

/* Names are made only for the few that are kept: until then an entry's name is its Class. */
static Amounts largest_classes(Survey *s, Table *classes, uint32_t most) {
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
    table_free(classes);
    return largest;
}

static void add_sample(const Object *object, const char *site, size_t bytes, void *context) {
    Survey *s = context;
    NodeId node = heap_graph_node_of(object);
    if (node == NO_NODE || s->graph->scratch[node] >= MOST_RETAINERS) return;
    amounts_add(&s->report->arena, &s->report->retainers.items[s->graph->scratch[node]].sites, site, bytes, 1);
}

static void describe(Survey *s, uint32_t index) {
    Retainer *retainer = &s->report->retainers.items[index];
    const Branch *end = retainer->tree;
    while (end->first_child && end->first_child->bytes * 100 >= retainer->bytes * NEARLY_ALL_PERCENT)
        end = end->first_child;
    retainer->type = end->type;
    retainer->path = path_text(&s->report->arena, s->graph, ((const Twig *)end)->node, NULL);
    retainer->stands_out =
        retainer->bytes >= MAX(STANDS_OUT_BYTES, heap_graph_retained(s->graph, 0) / STANDS_OUT_SHARE);
    retainer->classes = largest_classes(s, &s->classes[index], MOST_DETAILS);
    amounts_keep_largest(&retainer->sites, MOST_DETAILS);
}

void report_add_retainers(Report *report, HeapGraph *graph) {
    Survey s = {.report = report, .graph = graph};
    choose_holders(&s);
    for (uint32_t i = 0; i < s.holder_count; i++) {
        graph->scratch[s.holders[i]] = i;
        const Branch *tree = &add_twig(&s, s.holders[i], NULL)->branch;
        VECTOR_PUSH_IN(&report->arena, &report->retainers, ((Retainer){.bytes = tree->bytes, .tree = tree}));
    }
    assign_nodes(&s);
    sites_for_each(add_sample, &s);
    for (uint32_t i = 0; i < s.holder_count; i++) describe(&s, i);
    report->classes = largest_classes(&s, &s.classes[MOST_RETAINERS], MOST_CLASSES);
    table_free(&s.twigs);
    arena_free(&s.scratch);
}
