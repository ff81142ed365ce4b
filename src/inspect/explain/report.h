/* What Tenure can say about its memory at one moment. It holds names and sizes, and never a field's value.
 *
 * The parts are filled in at a safepoint. The report then stands alone, and can be written at leisure. */
#pragma once

#include "base/events.h"
#include "base/vector.h"
#include "gc/gc.h"
#include "inspect/explain/holders.h"

#include <stdio.h>

typedef struct {
    const char *name;
    size_t bytes, count;
} Amount;

typedef VECTOR(Amount) Amounts;

/* A field within a retainer, with all that it leads to. */
typedef struct Branch {
    const char *type, *field; /* The type is that of the first object found in the field. */
    size_t bytes, count;
    struct Branch *first_child, *next_sibling; /* Largest first. */
} Branch;

/* A holder, or several fields of the application that share what they hold. */
typedef struct {
    const char *name;
    const char *path, *type; /* Of the object in which most of it piles up. */
    bool is_applications, stands_out;
    size_t bytes; /* With the next two. */
    size_t direct_bytes, method_area_bytes, object_count, instance_count;
    ptrdiff_t gained_bytes;
    VECTOR(const char *) other_holders; /* Fields of libraries that lead to most of it too. */
    Amounts classes, sites;
    const Branch *tree;
} Retainer;

typedef enum { WASTE_STRINGS, WASTE_ARRAYS, WASTE_EMPTY, WASTE_OVERSIZED, WASTE_KIND_COUNT } WasteKind;
extern const char *const waste_names[WASTE_KIND_COUNT];

typedef struct {
    const char *holder;
    WasteKind kind;
    size_t bytes, count;
} Waste;

typedef enum { PIN_INSTANCE, PIN_LOADER, PIN_CLASS, PIN_METHOD, PIN_KIND_COUNT } PinKind;

/* A condition for unloading that fails. */
typedef struct {
    PinKind kind;
    const char *condition, *path; /* With no path, the condition says why there is none. */
} Pin;

/* Class loaders of one class that share their first pin. The other pins are those of the example. */
typedef struct {
    const char *type, *example_class;
    Amounts sites;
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
    bool counts_references;
    GcReclaimed freed; /* In the old generation, if it does. */
} Collections;

typedef struct {
    Arena arena;
    const char *moment; /* "at exit" */
    double seconds;
    size_t resident_bytes, limit_bytes; /* 0 if unknown, and for no limit. */
    Amounts areas;                      /* They add up to resident_bytes. */

    size_t heap_used_bytes, heap_max_bytes, reachable_bytes, object_count;
    const char *caveat;         /* How the analysis fell short, or NULL. */
    VECTOR(Retainer) retainers; /* The largest in order, then others that have grown. */
    uint32_t largest_count;
    double compared_seconds; /* Since the last inspection, or 0. */
    ptrdiff_t gained_bytes;
    VECTOR(const Retainer *) growing; /* By their gain. */
    VECTOR(Waste) wastes;
    Amounts native_sites;
    Amounts classes;
    VECTOR(LoaderGroup) loaders;

    size_t parked_count, parked_bytes; /* The stacks of virtual threads that are not running. */
    Amounts parked_places;

    Collections collections;
    VECTOR(const char *) notes;
} Report;

/* Each does more than the one before: it looks for waste, and it compares with the last inspection. */
typedef enum { REPORT_BRIEF, REPORT_WHOLE, REPORT_INSPECTION } ReportKind;

/* At a safepoint. The analysis of the heap takes about `budget` bytes at most, and less under a memory limit. */
Report *report_make(ReportKind kind, const char *moment, size_t budget);
size_t report_full_budget(void);
void report_free(Report *report);

void report_add_areas(Report *report);
void report_add_parked_stacks(Report *report);
void report_add_retainers(Report *report, Holders *holders);
void report_add_wastes(Report *report, Holders *holders, size_t budget);
void report_add_loaders(Report *report, HeapGraph *graph);
void report_add_sharers(Report *report, Holders *holders); /* Last: the objects lose their places. */

void report_write_text(Report *report, FILE *out);
void report_write_short(Report *report, FILE *out);
void report_write_json(Report *report, FILE *out);

/* Adds to the entry of that name, or makes one. The search is linear. */
void amounts_add(Arena *arena, Amounts *amounts, const char *name, size_t bytes, size_t count);
void amounts_keep_largest(Amounts *amounts, uint32_t most); /* And sorts them. */
const char *size_text(Arena *arena, size_t bytes);          /* 12.3 MB */
