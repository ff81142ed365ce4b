/* The report for a terminal, in full and in short. */
#include "inspect/explain/report.h"
#include "inspect/plain_text.h"

#define SHORT_ITEMS 3
#define FULL_RETAINERS 5
#define FULL_CLASSES 5

#define SIZE(bytes) size_text(&report->arena, bytes)

static size_t percent(size_t part, size_t whole) { return whole ? (200 * part / whole + 1) / 2 : 0; }
static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static const char *limit_text(Report *report) {
    return report->limit_bytes ? arena_format(&report->arena, ", under a limit of %s", SIZE(report->limit_bytes)) : "";
}

static void write_areas(Report *report, FILE *out) {
    print_line(out, "Where is the memory? %s is resident%s.", SIZE(report->resident_bytes), limit_text(report));
    for (uint32_t i = 0; i < report->areas.count; i++) {
        const Amount *area = &report->areas.items[i];
        print_line(out, "  %10s %3zu%%  %s", SIZE(area->bytes), percent(area->bytes, report->resident_bytes),
                   area->name);
    }
}

static void write_retainer(Report *report, const Retainer *retainer, bool has_details, FILE *out) {
    print_line(out, "  %10s  %s (%s)", SIZE(retainer->bytes), retainer->path, retainer->type);
    if (!has_details) return;
    if (retainer->direct_bytes) print_line(out, "%14s%s in direct buffers", "", SIZE(retainer->direct_bytes));
    for (const Amount *part = retainer->classes.items; part != retainer->classes.items + retainer->classes.count;
         part++)
        if (percent(part->bytes, retainer->bytes) >= 10)
            print_line(out, "%14s%s in %zu of %s", "", SIZE(part->bytes), part->count, part->name);
    for (const Amount *site = retainer->sites.items; site != retainer->sites.items + retainer->sites.count; site++)
        print_line(out, "%14sabout %s allocated at %s", "", SIZE(site->bytes), site->name);
}

static void write_retainers(Report *report, uint32_t most, FILE *out) {
    print_line(out, "What holds it? %zu objects of %s are strongly reachable; the heap has %s in use, of at most %s.",
               report->object_count, SIZE(report->reachable_bytes), SIZE(report->heap_used_bytes),
               SIZE(report->heap_max_bytes));
    if (report->caveat) print_line(out, "  %s", report->caveat);
    if (report->retainers.count && !report->retainers.items[0].stands_out) print_line(out, "  No holder stands out.");
    for (uint32_t i = 0; i < MIN(report->retainers.count, most); i++)
        write_retainer(report, &report->retainers.items[i], report->retainers.items[i].bytes >= MB, out);
}

static void write_classes(Report *report, FILE *out) {
    if (report->classes.count) print_line(out, "  By class:");
    for (uint32_t i = 0; i < MIN(report->classes.count, FULL_CLASSES); i++) {
        const Amount *part = &report->classes.items[i];
        print_line(out, "  %10s  %zu of %s", SIZE(part->bytes), part->count, part->name);
    }
}

static void write_loaders(Report *report, uint32_t most, FILE *out) {
    print_line(out, "Why is this class loader alive?");
    for (uint32_t i = 0; i < MIN(report->loaders.count, most); i++) {
        const LoaderGroup *group = &report->loaders.items[i];
        print_line(out, "  %zu of %s, with %zu class%s such as %s: %s of method area and %s of heap", group->count,
                   group->type, group->class_count, group->class_count == 1 ? "" : "es", group->example_class,
                   SIZE(group->method_area_bytes), SIZE(group->heap_bytes));
        print_line(out, "      %s%s%s", group->condition, group->path ? ": " : "", group->path ?: "");
    }
}

static void write_collections(Report *report, FILE *out) {
    const Collections *all = &report->collections;
    print_line(out, "Why this collection? %zu minor pause%s took %ld ms, and %zu full one%s %ld ms.",
               all->counts[COLLECTION_MINOR], plural(all->counts[COLLECTION_MINOR]),
               all->nanos[COLLECTION_MINOR] / NANOS_PER_MILLI, all->counts[COLLECTION_FULL],
               plural(all->counts[COLLECTION_FULL]), all->nanos[COLLECTION_FULL] / NANOS_PER_MILLI);
    size_t total = 0;
    for (uint32_t i = 0; i < all->causes.count; i++) total += all->causes.items[i].count;
    if (total > all->latest.count) {
        for (uint32_t i = 0; i < all->causes.count; i++)
            print_line(out, "  %10zu  %s", all->causes.items[i].count, all->causes.items[i].name);
        print_line(out, "  The latest %u:", all->latest.count);
    }
    const char *last_advice = NULL;
    for (const FullCollection *full = all->latest.items; full != all->latest.items + all->latest.count; full++) {
        print_line(out, "  GC(%u) at %ld ms: %s", full->id, (int64_t)(full->seconds * 1000), full->sentence);
        if (full->advice && full->advice != last_advice) print_line(out, "      %s", full->advice);
        last_advice = full->advice;
    }
    for (const Amount *part = all->promotions.items; part != all->promotions.items + all->promotions.count; part++)
        if (part->bytes) print_line(out, "  %10s  promoted by %s", SIZE(part->bytes), part->name);
    if (all->promotion_advice) print_line(out, "      %s", all->promotion_advice);
    if (all->exhaustion) print_line(out, "  %s", all->exhaustion);
}

void report_write_text(Report *report, FILE *out) {
    write_areas(report, out);
    fputc('\n', out);
    write_retainers(report, FULL_RETAINERS, out);
    write_classes(report, out);
    fputc('\n', out);
    if (report->loaders.count) {
        write_loaders(report, report->loaders.count, out);
        fputc('\n', out);
    }
    write_collections(report, out);
    if (report->notes.count) print_line(out, "%s", ""), print_line(out, "Which jar?");
    for (uint32_t i = 0; i < report->notes.count; i++) print_line(out, "  %s", report->notes.items[i]);
}

void report_write_short(Report *report, FILE *out) {
    amounts_keep_largest(&report->areas, SHORT_ITEMS);
    const char *largest = "";
    for (uint32_t i = 0; i < report->areas.count; i++)
        largest = arena_format(&report->arena, "%s%s %s %s", largest, i ? "," : ":", report->areas.items[i].name,
                               SIZE(report->areas.items[i].bytes));
    print_line(out, "Where is the memory? %s is resident%s%s.", SIZE(report->resident_bytes), limit_text(report),
               largest);
    write_retainers(report, SHORT_ITEMS, out);
    if (report->loaders.count && report->loaders.items[0].path) write_loaders(report, 1, out);
}
