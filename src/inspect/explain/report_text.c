/* The report for a terminal, in full and in short. */
#include "inspect/explain/report.h"
#include "inspect/plain_text.h"

#include <stdlib.h>
#include <string.h>

#define SHORT_ITEMS 3
#define SHORT_RETAINER_BYTES (512 * KB) /* Smaller ones are the class library's own, in most programs. */
#define FULL_RETAINERS 5
#define FULL_CLASSES 5
#define FULL_WASTES 5
#define INNER_FIELDS 2

#define SIZE(bytes) size_text(&report->arena, bytes)

static size_t percent(size_t part, size_t whole) { return whole ? (200 * part / whole + 1) / 2 : 0; }
static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static const char *resident_text(Report *report) {
    if (!report->resident_bytes) return "That is unknown, as /proc/self/statm cannot be read";
    return arena_format(&report->arena, "%s is resident%s%s", SIZE(report->resident_bytes),
                        report->limit_bytes ? ", under a limit of " : "",
                        report->limit_bytes ? SIZE(report->limit_bytes) : "");
}

static void write_areas(Report *report, FILE *out) {
    print_line(out, "Where is the memory? %s.", resident_text(report));
    for (uint32_t i = 0; i < report->areas.count; i++) {
        const Amount *area = &report->areas.items[i];
        print_line(out, "  %10s %3zu%%  %s", SIZE(area->bytes), percent(area->bytes, report->resident_bytes),
                   area->name);
    }
    for (const Amount *site = report->native_sites.items;
         site != report->native_sites.items + report->native_sites.count; site++)
        if (site->bytes >= MB)
            print_line(out, "  About %s of native memory was allocated at %s", SIZE(site->bytes), site->name);
}

#define DETAIL(format, ...) print_line(out, "%14s" format, "", __VA_ARGS__)

static void write_details(Report *report, const Retainer *retainer, FILE *out) {
    for (uint32_t i = 0; i < retainer->other_holders.count; i++)
        DETAIL("also held by %s", retainer->other_holders.items[i]);
    const Branch *inner = retainer->tree->first_child;
    for (int i = 0; inner && i < INNER_FIELDS && inner->bytes >= retainer->bytes / 3; i++, inner = inner->first_child)
        DETAIL("%s behind %zu references in %s", SIZE(inner->bytes), inner->count, inner->field);
    if (retainer->direct_bytes) DETAIL("%s in direct buffers or arenas", SIZE(retainer->direct_bytes));
    if (retainer->method_area_bytes) DETAIL("%s in the method area", SIZE(retainer->method_area_bytes));
    for (const Amount *part = retainer->classes.items; part != retainer->classes.items + retainer->classes.count;
         part++)
        if (percent(part->bytes, retainer->bytes) >= 10)
            DETAIL("%s in %zu instance%s of %s", SIZE(part->bytes), part->count, plural(part->count), part->name);
    for (const Amount *site = retainer->sites.items; site != retainer->sites.items + retainer->sites.count; site++)
        if (site == retainer->sites.items || percent(site->bytes, retainer->bytes) >= 10)
            DETAIL("about %s allocated at %s", SIZE(site->bytes), site->name);
}

static void write_retainer(Report *report, const Retainer *retainer, const char *amount, bool has_details, FILE *out) {
    const char *times =
        retainer->instance_count > 1 ? arena_format(&report->arena, ", %zu times", retainer->instance_count) : "";
    bool has_path = strcmp(retainer->path, retainer->name) != 0;
    const char *pile = retainer->tree->field;
    bool is_further_on = !strstr(retainer->name, pile);
    print_line(out, "  %10s  %s%s%s (%s)%s", amount, retainer->name, is_further_on ? ", through " : "",
               is_further_on ? pile : "", retainer->type, times);
    if (has_path) DETAIL("path: %s", retainer->path);
    if (has_details) write_details(report, retainer, out);
}

