#include "inspect/explain/explain.h"

#include "base/flags.h"
#include "base/process_memory.h"
#include "heap/barrier.h"
#include "inspect/explain/error_studies.h"
#include "inspect/explain/history.h"
#include "inspect/explain/jar_notes.h"
#include "inspect/explain/progress.h"
#include "inspect/explain/sites.h"
#include "inspect/launch.h"
#include "inspect/pages.h"
#include "inspect/plain_text.h"
#include "model/hooks.h"
#include "model/well_known.h"
#include "runtime/shutdown.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

/* Under --explain, of the first uncaught OutOfMemoryError. It stands in for the report at exit. */
static Report *error_report;

static ExplainLock lock; /* A running thread holds it to use the notes; so does the last safepoint. */
static JarNotes kept_notes;

static const Format *format_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i].name, name) == 0) return &formats[i];
    return NULL;
}

/* At a safepoint. */
static Report *with_notes(Report *report) {
    JarNotes notes = {0};
    if (!kept_notes.lines.count) jar_notes_for_class_path(&notes, jar_notes_class_path);
    const JarNotes *source = kept_notes.lines.count ? &kept_notes : &notes;
    for (uint32_t i = 0; i < source->lines.count; i++)
        VECTOR_PUSH_IN(&report->arena, &report->notes, arena_format(&report->arena, "%s", source->lines.items[i]));
    arena_free(&notes.arena);
    return report;
}

static const Object *lack_of_memory_behind(const Object *error) {
    for (int i = 0; error && i < MOST_CAUSES; i++, error = error_cause(error))
        if (object_class(error)->name == SYMBOL("java/lang/OutOfMemoryError")) return error;
    return NULL;
}

/* For stderr, in one piece so that other threads' lines stay out of it. From malloc; NULL if that fails. */
static char *headed_text(Report *report, const Format *format, const char *remark) {
    char *text = NULL;
    size_t length;
    FILE *out = TRY(open_memstream(&text, &length));
    print_line(out, "Tenure, %s%s:", report->moment, remark);
    format->write(report, out);
    fclose(out);
    return text;
}

static void print_and_free(char *text) {
    if (text) fputs(text, console_errors());
    free(text);
}

static MAY_GC void explain_error(Thread *t, Handle exception) {
    safepoint_begin(t);
    error_reserve_release();
    const Object *error = lack_of_memory_behind(handle_get(exception));
    Report *report = error_report ? NULL : error_studies_take(error);
    bool is_printed_at_exit = exit_format && !exit_path;
    char *text = NULL;
    if (report && !is_printed_at_exit)
        text = headed_text(report, format_named("short"), exit_format ? "" : " (--explain says more)");
    if (exit_format && !error_report)
        error_report = report;
    else
        report_free(report);
    error_reserve_restore();
    safepoint_end(t);
    safe_region_enter(t);
    print_and_free(text);
    safe_region_leave(t);
}

static void print_notes(JarNotes *notes) {
    LOCK_SCOPE(&lock);
    for (uint32_t i = 0; i < notes->lines.count; i++) {
        print_line(console_errors(), "Tenure: %s", notes->lines.items[i]);
        if (kept_notes.lines.count < MOST_KEPT_NOTES)
            VECTOR_PUSH(&kept_notes.lines, arena_format(&kept_notes.arena, "%s", notes->lines.items[i]));
    }
    arena_free(&notes->arena);
}

/* A program with a handler of its own has its own idea of what stderr should get. */
static bool has_own_handler(const Thread *t) {
    const Field *own = bound_field(known.Thread, Thread_uncaughtExceptionHandler);
    const Field *shared = bound_field(known.Thread, Thread_defaultUncaughtExceptionHandler);
    return object_load_ref(ref_decode(t->object), own->offset) ||
           object_load_ref(class_mirror(known.Thread), shared->offset);
}

MAY_GC static void explain_uncaught(Thread *t, Object *exception) {
    if (has_own_handler(t)) return;
    HANDLE_SCOPE(t);
    if (lack_of_memory_behind(exception)) {
        explain_error(t, handle_new(t, exception));
        return;
    }
    JarNotes notes = {0};
    jar_notes_for_error(t, &notes, handle_new(t, exception));
    print_notes(&notes);
}

static void explain_failed_launch(void) {
    if (!launch_is_aborted()) return;
    JarNotes notes = {0};
    jar_notes_for_class_path(&notes, jar_notes_class_path);
    print_notes(&notes);
}

static void explain_at_exit(void) {
    progress_is_wanted = true;
    error_reserve_release();
    Report *report = with_notes(error_report ?: report_make(REPORT_WHOLE, "at exit", report_full_budget()));
    if (!exit_path) {
        print_and_free(headed_text(report, exit_format, ""));
        return;
    }
    WholeFile file;
    if (!exit_file_begin(&file, exit_path)) return;
    exit_format->write(report, file.out);
    exit_file_end(&file, exit_path);
}

const char *explain_request(const char *file) {
    exit_path = NULL;
    exit_format = file ? format_named(file) : formats;
    if (exit_format && exit_format <= format_named("short")) return NULL;
    const char *dot = strrchr(file, '.');
    exit_format = dot ? format_named(dot + 1) : NULL;
    if (!exit_format || exit_format <= format_named("short")) return "its name must end in .html or .json";
    exit_path = whole_file_check(file);
    return exit_path ? NULL : strerror(errno);
}

void explain_start(const char *class_path, const char *command) {
    application_start(command, class_path);
    jar_notes_class_path = class_path;
    history_start();
    if (flags.ExplainErrors) {
        error_studies_start(exit_format != NULL);
        hooks.uncaught = explain_uncaught;
        shutdown_add_action(explain_failed_launch);
    }
    if (!exit_format) return;
    process_memory_keep_open();
    sites_start_sampling();
    shutdown_add_action(explain_at_exit);
}

bool command_explain(const Request *request) {
    const Format *format = request->word_count ? format_named(request->words[0]) : formats;
    if (!format || request->word_count > 1) return request_refuse(request, "Give one of text, short, json and html.");
    safepoint_begin(request->thread);
    Report *report = with_notes(report_make(REPORT_INSPECTION, "while the program ran", report_full_budget()));
    safepoint_end(request->thread);
    format->write(report, request->out);
    report_free(report);
    return true;
}
