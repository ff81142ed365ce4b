#include "inspect/steps/steps.h"

#include "base/console.h"
#include "base/events.h"
#include "base/flags.h"
#include "classfile/flow.h"
#include "gc/gc.h"
#include "heap/barrier.h"
#include "inspect/explain/sites.h"
#include "inspect/pages.h"
#include "inspect/plain_text.h"
#include "inspect/steps/reach.h"
#include "inspect/steps/recording.h"
#include "interp/interpreter.h"
#include "link/loading.h"
#include "model/well_known.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/java_thread.h"
#include "runtime/objects.h"
#include "runtime/shutdown.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <string.h>

#define MOST_STEPS 5000
#define MOST_RECORDING_BYTES (32 * MB)
#define MOST_REACH_WORK 1000000000 /* A large heap would else make each step take seconds. */
#define COUNTER_OUT_OF_REACH 1000

static const char *page_path;

static StepsLock lock;  /* Guards the recording. No holder can be stopped, so a safepoint finds it free. */
static const char *cap; /* Why the recording has stopped, or NULL. */

/* This and begin_step run at a safepoint. The last step has no thread. */
static void finish_step(const Thread *running) {
    uint32_t number = threads_record(running);
    classes_record();
    objects_record(current_thread);
    Json *json = step_end_changes();
    json_number(json, "thread", number);
    notices_write(json);
    step_end();
}

static void begin_step(void) {
    step_begin();
    objects_update();
}

static bool is_at_recorded_frame(const Thread *t) {
    if (t->frame->body->method->holder->loader == boot_loader || !t->object) return false;
    LOCK_SCOPE(&lock);
    return !cap && frame_is_recorded(t->frame);
}

static const char *cap_reached(void) {
    if (step_count() == MOST_STEPS - 1) return "a page takes no more";
    if (recording_bytes() > MOST_RECORDING_BYTES) return "the page has grown too large";
    return reach_work() > MOST_REACH_WORK ? "the heap is too large to search for garbage at each" : NULL;
}

/* Stops the world and begins a step, unless the recording is full. */
MAY_GC static bool stop_for_step(Thread *t) {
    safepoint_begin(t);
    cap = cap ?: cap_reached();
    if (cap) {
        interpreter_set_stepping(false);
        safepoint_end(t);
        return false;
    }
    if (flags.CollectAtEveryStep) gc_collect_for_inspection();
    begin_step();
    return true;
}

static bool is_bound_to(const Method *method, Binding binding) {
    const BindingRow *row = binding_row(binding);
    return strcmp(method->holder->name->text, row->holder) == 0 && method == binding_look_up(method->holder, binding);
}

/* The JDK's launcher of source files is about to compile one. This learns which, from the first parameter. */
static MAY_THROW bool note_launched_source(Thread *t, const Frame *frame) {
    Slot result;
    TRY(call_bound_virtual(t, known.Object, Object_toString,
                           ARGS(frame->locals[!method_is_static(frame->body->method)]), &result));
    static Arena kept;
    launched_source = string_to_utf8(&kept, ref_decode(result.ref));
    return true;
}

/* Adds -g to the compiler's options, which are those of the first two parameters that are lists. */
static MAY_THROW bool ask_for_names_of_locals(Thread *t, Frame *frame) {
    Class *list = TRY(boot_class(t, "java/util/List")), *copy = TRY(boot_class(t, "java/util/ArrayList"));
    for (Slot *options = &frame->locals[1]; options <= &frame->locals[2]; options++) {
        if (!options->ref || !object_is_instance(ref_decode(options->ref), list)) continue;
        const Object *changeable = TRY(call_bound_constructor(t, copy, ArrayList_newCopy, options));
        *options = slot_object(changeable);
        const Object *option = TRY(string_from_c(t, "-g"));
        TRY(call_bound_virtual(t, list, List_add, ARGS(*options, slot_object(option)), NULL));
    }
    return true;
}

/* True if the frame is the launcher's. */
MAY_GC static bool join_source_launch(Thread *t, Frame *frame) {
    static bool has_asked;
    bool has_file = !launched_source && is_bound_to(frame->body->method, SourceLauncher_takeFile);
    bool has_options = !has_asked && is_bound_to(frame->body->method, SourceLauncher_takeOptions);
    if (!has_file && !has_options) return false;
    interpreter_set_stepping(false);
    has_asked |= has_options;
    if ((has_file && !note_launched_source(t, frame)) || (has_options && !ask_for_names_of_locals(t, frame)))
        exception_take(t);
    return true;
}