static void write_growth(Report *report, uint32_t most, FILE *out) {
    print_line(out, "What has grown? In the %.0f s since the last inspection, what is reachable has %s by %s.",
               report->compared_seconds, report->gained_bytes < 0 ? "shrunk" : "grown",
               SIZE((size_t)labs(report->gained_bytes)));
    if (!report->growing.count) print_line(out, "  No holder has grown.");
    for (uint32_t i = 0; i < MIN(report->growing.count, most); i++) {
        const Retainer *retainer = report->growing.items[i];
        write_retainer(report, retainer, arena_format(&report->arena, "+%s", SIZE((size_t)retainer->gained_bytes)),
                       false, out);
        DETAIL("now %s", SIZE(retainer->bytes));
        if (retainer->sites.count) DETAIL("mostly allocated at %s", retainer->sites.items[0].name);
    }
}

static void write_retainers(Report *report, uint32_t most, size_t least_bytes, FILE *out) {
    print_line(out, "What holds it? %s in %zu objects is strongly reachable; the heap has %s in use, of at most %s.",
               SIZE(report->reachable_bytes), report->object_count, SIZE(report->heap_used_bytes),
               SIZE(report->heap_max_bytes));
    if (report->caveat) print_line(out, "  %s", report->caveat);
    const Retainer *all = report->retainers.items;
    if (report->retainers.count && !all[0].stands_out) print_line(out, "  No holder stands out.");
    for (uint32_t i = 0; i < MIN(report->largest_count, most) && all[i].bytes >= least_bytes; i++)
        write_retainer(report, &all[i], SIZE(all[i].bytes), all[i].bytes >= MB, out);
}

static void write_wastes(Report *report, FILE *out) {
    print_line(out, "What is wasted?");
    for (uint32_t i = 0; i < MIN(report->wastes.count, FULL_WASTES); i++) {
        const Waste *waste = &report->wastes.items[i];
        const char *kind = waste_names[waste->kind];
        print_line(out, "  %10s  %zu %.*s, held by %s", SIZE(waste->bytes), waste->count,
                   (int)strlen(kind) - (waste->count == 1), kind, waste->holder);
    }
}

static void write_classes(Report *report, FILE *out) {
    if (report->classes.count) print_line(out, "  By class:");
    for (uint32_t i = 0; i < MIN(report->classes.count, FULL_CLASSES); i++) {
        const Amount *part = &report->classes.items[i];
        print_line(out, "  %10s  %zu instance%s of %s", SIZE(part->bytes), part->count, plural(part->count),
                   part->name);
    }
}

static void write_loaders(Report *report, uint32_t most, FILE *out) {
    print_line(out, "Why is this class loader alive?");
    for (uint32_t i = 0; i < MIN(report->loaders.count, most); i++) {
        const LoaderGroup *group = &report->loaders.items[i];
        const char *classes = group->class_count
                                  ? arena_format(&report->arena, "%zu class%s such as %s", group->class_count,
                                                 group->class_count == 1 ? "" : "es", group->example_class)
                                  : "no class";
        print_line(out, "  %zu instance%s of %s, with %s: %s of method area and %s of heap", group->count,
                   plural(group->count), group->type, classes, SIZE(group->method_area_bytes), SIZE(group->heap_bytes));
        for (const Pin *pin = group->pins; pin != group->pins + group->pin_count; pin++) {
            const char *also = pin == group->pins ? "" : group->count == 1 ? "and " : "and, for at least one, ";
            print_line(out, "      %s%s%s%s", also, pin->condition, pin->path ? ": " : "", pin->path ?: "");
        }
        for (const Amount *site = group->sites.items; site != group->sites.items + group->sites.count; site++)
            print_line(out, "      %s at %s", group->class_count ? "first class defined" : "allocated", site->name);
    }
}

static void write_parked_stacks(Report *report, uint32_t most, FILE *out) {
    print_line(out, "Where do virtual threads wait? %zu parked stack%s %s of the heap.", report->parked_count,
               report->parked_count == 1 ? " takes" : "s take", SIZE(report->parked_bytes));
    for (uint32_t i = 0; i < MIN(report->parked_places.count, most); i++) {
        const Amount *place = &report->parked_places.items[i];
        print_line(out, "  %10s  %zu at %s", SIZE(place->bytes), place->count, place->name);
    }
}

