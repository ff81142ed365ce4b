#include "inspect/profile/findings.h"

#include "inspect/native_stack.h"

#include <stdlib.h>
#include <string.h>

#define MOST_ROWS 40
#define NAME_BYTES 256
#define LEAST_TRAPS 10 /* A few are the normal price of speculation. */

#define AS_WORD(name, word, title) word,
#define AS_TITLE(name, word, title) title,
const char *const measure_words[] = {MEASURES(AS_WORD)}, *const measure_titles[] = {MEASURES(AS_TITLE)};

static int by_name_and_line(const void *a, const void *b, void *sites) {
    const Site *x = (const Site *)sites + *(const uint32_t *)a, *y = (const Site *)sites + *(const uint32_t *)b;
    return strcmp(x->name, y->name) ?: x->line - y->line;
}

/* For each site, the first with the same name, and the first with the same name and line. */
typedef struct {
    uint32_t *method, *line;
} Namesakes;

static Namesakes find_namesakes(Findings *f, Site *sites) {
    uint32_t *order = ARENA_ARRAY(&f->arena, uint32_t, f->site_count);
    Namesakes same = {ARENA_ARRAY(&f->arena, uint32_t, f->site_count), ARENA_ARRAY(&f->arena, uint32_t, f->site_count)};
    for (uint32_t i = 0; i < f->site_count; i++) {
        char name[NAME_BYTES] = "";
        if (sites[i].pc) native_function_name(sites[i].pc, name, sizeof name);
        if (!sites[i].name) sites[i].name = arena_format(&f->arena, "%s", name);
        order[i] = i;
    }
    qsort_r(order, f->site_count, sizeof *order, by_name_and_line, sites);
    for (uint32_t i = 1; i < f->site_count; i++) {
        const Site *site = &sites[order[i]], *before = &sites[order[i - 1]];
        bool is_same_method = strcmp(site->name, before->name) == 0;
        same.method[order[i]] = is_same_method ? same.method[order[i - 1]] : order[i];
        same.line[order[i]] = is_same_method && site->line == before->line ? same.line[order[i - 1]] : order[i];
    }
    return same;
}

static int heaviest_first(const void *a, const void *b) {
    const Row *x = a, *y = b;
    return x->self != y->self ? (x->self < y->self) - (x->self > y->self) : strcmp(x->method, y->method);
}

static void keep_heaviest(Rows *rows) {
    if (rows->count) qsort(rows->items, rows->count, sizeof(Row), heaviest_first);
    rows->count = MIN(rows->count, MOST_ROWS);
}

static const char *with_line(Findings *f, const Site *site) {
    return site->line < 0 ? site->name : arena_format(&f->arena, "%s:%d", site->name, site->line);
}

/* A node's youngest frame. A label after the frames is only a remark. */
static const TreeNode *frame_node(const Findings *f, const TreeNode *node) {
    bool is_remark = f->tree->sites[node->site].whereabouts == IN_LABEL && node->parent >= MEASURE_COUNT;
    return is_remark ? &f->tree->nodes[node->parent] : node;
}

/* The youngest frame of the program's own code, or NULL. */
static const TreeNode *programs_node(const Findings *f, const TreeNode *node) {
    for (; node >= f->tree->nodes + MEASURE_COUNT; node = &f->tree->nodes[node->parent])
        if (f->tree->sites[node->site].is_programs) return node;
    return NULL;
}

typedef struct {
    uint32_t site;
    const char *preposition, *remark; /* The second may be NULL. */
} Blame;

/* CPU time goes to the code that has used it. A wait or an allocation goes to the program's call that has caused it. */
static Blame blame(const Findings *f, Measure measure, const TreeNode *node, bool only_interpreted) {
    const Site *sites = f->tree->sites;
    const TreeNode *leaf = frame_node(f, node), *own = programs_node(f, leaf) ?: leaf;
    if (only_interpreted) return (Blame){leaf->site, "", sites[leaf->site].why_interpreted};
    if (measure == MEASURE_CPU) return (Blame){leaf->site, "under ", own != leaf ? sites[own->site].name : NULL};
    return (Blame){own->site, leaf != node ? "for " : "in ", own != node ? sites[node->site].name : NULL};
}

