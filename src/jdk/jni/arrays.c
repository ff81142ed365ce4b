/* JNI: arrays and direct buffers. */
#include "heap/allocate.h"
#include "heap/elements.h"
#include "jdk/jni/functions.h"
#include "jdk/jni/native_memory.h"
#include "link/initialize.h"
#include "link/loading.h"
#include "model/bindings.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"

#include <stdlib.h>

jsize jni_GetArrayLength(JNIEnv *env, jarray array) {
    VM_ACCESS_ENTRY(env);
    return array_length(jni_object(array));
}

jobjectArray jni_NewObjectArray(JNIEnv *env, jsize length, jclass element, jobject initial) {
    JAVA_ENTRY(env);
    Class *type = TRY(class_array_of(t, jni_class(element)));
    TRY(class_initialize(t, type->component));
    Object *array = TRY(array_new(t, type, length));
    const Object *value = jni_object(initial);
    for (jsize i = 0; value && i < length; i++) array_store_ref(array, i, value);
    return local_new(t, array);
}

static MAY_THROW MAY_GC_ON_FAILURE bool check_index(Thread *t, const Object *array, jsize index) {
    return (index >= 0 && index < array_length(array)) || throw_array_index(t, index, array_length(array));
}

jobject jni_GetObjectArrayElement(JNIEnv *env, jobjectArray reference, jsize index) {
    VM_ENTRY(env);
    const Object *array = jni_object(reference);
    TRY(check_index(t, array, index));
    return local_new(t, array_load_ref(array, index));
}

MAY_GC static void throw_type_mismatch(Thread *t, const Class *value, const Class *array, jsize index) {
    SCRATCH_ARENA(scratch);
    const char *inner_dimensions = "";
    for (array = array->component; class_is_array(array); array = array->component)
        inner_dimensions = arena_format(&scratch, "%s[]", inner_dimensions);
    throw_new(t, "java/lang/ArrayStoreException", "type mismatch: can not store %s to %s[%d]%s",
              class_external_name(&scratch, value), class_external_name(&scratch, array), index, inner_dimensions);
}

void jni_SetObjectArrayElement(JNIEnv *env, jobjectArray reference, jsize index, jobject element) {
    VM_ENTRY(env);
    Object *array = jni_object(reference), *value = jni_object(element);
    if (!check_index(t, array, index)) return;
    if (!value || object_is_instance(value, object_class(array)->component))
        array_store_ref(array, index, value);
    else
        throw_type_mismatch(t, object_class(value), object_class(array), index);
}

static char *elements_of(Object *array) { return (char *)array + array_base(object_class(array)->element_shift); }

static size_t bytes_of(const Object *array, jsize count) { return (size_t)count << object_class(array)->element_shift; }

MAY_GC static jarray new_primitive_array(JNIEnv *env, char type, jsize length) {
    JAVA_ENTRY(env);
    return local_new(t, array_new(t, primitive_array_class(type), length));
}

MAY_GC static void *get_elements(JNIEnv *env, jarray reference, jboolean *is_copy) {
    VM_ENTRY(env);
    size_t bytes = bytes_of(jni_object(reference), array_length(jni_object(reference)));
    PROMISE_SCOPE(promise);
    void *copy = TRY(native_memory_for_copy(t, bytes, &promise));
    if (is_copy) *is_copy = JNI_TRUE;
    elements_copy(copy, elements_of(jni_object(reference)), bytes);
    return copy;
}

MAY_GC static void release_elements(JNIEnv *env, jarray reference, void *copy, jint mode) {
    VM_ENTRY(env);
    Object *array = jni_object(reference);
    if (mode != JNI_ABORT) elements_copy(elements_of(array), copy, bytes_of(array, array_length(array)));
    if (mode != JNI_COMMIT) free(copy);
}

static MAY_THROW MAY_GC_ON_FAILURE char *region_of(Thread *t, Object *array, jsize start, jsize count) {
    if (count < 0)
        throw_new(t, "java/lang/ArrayIndexOutOfBoundsException", "Length %d is negative", count);
    else if (start < 0 || start > array_length(array) - count)
        throw_new(t, "java/lang/ArrayIndexOutOfBoundsException", "Array region %d..%ld out of bounds for length %d",
                  start, (long)start + count, array_length(array));
    else
        return elements_of(array) + bytes_of(array, start);
    return NULL;
}

