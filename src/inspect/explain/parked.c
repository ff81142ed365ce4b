/* The parked stacks of virtual threads, grouped by where they wait. */
#include "engine/parked_frames.h"
#include "inspect/explain/report.h"
#include "inspect/explain/sites.h"
#include "inspect/thread_dump.h"

#define MOST_PLACES 10
#define LONGEST_PLACE 256

typedef struct {
    Report *report;
    Table positions; /* From an instruction to its place's position in the report, from 1. */
} Census;

static Amount *place_of(Census *census, const StackWalk *walk) {
    Amounts *places = &census->report->parked_places;
    const void *key = walk->body ? (const void *)&walk->body->quick[walk->bci] : walk->method;
    uintptr_t position = (uintptr_t)table_get(&census->positions, key);
    if (position) return &places->items[position - 1];
    char text[LONGEST_PLACE];
    frame_describe(walk, text, sizeof text);
    Arena *arena = &census->report->arena;
    VECTOR_PUSH_IN(arena, places, ((Amount){.name = arena_format(arena, "%s", text)}));
    table_put(&census->positions, key, (void *)(uintptr_t)places->count);
    return &places->items[places->count - 1];
}

static void count_stack(const Object *continuation, void *context) {
    Census *census = context;
    StackWalk walk = site_of_parked_stack(continuation);
    Amount *place = place_of(census, &walk);
    place->count++;
    place->bytes += parked_stack_bytes(continuation);
    census->report->parked_count++;
    census->report->parked_bytes += parked_stack_bytes(continuation);
}

void report_add_parked_stacks(Report *report) {
    Census census = {.report = report};
    parked_stacks_for_each(count_stack, &census);
    table_free(&census.positions);
    amounts_keep_largest(&report->parked_places, MOST_PLACES);
}
