/* java.lang.StackWalker. The JDK takes frames in batches, all from within a call back from callStackWalk, so the
 * walk lives in that function's frame. Its address is the "anchor", which the JDK uses on that thread and in that call
 * only. */
#include "engine/continuation.h"
#include "engine/parked_frames.h"
#include "jdk/builtins.h"
#include "jdk/reflect_support.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/strings.h"
#include "thread/stack_walk.h"

/* From java.lang.StackStreamFactory. */
enum {
    CLASSES_ONLY = 0x2,
    GET_CALLER_CLASS = 0x4, /* Until 21. */
    SHOW_HIDDEN_FRAMES = 0x20,
    FILL_LIVE_STACK_FRAMES = 0x100,
};

#define WALKER_CLASS "java/lang/StackStreamFactory$AbstractStackWalker"
#define UNSUPPORTED "java/lang/UnsupportedOperationException"

typedef struct {
    StackWalk walk; /* At the next frame to look at. */
    bool has_frame;
    jlong mode;
    Arena *scratch; /* For the frames of continuations that are not running. */
} Cursor;

static void cursor_advance(Cursor *cursor) { cursor->has_frame = stack_walk_next(&cursor->walk); }

static void cursor_enter_parked(Cursor *cursor, const Object *continuation) {
    ExecutionContext parked;
    cursor->walk = parked_stack_view(cursor->scratch, continuation, &parked) ? stack_walk_of(&parked) : (StackWalk){0};
    cursor_advance(cursor);
}

static void cursor_skip_hidden(Cursor *cursor, jlong mode) {
    if ((mode & SHOW_HIDDEN_FRAMES) && !(mode & GET_CALLER_CLASS)) return;
    while (cursor->has_frame && method_is_left_out(cursor->walk.method)) cursor_advance(cursor);
}

static bool is_walker(const Class *type) {
    return class_is_boot(type, SYMBOL("java/lang/StackWalker")) || class_is_boot(type, SYMBOL(WALKER_CLASS)) ||
           (type->super && class_is_boot(type->super, SYMBOL(WALKER_CLASS)));
}

/* Until 21, a frame is a Class, or a StackFrameInfo with a MemberName. */
MAY_THROW static bool fill_member_name(Thread *t, Handle frames, jint index, const StackWalk *walk, jlong mode) {
    if (mode & CLASSES_ONLY) {
        array_store_ref(handle_get(frames), index, class_mirror(walk->method->holder));
        return true;
    }
    HANDLE_SCOPE(t);
    Object *info = array_load_ref(handle_get(frames), index);
    BOUND_FIELD(info, int32_t, StackFrameInfo_bci) = walk->body ? walk->bci : 0;
    return member_name_set_direct(t, handle_new(t, BOUND_REF(info, StackFrameInfo_memberName)), walk->method);
}

/* From 25 on, it is a ClassFrameInfo with a Class, or a StackFrameInfo with a ResolvedMethodName. */
MAY_THROW static bool fill_frame_info(Thread *t, Handle frames, jint index, const StackWalk *walk, jlong mode) {
    enum { MEMBER_FLAGS = 0xffffff }; /* The others are the JDK's own. */
    Method *method = walk->method;
    const Object *subject =
        mode & CLASSES_ONLY ? class_mirror(method->holder) : TRY(resolved_method_name_new(t, method));
    Object *info = array_load_ref(handle_get(frames), index);
    object_store_ref(info, bound_offset(info, ClassFrameInfo_classOrMemberName), subject);
    int32_t *bits = &BOUND_FIELD(info, int32_t, ClassFrameInfo_flags);
    *bits = (*bits & ~MEMBER_FLAGS) | member_name_flags(method) | (method_is_hidden(method) ? MEMBER_IS_HIDDEN : 0);
    if (!(mode & CLASSES_ONLY)) BOUND_FIELD(info, int32_t, StackFrameInfo_bci) = walk->body ? walk->bci : 0;
    return true;
}

typedef struct {
    jlong mode;
    Handle frames;
    jint start, count; /* The elements of `frames` that may be filled. */
} Batch;

/* Sets `end` to the index after the last element that it fills. */
MAY_THROW static bool fill_batch(Thread *t, Cursor *cursor, Batch batch, jint *end) {
    *end = batch.start;
    if (batch.count > array_length(handle_get(batch.frames)) - batch.start)
        return throw_new(t, ILLEGAL_ARGUMENT, "not enough space in buffers");
    for (; *end < batch.start + batch.count && cursor->has_frame; ++*end) {
        if (binding_exists(StackFrameInfo_memberName))
            TRY(fill_member_name(t, batch.frames, *end, &cursor->walk, batch.mode));
        else
            TRY(fill_frame_info(t, batch.frames, *end, &cursor->walk, batch.mode));
        cursor_advance(cursor);
        cursor_skip_hidden(cursor, batch.mode);
    }
    return true;
}

MAY_THROW static bool check_mode(Thread *t, const Cursor *cursor, jlong mode) {
    if (mode & FILL_LIVE_STACK_FRAMES)
        return throw_new(t, UNSUPPORTED, "Tenure does not show the locals and operands of stack frames");
    const Method *first = cursor->walk.method;
    if (!(mode & GET_CALLER_CLASS) || !cursor->has_frame || !(first->annotations & ANNOTATION_CALLER_SENSITIVE))
        return true;
    SCRATCH_ARENA(scratch);
    return throw_new(t, UNSUPPORTED, "StackWalker::getCallerClass called from @CallerSensitive '%s' method",
                     method_external_name(&scratch, first));
}

