#include "jdk/jni/checks.h"

#include "base/console.h"
#include "classfile/descriptor.h"
#include "inspect/thread_dump.h"
#include "link/loading.h"
#include "runtime/signal_chain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPARE_LOCALS 32 /* Beyond what a frame has asked for. JNI promises 16. */
#define GUARD_BYTES 32
#define GUARD_PATTERN 0xab
#define LINE_BYTES 1024

#define WARNING "WARNING in native method: "
#define FATAL "FATAL ERROR in native method: "
#define BAD_REFERENCE "Bad global or local ref passed to JNI"
#define WRONG_METHOD "Wrong object class or methodID passed to JNI call"

/* Reports. */

/* `t` is NULL on a thread that is not attached. */
static void report(Thread *t, const char *start, const char *format, va_list values) {
    char line[LINE_BYTES];
    vsnprintf(line, sizeof line, format, values);
    fprintf(console_output(), "%s%s\n", start, line);
    if (!t) return;
    for (StackWalk walk = stack_walk_begin(t); stack_walk_next(&walk);) {
        frame_describe(&walk, line, sizeof line);
        fprintf(console_output(), "\tat %s\n", line);
    }
}

PRINTF_LIKE(3, 4) static void warn(Thread *t, const char *start, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(t, start, format, values);
    va_end(values);
}

void check_fail(Thread *t, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(t, FATAL, format, values);
    va_end(values);
    fatal("-Xcheck:jni has found a misuse of JNI, which is described on standard output");
}

/* The JDK's libraries are held only to the rules that HotSpot checks, since a user can do nothing about them. */
static bool is_called_by_jdk(const Thread *t) {
    return t->frame && t->frame->kind == FRAME_NATIVE && t->frame->native->holder->loader->is_privileged;
}

void check_given(Thread *t, const void *pointer, const char *what) {
    if (!pointer) check_fail(t, "Null %s passed to JNI", what);
}

void check_class_name(Thread *t, const char *name) {
    size_t length = name ? strlen(name) : 0;
    if (length > 2 && name[0] == 'L' && name[length - 1] == ';')
        warn(t, WARNING, "Bad JNI class descriptor: give the name of the class, without the L and the semicolon");
}

void check_fault_handlers(Thread *t) {
    static const int needed[] = {SIGSEGV, SIGBUS};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (signal_chain_notice_replacement(needed[i]))
            warn(t, "Warning: ", "SIG%s handler modified! The VM needs its own: preload the JDK's libjsig.so",
                 sigabbrev_np(needed[i]));
}

/* The state of the caller. */

static FrameChecks *checks_of(Thread *t, LocalFrame *frame) { return frame ? &frame->checks : &t->outermost_checks; }

/* A call stays unchecked across PushLocalFrame and PopLocalFrame, but not past the end of the native method. */
static const char **unchecked_call(Thread *t) {
    LocalFrame *frame = t->local_frame;
    while (frame && frame->is_pushed) frame = frame->outer;
    return &checks_of(t, frame)->unchecked_call;
}

static int64_t live_locals(const Thread *t) {
    const LocalFrame *frame = t->local_frame;
    size_t deleted = t->deleted_locals.count - (frame ? frame->first_deleted : 0);
    return (int64_t)handles_count_since(t, frame ? frame->handles : (HandleMark){0}) - (int64_t)deleted;
}

void check_plan_locals(Thread *t, jint capacity) {
    FrameChecks *checks = checks_of(t, t->local_frame);
    checks->planned_locals = MAX(checks->planned_locals, live_locals(t) + capacity);
}

