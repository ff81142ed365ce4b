/* A backtrace is an int[] that holds a Trace or, if some of its classes can be unloaded, an Object[] with that array
 * first and their mirrors after it. */
#include "runtime/backtrace.h"

#include "base/flags.h"
#include "model/module.h"
#include "runtime/classes.h"
#include "runtime/named_fields.h"
#include "runtime/objects.h"
#include "runtime/strings.h"
#include "thread/stack_walk.h"

#include <string.h>

#define RESERVED_FRAMES 32
#define USUAL_FRAMES 256 /* A deeper trace needs a scratch arena, and so a lock. */
#define NATIVE_BCI (-1)
#define NATIVE_LINE (-2) /* StackTraceElement.isNativeMethod */

typedef struct {
    MetaRef code; /* A MethodBody; a Method if the bci is NATIVE_BCI. */
    int32_t bci;
} TraceFrame;

typedef struct {
    int32_t top_is_hidden; /* The frame that threw is left out. */
    TraceFrame frames[];
} Trace;

typedef struct {
    VECTOR(TraceFrame) frames;
    int32_t mirror_count;
    bool top_is_hidden;
} Capture;

static int32_t trace_ints(uint32_t frames) {
    return (int32_t)((sizeof(Trace) + frames * sizeof(TraceFrame)) / sizeof(int32_t));
}

static Trace *trace_of(const Object *backtrace) {
    if (object_class(backtrace)->shape == SHAPE_REF_ARRAY) backtrace = array_load_ref(backtrace, 0);
    return (Trace *)ARRAY_DATA(backtrace, int32_t);
}

static TraceEntry entry_of(TraceFrame frame) {
    if (frame.bci == NATIVE_BCI) return (TraceEntry){.method = meta_pointer(frame.code)};
    MethodBody *body = meta_pointer(frame.code);
    return (TraceEntry){body->method, body, frame.bci};
}

bool method_is_hidden(const Method *method) {
    return (method->annotations & ANNOTATION_HIDDEN) || method->holder->is_hidden;
}

bool method_is_left_out(const Method *method) { return method_is_hidden(method) && !flags.ShowHiddenFrames; }

static bool is_own_method(const Method *method, const Symbol *name, const Class *thrown) {
    return method->name == name && class_is_subtype(thrown, method->holder);
}

/* Leaves out the throwable's own fillInStackTrace and constructors. */
static void capture_stack(const Thread *t, Arena *scratch, const Class *thrown, uint32_t limit, Capture *capture) {
    StackWalk walk = stack_walk_begin(t);
    bool has_frame = stack_walk_next(&walk);
    while (has_frame && is_own_method(walk.method, SYMBOL("fillInStackTrace"), thrown))
        has_frame = stack_walk_next(&walk);
    while (has_frame && is_own_method(walk.method, SYMBOL("<init>"), thrown)) has_frame = stack_walk_next(&walk);
    capture->top_is_hidden = has_frame && method_is_left_out(walk.method);

    const Class *last_kept = NULL;
    for (; has_frame && capture->frames.count < limit; has_frame = stack_walk_next(&walk)) {
        if (method_is_left_out(walk.method)) continue;
        TraceFrame frame = {meta_ref(walk.body), walk.bci};
        if (!walk.body) frame = (TraceFrame){meta_ref(walk.method), NATIVE_BCI};
        VECTOR_PUSH_IN(scratch, &capture->frames, frame);
        const Class *keeper = trace_entry_keeper((TraceEntry){walk.method, walk.body, walk.bci});
        if (keeper->lifetime->is_permanent || keeper == last_kept) continue;
        last_kept = keeper;
        capture->mirror_count++;
    }
}

static void store_capture(Object *throwable, Object *backtrace, const Capture *capture) {
    Trace *trace = trace_of(backtrace);
    trace->top_is_hidden = capture->top_is_hidden;
    memcpy(trace->frames, capture->frames.items, capture->frames.count * sizeof(TraceFrame));
    const Class *last_kept = NULL;
    for (int32_t i = 0, kept = 0; kept < capture->mirror_count; i++) {
        const Class *keeper = trace_entry_keeper(entry_of(trace->frames[i]));
        if (keeper->lifetime->is_permanent || keeper == last_kept) continue;
        last_kept = keeper;
        array_store_ref(backtrace, ++kept, class_mirror(keeper));
    }
    object_store_ref(throwable, offsets.Throwable_backtrace, backtrace);
    FIELD(throwable, int32_t, offsets.Throwable_depth) = (int32_t)capture->frames.count;
}

/* NULL on a full heap. backtrace_reserve has made the class Object[] before any class can be unloaded. */
MAY_GC static Object *backtrace_try_new(Thread *t, uint32_t frames, int32_t mirrors) {
    Object *ints = TRY(array_try_new(t, primitive_array_class('I'), trace_ints(frames)));
    if (!mirrors) return ints;
    HANDLE_SCOPE(t);
    Handle handle = handle_new(t, ints);
    Object *backtrace = TRY(array_try_new(t, known.Object->array_class, mirrors + 1));
    array_store_ref(backtrace, 0, handle_get(handle));
    return backtrace;
}

uint32_t backtrace_most_frames(void) {
    return flags.MaxJavaStackTraceDepth > 0 ? (uint32_t)MIN(flags.MaxJavaStackTraceDepth, INT32_MAX / 4)
                                            : INT32_MAX / 4;
}

static uint32_t frame_limit(void) { return flags.StackTraceInThrowable ? backtrace_most_frames() : 0; }

