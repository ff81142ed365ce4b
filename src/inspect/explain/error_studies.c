#include "inspect/explain/error_studies.h"

#include "heap/regions.h"
#include "heap/roots.h"
#include "model/hooks.h"
#include "runtime/out_of_memory.h"
#include "thread/safepoint.h"

/* A study's budget is this, or an eighth of the used heap if that is more. It is kept small because the program may
 * catch the error and go on. */
#define USUAL_BUDGET_BYTES (8 * MB)
#define LEAST_BUDGET_BYTES MB
#define RESERVE_BYTES (8 * MB)
#define BITMAP_SHARE 64 /* An analysis has a bitmap of the heap besides its budget. */
/* A program that keeps catching the error spends this long on studies, and then this fraction of its time. */
#define FREE_NANOS (200LL * NANOS_PER_MILLI)
#define TIME_SHARE 20
#define KEPT_STUDIES 4

typedef struct {
    Report *report;
    const Thread *thrower; /* Until the error has been made. */
    Ref *error;            /* From then on. */
} Study;

static ErrorStudiesLock lock;       /* A running thread holds it to use the studies. */
static Study studies[KEPT_STUDIES]; /* Oldest first. */
static uint32_t study_count;
static RootSet errors = {.is_weak = true};

static bool has_full_budget;
static int64_t next_study_nanos;
static void *reserve;
static size_t reserve_bytes, wanted_reserve_bytes;

void error_reserve_release(void) {
    if (reserve) os_unmap(AREA_INTERNAL, reserve, reserve_bytes);
    reserve = NULL;
}

/* A kept report, or malloc, may have some of it now. */
void error_reserve_restore(void) {
    for (size_t bytes = wanted_reserve_bytes; !reserve && bytes >= MB; bytes = align_up(bytes / 8 * 7, OS_PAGE_BYTES))
        reserve = os_map(AREA_INTERNAL, NULL, reserve_bytes = bytes);
}

static bool has_addresses_for(size_t budget) {
    size_t bytes = 2 * budget + (heap.end - heap.first) * REGION_BYTES / BITMAP_SHARE;
    os_unmap(AREA_INTERNAL, TRY(os_map(AREA_INTERNAL, NULL, bytes)), bytes);
    return true;
}

/* NULL if memory is so short that a study would turn the error into a crash. */
static Report *study_now(const char *moment) {
    int64_t start = os_nanos();
    size_t budget = has_full_budget ? report_full_budget() : MAX(heap_used_bytes() / 8, USUAL_BUDGET_BYTES);
    while (budget >= LEAST_BUDGET_BYTES && !has_addresses_for(budget)) budget /= 2;
    Report *report = budget >= LEAST_BUDGET_BYTES
                         ? report_make(has_full_budget ? REPORT_WHOLE : REPORT_BRIEF, moment, budget)
                         : NULL;
    int64_t paid_until = MAX(next_study_nanos, start - FREE_NANOS * TIME_SHARE);
    STORE_HINT(next_study_nanos, paid_until + (os_nanos() - start) * TIME_SHARE);
    return report;
}

static bool has_time(void) { return os_nanos() >= LOAD_HINT(next_study_nanos); }

static Report *remove_study(uint32_t index) {
    Study study = studies[index];
    if (study.error) root_remove(&errors, study.error);
    for (study_count--; index < study_count; index++) studies[index] = studies[index + 1];
    return study.report;
}

MAY_GC static void study_throw(Thread *t) {
    if (!has_time()) return;
    safepoint_begin(t);
    if (has_time()) {
        for (uint32_t i = study_count; i-- > 0;)
            if (studies[i].error && !*studies[i].error) report_free(remove_study(i));
        if (study_count == KEPT_STUDIES) report_free(remove_study(0));
        error_reserve_release();
        Report *report = study_now("when the memory ran out");
        error_reserve_restore();
        if (report) studies[study_count++] = (Study){report, t, NULL};
    }
    safepoint_end(t);
}

/* A full heap throws one error over and over, and an earlier study of that is out of date. */
static void note_error(const Thread *t, const Object *error) {
    LOCK_SCOPE(&lock);
    for (uint32_t i = study_count; i-- > 0;) {
        if (studies[i].thrower == t)
            studies[i] = (Study){studies[i].report, NULL, root_add(&errors, error)};
        else if (studies[i].error && LOAD_REF(*studies[i].error) == ref_encode(error))
            report_free(remove_study(i));
    }
}

Report *error_studies_take(const Object *error) {
    static bool has_been_asked;
    bool is_first = !has_been_asked;
    has_been_asked = true;
    for (uint32_t i = 0; i < study_count; i++)
        if (studies[i].error && *studies[i].error == ref_encode(error)) return remove_study(i);
    return is_first || has_time() ? study_now("after the error had ended its thread and freed its locals") : NULL;
}

static void read_event(const Event *event) {
    if (event->kind != EVENT_HEAP_CREATED) return;
    wanted_reserve_bytes = align_up(RESERVE_BYTES + event->created.max_bytes / BITMAP_SHARE, OS_PAGE_BYTES);
    error_reserve_restore();
}

void error_studies_start(bool are_whole) {
    static EventReader reader = {.read = read_event};
    events_subscribe(&reader);
    root_set_register(&errors);
    has_full_budget = are_whole;
    hooks.out_of_memory = study_throw;
    hooks.out_of_memory_made = note_error;
}
