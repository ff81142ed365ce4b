/* The three forms of a profile. */
#include "base/os.h"
#include "inspect/json.h"
#include "inspect/pages.h"
#include "inspect/plain_text.h"
#include "inspect/profile/findings.h"

#define TABLE_ROWS 10
#define LEAST_PERCENT 0.5

static bool was_taken(const Findings *f, Measure measure) { return f->measures >> measure & 1; }
static double percent(int64_t part, int64_t whole) { return 100 * (double)part / (double)whole; }
static double seconds(int64_t nanos) { return (double)nanos / NANOS_PER_SECOND; }

static void print_row(Findings *f, FILE *out, const char *figures, const Row *row) {
    print_line(out, "%s  %s%s", figures, row->method, row->remark ? arena_format(&f->arena, " (%s)", row->remark) : "");
}

static void print_measure(Findings *f, FILE *out, Measure measure) {
    int64_t total = f->totals[measure];
    fprintf(out, "\n%s: ", measure_titles[measure]);
    if (!total) {
        fputs("no samples\n", out);
        return;
    }
    bool is_bytes = measure == MEASURE_ALLOCATION;
    fprintf(out, "%.*f %s, from %ld samples\n    self   total\n", is_bytes ? 1 : 2,
            is_bytes ? (double)total / MB : seconds(total), is_bytes ? "MB" : "s", f->tree->samples[measure]);
    for (uint32_t i = 0; i < MIN(f->rows[measure].count, TABLE_ROWS); i++) {
        const Row *row = &f->rows[measure].items[i];
        if (percent(row->self, total) < LEAST_PERCENT && i > 0) break;
        print_row(f, out,
                  arena_format(&f->arena, "%7.1f%%%7.1f%%", percent(row->self, total), percent(row->total, total)),
                  row);
    }
}

void findings_write_table(Findings *f, FILE *out) {
    fprintf(out, "Tenure, a profile of %.2f s:\n", seconds(f->nanos));
    for (Measure measure = 0; measure < MEASURE_TRAPS; measure++)
        if (was_taken(f, measure)) print_measure(f, out, measure);
    const Rows *traps = &f->rows[MEASURE_TRAPS];
    for (uint32_t i = 0; i < MIN(traps->count, TABLE_ROWS); i++) {
        if (!i) fputs("\nCompiled code keeps giving up at:\n", out);
        print_row(f, out, arena_format(&f->arena, "%10ld times", traps->items[i].self), &traps->items[i]);
    }
    for (uint32_t i = 0; i < MIN(f->interpreted.count, TABLE_ROWS); i++) {
        double share = percent(f->interpreted.items[i].self, f->totals[MEASURE_CPU]);
        if (share < 2 * LEAST_PERCENT) break;
        if (!i) fputs("\nCPU time in the interpreter:\n", out);
        print_row(f, out, arena_format(&f->arena, "%7.1f%%", share), &f->interpreted.items[i]);
    }
}

/* A semicolon parts the frames, so none may be in a name. */
static void print_frame(FILE *out, const Site *site) {
    SCRATCH_ARENA(scratch);
    if (site->whereabouts == IN_LABEL) fputc('[', out);
    for (const char *p = plain_text(&scratch, site->name); *p; p++) fputc(*p == ';' ? ',' : *p, out);
    if (site->line >= 0) fprintf(out, ":%d", site->line);
    fputs(site->whereabouts == IN_LABEL ? "]" : site->whereabouts == IN_INLINED_CODE ? "_[i]" : "", out);
}

void findings_write_collapsed(Findings *f, FILE *out) {
    Measure measure = (Measure)__builtin_ctz(f->measures);
    const TreeNode *nodes = f->tree->nodes;
    VECTOR(uint32_t) path = {0};
    for (uint32_t i = MEASURE_COUNT; i < f->node_count; i++) {
        if (!nodes[i].weight || f->measure_of[i] != measure) continue;
        for (uint32_t up = i; up >= MEASURE_COUNT; up = nodes[up].parent)
            VECTOR_PUSH_IN(&f->arena, &path, nodes[up].site);
        while (path.count) {
            print_frame(out, &f->tree->sites[path.items[--path.count]]);
            fputc(path.count ? ';' : ' ', out);
        }
        fprintf(out, "%ld\n", measure == MEASURE_ALLOCATION ? nodes[i].weight : MAX(nodes[i].weight / 1000, 1));
    }
}

static void write_rows(Json *json, const char *key, const Rows *rows) {
    json_open(json, key, '[');
    for (uint32_t i = 0; i < rows->count; i++) {
        json_open(json, NULL, '{');
        json_text(json, "method", rows->items[i].method);
        json_text(json, "remark", rows->items[i].remark);
        json_number(json, "self", rows->items[i].self);
        json_number(json, "total", rows->items[i].total);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_trees(Json *json, const Findings *f) {
    static const char *const kinds[] = {[IN_INTERPRETER] = "interpreted",
                                        [IN_BASELINE_CODE] = "baseline",
                                        [IN_OPTIMIZED_CODE] = "optimized",
                                        [IN_INLINED_CODE] = "inlined",
                                        [IN_NATIVE_METHOD] = "native",
                                        [IN_C] = "c",
                                        [IN_LABEL] = "label"};
    json_open(json, "sites", '[');
    for (const Site *site = f->tree->sites; site < f->tree->sites + f->site_count; site++) {
        json_open(json, NULL, '[');
        json_text(json, NULL, site->name);
        json_number(json, NULL, site->line);
        json_text(json, NULL, kinds[site->whereabouts]);
        json_close(json, ']');
    }
    json_close(json, ']');
    json_number(json, "roots", MEASURE_COUNT);
    json_open(json, "nodes", '[');
    for (const TreeNode *node = f->tree->nodes; node < f->tree->nodes + f->node_count; node++) {
        json_number(json, NULL, node->parent);
        json_number(json, NULL, node->site);
        json_number(json, NULL, node->weight);
    }
    json_close(json, ']');
}

void findings_write_page(Findings *f, FILE *out) {
    Json json = {.out = out};
    page_begin(PAGE_PROFILE, out);
    json_open(&json, NULL, '{');
    json_number(&json, "nanos", f->nanos);
    json_open(&json, "measures", '[');
    for (Measure measure = 0; measure < MEASURE_TRAPS; measure++) {
        if (!was_taken(f, measure)) continue;
        json_open(&json, NULL, '{');
        json_text(&json, "name", measure_words[measure]);
        json_number(&json, "root", measure);
        json_number(&json, "total", f->totals[measure]);
        json_number(&json, "samples", f->tree->samples[measure]);
        write_rows(&json, "rows", &f->rows[measure]);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    write_rows(&json, "traps", &f->rows[MEASURE_TRAPS]);
    write_rows(&json, "interpreted", &f->interpreted);
    write_trees(&json, f);
    json_close(&json, '}');
    page_end(PAGE_PROFILE, out);
}
