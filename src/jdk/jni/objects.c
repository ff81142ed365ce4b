/* JNI: making objects, calling their methods, reaching their fields and monitors. */
#include "runtime/objects.h"
#include "classfile/descriptor.h"
#include "engine/engine.h"
#include "jdk/jni/functions.h"
#include "jdk/jvmti/jvmti.h"
#include "link/initialize.h"
#include "link/resolve.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/monitor.h"

#include <string.h>

Object *jni_allocate_instance(Thread *t, Class *type) {
    if (type->primitive || class_is_array(type) || type->access & (ACC_ABSTRACT | ACC_INTERFACE) ||
        type == known.Class) {
        SCRATCH_ARENA(scratch);
        throw_new(t, type == known.Class ? "java/lang/IllegalAccessException" : "java/lang/InstantiationException",
                  type->primitive ? NULL : "%s", class_external_name(&scratch, type));
        return NULL;
    }
    TRY(class_initialize(t, type));
    return object_new(t, type);
}

jobject jni_AllocObject(JNIEnv *env, jclass class) {
    JAVA_ENTRY(env);
    return local_new(t, jni_allocate_instance(t, jni_class(class)));
}

static Slot slot_from_value(char type, jvalue value) {
    switch (type) {
    case 'L': return slot_object(jni_object(value.l));
    case 'Z': return slot_int(value.z != 0);
    case 'B': return slot_int(value.b);
    case 'C': return slot_int(value.c);
    case 'S': return slot_int(value.s);
    case 'J':
    case 'D': return slot_long(value.j);
    default: return slot_int(value.i);
    }
}

static MAY_THROW Method *select_method(Thread *t, Method *method, const Object *receiver, bool dispatches) {
    if (!receiver) {
        throw_null_pointer(t);
        return NULL;
    }
    const Class *type = object_class(receiver);
    Method *selected = dispatches ? method_select(method, type) : method;
    if (!selected)
        link_throw_not_implemented(t, type, method->holder);
    else if (selected->kind == METHOD_ABSTRACT || selected->kind == METHOD_UNSELECTABLE)
        link_throw_unselectable(t, selected, type);
    else
        return selected;
    return NULL;
}

/* The result is zero if an exception is pending. */
MAY_GC static Slot call(Thread *t, jobject receiver, jmethodID id, bool dispatches, Values values) {
    Method *method = jni_method(id);
    Slot args[method->argument_slots + 1], *next = args, result;
    if (method_is_static(method)) {
        /* An inherited method's class is initialized already, unless that failed after the ID was taken. */
        if (!class_initialize(t, method->holder)) return slot_long(0);
    } else {
        method = select_method(t, method, jni_object(receiver), dispatches);
        if (!method) return slot_long(0);
        *next++ = slot_object(jni_object(receiver));
    }
    for (const char *p = method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        char type = descriptor_type(p);
        *next = slot_from_value(type, values_take(&values, type));
        next += type_slots(type);
    }
    return call_method(t, method, args, &result) ? result : slot_long(0);
}

/* The ID of a method that the class inherits from interfaces stands for whichever invokespecial selects among them. */
static MAY_THROW Method *select_nonvirtual(Thread *t, Class *named, Method *method) {
    bool is_inherited = class_is_interface(method->holder) && named != method->holder &&
                        lookup_method(named, method->name, method->descriptor) == method;
    return is_inherited ? select_special(t, NULL, named, method) : method;
}

/* `named` is the class of a nonvirtual call, or NULL. A reference comes back as a local one, in `l`. */
MAY_GC static Slot call_from_native(JNIEnv *env, jobject receiver, jclass named, jmethodID id, bool dispatches,
                                    Values values) {
    JAVA_ENTRY(env);
    if (jni_object(named)) id = (jmethodID)select_nonvirtual(t, jni_class(named), jni_method(id));
    if (!id) return slot_long(0);
    Slot result = call(t, receiver, id, dispatches, values);
    return jni_method(id)->result_type == 'L' ? slot_long((intptr_t)local_new(t, ref_decode(result.ref))) : result;
}

MAY_GC static Slot construct(JNIEnv *env, jclass class, jmethodID id, Values values) {
    JAVA_ENTRY(env);
    jobject object = local_new(t, jni_allocate_instance(t, jni_class(class)));
    if (object) call(t, object, id, false, values);
    return slot_long(exception_is_pending(t) ? 0 : (intptr_t)object);
}

/* Defines a function in its three forms. `outcome` is a Slot computed from the parameters, `id` and `values`, and
 * `finish` is the statement that returns it as `result`. */
#define VARIADIC_FAMILY(CType, name, outcome, finish, ...)                       \
    CType name(JNIEnv *env, __VA_ARGS__, jmethodID id, ...) {                    \
        va_list list;                                                            \
        va_start(list, id);                                                      \
        Values values = {.list = &list};                                         \
        UNUSED Slot result = outcome;                                            \
        va_end(list);                                                            \
        finish;                                                                  \
    }                                                                            \
    CType name##V(JNIEnv *env, __VA_ARGS__, jmethodID id, va_list given) {       \
        va_list list;                                                            \
        va_copy(list, given);                                                    \
        Values values = {.list = &list};                                         \
        UNUSED Slot result = outcome;                                            \
        va_end(list);                                                            \
        finish;                                                                  \
    }                                                                            \
    CType name##A(JNIEnv *env, __VA_ARGS__, jmethodID id, const jvalue *array) { \
        Values values = {.array = array};                                        \
        UNUSED Slot result = outcome;                                            \
        finish;                                                                  \
    }

