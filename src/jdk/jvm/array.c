/* java.lang.reflect.Array. */
#include "jdk/builtins.h"
#include "jdk/reflect_support.h"

#define ARRAY "java/lang/reflect/Array"
#define MAX_DIMENSIONS 255 /* JVMS 4.3.2 */

/* libjava names a primitive type as the newarray instruction does. */
static char type_of_code(int code) { return "ZCFDBSIJ"[code - 4]; }

MAY_GC_ON_FAILURE static bool throw_null(Thread *t) { return throw_new(t, "java/lang/NullPointerException", NULL); }

MAY_THROW MAY_GC_ON_FAILURE static Object *checked_array(Thread *t, Object *array, bool must_be_primitive) {
    if (!array)
        throw_null(t);
    else if (!class_is_array(object_class(array)))
        throw_new(t, ILLEGAL_ARGUMENT, "Argument is not an array");
    else if (must_be_primitive && object_class(array)->shape != SHAPE_PRIMITIVE_ARRAY)
        throw_new(t, ILLEGAL_ARGUMENT, "Argument is not an array of primitive type");
    else
        return array;
    return NULL;
}

MAY_THROW MAY_GC_ON_FAILURE static bool check_index(Thread *t, const Object *array, int32_t index) {
    return (uint32_t)index < (uint32_t)array_length(array) ||
           throw_new(t, "java/lang/ArrayIndexOutOfBoundsException", NULL);
}

/* 0 for an array of references. */
static char element_type(const Object *array) { return object_class(array)->component->primitive; }

static void *element_address(const Object *array, int32_t index) {
    int shift = object_class(array)->element_shift;
    return (char *)array + array_base(shift) + ((size_t)index << shift);
}

/* These two serve array elements and jvalues alike. */
static Slot primitive_load(const void *place, char type) {
    switch (type) {
    case 'Z':
    case 'B': return slot_int(*(const int8_t *)place);
    case 'C': return slot_int(*(const uint16_t *)place);
    case 'S': return slot_int(*(const int16_t *)place);
    case 'I': return slot_int(*(const int32_t *)place);
    case 'F': return (Slot){.f = *(const float *)place};
    case 'D': return (Slot){.d = *(const double *)place};
    default: return slot_long(*(const int64_t *)place);
    }
}

static void primitive_store(void *place, char type, Slot value) {
    switch (type) {
    case 'Z':
    case 'B': *(int8_t *)place = (int8_t)value.i; break;
    case 'C':
    case 'S': *(int16_t *)place = (int16_t)value.i; break;
    case 'I': *(int32_t *)place = value.i; break;
    case 'F': *(float *)place = value.f; break;
    case 'D': *(double *)place = value.d; break;
    default: *(int64_t *)place = value.l;
    }
}

/* Dynamic languages and serializers call getLength, get, set and newArray in their inner loops, so those are builtins
 * too. */

MAY_GC static int32_t length_of(Thread *t, Object *array) { return array_length(TRY(checked_array(t, array, false))); }

VM_EXPORT jint JVM_GetArrayLength(JNIEnv *env, jobject array) {
    VM_ENTRY(env);
    return length_of(t, jni_object(array));
}

BUILTIN(get_length, ARRAY, "getLength", "(Ljava/lang/Object;)I") {
    return slot_int(length_of(t, argument_object(args, 0)));
}

MAY_GC static Object *get_element(Thread *t, Object *array, int32_t index) {
    TRY(checked_array(t, array, false) && check_index(t, array, index));
    char type = element_type(array);
    return type ? box_new(t, type, primitive_load(element_address(array, index), type)) : array_load_ref(array, index);
}

VM_EXPORT jobject JVM_GetArrayElement(JNIEnv *env, jobject array, jint index) {
    VM_ENTRY(env);
    return jni_local(t, get_element(t, jni_object(array), index));
}

BUILTIN(get, ARRAY, "get", "(Ljava/lang/Object;I)Ljava/lang/Object;") {
    return slot_object(get_element(t, argument_object(args, 0), args[1].i));
}