static void write_pause_counts(const Collections *all, const char *heading, FILE *out) {
    print_line(out, "%s %zu minor pause%s took %ld ms, and %zu full one%s %ld ms.", heading,
               all->counts[COLLECTION_MINOR], plural(all->counts[COLLECTION_MINOR]),
               all->nanos[COLLECTION_MINOR] / NANOS_PER_MILLI, all->counts[COLLECTION_FULL],
               plural(all->counts[COLLECTION_FULL]), all->nanos[COLLECTION_FULL] / NANOS_PER_MILLI);
}

static void write_collections(Report *report, FILE *out) {
    const Collections *all = &report->collections;
    write_pause_counts(all, "Why this collection?", out);
    if (all->counts_references)
        print_line(out, "  In the old generation, counting references freed %s, and %s needed a trace.",
                   SIZE(all->freed.by_counting), SIZE(all->freed.by_tracing));
    const char *last_advice = "";
    for (uint32_t i = 0; i < all->explained.count; i++) {
        const FullCollection *full = &all->explained.items[i];
        int64_t millis = (int64_t)(full->seconds * 1000);
        if (full->count == 1)
            print_line(out, "  GC(%u) at %ld ms: %s", full->id, millis, full->sentence);
        else
            print_line(out, "  GC(%u) at %ld ms, up to GC(%u): %s", full->id, millis, full->last_id, full->sentence);
        if (full->advice && strcmp(full->advice, last_advice) != 0) print_line(out, "      %s", full->advice);
        last_advice = full->advice ?: "";
    }
    for (const Amount *part = all->promotions.items; part != all->promotions.items + all->promotions.count; part++)
        if (part->bytes) print_line(out, "  %10s  promoted by %s", SIZE(part->bytes), part->name);
    if (all->promotion_advice) print_line(out, "      %s", all->promotion_advice);
    if (all->exhaustion) print_line(out, "  %s", all->exhaustion);
}

void report_write_text(Report *report, FILE *out) {
    write_areas(report, out);
    fputc('\n', out);
    if (report->compared_seconds > 0) {
        write_growth(report, FULL_RETAINERS, out);
        fputc('\n', out);
    }
    write_retainers(report, FULL_RETAINERS, 0, out);
    write_classes(report, out);
    fputc('\n', out);
    if (report->wastes.count) {
        write_wastes(report, out);
        fputc('\n', out);
    }
    if (report->parked_count) {
        write_parked_stacks(report, report->parked_places.count, out);
        fputc('\n', out);
    }
    if (report->loaders.count) {
        write_loaders(report, report->loaders.count, out);
        fputc('\n', out);
    }
    write_collections(report, out);
    if (report->notes.count) {
        print_line(out, "%s", "");
        print_line(out, "Which jar?");
    }
    for (uint32_t i = 0; i < report->notes.count; i++) print_line(out, "  %s", report->notes.items[i]);
}

void report_write_short(Report *report, FILE *out) {
    Amounts areas = {0};
    for (uint32_t i = 0; i < report->areas.count; i++) VECTOR_PUSH_IN(&report->arena, &areas, report->areas.items[i]);
    amounts_keep_largest(&areas, SHORT_ITEMS);
    const char *largest = "";
    for (uint32_t i = 0; i < areas.count; i++)
        largest = arena_format(&report->arena, "%s%s %s %s", largest, i ? "," : ":", areas.items[i].name,
                               SIZE(areas.items[i].bytes));
    print_line(out, "Where is the memory? %s%s.", resident_text(report), largest);
    if (report->compared_seconds > 0) write_growth(report, 1, out);
    write_retainers(report, SHORT_ITEMS, SHORT_RETAINER_BYTES, out);
    if (report->parked_bytes >= SHORT_RETAINER_BYTES) write_parked_stacks(report, 1, out);
    if (report->loaders.count && report->loaders.items[0].pins[0].path) write_loaders(report, 1, out);
    write_pause_counts(&report->collections, "Collections:", out);
}