#define CALLS(Type, CType, finish)                                                                                     \
    VARIADIC_FAMILY(CType, jni_Call##Type##Method, call_from_native(env, object, NULL, id, true, values), finish,      \
                    jobject object)                                                                                    \
    VARIADIC_FAMILY(CType, jni_CallNonvirtual##Type##Method, call_from_native(env, object, class, id, false, values),  \
                    finish, jobject object, jclass class)                                                              \
    VARIADIC_FAMILY(CType, jni_CallStatic##Type##Method, call_from_native(env, NULL, NULL, id, false, values), finish, \
                    UNUSED jclass class)

#define PRIMITIVE_CALLS(Type, CType, letter, member) CALLS(Type, CType, return (CType)result.member)

JNI_PRIMITIVES(PRIMITIVE_CALLS)
CALLS(Object, jobject, return (jobject)result.l)
CALLS(Void, void, (void)0)
VARIADIC_FAMILY(jobject, jni_NewObject, construct(env, class, id, values), return (jobject)result.l, jclass class)

static void *instance_field(jobject object, jfieldID id) { return (char *)jni_object(object) + jni_field(id)->offset; }

static void *static_field(UNUSED jclass class, jfieldID id) {
    return (char *)class_mirror(jni_field(id)->holder) + jni_field(id)->offset;
}

MAY_GC static NOINLINE void tell_agents(JNIEnv *env, jobject holder, jfieldID id, const void *value, size_t bytes) {
    VM_ENTRY(env);
    jvalue stored = {.j = 0};
    if (value) memcpy(&stored, value, bytes);
    jvmti_note_field_use(t, holder, jni_field(id), value ? &stored : NULL);
}

#define NOTE_USE(...) \
    (LIKELY(!LOAD_RECHECKED_BY(jvmti_lock, jvmti_watched_fields)) ? (void)0 : tell_agents(env, holder, id, __VA_ARGS__))

static bool is_volatile(jfieldID id) { return jni_field(id)->access & ACC_VOLATILE; }

#define PRIMITIVE_FIELD(name, CType, letter, address)                                    \
    CType jni_Get##name##Field(JNIEnv *env, jobject holder, jfieldID id) {               \
        NOTE_USE(NULL, 0);                                                               \
        VM_ACCESS_ENTRY(env);                                                            \
        CType value = *(CType *)address(holder, id);                                     \
        if (is_volatile(id)) WEAK_MEMORY_FENCE(__ATOMIC_ACQUIRE);                        \
        return value;                                                                    \
    }                                                                                    \
    void jni_Set##name##Field(JNIEnv *env, jobject holder, jfieldID id, CType value) {   \
        NOTE_USE(&value, sizeof value);                                                  \
        VM_ENTRY(env);                                                                   \
        engine_loosen_final(t, jni_field(id));                                           \
        if (is_volatile(id)) WEAK_MEMORY_FENCE(__ATOMIC_RELEASE);                        \
        *(CType *)address(holder, id) = letter == 'Z' ? (CType)((int)value & 1) : value; \
        if (is_volatile(id)) FULL_FENCE();                                               \
    }
#define PRIMITIVE_FIELDS(Type, CType, letter, member)    \
    PRIMITIVE_FIELD(Type, CType, letter, instance_field) \
    PRIMITIVE_FIELD(Static##Type, CType, letter, static_field)

#define REFERENCE_FIELD(name, address)                                                                 \
    jobject jni_Get##name##Field(JNIEnv *env, jobject holder, jfieldID id) {                           \
        NOTE_USE(NULL, 0);                                                                             \
        VM_ENTRY(env);                                                                                 \
        return local_new(t, ref_decode(heap_load_any_field(jni_object(holder), address(holder, id)))); \
    }                                                                                                  \
    void jni_Set##name##Field(JNIEnv *env, jobject holder, jfieldID id, jobject value) {               \
        NOTE_USE(&value, sizeof(jobject));                                                             \
        VM_ENTRY(env);                                                                                 \
        engine_loosen_final(t, jni_field(id));                                                         \
        heap_store(address(holder, id), ref_encode(jni_object(value)));                                \
        if (is_volatile(id)) FULL_FENCE();                                                             \
    }

JNI_PRIMITIVES(PRIMITIVE_FIELDS)
REFERENCE_FIELD(Object, instance_field)
REFERENCE_FIELD(StaticObject, static_field)

jint jni_MonitorEnter(JNIEnv *env, jobject reference) {
    VM_ENTRY(env);
    Object *object = jni_object(reference);
    if (!object) {
        throw_null_pointer(t);
        return JNI_ERR;
    }
    monitor_enter(t, object);
    return JNI_OK;
}

jint jni_MonitorExit(JNIEnv *env, jobject reference) {
    VM_ENTRY(env);
    Object *object = jni_object(reference);
    if (object && monitor_exit(t, object)) return JNI_OK;
    exception_take(t); /* JNI allows this call while an exception is pending. */
    if (object)
        throw_new(t, "java/lang/IllegalMonitorStateException", "current thread is not owner");
    else
        throw_null_pointer(t);
    return JNI_ERR;
}
