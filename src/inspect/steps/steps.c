#include "inspect/steps/steps.h"

#include "base/console.h"
#include "base/events.h"
#include "base/flags.h"
#include "classfile/opcodes.h"
#include "classfile/slot_types.h"
#include "heap/barrier.h"
#include "inspect/explain/paths.h"
#include "inspect/explain/sites.h"
#include "inspect/pages.h"
#include "inspect/plain_text.h"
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
#include "thread/stack_walk.h"

#include <errno.h>
#include <string.h>

#define MOST_STEPS 5000
#define MOST_RECORDING_BYTES (32 * MB)
#define MOST_FRAMES 12
#define MOST_EVENTS 16 /* Between two steps. */
#define COUNTER_OUT_OF_REACH 1000

typedef struct {
    const Thread *thread;
    int64_t id;
    bool is_leaving; /* Its latest step was a return from its oldest recorded frame. */
} RecordedThread;

typedef struct {
    const char *kind, *text;
    size_t before, after;
} StepEvent;

static const char *page_path;

static StepsLock lock; /* Guards the recording. No holder can be stopped, so a safepoint finds it free. */
static VECTOR(RecordedThread) recorded_threads;
static VECTOR(StepEvent) events;
static Arena event_arena;
static bool is_capped;

static void add_event(StepEvent event) {
    if (events.count < MOST_EVENTS) VECTOR_PUSH(&events, event);
}

/* A reference is read only where the collector's own map has one, as any other would be stale. */
static void write_slots(Json *json, const char *key, const char *types, const Slot *slots, size_t count, FrameMap map,
                        size_t first_bit) {
    json_open(json, key, '[');
    for (size_t i = 0, bit = first_bit; i < count && types[i]; i++, bit++) {
        if (types[i] == SLOT_UNSET || (types[i] == 'L' && !(map.bits[bit / 64] >> bit % 64 & 1)))
            json_text(json, NULL, NULL);
        else
            value_write(json, NULL, types[i], slots[i]);
    }
    json_close(json, ']');
}

/* The operands from `end` up have become a callee's arguments. */
static void write_frame(Json *json, const Frame *frame, const Slot *end) {
    const RecordedMethod *method = method_record(frame->body);
    int bci = frame_bci(frame);
    const char *types = method->slot_types && method->slot_types[bci] ? method->slot_types[bci] : "";
    size_t locals = frame->body->max_locals;
    uint64_t bits[(locals + frame->body->bytecode->max_stack) / 64 + 1];
    FrameMap map = *types ? frame_maps_at(method_body_frame_maps(frame->body), bci, bits) : (FrameMap){0};
    json_open(json, NULL, '{');
    json_number(json, "method", method->number);
    json_number(json, "bci", bci);
    write_slots(json, "locals", types, frame->locals, locals, map, 0);
    write_slots(json, "stack", *types ? types + locals : "", frame->operands, (size_t)(end - frame->operands), map,
                locals);
    json_close(json, '}');
}

static bool is_recorded(const Frame *frame) {
    return frame->kind == FRAME_INTERPRETED && !frame->is_entering && classes_have(frame->body->method->holder);
}

/* Returns how many of its frames are the program's. */
static int record_thread(const Thread *t, int64_t id) {
    for (const Frame *frame = t->frame; frame; frame = frame->caller)
        if (is_recorded(frame)) method_record(frame->body); /* Entries cannot nest. */
    SCRATCH_ARENA(scratch);
    Json *json = entry_begin();
    json_text(json, "name", string_to_utf8(&scratch, java_thread_name(java_thread_object(t))));
    json_open(json, "frames", '[');
    int depth = 0;
    const Slot *end = t->frame->top;
    for (const Frame *frame = t->frame; frame; end = frame->locals, frame = frame->caller)
        if (is_recorded(frame) && depth++ < MOST_FRAMES) write_frame(json, frame, end);
    json_close(json, ']');
    json_number(json, "depth", depth);
    entry_end('t', (uint32_t)id);
    return depth;
}

static void forget_threads(int64_t running_id) {
    for (uint32_t i = recorded_threads.count; i-- > 0;) {
        const RecordedThread *entry = &recorded_threads.items[i];
        const Object *object = ref_decode(LOAD_RELAXED(entry->thread->object));
        if (entry->id != running_id) {
            if (running_id && !entry->is_leaving && object && java_thread_id(object) == entry->id) continue;
            entry_remove('t', (uint32_t)entry->id);
        }
        recorded_threads.items[i] = recorded_threads.items[--recorded_threads.count];
    }
}