CheckedCall checked_call_begin(JNIEnv *env, const char *function, int traits) {
    if (!current_thread) check_fail(NULL, "Using JNIEnv in non-Java thread");
    VM_ENTRY(jni_env(current_thread));
    if (jni_thread(env) != t) check_fail(t, "Using JNIEnv in the wrong thread");
    if (t->critical_regions && !(traits & ALLOWS_CRITICAL))
        warn(t, "Warning: ",
             "Calling other JNI functions in the scope of Get/ReleasePrimitiveArrayCritical or "
             "Get/ReleaseStringCritical");
    const char **unchecked = unchecked_call(t);
    if (!(traits & ALLOWS_EXCEPTION)) {
        if (exception_is_pending(t)) warn(t, WARNING, "JNI call made with exception pending");
        if (*unchecked)
            warn(t, WARNING, "JNI call made without checking exceptions when required to from %s", *unchecked);
    }
    if (!(traits & ALLOWS_EXCEPTION) || traits & CHECKS_EXCEPTION) *unchecked = NULL;
    return (CheckedCall){t, function, traits};
}

void checked_call_end(const CheckedCall *call) {
    VM_ENTRY(jni_env(call->thread));
    if (call->traits & NEEDS_EXCEPTION_CHECK) *unchecked_call(t) = call->function;
    FrameChecks *checks = checks_of(t, t->local_frame);
    if (checks->planned_locals == INT64_MAX || is_called_by_jdk(t)) return;
    int64_t live = live_locals(t), capacity = checks->planned_locals + SPARE_LOCALS;
    if (live <= capacity) return;
    warn(t, "WARNING: ", "JNI local refs: %ld, exceeds capacity: %ld", live, capacity);
    checks->planned_locals = INT64_MAX; /* Once is enough for a frame. */
}

/* References. */

static JniChecksLock lock; /* Guards both tables. */
static Table issued;
static Table buffers; /* From the address that native code has to a Buffer. */

void *check_issue(void *pointer, Issued kind) {
    LOCK_SCOPE(&lock);
    if (pointer) table_put(&issued, pointer, (void *)(uintptr_t)kind);
    return pointer;
}

static Issued issued_as(const void *pointer) {
    LOCK_SCOPE(&lock);
    return pointer ? (Issued)(uintptr_t)table_get(&issued, pointer) : 0;
}

static bool is_live_local(const Thread *t, jobject reference) {
    return (uintptr_t)reference % sizeof(Ref) == 0 && local_is_of(t, reference) && *(Ref *)reference;
}

void check_reference(Thread *t, jobject reference) {
    Issued kind = issued_as(reference);
    if (reference && kind != ISSUED_GLOBAL && kind != ISSUED_WEAK && !is_live_local(t, reference))
        check_fail(t, BAD_REFERENCE);
}

void check_delete_global(Thread *t, jobject reference, Issued kind) {
    if (!reference) return;
    check_reference(t, reference);
    if (issued_as(reference) != kind)
        check_fail(t, kind == ISSUED_GLOBAL ? "Invalid global JNI handle passed to DeleteGlobalRef"
                                            : "Invalid weak global JNI handle passed to DeleteWeakGlobalRef");
    LOCK_SCOPE(&lock);
    table_remove(&issued, reference);
}

void check_delete_local(Thread *t, jobject reference) {
    check_reference(t, reference);
    if (reference && !is_live_local(t, reference)) check_fail(t, "Invalid local JNI handle passed to DeleteLocalRef");
}

static const Object *object_or_null(Thread *t, jobject reference) {
    check_reference(t, reference);
    return jni_object(reference);
}

const Object *check_object(Thread *t, jobject reference) {
    const Object *object = object_or_null(t, reference);
    check_given(t, object, "object");
    return object;
}

void check_instance(Thread *t, jobject reference, const char *boot_class_name) {
    for (const Class *type = object_class(check_object(t, reference)); type; type = type->super)
        if (type->loader == boot_loader && strcmp(type->name->text, boot_class_name) == 0) return;
    check_fail(t, "JNI received an object that is not a %s", boot_class_name);
}

const Class *check_class_or_primitive(Thread *t, jclass class) {
    const Object *mirror = object_or_null(t, class);
    if (!mirror) check_fail(t, "JNI received a null class");
    if (object_class(mirror) != known.Class) check_fail(t, "JNI received a class argument that is not a class");
    return mirror_class(mirror);
}

