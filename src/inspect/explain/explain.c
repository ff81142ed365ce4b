#include "inspect/explain/explain.h"

#include "base/flags.h"
#include "gc/limit.h"
#include "heap/regions.h"
#include "inspect/explain/history.h"
#include "inspect/explain/jar_notes.h"
#include "inspect/explain/progress.h"
#include "inspect/explain/sites.h"
#include "inspect/pages.h"
#include "inspect/plain_text.h"
#include "model/hooks.h"
#include "model/well_known.h"
#include "runtime/shutdown.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_BUDGET_BYTES (32 * MB)
#define ERROR_BUDGET_BYTES (8 * MB) /* Or an eighth of the heap: the program may catch the error and go on. */
#define ERROR_TIME_SHARE 20         /* A program that keeps catching it spends this fraction of its time here. */
#define MOST_CAUSES 16
#define MOST_KEPT_NOTES 64

typedef struct {
    const char *name;
    void (*write)(Report *report, FILE *out);
} Format;

static void write_html(Report *report, FILE *out) {
    page_begin(PAGE_REPORT, out);
    report_write_json(report, out);
    page_end(PAGE_REPORT, out);
}

static const Format formats[] = {
    {"text", report_write_text}, {"short", report_write_short}, {"json", report_write_json}, {"html", write_html}};

static const Format *exit_format; /* NULL without --explain. */
static const char *exit_path;     /* NULL for stderr. */

static Lock lock = {.rank = 1}; /* Guards the rest. */
static JarNotes kept_notes;
/* From the latest OutOfMemoryError that there was time to study, in case it is not caught. */
static Report *error_report;
static int64_t next_error_study;
static bool has_died_of_error;

static const Format *format_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i].name, name) == 0) return &formats[i];
    return NULL;
}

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
    malloc_trim(0);
}

/* At a safepoint. The areas come first, so that they leave out what the analysis takes. */
static Report *report_make(size_t budget) {
    Report *report = os_allocate(sizeof *report);
    report->seconds = history_seconds();
    report->limit_bytes = flags.MemoryLimit;
    report->heap_used_bytes = heap_used_bytes();
    report->heap_max_bytes = heap.capacity;
    report_add_areas(report);
    report_add_collections(report);
    study_heap(report, budget);
    JarNotes notes = {0};
    jar_notes_for_class_path(&notes, jar_notes_class_path);
    const JarNotes *source = kept_notes.lines.count ? &kept_notes : &notes;
    for (uint32_t i = 0; i < source->lines.count; i++)
        VECTOR_PUSH_IN(&report->arena, &report->notes, arena_format(&report->arena, "%s", source->lines.items[i]));
    arena_free(&notes.arena);
    return report;
}

static void report_free(Report *report) {
    if (report) arena_free(&report->arena);
    os_free(report);
}

/* The graph stops adding nodes at half of its budget, and seldom needs the other half. */
static size_t full_budget(void) { return MAX(heap_used_bytes(), LEAST_BUDGET_BYTES); }

/* What has run out may be addresses, and a study must not turn the error into a crash. */
static bool has_address_space(size_t bytes) {
    os_unmap(AREA_INTERNAL, TRY(os_map(AREA_INTERNAL, NULL, bytes)), bytes);
    return true;
}

static void study_error(Thread *t) {
    if (os_nanos() < LOAD_RELAXED(next_error_study)) return;
    safepoint_begin(t);
    int64_t start = os_nanos();
    size_t budget = exit_format ? full_budget() : MAX(heap_used_bytes() / 8, ERROR_BUDGET_BYTES);
    if (start >= next_error_study && !has_died_of_error && has_address_space(2 * budget)) {
        report_free(error_report);
        error_report = report_make(budget);
        STORE_RELAXED(next_error_study, start + (os_nanos() - start) * ERROR_TIME_SHARE);
    }
    safepoint_end(t);
}

static bool is_caused_by_lack_of_memory(const Object *error) {
    for (int i = 0; error && i < MOST_CAUSES; i++, error = error_cause(error))
        if (object_class(error)->name == SYMBOL("java/lang/OutOfMemoryError")) return true;
    return false;
}

/* In one write, so that other threads' lines stay out of it. */
static void write_to_stderr(const char *heading, const Format *format, Report *report) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out) return;
    print_line(out, "%s", heading);
    format->write(report, out);
    if (fclose(out) == 0) fwrite(text, 1, length, stderr);
    free(text);
}