VM_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv *env, jobject reference, jint index, jint code) {
    VM_ENTRY(env);
    jvalue result = {.j = 0};
    const Object *array = checked_array(t, jni_object(reference), true);
    if (!array || !check_index(t, array, index)) return result;
    Slot value = primitive_load(element_address(array, index), element_type(array));
    if (reflect_widen(t, &value, element_type(array), type_of_code(code)))
        primitive_store(&result, type_of_code(code), value);
    return result;
}

MAY_GC static void set_element(Thread *t, Object *array, int32_t index, const Object *object) {
    if (!checked_array(t, array, false) || !check_index(t, array, index)) return;
    char type = element_type(array);
    if (type) {
        Slot value;
        if (reflect_unbox(t, object, type, &value)) primitive_store(element_address(array, index), type, value);
    } else if (!object || object_is_instance(object, object_class(array)->component)) {
        array_store_ref(array, index, object);
    } else {
        throw_new(t, ILLEGAL_ARGUMENT, "array element type mismatch");
    }
}

VM_EXPORT void JVM_SetArrayElement(JNIEnv *env, jobject array, jint index, jobject element) {
    VM_ENTRY(env);
    set_element(t, jni_object(array), index, jni_object(element));
}

BUILTIN(set, ARRAY, "set", "(Ljava/lang/Object;ILjava/lang/Object;)V") {
    set_element(t, argument_object(args, 0), args[1].i, argument_object(args, 2));
    return NO_RESULT;
}

VM_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv *env, jobject reference, jint index, jvalue element,
                                            unsigned char code) {
    VM_ENTRY(env);
    const Object *array = checked_array(t, jni_object(reference), true);
    if (!array || !check_index(t, array, index)) return;
    Slot value = primitive_load(&element, type_of_code(code));
    if (reflect_widen(t, &value, type_of_code(code), element_type(array)))
        primitive_store(element_address(array, index), element_type(array), value);
}

MAY_THROW MAY_GC_ON_FAILURE static bool check_creation(Thread *t, const Object *component, const int32_t *counts,
                                                       int rank) {
    if (!component) return throw_null(t);
    if (rank < 1 || rank > MAX_DIMENSIONS) return throw_new(t, ILLEGAL_ARGUMENT, "Wrong number of dimensions");
    for (int i = 0; i < rank; i++)
        if (counts[i] < 0) return throw_new(t, "java/lang/NegativeArraySizeException", "%d", counts[i]);
    const Class *element = mirror_class(component);
    for (; class_is_array(element); element = element->component) rank++;
    return (element->primitive != 'V' && rank <= MAX_DIMENSIONS) || throw_new(t, ILLEGAL_ARGUMENT, NULL);
}

MAY_THROW static Object *create(Thread *t, const Object *component, int32_t length) {
    TRY(check_creation(t, component, &length, 1));
    return array_of(t, mirror_class(component), length);
}

VM_EXPORT jobject JVM_NewArray(JNIEnv *env, jclass component, jint length) {
    VM_ENTRY(env);
    return jni_local(t, create(t, jni_object(component), length));
}

BUILTIN(new_array, ARRAY, "newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;") {
    return slot_object(create(t, argument_object(args, 0), args[1].i));
}

VM_EXPORT jobject JVM_NewMultiArray(JNIEnv *env, jclass component, jintArray dimensions) {
    VM_ENTRY(env);
    const Object *lengths = TRY(checked_array(t, jni_object(dimensions), true));
    int32_t counts[MAX_DIMENSIONS] = {0}, rank = array_length(lengths);
    for (int i = 0; i < MIN(rank, MAX_DIMENSIONS); i++) counts[i] = ARRAY_DATA(lengths, int32_t)[i];
    TRY(check_creation(t, jni_object(component), counts, rank));
    Class *type = jni_class(component);
    for (int i = 0; i < rank; i++) type = TRY(class_array_of(t, type));
    return jni_local(t, array_new_multi(t, type, counts, rank));
}