const Class *check_class(Thread *t, jclass class) {
    const Class *type = check_class_or_primitive(t, class);
    if (type->primitive) check_fail(t, "JNI received a class argument that is not a class");
    return type;
}

void check_throwable_class(Thread *t, jclass class) {
    if (!class_is_subtype(check_class(t, class), known.Throwable))
        check_fail(t, "JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable subclass");
}

void check_string(Thread *t, jstring string) {
    if (!object_is_instance(object_or_null(t, string), known.String))
        check_fail(t, "JNI string operation received a non-string");
}

size_t check_array(Thread *t, jarray reference, char element_type) {
    const Object *array = object_or_null(t, reference);
    if (!array || !class_is_array(object_class(array))) check_fail(t, "Non-array passed to JNI array operations");
    char primitive = object_class(array)->component->primitive;
    if (element_type == 'L' && primitive)
        check_fail(t, "Object array expected but not received for JNI array operation");
    if (element_type != 'L' && element_type != ANY_TYPE) {
        if (!primitive) check_fail(t, "Primitive type array expected but not received for JNI array operation");
        if (element_type != ANY_PRIMITIVE && element_type != primitive)
            check_fail(t, "Array element type mismatch in JNI");
    }
    return (size_t)array_length(array) << object_class(array)->element_shift;
}

/* Members. */

/* `descriptor` starts with a reference type. If the holder's loader has not loaded it, the value passes. */
static void check_value(Thread *t, jobject reference, const Class *holder, const char *descriptor) {
    const Object *value = object_or_null(t, reference);
    if (!value || is_called_by_jdk(t)) return;
    size_t affix = *descriptor == 'L';
    const Symbol *name =
        symbol_find(descriptor + affix, (size_t)(descriptor_next(descriptor) - descriptor) - 2 * affix);
    const Class *type = name ? class_find_loaded(holder->loader, name) : NULL;
    if (!type || object_is_instance(value, type)) return;
    SCRATCH_ARENA(scratch);
    warn(t, WARNING, "JNI received a %s in place of a %s", class_external_name(&scratch, object_class(value)),
         class_external_name(&scratch, type));
}

static const Field *issued_field(Thread *t, jfieldID id) {
    if (issued_as(id) != ISSUED_FIELD) check_fail(t, "Wrong field ID passed to JNI");
    return jni_field(id);
}

const Field *check_field_access(Thread *t, jobject holder, jfieldID id, bool is_static, char type) {
    const Field *field = issued_field(t, id);
    if (is_static != !!(field->access & ACC_STATIC))
        check_fail(t, "%s field ID passed to JNI", is_static ? "Non-static" : "Static");
    if (!class_is_subtype(is_static ? check_class(t, holder) : object_class(check_object(t, holder)), field->holder))
        check_fail(t, "Wrong %sfield ID passed to JNI", is_static ? "static " : "");
    if (field->type != type)
        check_fail(t, "Field type (%s) mismatch in JNI get/set field operations", is_static ? "static" : "instance");
    return field;
}

void check_field_value(Thread *t, const Field *field, jobject value) {
    check_value(t, value, field->holder, field->descriptor->text);
}

void check_reflected_field(Thread *t, jclass class, jfieldID id) {
    check_class(t, class);
    issued_field(t, id);
}

static const Method *method_in(Thread *t, const Class *type, jmethodID id) {
    if (issued_as(id) != ISSUED_METHOD || !class_is_subtype(type, jni_method(id)->holder)) check_fail(t, WRONG_METHOD);
    return jni_method(id);
}

const Method *check_method_of(Thread *t, jclass class, jmethodID id) { return method_in(t, check_class(t, class), id); }

const Method *check_virtual_call(Thread *t, jobject receiver, jmethodID id) {
    if (issued_as(id) == ISSUED_METHOD && method_is_static(jni_method(id)))
        check_fail(t, "Static method ID passed to a JNI call of an instance method");
    return method_in(t, object_class(check_object(t, receiver)), id);
}

