#include "inspect/explain/report.h"

#include "base/c_heap.h"
#include "base/flags.h"
#include "heap/regions.h"
#include "inspect/explain/history.h"
#include "memory/limit.h"

#define LEAST_BUDGET_BYTES (32 * MB)

static void study_heap(Report *report, size_t wanted_bytes) {
    size_t budget = MIN(wanted_bytes, limit_spare_bytes());
    HeapGraph graph;
    if (!heap_graph_open(&graph, budget)) {
        report->caveat = "There was no memory to analyse the heap, so its holders are unknown.";
        return;
    }
    report->reachable_bytes = graph.reachable_bytes;
    report->object_count = graph.object_count;
    report_add_retainers(report, &graph);
    report_add_loaders(report, &graph);
    if (graph.folded_count || graph.tree.edge_count == graph.tree.most_edges)
        report->caveat = arena_format(
            &report->arena,
            "The analysis shrank to fit in %s%s: shared objects may count for the first holder found, and classes are "
            "counted among %u objects only.",
            size_text(&report->arena, budget), budget < wanted_bytes ? " under the memory limit" : "",
            graph.tree.count);
    heap_graph_close(&graph);
    arena_trim();
    c_heap_trim();
}

/* The areas come first, so that they leave out what the analysis takes. */
Report *report_make(const char *moment, size_t budget) {
    Report *report = os_allocate(sizeof *report);
    report->moment = moment;
    report->seconds = history_seconds();
    report->limit_bytes = flags.MemoryLimit;
    report->heap_used_bytes = heap_used_bytes();
    report->heap_max_bytes = heap.capacity;
    report_add_areas(report);
    report_add_collections(report);
    report_add_parked_stacks(report);
    study_heap(report, budget);
    return report;
}

void report_free(Report *report) {
    if (report) arena_free(&report->arena);
    os_free(report);
}

/* The graph stops adding nodes at half of its budget, and seldom needs the other half. */
size_t report_full_budget(void) { return MAX(heap_used_bytes(), LEAST_BUDGET_BYTES); }
