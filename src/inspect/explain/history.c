#include "inspect/explain/history.h"

#include "base/flags.h"
#include "heap/regions.h"
#include "inspect/explain/advice.h"
#include "inspect/explain/application.h"
#include "inspect/thread_dump.h"
#include "thread/stack_walk.h"

#include <string.h>

#define RECORDS_OF_A_KIND 5 /* The last of them stands for all the later ones too. */
#define MOST_RECORDS 200    /* Past this, callers that are new are not told apart. */
#define TIMELINE_POINTS 512
#define LONGEST_CALLER 160
#define WORTH_ADVICE_BYTES (4 * MB)

/* Collections of one kind: they have the same cause, reason and caller. */
typedef struct {
    uint32_t id, last_id;
    size_t count;
    double seconds; /* Of the first. */
    int64_t nanos;  /* Of all. */
    GcCause cause;
    const char *reason;
    size_t before, after, old_before, old_budget; /* Of the last. */
    bool is_concurrent;
    char caller[LONGEST_CALLER];
    CallerKind caller_kind;
} Record;

/* Events come at a safepoint, one at a time. */
static int64_t start_nanos;
static Collections totals;
static VECTOR(Record) records;
static size_t promoted[PROMOTION_REASON_COUNT], old_budget, largest_young;
static HeapExhausted exhausted;
static TimePoint timeline[TIMELINE_POINTS];
static size_t point_count, pauses_per_point = 1, pauses_in_last_point;

double history_seconds(void) { return (double)(os_nanos() - start_nanos) / NANOS_PER_SECOND; }

static TimePoint merged(TimePoint first, TimePoint second) {
    return (TimePoint){second.seconds, MAX(first.pause_millis, second.pause_millis), MAX(first.before, second.before),
                       MIN(first.after, second.after), first.is_full || second.is_full};
}

/* A full timeline is halved, and each point stands for twice as many pauses from then on. */
static void add_point(TimePoint point) {
    if (point_count && pauses_in_last_point < pauses_per_point) {
        timeline[point_count - 1] = merged(timeline[point_count - 1], point);
        pauses_in_last_point++;
        return;
    }
    if (point_count == TIMELINE_POINTS) {
        point_count /= 2;
        pauses_per_point *= 2;
        for (size_t i = 0; i < point_count; i++) timeline[i] = merged(timeline[2 * i], timeline[2 * i + 1]);
    }
    timeline[point_count++] = point;
    pauses_in_last_point = 1;
}

static void note_caller(Record *record, const Thread *t) {
    for (StackWalk walk = stack_walk_begin(t); stack_walk_next(&walk);) {
        const Class *holder = walk.method->holder;
        const char *name = holder->name->text;
        if (holder->is_hidden || strstr(name, "java/lang/") == name || strstr(name, "jdk/internal/reflect/")) continue;
        frame_describe(&walk, record->caller, sizeof record->caller);
        if (holder->name == SYMBOL("java/nio/Bits"))
            record->caller_kind = CALLER_DIRECT_BUFFERS;
        else if (!class_is_of_jdk(holder))
            record->caller_kind = CALLER_PROGRAM;
        return;
    }
}

static bool is_alike(const Record *a, const Record *b) {
    return a->cause == b->cause && a->reason == b->reason && a->is_concurrent == b->is_concurrent &&
           strcmp(a->caller, b->caller) == 0;
}

/* The record that is to count this one too; NULL if it gets its own. */
static Record *find_group(const Record *record) {
    Record *latest = NULL;
    int alike = 0;
    for (uint32_t i = 0; i < records.count; i++) {
        if (!is_alike(&records.items[i], record)) continue;
        latest = &records.items[i];
        alike++;
    }
    return alike == RECORDS_OF_A_KIND || records.count >= MOST_RECORDS ? latest : NULL;
}

