/* java.lang.StackWalker. The JDK takes frames in batches, all from within a call back from JVM_CallStackWalk, so the
 * walk lives in that function's frame. Its address is the "anchor", which the JDK uses on that thread and in that call
 * only. */
#include "jdk/reflect_support.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "thread/stack_walk.h"

/* From java.lang.StackStreamFactory. */
enum {
    FILL_CLASS_REFS_ONLY = 0x2,
    GET_CALLER_CLASS = 0x4,
    SHOW_HIDDEN_FRAMES = 0x20,
    FILL_LIVE_STACK_FRAMES = 0x100,
};

#define WALKER_CLASS "java/lang/StackStreamFactory$AbstractStackWalker"
#define UNSUPPORTED "java/lang/UnsupportedOperationException"

typedef struct {
    StackWalk walk; /* At the next frame to look at. */
    bool has_frame;
} Cursor;

static void cursor_advance(Cursor *cursor) { cursor->has_frame = stack_walk_next(&cursor->walk); }

static void cursor_skip_hidden(Cursor *cursor, jlong mode) {
    if ((mode & SHOW_HIDDEN_FRAMES) && !(mode & GET_CALLER_CLASS)) return;
    while (cursor->has_frame && method_is_hidden(cursor->walk.method)) cursor_advance(cursor);
}

static bool is_walker(const Class *type) {
    return class_is_boot(type, SYMBOL("java/lang/StackWalker")) || class_is_boot(type, SYMBOL(WALKER_CLASS)) ||
           (type->super && class_is_boot(type->super, SYMBOL(WALKER_CLASS)));
}

MAY_THROW static bool fill_frame_info(Thread *t, Object *info, const StackWalk *walk) {
    HANDLE_SCOPE(t);
    NAMED_FIELD(info, int32_t, "bci") = walk->body ? walk->bci : 0;
    return member_name_set_direct(t, handle_new(t, NAMED_REF(info, "memberName")), walk->method);
}

/* Advances `index` past the elements of `frames` that it fills. */
MAY_THROW static bool fill_batch(Thread *t, Cursor *cursor, jlong mode, jobjectArray frames, jint count, jint *index) {
    if (count > array_length(jni_object(frames)) - *index)
        return throw_new(t, ILLEGAL_ARGUMENT, "not enough space in buffers");
    for (jint end = *index + count; *index < end && cursor->has_frame; ++*index) {
        if (mode & FILL_CLASS_REFS_ONLY)
            array_store_ref(jni_object(frames), *index, class_mirror(cursor->walk.method->holder));
        else
            TRY(fill_frame_info(t, array_load_ref(jni_object(frames), *index), &cursor->walk));
        cursor_advance(cursor);
        cursor_skip_hidden(cursor, mode);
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

VM_EXPORT jobject JVM_CallStackWalk(JNIEnv *env, jobject walker, jlong mode, jint skip, jint count, jint start,
                                    jobjectArray frames) {
    VM_ENTRY(env);
    Class *walker_class = TRY(boot_class(t, WALKER_CLASS));
    Cursor cursor = {.walk = stack_walk_begin(t)};
    cursor_advance(&cursor);
    while (cursor.has_frame && is_walker(cursor.walk.method->holder)) cursor_advance(&cursor);
    for (jint i = 0; i < skip && cursor.has_frame; i++) cursor_advance(&cursor);
    cursor_skip_hidden(&cursor, mode);
    TRY(check_mode(t, &cursor, mode));
    jint end = start;
    TRY(fill_batch(t, &cursor, mode, frames, count, &end));
    Slot result;
    TRY(call_method(t, class_known_method(walker_class, "doStackWalk", "(JIIII)Ljava/lang/Object;"),
                    ARGS(slot_object(jni_object(walker)), SLOTS_LONG((intptr_t)&cursor), slot_int(skip),
                         slot_int(count), slot_int(start), slot_int(end)),
                    &result));
    return jni_local(t, ref_decode(result.ref));
}

VM_EXPORT jint JVM_MoreStackWalk(JNIEnv *env, UNUSED jobject walker, jlong mode, jlong anchor, jint count, jint start,
                                 jobjectArray frames) {
    VM_ENTRY(env);
    jint end = start;
    TRY(fill_batch(t, (Cursor *)(intptr_t)anchor, mode, frames, count, &end));
    return end;
}

VM_EXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject frame_info) {
    VM_ENTRY(env);
    const Object *info = jni_object(frame_info);
    Method *method = member_name_method(NAMED_REF(info, "memberName"));
    TraceEntry entry = {method, method->kind == METHOD_BYTECODE ? method_body(method) : NULL,
                        NAMED_FIELD(info, int32_t, "bci")};
    UNUSED bool filled = stack_trace_element_fill(t, jni_object(element), entry); /* A failure stays pending. */
}