/* The last step has no thread, and `id` is 0. */
static void record_step(const Thread *t, int64_t id) {
    step_begin();
    forget_threads(id);
    if (id) {
        Opcode opcode = t->frame->body->bytecode->bytes[frame_bci(t->frame)];
        bool is_leaving = record_thread(t, id) == 1 && opcode >= OP_ireturn && opcode <= OP_return;
        VECTOR_PUSH(&recorded_threads, ((RecordedThread){t, id, is_leaving}));
    }
    classes_record();
    objects_record(t);
    Json *json = step_end_changes();
    json_number(json, "thread", id);
    json_open(json, "events", '[');
    for (uint32_t i = 0; i < events.count; i++) {
        json_open(json, NULL, '{');
        json_text(json, "kind", events.items[i].kind);
        json_text(json, "text", events.items[i].text);
        json_number(json, "before", (int64_t)events.items[i].before);
        json_number(json, "after", (int64_t)events.items[i].after);
        json_close(json, '}');
    }
    json_close(json, ']');
    step_end();
    events.count = 0;
    arena_free(&event_arena);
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
    const Class *holder = body->method->holder;
    if (holder->loader == boot_loader || !t->object) return;
    if (join_source_launch(t, t->frame)) return;
    LOCK_SCOPE(&lock);
    if (is_capped || !classes_have(holder)) return;
    body->calls_left = body->loops_left = COUNTER_OUT_OF_REACH; /* So that it stays interpreted. */
    is_capped = step_count() == MOST_STEPS - 1 || recording_bytes() > MOST_RECORDING_BYTES;
    if (is_capped)
        interpreter_set_stepping(false);
    else
        record_step(t, java_thread_id(java_thread_object(t)));
}

/* Generated classes, such as proxies, name no source file. */
static void notice_class(Class *type) {
    if (strcmp(type->name->text, binding_row(SourceLauncher_takeFile)->holder) == 0 ||
        strcmp(type->name->text, binding_row(SourceLauncher_takeOptions)->holder) == 0)
        interpreter_set_stepping(true);
    if (class_is_of_jdk(type) || type->is_hidden || !attribute_find(type->file->attributes, ATTRIBUTE_SourceFile).data)
        return;
    LOCK_SCOPE(&lock);
    if (is_capped) return;
    for (int i = 0; i < type->method_count; i++) type->methods[i].annotations |= ANNOTATION_DONT_INLINE;
    classes_add(type);
    add_event((StepEvent){.kind = "load",
                          .text = arena_format(&event_arena, "%s (%s)", type_text(&event_arena, type),
                                               loader_text(&event_arena, loader_object(type->loader)))});
    interpreter_set_stepping(true);
}

static size_t sum_of(const size_t pools[POOL_COUNT]) {
    return pools[POOL_EDEN] + pools[POOL_SURVIVOR] + pools[POOL_OLD];
}

static void read_event(const Event *event) {
    if (event->kind == EVENT_CLASS_LOADED) notice_class((Class *)event->loaded.type);
    if (event->kind != EVENT_CLASS_UNLOADED && event->kind != EVENT_COLLECTION) return;
    LOCK_SCOPE(&lock);
    if (event->kind == EVENT_CLASS_UNLOADED)
        classes_remove(event->unloaded.type);
    else if (step_count() && !is_capped && !pause_is_within_cycle(event->ended.pause))
        add_event((StepEvent){event->ended.pause == PAUSE_FULL ? "full" : "minor", gc_cause_name(event->ended.cause),
                              sum_of(event->ended.before), sum_of(event->ended.after)});
}

static void notice_uncaught(UNUSED Thread *t, Object *exception) {
    lock_acquire(&lock);
    const Object *message = object_load_ref(exception, offsets.Throwable_detailMessage);
    events.count = MIN(events.count, MOST_EVENTS - 1);
    add_event(
        (StepEvent){.kind = "uncaught",
                    .text = arena_format(&event_arena, "%s%s%s", type_text(&event_arena, object_class(exception)),
                                         message ? ": " : "", message ? string_to_utf8(&event_arena, message) : "")});
    lock_release(&lock);
}

static void write_page(void) {
    WholeFile file;
    if (!step_count()) {
        print_line(console_errors(), "Tenure: none of the program's own code has run, so %s is not written.",
                   page_path);
        return;
    }
    record_step(current_thread, 0);
    if (!exit_file_begin(&file, page_path)) return;
    page_begin(PAGE_STEPS, file.out);
    fprintf(file.out, "{\"capped\":%s,\"steps\":[", is_capped ? "true" : "false");
    recording_write(file.out);
    fputs("]}\n", file.out);
    page_end(PAGE_STEPS, file.out);
    if (exit_file_end(&file, page_path) && is_capped)
        print_line(console_errors(), "Tenure: %s has only the first %u steps.", page_path, step_count() - 1);
}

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
    source_search_path = class_path;
    flags.CompileAtOnce = false;
    flags.CompileThreshold = MAX(flags.CompileThreshold, 2);
    hooks.step = step;
    hooks.step_uncaught = notice_uncaught;
    shutdown_add_action(write_page);
}