static void add_record(const CollectionEnded *pause, bool is_concurrent) {
    Record record = {.id = pause->id,
                     .last_id = pause->id,
                     .count = 1,
                     .seconds = history_seconds(),
                     .nanos = pause->nanos,
                     .cause = pause->cause,
                     .reason = pause->reason,
                     .before = pools_total(pause->before),
                     .after = pools_total(pause->after),
                     .old_before = pause->before[POOL_OLD],
                     .old_budget = old_budget,
                     .is_concurrent = is_concurrent,
                     .caller = "an unknown caller"};
    if (pause->cause == GC_EXPLICIT && current_thread) note_caller(&record, current_thread);
    Record *group = find_group(&record);
    if (!group && pause->cause == GC_EXPLICIT && records.count >= MOST_RECORDS) {
        snprintf(record.caller, sizeof record.caller, "one of many other callers");
        record.caller_kind = CALLER_OTHER;
        group = find_group(&record);
    }
    if (!group) {
        VECTOR_PUSH(&records, record);
        return;
    }
    record.id = group->id;
    record.seconds = group->seconds;
    record.count += group->count;
    record.nanos += group->nanos;
    *group = record;
}

static void add_minor(const CollectionEnded *pause, bool starts_cycle) {
    PromotionReason reason = starts_cycle                                              ? PROMOTED_BY_CYCLE
                             : pause->tenuring_threshold >= flags.MaxTenuringThreshold ? PROMOTED_BY_AGE
                                                                                       : PROMOTED_BY_DYNAMIC_AGE;
    promoted[reason] += pause->promoted_bytes - pause->overflow_bytes;
    promoted[PROMOTED_BY_OVERFLOW] += pause->overflow_bytes;
    memcpy(totals.survivors_by_age, pause->survivors_by_age, sizeof totals.survivors_by_age);
    totals.tenuring_threshold = pause->tenuring_threshold;
}

static void read_event(const Event *event) {
    if (event->kind == EVENT_HEAP_CREATED) old_budget = heap.budget[POOL_OLD];
    if (event->kind == EVENT_HEAP_EXHAUSTED) exhausted = event->exhausted;
    if (event->kind != EVENT_COLLECTION) return;
    const CollectionEnded *pause = &event->ended;
    bool is_full = pause->pause == PAUSE_FULL, starts_cycle = pause->pause == PAUSE_CONCURRENT_START;
    add_point((TimePoint){(float)history_seconds(), (float)pause->nanos / NANOS_PER_MILLI, pools_total(pause->before),
                          pools_total(pause->after), is_full});
    if (!pause_is_within_cycle(pause->pause)) {
        totals.counts[is_full ? COLLECTION_FULL : COLLECTION_MINOR]++;
        totals.nanos[is_full ? COLLECTION_FULL : COLLECTION_MINOR] += pause->nanos;
        if (is_full || starts_cycle) add_record(pause, starts_cycle);
        if (!is_full) add_minor(pause, starts_cycle);
    }
    old_budget = heap.budget[POOL_OLD];
    largest_young = MAX(largest_young, heap.budget[POOL_EDEN] + 2 * heap.budget[POOL_SURVIVOR]);
}

void history_start(void) {
    static EventReader reader = {.read = read_event};
    start_nanos = os_nanos();
    totals.tenuring_threshold = (unsigned)flags.MaxTenuringThreshold;
    events_subscribe(&reader);
}