/* That of a method's first site counts for the method, and that of a line's first site for the line. */
typedef struct Tally {
    int64_t self, total;
    const struct Tally *heaviest_line;
    uint32_t counted_for;
    int64_t at_line, heaviest_node_weight;
    Blame blame;
} Tally;

static void rank_methods(Findings *f, Namesakes same, Measure measure, Rows *rows, bool only_interpreted) {
    SCRATCH_ARENA(scratch);
    const CallTree *tree = f->tree;
    Tally *tallies = ARENA_ARRAY(&scratch, Tally, f->site_count);
    for (uint32_t i = MEASURE_COUNT; i < f->node_count; i++) {
        const TreeNode *node = &tree->nodes[i];
        if (!node->weight || f->measure_of[i] != measure) continue;
        Blame blamed = blame(f, measure, node, only_interpreted);
        if (only_interpreted && !blamed.remark) continue;
        Tally *method = &tallies[same.method[blamed.site]], *line = &tallies[same.line[blamed.site]];
        method->self += node->weight;
        line->at_line += node->weight;
        if (node->weight > line->heaviest_node_weight) {
            line->heaviest_node_weight = node->weight;
            line->blame = blamed;
        }
        if (!method->heaviest_line || line->at_line > method->heaviest_line->at_line) method->heaviest_line = line;
        for (uint32_t up = i; up >= MEASURE_COUNT; up = tree->nodes[up].parent) {
            Tally *caller = &tallies[same.method[tree->nodes[up].site]];
            if (caller->counted_for != i) caller->total += node->weight; /* Once, in spite of recursion. */
            caller->counted_for = i;
        }
    }
    for (const Tally *tally = tallies; tally < tallies + f->site_count; tally++) {
        if (!tally->self) continue;
        Blame blamed = tally->heaviest_line->blame;
        const char *remark = blamed.remark ? arena_format(&f->arena, "%s%s", blamed.preposition, blamed.remark) : NULL;
        VECTOR_PUSH_IN(&f->arena, rows,
                       ((Row){with_line(f, &tree->sites[blamed.site]), remark, tally->self, tally->total}));
    }
    keep_heaviest(rows);
}

static void rank_traps(Findings *f) {
    const CallTree *tree = f->tree;
    for (uint32_t i = MEASURE_COUNT; i < f->node_count; i++) {
        const TreeNode *node = &tree->nodes[i];
        if (f->measure_of[i] != MEASURE_TRAPS || node->weight < LEAST_TRAPS) continue;
        Row row = {with_line(f, &tree->sites[frame_node(f, node)->site]), tree->sites[node->site].name, node->weight,
                   node->weight};
        VECTOR_PUSH_IN(&f->arena, &f->rows[MEASURE_TRAPS], row);
    }
    keep_heaviest(&f->rows[MEASURE_TRAPS]);
}

void findings_gather(Findings *f, CallTree *tree, unsigned measures, int64_t nanos) {
    *f = (Findings){.tree = tree,
                    .site_count = MIN(tree->site_count, MOST_SITES),
                    .node_count = MIN(tree->node_count, MOST_NODES),
                    .nanos = nanos,
                    .measures = measures};
    f->measure_of = ARENA_ARRAY(&f->arena, uint8_t, f->node_count);
    for (uint32_t i = 0; i < f->node_count; i++) {
        f->measure_of[i] = i < MEASURE_COUNT ? (uint8_t)i : f->measure_of[tree->nodes[i].parent];
        f->totals[f->measure_of[i]] += tree->nodes[i].weight;
    }
    Namesakes same = find_namesakes(f, tree->sites);
    for (Measure measure = 0; measure < MEASURE_TRAPS; measure++)
        rank_methods(f, same, measure, &f->rows[measure], false);
    rank_methods(f, same, MEASURE_CPU, &f->interpreted, true);
    rank_traps(f);
}