/* `subject` is NULL, or the scope at which to end and the continuation to walk, each of which may be null. */
MAY_THROW static Object *walk_stack(Thread *t, Handle walker, jint skip, Batch batch, const Slot *subject) {
    SCRATCH_ARENA(scratch);
    Cursor cursor = {.walk = stack_walk_begin(t), .mode = batch.mode, .scratch = &scratch};
    if (subject && subject[0].ref) cursor.walk.end = continuation_base(t, argument_object(subject, 0));
    if (subject && subject[1].ref)
        cursor_enter_parked(&cursor, argument_object(subject, 1));
    else
        cursor_advance(&cursor);
    while (cursor.has_frame && is_walker(cursor.walk.method->holder)) cursor_advance(&cursor);
    for (jint i = 0; i < skip && cursor.has_frame; i++) cursor_advance(&cursor);
    cursor_skip_hidden(&cursor, batch.mode);
    TRY(check_mode(t, &cursor, batch.mode));
    jint end;
    TRY(fill_batch(t, &cursor, batch, &end));
    jint count = release_is_in(FROM_25) ? end - batch.start : batch.count;
    Slot result;
    TRY(call_method(t, bound_method(object_class(handle_get(walker)), AbstractStackWalker_doStackWalk),
                    ARGS(slot_handle(walker), SLOTS_LONG((intptr_t)&cursor), slot_int(skip), slot_int(count),
                         slot_int(batch.start), slot_int(end)),
                    &result));
    return ref_decode(result.ref);
}

/* From the last three arguments of a native method: a count, a start and the frames. */
static Batch counted_batch(jlong mode, Slot *last) {
    return (Batch){mode, argument_handle(last, 2), last[1].i, last[0].i};
}
/* The same with the buffer's size in place of the count. */
static Batch sized_batch(jlong mode, Slot *last) {
    return (Batch){mode, argument_handle(last, 2), last[1].i, last[0].i - last[1].i};
}

#define SCOPE_AND_CONTINUATION "Ljdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;"
#define BATCH "II[" J_OBJECT

BUILTIN_IN(ONLY_17, call_stack_walk_17, WALKER_CLASS, "callStackWalk", "(JI" BATCH ")" J_OBJECT) {
    return slot_object(walk_stack(t, argument_handle(args, 0), args[3].i, counted_batch(args[1].l, args + 4), NULL));
}

BUILTIN_IN(ONLY_21, call_stack_walk_21, WALKER_CLASS, "callStackWalk",
           "(JI" SCOPE_AND_CONTINUATION BATCH ")" J_OBJECT) {
    return slot_object(
        walk_stack(t, argument_handle(args, 0), args[3].i, counted_batch(args[1].l, args + 6), args + 4));
}

BUILTIN_IN(FROM_25, call_stack_walk_25, WALKER_CLASS, "callStackWalk",
           "(II" SCOPE_AND_CONTINUATION BATCH ")" J_OBJECT) {
    return slot_object(walk_stack(t, argument_handle(args, 0), args[2].i, sized_batch(args[1].i, args + 5), args + 3));
}

/* Returns the index after the last frame. */
BUILTIN_IN(UNTIL_21, fetch_frames_17, WALKER_CLASS, "fetchStackFrames", "(JJ" BATCH ")I") {
    jint end;
    return fill_batch(t, (Cursor *)args[3].l, counted_batch(args[1].l, args + 5), &end) ? slot_int(end) : NO_RESULT;
}

/* Returns the number of frames. */
BUILTIN_IN(FROM_25, fetch_frames_25, WALKER_CLASS, "fetchStackFrames", "(IJI" BATCH ")I") {
    Batch batch = sized_batch(args[1].i, args + 5);
    jint end;
    return fill_batch(t, (Cursor *)args[2].l, batch, &end) ? slot_int(end - batch.start) : NO_RESULT;
}

/* The walk goes on in the continuation that had entered the one before. */
VM_EXPORT void JVM_SetStackWalkContinuation(JNIEnv *env, UNUSED jobject walker, jlong anchor,
                                            UNUSED jobjectArray frames, jobject continuation) {
    VM_ENTRY(env);
    Cursor *cursor = (Cursor *)(intptr_t)anchor;
    cursor_enter_parked(cursor, jni_object(continuation));
    cursor_skip_hidden(cursor, cursor->mode);
}

static Method *method_of_frame(const Object *info) {
    if (binding_exists(StackFrameInfo_memberName))
        return member_name_method(BOUND_REF(info, StackFrameInfo_memberName));
    return resolved_method_name_method(BOUND_REF(info, ClassFrameInfo_classOrMemberName));
}

/* The JDK parses the descriptor when it needs to. */
MAY_THROW static bool expand_frame(Thread *t, Handle info) {
    const Method *method = method_of_frame(handle_get(info));
    TRY_STORE_BOUND(t, info, StackFrameInfo_name, string_intern_symbol(t, method->name));
    if (!BOUND_REF(handle_get(info), StackFrameInfo_type))
        TRY_STORE_BOUND(t, info, StackFrameInfo_type,
                        string_from_utf8(t, method->descriptor->text, method->descriptor->length));
    return true;
}

BUILTIN_IN(FROM_25, expand_frame_info, "java/lang/StackFrameInfo", "expandStackFrameInfo", "()V") {
    return slot_int(expand_frame(t, argument_handle(args, 0)));
}

VM_EXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject frame_info) {
    VM_ENTRY(env);
    const Object *info = jni_object(frame_info);
    Method *method = method_of_frame(info);
    TraceEntry entry = {method, method->kind == METHOD_BYTECODE ? method_body(method) : NULL,
                        BOUND_FIELD(info, int32_t, StackFrameInfo_bci)};
    UNUSED bool filled = stack_trace_element_fill(t, jni_object(element), entry); /* A failure stays pending. */
}