/* The switch has no default, so the compiler asks for an explanation of each new cause. */
static const char *cause_text(Arena *arena, const Record *record) {
    switch (record->cause) {
    case GC_METADATA: return "the method area had grown enough to look for classes to unload";
    case GC_METADATA_LAST: return "the method area had reached its limit";
    case GC_CODE_CACHE: return "the space for compiled code was full";
    case GC_INSPECTION: return "a tool asked to see the live objects";
    case GC_COMMAND: return "a tool asked for it";
    case GC_STRESS: return "-XX:CollectAtEvery asked for it";
    case GC_IDLE: return "the program had gone quiet, so memory could be given back";
    case GC_NATIVE_GROWTH: return "memory outside the heap had grown, and unreachable objects might own it";
    case GC_LIMIT:
    case GC_LIMIT_LAST: return "the process was near its memory limit";
    case GC_EXPLICIT: return arena_format(arena, "%s called System.gc()", record->caller);
    case GC_ALLOCATION_FAILURE:
    case GC_FIELD_LOG:
    case GC_DIRTY_CARDS:
    case GC_NO_CAUSE:
    case GC_CAUSE_COUNT: break;
    }
    return arena_format(arena, "%s (%sthe old generation held %s, with a budget of %s)",
                        record->reason ?: "the old generation was due", record->count > 1 ? "the last time, " : "",
                        size_text(arena, record->old_before), size_text(arena, record->old_budget));
}

static const char *sentence_for(Arena *arena, const Record *record, const char *because) {
    const char *times = record->count > 1 ? arena_format(arena, " %zu times", record->count) : "";
    const char *before = size_text(arena, record->before), *after = size_text(arena, record->after);
    int64_t millis = record->nanos / NANOS_PER_MILLI;
    if (record->is_concurrent)
        return arena_format(arena, "A concurrent cycle began%s because %s. The heap held %s.", times, because, before);
    return arena_format(arena, "The whole heap was collected%s because %s. That took %ld ms%s went from %s to %s.",
                        times, because, millis, *times ? " in all, and the last time it" : ", and it", before, after);
}

static FullCollection explain_record(Arena *arena, const Record *record) {
    Symptoms symptoms = {record->cause,      record->caller_kind, record->before,          record->after,
                         record->old_before, largest_young,       exhausted.reason != NULL};
    bool has_symptoms = !record->is_concurrent || record->cause != GC_ALLOCATION_FAILURE;
    return (FullCollection){record->id,
                            record->last_id,
                            record->count,
                            record->seconds,
                            sentence_for(arena, record, cause_text(arena, record)),
                            has_symptoms ? advice_on_collection(arena, &symptoms) : NULL};
}

/* Early promotion matters only if it has filled the old generation with objects that then died. */
static const char *promotion_advice(Arena *arena) {
    size_t total = 0;
    PromotionReason most = 0;
    for (PromotionReason reason = 0; reason < PROMOTION_REASON_COUNT; reason++) {
        total += promoted[reason];
        if (promoted[reason] > promoted[most]) most = reason;
    }
    bool have_died = total >= WORTH_ADVICE_BYTES + 2 * heap.used[POOL_OLD];
    return have_died ? advice_on_promotion(arena, most, largest_young) : NULL;
}

void report_add_collections(Report *report) {
#define AS_LABEL(name, label) label,
    static const char *const reasons[] = {PROMOTION_REASONS(AS_LABEL)};
#undef AS_LABEL
    Arena *arena = &report->arena;
    Collections *result = &report->collections;
    *result = totals;
    for (uint32_t i = 0; i < records.count; i++)
        VECTOR_PUSH_IN(arena, &result->explained, explain_record(arena, &records.items[i]));
    for (size_t i = 0; i < point_count; i++) VECTOR_PUSH_IN(arena, &result->timeline, timeline[i]);
    promoted[PROMOTED_BY_SIZE] = heap.pretenured_bytes;
    for (PromotionReason reason = 0; reason < PROMOTION_REASON_COUNT; reason++)
        amounts_add(arena, &result->promotions, reasons[reason], promoted[reason], 0);
    result->promotion_advice = promotion_advice(arena);
    if (exhausted.reason)
        result->exhaustion = arena_format(arena, "An allocation of %s failed with %s in use: %s.",
                                          size_text(arena, exhausted.requested_bytes),
                                          size_text(arena, exhausted.used_bytes), exhausted.reason);
}
