/* What Tenure can say about its memory at one moment. It holds names and sizes, and never a field's value.
 *
 * The parts are filled in at a safepoint. The report then stands alone, and can be written at leisure. */
#pragma once

#include "base/events.h"
#include "base/vector.h"
#include "inspect/explain/heap_graph.h"

#include <stdio.h>

typedef struct {
    const char *name;
    size_t bytes, count;
} Amount;

typedef VECTOR(Amount) Amounts;

/* A node of the dominator tree. */
typedef struct Branch {
    const char *type, *field; /* The field through which it is reached. */
    size_t bytes;
    struct Branch *first_child, *next_sibling; /* Largest first. */
} Branch;

typedef struct {
    const char *path, *type; /* Of the deepest object that holds nearly all of it. */
    size_t bytes;            /* With direct_bytes. */
    size_t direct_bytes, object_count;
    bool stands_out;
    Amounts classes, sites;
    const Branch *tree;
} Retainer;

typedef enum { PIN_INSTANCE, PIN_LOADER, PIN_CLASS, PIN_METHOD, PIN_KIND_COUNT } PinKind;

/* A condition for unloading that fails. */
typedef struct {
    PinKind kind;
    const char *condition, *path; /* With no path, the condition says why there is none. */
} Pin;

/* Class loaders of one class that share their first pin. The other pins are those of the example. */
typedef struct {
    const char *type, *example_class;
    const GraphLifetime *example; /* While the graph is open. */
    Pin pins[PIN_KIND_COUNT];
    size_t pin_count, count, class_count, method_area_bytes, heap_bytes;
} LoaderGroup;

/* One full collection or concurrent cycle, or `count` of them that had one cause. */
typedef struct {
    uint32_t id, last_id;
    size_t count;
    double seconds;
    const char *sentence, *advice; /* The advice may be NULL. */
} FullCollection;

typedef struct {
    float seconds, pause_millis; /* Of the longest pause that the point stands for. */
    size_t before, after;
    bool is_full;
} TimePoint;

#define PROMOTION_REASONS(X)         \
    X(AGE, "age")                    \
    X(DYNAMIC_AGE, "dynamic age")    \
    X(OVERFLOW, "survivor overflow") \
    X(SIZE, "size")                  \
    X(CYCLE, "start of a concurrent cycle")

#define AS_REASON(name, label) PROMOTED_BY_##name,
typedef enum { PROMOTION_REASONS(AS_REASON) PROMOTION_REASON_COUNT } PromotionReason;
#undef AS_REASON

typedef struct {
    size_t counts[COLLECTION_KIND_COUNT];
    int64_t nanos[COLLECTION_KIND_COUNT];
    VECTOR(FullCollection) explained;
    Amounts promotions;
    const char *promotion_advice, *exhaustion; /* Each may be NULL. */
    size_t survivors_by_age[AGE_COUNT];
    unsigned tenuring_threshold;
    VECTOR(TimePoint) timeline;
} Collections;

typedef struct {
    Arena arena;
    const char *moment; /* "at exit" */
    double seconds;
    size_t resident_bytes, limit_bytes; /* 0 if unknown, and for no limit. */
    Amounts areas;                      /* They add up to resident_bytes. */

    size_t heap_used_bytes, heap_max_bytes, reachable_bytes, object_count;
    const char *caveat; /* How the analysis fell short, or NULL. */
    VECTOR(Retainer) retainers;
    Amounts classes;
    VECTOR(LoaderGroup) loaders;

    size_t parked_count, parked_bytes; /* The stacks of virtual threads that are not running. */
    Amounts parked_places;

    Collections collections;
    VECTOR(const char *) notes;
} Report;

/* At a safepoint. The analysis of the heap takes about `budget` bytes at most, and less under a memory limit. */
Report *report_make(const char *moment, size_t budget);
size_t report_full_budget(void);
void report_free(Report *report);

void report_add_areas(Report *report);
void report_add_parked_stacks(Report *report);
void report_add_retainers(Report *report, HeapGraph *graph);
void report_add_loaders(Report *report, HeapGraph *graph); /* Last: it replaces the graph's paths. */

void report_write_text(Report *report, FILE *out);
void report_write_short(Report *report, FILE *out);
void report_write_json(Report *report, FILE *out);

/* Adds to the entry of that name, or makes one. The search is linear. */
void amounts_add(Arena *arena, Amounts *amounts, const char *name, size_t bytes, size_t count);
void amounts_keep_largest(Amounts *amounts, uint32_t most); /* And sorts them. */
const char *size_text(Arena *arena, size_t bytes);          /* 12.3 MB */