const Method *check_nonvirtual_call(Thread *t, jobject receiver, jclass class, jmethodID id) {
    check_method_of(t, class, id);
    return check_virtual_call(t, receiver, id);
}

const Method *check_static_call(Thread *t, jclass class, jmethodID id) {
    const Method *method = check_method_of(t, class, id);
    if (!method_is_static(method)) check_fail(t, "Non-static method ID passed to a JNI call of a static method");
    return method;
}

const Method *check_constructor_call(Thread *t, jclass class, jmethodID id) {
    const Method *method = check_method_of(t, class, id);
    if (method->name != SYMBOL("<init>")) check_fail(t, "Method ID passed to NewObject is not a constructor's");
    return method;
}

void check_signature(Thread *t, const Method *method, char result_type, Values values) {
    if (result_type != 'V' && result_type != method->result_type && !is_called_by_jdk(t)) {
        SCRATCH_ARENA(scratch);
        warn(t, WARNING, "JNI call of the wrong result type for '%s'", method_external_name(&scratch, method));
    }
    for (const char *p = method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        if (!values.list) check_given(t, values.array, "array of arguments");
        jvalue value = values_take(&values, descriptor_type(p));
        if (descriptor_type(p) == 'L') check_value(t, value.l, method->holder, p);
    }
}

/* Buffers. */

typedef struct {
    void *plain;
    size_t bytes;
    BufferKind kind;
    bool is_critical; /* Until its first release. */
} Buffer;

void *check_guard_buffer(Thread *t, BufferKind kind, const void *plain, size_t bytes) {
    char *block = TRY(malloc(GUARD_BYTES + bytes + GUARD_BYTES));
    memset(block, GUARD_PATTERN, GUARD_BYTES);
    char *guarded = memcpy(block + GUARD_BYTES, plain, bytes);
    memset(guarded + bytes, GUARD_PATTERN, GUARD_BYTES);
    Buffer *buffer = os_allocate(sizeof *buffer);
    *buffer = (Buffer){(void *)plain, bytes, kind, kind == BUFFER_CRITICAL_ELEMENTS || kind == BUFFER_CRITICAL_CHARS};
    t->critical_regions += buffer->is_critical;
    LOCK_SCOPE(&lock);
    table_put(&buffers, guarded, buffer);
    return guarded;
}

static bool guard_is_whole(const uint8_t *guard) {
    for (int i = 0; i < GUARD_BYTES; i++)
        if (guard[i] != GUARD_PATTERN) return false;
    return true;
}

static Buffer *find_buffer(const void *guarded, bool forgets) {
    LOCK_SCOPE(&lock);
    Buffer *buffer = guarded ? table_get(&buffers, guarded) : NULL;
    if (buffer && forgets) table_remove(&buffers, guarded);
    return buffer;
}

void *check_release_buffer(const CheckedCall *call, BufferKind kind, const void *guarded, size_t bytes, jint mode) {
    Thread *t = call->thread;
    if (mode != 0 && mode != JNI_COMMIT && mode != JNI_ABORT)
        check_fail(t, "%s: Unrecognized array release mode", call->function);
    Buffer *buffer = find_buffer(guarded, mode != JNI_COMMIT);
    if (!buffer || buffer->kind != kind)
        check_fail(t, "%s called on something not allocated by its Get function, or released already", call->function);
    if (bytes != SIZE_MAX && bytes != buffer->bytes)
        check_fail(t, "%s called with the elements of another array", call->function);
    uint8_t *block = (uint8_t *)guarded - GUARD_BYTES;
    if (!guard_is_whole(block) || !guard_is_whole(block + GUARD_BYTES + buffer->bytes))
        check_fail(t, "%s: failed bounds check", call->function);
    if (buffer->is_critical && t->critical_regions) t->critical_regions--;
    buffer->is_critical = false;
    void *plain = memcpy(buffer->plain, guarded, buffer->bytes);
    if (mode == JNI_COMMIT) return plain;
    free(block);
    os_free(buffer);
    return plain;
}
