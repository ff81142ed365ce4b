#include "inspect/explain/report.h"

#include "base/c_heap.h"
#include "base/flags.h"
#include "heap/regions.h"
#include "inspect/explain/history.h"
#include "inspect/explain/sites.h"
#include "memory/limit.h"

#define LEAST_BUDGET_BYTES (64 * MB)
#define MOST_NATIVE_SITES 5

static void study_heap(Report *report, ReportKind kind, size_t wanted_bytes) {
    size_t budget = MIN(wanted_bytes, limit_spare_bytes());
    application_learn_packages();
    HeapGraph graph;
    if (!heap_graph_open(&graph, budget)) {
        report->caveat = "There was no memory to analyse the heap, so its holders are unknown.";
        return;
    }
    report->reachable_bytes = graph.reachable_bytes;
    report->object_count = graph.object_count;
    Holders holders;
    holders_begin(&holders, &graph);
    if (kind == REPORT_INSPECTION)
        report->compared_seconds = growth_compare(&holders, report->seconds, &report->gained_bytes);
    holders_choose(&holders);
    report_add_retainers(report, &holders);
    if (kind != REPORT_BRIEF) report_add_wastes(report, &holders, budget);
    report_add_loaders(report, &graph);
    report_add_sharers(report, &holders);
    holders_free(&holders);
    if (graph.lacks_places || graph.lacks_hashes)
        report->caveat =
            arena_format(&report->arena, "The analysis shrank to fit in %s%s: %s.", size_text(&report->arena, budget),
                         budget < wanted_bytes ? " under the memory limit" : "",
                         graph.lacks_places ? "some fields count for the field before them"
                                            : "some objects are missing from the details");
    heap_graph_close(&graph);
    arena_trim();
    c_heap_trim();
}

static void add_native_site(SampledSite site, void *context) {
    Report *report = context;
    amounts_add(&report->arena, &report->native_sites, site.name, site.bytes, 1);
}

/* The areas come first, so that they leave out what the analysis takes. */
Report *report_make(ReportKind kind, const char *moment, size_t budget) {
    Report *report = os_allocate(sizeof *report);
    report->moment = moment;
    report->seconds = history_seconds();
    report->limit_bytes = flags.MemoryLimit;
    report->heap_used_bytes = heap_used_bytes();
    report->heap_max_bytes = heap.capacity;
    report_add_areas(report);
    sites_for_each_block(add_native_site, report);
    amounts_keep_largest(&report->native_sites, MOST_NATIVE_SITES);
    report_add_collections(report);
    report->collections.counts_references = gc_counts_references();
    report->collections.freed = gc_reclaimed();
    report_add_parked_stacks(report);
    study_heap(report, kind, budget);
    return report;
}

void report_free(Report *report) {
    if (report) arena_free(&report->arena);
    os_free(report);
}

/* Only a heap full of objects with identity hashes uses much of it. */
size_t report_full_budget(void) { return MAX(heap_used_bytes(), LEAST_BUDGET_BYTES); }