MAY_GC static void get_region(JNIEnv *env, jarray reference, jsize start, jsize count, void *buffer) {
    VM_ENTRY(env);
    Object *array = jni_object(reference);
    const char *region = region_of(t, array, start, count);
    if (region) elements_copy(buffer, region, bytes_of(array, count));
}

MAY_GC static void set_region(JNIEnv *env, jarray reference, jsize start, jsize count, const void *buffer) {
    VM_ENTRY(env);
    Object *array = jni_object(reference);
    char *region = region_of(t, array, start, count);
    if (region) elements_copy(region, buffer, bytes_of(array, count));
}

#define PRIMITIVE_ARRAYS(Type, CType, letter, member)                                                           \
    jarray jni_New##Type##Array(JNIEnv *env, jsize length) { return new_primitive_array(env, letter, length); } \
    CType *jni_Get##Type##ArrayElements(JNIEnv *env, jarray array, jboolean *is_copy) {                         \
        return get_elements(env, array, is_copy);                                                               \
    }                                                                                                           \
    void jni_Release##Type##ArrayElements(JNIEnv *env, jarray array, CType *copy, jint mode) {                  \
        release_elements(env, array, copy, mode);                                                               \
    }                                                                                                           \
    void jni_Get##Type##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count, CType *buffer) {       \
        get_region(env, array, start, count, buffer);                                                           \
    }                                                                                                           \
    void jni_Set##Type##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count, const CType *buffer) { \
        set_region(env, array, start, count, buffer);                                                           \
    }
JNI_PRIMITIVES(PRIMITIVE_ARRAYS)

void *jni_GetPrimitiveArrayCritical(JNIEnv *env, jarray reference, jboolean *is_copy) {
    VM_ACCESS_ENTRY(env);
    Object *array = jni_object(reference);
    heap_pin(array);
    if (is_copy) *is_copy = JNI_FALSE;
    return elements_of(array);
}

/* The mode concerns only a copy. */
void jni_ReleasePrimitiveArrayCritical(JNIEnv *env, jarray array, UNUSED void *elements, UNUSED jint mode) {
    VM_ACCESS_ENTRY(env);
    heap_unpin(jni_object(array));
}

Object *jni_direct_buffer(Thread *t, void *address, int32_t capacity) {
    Class *type = TRY(boot_class(t, "java/nio/DirectByteBuffer"));
    /* The capacity is an int or a long, and these slots serve for both. */
    return call_bound_constructor(t, type, DirectByteBuffer_new,
                                  ARGS(SLOTS_LONG((intptr_t)address), SLOTS_LONG(capacity)));
}

jobject jni_NewDirectByteBuffer(JNIEnv *env, void *address, jlong capacity) {
    JAVA_ENTRY(env);
    return local_new(t, jni_direct_buffer(t, address, (int32_t)capacity));
}

/* java.nio.Buffer if the object is a direct buffer, else NULL. */
static const Class *direct_buffer_base(const Object *object) {
    const Class *direct = TRY(class_find_loaded(boot_loader, SYMBOL("sun/nio/ch/DirectBuffer")));
    const Class *buffer = TRY(class_find_loaded(boot_loader, SYMBOL("java/nio/Buffer")));
    return object_is_instance(object, direct) && object_is_instance(object, buffer) ? buffer : NULL;
}

void *jni_GetDirectBufferAddress(JNIEnv *env, jobject reference) {
    VM_ENTRY(env);
    const Object *buffer = jni_object(reference);
    const Class *base = TRY(direct_buffer_base(buffer));
    return FIELD(buffer, void *, bound_field(base, Buffer_address)->offset);
}

jlong jni_GetDirectBufferCapacity(JNIEnv *env, jobject reference) {
    VM_ENTRY(env);
    const Object *buffer = jni_object(reference);
    const Class *base = direct_buffer_base(buffer);
    return base ? FIELD(buffer, int32_t, bound_field(base, Buffer_capacity)->offset) : -1;
}