MAY_GC static void step(Thread *t) {
    MethodBody *body = t->frame->body;
    if (body->method->holder->loader == boot_loader || join_source_launch(t, t->frame)) return;
    if (!is_at_recorded_frame(t)) return;
    body->calls_left = body->loops_left = COUNTER_OUT_OF_REACH; /* So that it stays interpreted. */
    if (!stop_for_step(t)) return;
    finish_step(t);
    safepoint_end(t);
}

/* An exception has a step of its own in each frame that it comes to. */
MAY_GC static void step_exception(Thread *t, const Handler *handler) {
    if (!is_at_recorded_frame(t) || !stop_for_step(t)) return;
    const char *kind = !handler                                                           ? NULL
                       : handler->catch_type                                              ? "catch"
                       : handler_as_unlock(t->frame->body->bytecode, handler).rethrow_bci ? "unlock"
                                                                                          : "finally";
    notice_exception(ref_decode(t->exception), kind);
    finish_step(t);
    safepoint_end(t);
}

static void step_uncaught(Thread *t, Object *exception) {
    LOCK_SCOPE(&lock);
    notice_uncaught(exception, java_thread_object(t));
}

void steps_note_output(bool is_error, const char *bytes, size_t count) {
    LOCK_SCOPE(&lock);
    notice_output(is_error, bytes, count);
}

/* Generated classes, such as proxies, name no source file. */
static void notice_class(Class *type) {
    if (strcmp(type->name->text, binding_row(SourceLauncher_takeFile)->holder) == 0 ||
        strcmp(type->name->text, binding_row(SourceLauncher_takeOptions)->holder) == 0)
        interpreter_set_stepping(true);
    if (class_is_of_jdk(type) || type->is_hidden || !attribute_find(type->file->attributes, ATTRIBUTE_SourceFile).data)
        return;
    LOCK_SCOPE(&lock);
    if (cap) return;
    for (int i = 0; i < type->method_count; i++) type->methods[i].annotations |= ANNOTATION_DONT_INLINE;
    classes_add(type);
    notice_load(type);
    interpreter_set_stepping(true);
}

static void read_event(const Event *event) {
    if (event->kind == EVENT_CLASS_LOADED) notice_class((Class *)event->loaded.type);
    if (event->kind != EVENT_CLASS_UNLOADED && event->kind != EVENT_COLLECTION) return;
    LOCK_SCOPE(&lock);
    if (event->kind == EVENT_CLASS_UNLOADED)
        classes_remove(event->unloaded.type);
    else if (step_count() && !cap && !pause_is_within_cycle(event->ended.pause))
        notice_collection(event->ended.pause == PAUSE_FULL, gc_cause_name(event->ended.cause),
                          pools_total(event->ended.before), pools_total(event->ended.after));
}

static void write_page(void) {
    WholeFile file;
    if (!step_count()) {
        print_line(console_errors(), "Tenure: none of the program's own code has run, so %s is not written.",
                   page_path);
        return;
    }
    begin_step();
    finish_step(NULL);
    if (!exit_file_begin(&file, page_path)) return;
    page_begin(PAGE_STEPS, file.out);
    fprintf(file.out, "{\"capped\":%s,\"steps\":[", cap ? "true" : "false");
    recording_write(file.out);
    fputs("]}\n", file.out);
    page_end(PAGE_STEPS, file.out);
    if (exit_file_end(&file, page_path) && cap)
        print_line(console_errors(), "Tenure: %s has only the first %u steps, as %s.", page_path, step_count() - 1,
                   cap);
}

bool steps_are_requested(void) { return page_path != NULL; }

const char *steps_request(const char *file) {
    const char *dot = strrchr(file, '.');
    if (!dot || strcasecmp(dot, ".html") != 0) return "its name must end in .html";
    page_path = whole_file_check(file);
    return page_path ? NULL : strerror(errno);
}

void steps_start(const char *class_path) {
    if (!page_path) return;
    static EventReader reader = {.read = read_event};
    events_subscribe(&reader);
    gc_count_in_pauses();
    source_search_path = class_path;
    flags.CompileAtOnce = false;
    flags.CompileThreshold = MAX(flags.CompileThreshold, 2);
    hooks.step = step;
    hooks.step_exception = step_exception;
    hooks.step_uncaught = step_uncaught;
    shutdown_add_action(write_page);
}