static void explain_error(void) {
    LOCK_SCOPE(&lock);
    if (!error_report || has_died_of_error) return;
    has_died_of_error = exit_format != NULL; /* The report at exit is then this one, with the frames still there. */
    if (exit_format && !exit_path) return;
    Report copy = *error_report; /* The short form sorts the areas. */
    copy.arena = (Arena){0};
    copy.areas.items = arena_copy(&copy.arena, copy.areas.items, copy.areas.count * sizeof(Amount));
    write_to_stderr("Tenure, when the memory ran out (--explain says more):", format_named("short"), &copy);
    arena_free(&copy.arena);
    if (exit_format) return;
    report_free(error_report);
    error_report = NULL;
}

static void print_notes(JarNotes *notes) {
    LOCK_SCOPE(&lock);
    for (uint32_t i = 0; i < notes->lines.count; i++) {
        print_line(stderr, "Tenure: %s", notes->lines.items[i]);
        if (kept_notes.lines.count < MOST_KEPT_NOTES)
            VECTOR_PUSH(&kept_notes.lines, arena_format(&kept_notes.arena, "%s", notes->lines.items[i]));
    }
    arena_free(&notes->arena);
}

/* A program with a handler of its own has its own idea of what stderr should get. */
static bool has_own_handler(const Thread *t) {
    const Field *own = class_known_field(known.Thread, "uncaughtExceptionHandler");
    const Field *shared = class_known_field(known.Thread, "defaultUncaughtExceptionHandler");
    return object_load_ref(ref_decode(t->object), own->offset) ||
           object_load_ref(class_mirror(known.Thread), shared->offset);
}

static void explain_uncaught(Thread *t, Object *exception) {
    if (has_own_handler(t)) return;
    if (is_caused_by_lack_of_memory(exception)) {
        explain_error();
        return;
    }
    HANDLE_SCOPE(t);
    JarNotes notes = {0};
    jar_notes_for_error(t, &notes, handle_new(t, exception));
    print_notes(&notes);
}

/* The JDK's launcher reports a main class that it cannot load, and exits, without an uncaught exception. */
static void explain_failed_launch(void) {
    for (StackWalk walk = stack_walk_begin(current_thread); stack_walk_next(&walk);) {
        if (strcmp(walk.method->name->text, "abort") != 0 ||
            walk.method->holder->name != SYMBOL("sun/launcher/LauncherHelper"))
            continue;
        JarNotes notes = {0};
        jar_notes_for_class_path(&notes, jar_notes_class_path);
        print_notes(&notes);
    }
}

static void explain_at_exit(void) {
    progress_is_wanted = true;
    Report *report = has_died_of_error ? error_report : report_make(full_budget());
    if (!exit_path) {
        fflush(stdout);
        write_to_stderr(has_died_of_error ? "Tenure, when the memory ran out:" : "Tenure, at exit:", exit_format,
                        report);
        return;
    }
    FILE *out = fopen(exit_path, "we");
    if (out) exit_format->write(report, out);
    if (!out || ferror(out) | fclose(out)) print_line(stderr, "Tenure cannot write %s: %m", exit_path);
}

const char *explain_request(const char *file) {
    exit_path = NULL;
    if ((exit_format = file ? format_named(file) : formats) && exit_format <= format_named("short")) return NULL;
    const char *dot = strrchr(file, '.');
    exit_format = dot ? format_named(dot + 1) : NULL;
    if (!exit_format || exit_format <= format_named("short")) return "its name must end in .html or .json";
    exit_path = page_claim_file(file);
    return exit_path ? NULL : strerror(errno);
}

void explain_start(const char *class_path) {
    jar_notes_class_path = class_path;
    history_start();
    if (flags.ExplainErrors) {
        hooks.out_of_memory = study_error;
        hooks.uncaught = explain_uncaught;
        shutdown_add_action(explain_failed_launch);
    }
    if (!exit_format) return;
    sites_start_sampling();
    shutdown_add_action(explain_at_exit);
}

bool command_explain(const Request *request) {
    const Format *format = request->word_count ? format_named(request->words[0]) : formats;
    if (!format || request->word_count > 1) return request_refuse(request, "Give one of text, short, json and html.");
    safepoint_begin(request->thread);
    Report *report = report_make(full_budget());
    safepoint_end(request->thread);
    format->write(report, request->out);
    report_free(report);
    return true;
}