void backtrace_fill_in(Thread *t, Object *throwable) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    Handle handle = handle_new(t, throwable);
    object_store_ref(throwable, offsets.Throwable_backtrace, NULL);
    FIELD(throwable, int32_t, offsets.Throwable_depth) = 0;
    TraceFrame usual[USUAL_FRAMES];
    Capture capture = {.frames = {.items = usual, .capacity = USUAL_FRAMES}};
    capture_stack(t, &scratch, object_class(throwable), frame_limit(), &capture);
    Object *backtrace = backtrace_try_new(t, capture.frames.count, capture.mirror_count);
    if (backtrace) store_capture(handle_get(handle), backtrace, &capture);
}

bool backtrace_reserve(Thread *t, Object *throwable) {
    HANDLE_SCOPE(t);
    Handle handle = handle_new(t, throwable);
    TRY(class_array_of(t, known.Object));
    Object *backtrace = backtrace_try_new(t, RESERVED_FRAMES, RESERVED_FRAMES);
    if (!backtrace) return throw_out_of_memory(t, "Java heap space");
    object_store_ref(handle_get(handle), offsets.Throwable_backtrace, backtrace);
    return true;
}

void backtrace_fill_in_reserved(Thread *t, Object *throwable) {
    TraceFrame frames[RESERVED_FRAMES];
    Capture capture = {.frames = {.items = frames, .capacity = RESERVED_FRAMES}};
    capture_stack(t, NULL, object_class(throwable), MIN(frame_limit(), RESERVED_FRAMES), &capture);
    store_capture(throwable, object_load_ref(throwable, offsets.Throwable_backtrace), &capture);
}

TraceEntry backtrace_frame(const Object *backtrace, int32_t index) {
    return entry_of(trace_of(backtrace)->frames[index]);
}

TraceEntry backtrace_entry(const Object *throwable, int32_t index) {
    return backtrace_frame(object_load_ref(throwable, offsets.Throwable_backtrace), index);
}

const char *backtrace_null_pointer_message(Arena *scratch, const Object *exception) {
    const Object *backtrace = object_load_ref(exception, offsets.Throwable_backtrace);
    if (!flags.ShowCodeDetailsInExceptionMessages || !backtrace ||
        !FIELD(exception, int32_t, offsets.Throwable_depth) || trace_of(backtrace)->top_is_hidden)
        return NULL;
    TraceEntry top = backtrace_entry(exception, 0);
    if (!top.body) return NULL;
    return null_pointer_message(scratch, &top.body->pool->file->constants, method_body_info(top.body),
                                top.body->bytecode, top.bci);
}

/* These three return NULL also where there is no such name. */

MAY_GC static Object *interned_name(Thread *t, const char *text) {
    return text ? string_intern(t, TRY(string_from_c(t, text))) : NULL;
}

static Symbol *source_file(TraceEntry entry) {
    const ClassFile *file = entry.body ? entry.body->pool->file : entry.method->holder->file;
    Bytes name = attribute_find(file->attributes, ATTRIBUTE_SourceFile);
    return name.data ? constant_utf8(&file->constants, read_u16(name.data)) : NULL;
}

MAY_GC static Object *source_file_name(Thread *t, TraceEntry entry) {
    Symbol *name = source_file(entry);
    return name ? string_intern_symbol(t, name) : NULL;
}

void trace_entry_place(TraceEntry entry, char text[PLACE_BYTES]) {
    const Symbol *file = source_file(entry);
    int line = entry.body && file ? bytecode_line(entry.body->bytecode, entry.bci) : -1;
    if (line >= 0)
        snprintf(text, PLACE_BYTES, "%s:%d", file->text, line);
    else
        snprintf(text, PLACE_BYTES, "%s", !entry.body ? "Native Method" : file ? file->text : "Unknown Source");
}

static Object *loader_name(const Loader *loader) {
    static uint32_t offset; /* A subclass may have a field of the same name. */
    if (!LOAD_WHOLE(offset)) STORE_WHOLE(offset, bound_field(known.ClassLoader, ClassLoader_name)->offset);
    const Object *object = TRY(loader_object(loader));
    return object_load_ref(object, LOAD_WHOLE(offset));
}

MAY_THROW static Object *class_name_string(Thread *t, const Class *type) {
    HANDLE_SCOPE(t);
    Handle mirror = handle_new(t, class_mirror(type));
    if (!BOUND_REF(handle_get(mirror), Class_name)) {
        SCRATCH_ARENA(scratch);
        TRY_STORE_BOUND(t, mirror, Class_name, interned_name(t, class_external_name(&scratch, type)));
    }
    return BOUND_REF(handle_get(mirror), Class_name);
}

bool stack_trace_element_fill(Thread *t, Object *element, TraceEntry entry) {
    HANDLE_SCOPE(t);
    Handle handle = handle_new(t, element);
    const Class *holder = entry.method->holder;
    pool_hold(t, entry.body ? entry.body->pool : holder->pool);
    BOUND_FIELD(element, int32_t, StackTraceElement_lineNumber) =
        entry.body ? bytecode_line(entry.body->bytecode, entry.bci) : NATIVE_LINE;
    TRY_STORE_BOUND(t, handle, StackTraceElement_declaringClassObject, class_mirror(holder));
    TRY_STORE_BOUND(t, handle, StackTraceElement_declaringClass, class_name_string(t, holder));
    TRY_STORE_BOUND(t, handle, StackTraceElement_methodName, string_intern_symbol(t, entry.method->name));
    TRY_STORE_BOUND(t, handle, StackTraceElement_fileName, source_file_name(t, entry));
    TRY_STORE_BOUND(t, handle, StackTraceElement_classLoaderName, loader_name(holder->loader));
    TRY_STORE_BOUND(t, handle, StackTraceElement_moduleName, interned_name(t, class_module(holder)->name));
    TRY_STORE_BOUND(t, handle, StackTraceElement_moduleVersion, interned_name(t, class_module(holder)->version));
    return true;
}
