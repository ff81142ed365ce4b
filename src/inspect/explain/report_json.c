/* The report as JSON. docs/explain.md lists the keys. */
#include "inspect/explain/report.h"
#include "inspect/json.h"

/* `count` is that number's key, or NULL to leave it out. */
static void write_amounts(Json *json, const char *key, const Amounts *amounts, const char *count) {
    json_open(json, key, '[');
    for (uint32_t i = 0; i < amounts->count; i++) {
        json_open(json, NULL, '{');
        json_text(json, "name", amounts->items[i].name);
        json_number(json, "bytes", (int64_t)amounts->items[i].bytes);
        if (count) json_number(json, count, (int64_t)amounts->items[i].count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_branch(Json *json, const char *key, const Branch *branch) {
    json_open(json, key, '{');
    json_text(json, "type", branch->type);
    json_text(json, "field", branch->field);
    json_number(json, "bytes", (int64_t)branch->bytes);
    json_number(json, "references", (int64_t)branch->count);
    json_open(json, "children", '[');
    for (const Branch *child = branch->first_child; child; child = child->next_sibling) write_branch(json, NULL, child);
    json_close(json, ']');
    json_close(json, '}');
}

static void write_retainer(Json *json, const Retainer *retainer) {
    json_open(json, NULL, '{');
    json_text(json, "name", retainer->name);
    json_bool(json, "of_application", retainer->is_applications);
    json_number(json, "instances", (int64_t)retainer->instance_count);
    json_text(json, "path", retainer->path);
    json_text(json, "type", retainer->type);
    json_number(json, "bytes", (int64_t)retainer->bytes);
    json_number(json, "direct_bytes", (int64_t)retainer->direct_bytes);
    json_number(json, "method_area_bytes", (int64_t)retainer->method_area_bytes);
    json_number(json, "gained_bytes", retainer->gained_bytes);
    json_number(json, "objects", (int64_t)retainer->object_count);
    json_open(json, "also_held_by", '[');
    for (uint32_t i = 0; i < retainer->other_holders.count; i++)
        json_text(json, NULL, retainer->other_holders.items[i]);
    json_close(json, ']');
    json_bool(json, "stands_out", retainer->stands_out);
    write_amounts(json, "classes", &retainer->classes, "objects");
    write_amounts(json, "sites", &retainer->sites, "samples");
    write_branch(json, "tree", retainer->tree);
    json_close(json, '}');
}

static void write_growth(Json *json, const Report *report) {
    json_open(json, "growth", '{');
    json_decimal(json, "seconds", report->compared_seconds);
    json_number(json, "gained_bytes", report->gained_bytes);
    json_open(json, "retainers", '[');
    for (uint32_t i = 0; i < report->growing.count; i++) write_retainer(json, report->growing.items[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static void write_wastes(Json *json, const Report *report) {
    json_open(json, "waste", '[');
    for (const Waste *waste = report->wastes.items; waste != report->wastes.items + report->wastes.count; waste++) {
        json_open(json, NULL, '{');
        json_text(json, "holder", waste->holder);
        json_text(json, "kind", waste_names[waste->kind]);
        json_number(json, "bytes", (int64_t)waste->bytes);
        json_number(json, "count", (int64_t)waste->count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_heap(Json *json, const Report *report) {
    json_open(json, "heap", '{');
    json_number(json, "max_bytes", (int64_t)report->heap_max_bytes);
    json_number(json, "used_bytes", (int64_t)report->heap_used_bytes);
    json_number(json, "reachable_bytes", (int64_t)report->reachable_bytes);
    json_number(json, "objects", (int64_t)report->object_count);
    json_text(json, "caveat", report->caveat);
    write_amounts(json, "classes", &report->classes, "objects");
    json_close(json, '}');
}

static void write_loaders(Json *json, const LoaderGroup *group) {
    json_open(json, NULL, '{');
    json_text(json, "type", group->type);
    json_number(json, "count", (int64_t)group->count);
    json_number(json, "classes", (int64_t)group->class_count);
    json_text(json, "example_class", group->example_class);
    json_number(json, "method_area_bytes", (int64_t)group->method_area_bytes);
    json_number(json, "heap_bytes", (int64_t)group->heap_bytes);
    write_amounts(json, "sites", &group->sites, "samples");
    json_open(json, "pins", '[');
    for (const Pin *pin = group->pins; pin != group->pins + group->pin_count; pin++) {
        json_open(json, NULL, '{');
        json_text(json, "condition", pin->condition);
        json_text(json, "path", pin->path);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_timeline(Json *json, const Collections *collections) {
    json_open(json, "timeline", '[');
    for (uint32_t i = 0; i < collections->timeline.count; i++) {
        const TimePoint *point = &collections->timeline.items[i];
        json_open(json, NULL, '{');
        json_decimal(json, "seconds", point->seconds);
        json_decimal(json, "pause_ms", point->pause_millis);
        json_number(json, "before", (int64_t)point->before);
        json_number(json, "after", (int64_t)point->after);
        json_bool(json, "full", point->is_full);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_collections(Json *json, const Collections *collections) {
    json_open(json, "collections", '{');
    json_number(json, "minor", (int64_t)collections->counts[COLLECTION_MINOR]);
    json_decimal(json, "minor_ms", (double)collections->nanos[COLLECTION_MINOR] / NANOS_PER_MILLI);
    json_number(json, "full", (int64_t)collections->counts[COLLECTION_FULL]);
    json_decimal(json, "full_ms", (double)collections->nanos[COLLECTION_FULL] / NANOS_PER_MILLI);
    if (collections->counts_references) {
        json_open(json, "freed", '{');
        json_number(json, "by_counting", (int64_t)collections->freed.by_counting);
        json_number(json, "by_tracing", (int64_t)collections->freed.by_tracing);
        json_close(json, '}');
    }
    json_open(json, "explained", '[');
    for (uint32_t i = 0; i < collections->explained.count; i++) {
        const FullCollection *full = &collections->explained.items[i];
        json_open(json, NULL, '{');
        json_number(json, "id", full->id);
        json_number(json, "last_id", full->last_id);
        json_number(json, "count", (int64_t)full->count);
        json_decimal(json, "seconds", full->seconds);
        json_text(json, "why", full->sentence);
        json_text(json, "advice", full->advice);
        json_close(json, '}');
    }
    json_close(json, ']');
    write_amounts(json, "promotions", &collections->promotions, NULL);
    json_text(json, "promotion_advice", collections->promotion_advice);
    json_text(json, "exhaustion", collections->exhaustion);
    json_number(json, "tenuring_threshold", collections->tenuring_threshold);
    json_open(json, "survivors_by_age", '[');
    for (int age = 0; age < AGE_COUNT; age++) json_number(json, NULL, (int64_t)collections->survivors_by_age[age]);
    json_close(json, ']');
    write_timeline(json, collections);
    json_close(json, '}');
}

void report_write_json(Report *report, FILE *out) {
    Json *json = &(Json){.out = out};
    json_open(json, NULL, '{');
    json_text(json, "moment", report->moment);
    json_decimal(json, "seconds", report->seconds);
    json_number(json, "resident_bytes", (int64_t)report->resident_bytes);
    json_number(json, "limit_bytes", (int64_t)report->limit_bytes);
    write_amounts(json, "areas", &report->areas, NULL);
    write_amounts(json, "native_sites", &report->native_sites, "samples");
    write_heap(json, report);
    json_open(json, "retainers", '[');
    for (uint32_t i = 0; i < report->largest_count; i++) write_retainer(json, &report->retainers.items[i]);
    json_close(json, ']');
    if (report->compared_seconds > 0) write_growth(json, report);
    write_wastes(json, report);
    json_open(json, "parked", '{');
    json_number(json, "stacks", (int64_t)report->parked_count);
    json_number(json, "bytes", (int64_t)report->parked_bytes);
    write_amounts(json, "places", &report->parked_places, "stacks");
    json_close(json, '}');
    json_open(json, "loaders", '[');
    for (uint32_t i = 0; i < report->loaders.count; i++) write_loaders(json, &report->loaders.items[i]);
    json_close(json, ']');
    write_collections(json, &report->collections);
    json_open(json, "notes", '[');
    for (uint32_t i = 0; i < report->notes.count; i++) json_text(json, NULL, report->notes.items[i]);
    json_close(json, ']');
    json_close(json, '}');
    fputc('\n', out);
}
