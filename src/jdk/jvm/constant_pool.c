/* jdk.internal.reflect.ConstantPool, through which the JDK parses annotations. Its `constantPoolOop`, which each
 * function receives as `pool`, is the class's mirror. */
#include "jdk/reflect.h"
#include "jdk/reflect_support.h"
#include "link/resolve.h"
#include "link/versions.h"
#include "runtime/strings.h"

#define TAG(name) (1u << CONSTANT_##name)
#define METHOD_TAGS (TAG(Methodref) | TAG(InterfaceMethodref))
#define MEMBER_TAGS (METHOD_TAGS | TAG(Fieldref))
#define ANY_TAG UINT32_MAX

#define ACCESSOR(Type, name) \
    VM_EXPORT Type JVM_ConstantPool##name(JNIEnv *env, UNUSED jobject self, jobject pool, jint index)

bool reflect_check_constant(Thread *t, const Constants *constants, int index, uint32_t tags) {
    if (index <= 0 || index >= constants->count)
        return throw_new(t, ILLEGAL_ARGUMENT, "Constant pool index out of bounds");
    return (tags >> constants->tags[index] & 1) || throw_new(t, ILLEGAL_ARGUMENT, "Wrong type at constant pool index");
}

MAY_THROW static const Constants *checked(Thread *t, jobject pool, int index, uint32_t tags) {
    const Constants *constants = versions_reflected_constants(jni_class(pool));
    TRY(reflect_check_constant(t, constants, index, tags));
    return constants;
}

VM_EXPORT jobject JVM_GetClassConstantPool(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    if (!jni_class(mirror)->file) return NULL;
    jobject result = jni_local(t, TRY(object_new(t, TRY(boot_class(t, "jdk/internal/reflect/ConstantPool")))));
    TRY_STORE_BOUND(t, jni_handle(result), ConstantPool_constantPoolOop, jni_object(mirror));
    return result;
}

VM_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv *env, UNUSED jobject self, jobject pool) {
    VM_ENTRY(env);
    return versions_reflected_constants(jni_class(pool))->count;
}

ACCESSOR(jbyte, GetTagAt) {
    VM_ENTRY(env);
    return (jbyte)TRY(checked(t, pool, index, ANY_TAG))->tags[index];
}

ACCESSOR(jint, GetIntAt) {
    VM_ENTRY(env);
    return (jint)TRY(checked(t, pool, index, TAG(Integer)))->words[index];
}

ACCESSOR(jfloat, GetFloatAt) {
    VM_ENTRY(env);
    return slot_long(TRY(checked(t, pool, index, TAG(Float)))->words[index]).f;
}

ACCESSOR(jlong, GetLongAt) {
    VM_ENTRY(env);
    return (jlong)constant_wide(TRY(checked(t, pool, index, TAG(Long))), index);
}

ACCESSOR(jdouble, GetDoubleAt) {
    VM_ENTRY(env);
    return slot_long(constant_wide(TRY(checked(t, pool, index, TAG(Double))), index)).d;
}

ACCESSOR(jstring, GetStringAt) {
    VM_ENTRY(env);
    return jni_local(t, string_intern_symbol(t, constant_text(TRY(checked(t, pool, index, TAG(String))), index)));
}

ACCESSOR(jstring, GetUTF8At) {
    VM_ENTRY(env);
    const Symbol *text = constant_utf8(TRY(checked(t, pool, index, TAG(Utf8))), index);
    return jni_local(t, string_from_utf8(t, text->text, text->length));
}

ACCESSOR(jint, GetClassRefIndexAt) {
    VM_ENTRY(env);
    return constant_first(TRY(checked(t, pool, index, MEMBER_TAGS)), index);
}

ACCESSOR(jint, GetNameAndTypeRefIndexAt) {
    VM_ENTRY(env);
    return constant_second(TRY(checked(t, pool, index, MEMBER_TAGS | TAG(InvokeDynamic))), index);
}

MAY_GC static jobjectArray string_array(Thread *t, Symbol *const *texts, int count) {
    jobject result = jni_local(t, TRY(array_of(t, known.String, count)));
    for (int i = 0; i < count; i++) {
        Object *string = TRY(string_from_utf8(t, texts[i]->text, texts[i]->length));
        array_store_ref(jni_object(result), i, string);
    }
    return result;
}

ACCESSOR(jobjectArray, GetNameAndTypeRefInfoAt) {
    VM_ENTRY(env);
    const Constants *constants = TRY(checked(t, pool, index, TAG(NameAndType)));
    Symbol *texts[] = {constant_utf8(constants, constant_first(constants, index)),
                       constant_utf8(constants, constant_second(constants, index))};
    return string_array(t, texts, COUNT_OF(texts));
}

ACCESSOR(jobjectArray, GetMemberRefInfoAt) {
    VM_ENTRY(env);
    const Constants *constants = TRY(checked(t, pool, index, MEMBER_TAGS));
    Symbol *texts[] = {constant_text(constants, constant_first(constants, index)),
                       constant_member_name(constants, index), constant_member_descriptor(constants, index)};
    return string_array(t, texts, COUNT_OF(texts));
}

/* NULL also if the class is not loaded and may not be. */
MAY_GC static Class *class_at(Thread *t, jobject pool, int index, bool may_load) {
    const Class *holder = jni_class(pool);
    const Constants *constants = TRY(checked(t, pool, index, TAG(Class)));
    ConstantPool *first = versions_first_pool(holder);
    if (may_load || LOAD_ACQUIRE(first->resolved[index])) return resolve_class(t, first, index);
    return class_find_loaded(holder->loader, constant_text(constants, index));
}

MAY_GC static jobject method_at(Thread *t, jobject pool, int index, bool may_load) {
    const Constants *constants = TRY(checked(t, pool, index, METHOD_TAGS));
    const Class *type = TRY(class_at(t, pool, constant_first(constants, index), may_load));
    Method *method =
        lookup_method(type, constant_member_name(constants, index), constant_member_descriptor(constants, index));
    if (method) return jni_local(t, reflect_from_method(t, method));
    throw_new(t, "java/lang/RuntimeException", "Unable to look up method in target class");
    return NULL;
}

MAY_GC static jobject field_at(Thread *t, jobject pool, int index, bool may_load) {
    const Constants *constants = TRY(checked(t, pool, index, TAG(Fieldref)));
    const Class *type = TRY(class_at(t, pool, constant_first(constants, index), may_load));
    Field *field =
        lookup_field(type, constant_member_name(constants, index), constant_member_descriptor(constants, index));
    if (field) return jni_local(t, reflect_from_field(t, field));
    throw_new(t, "java/lang/RuntimeException", "Unable to look up field in target class");
    return NULL;
}

ACCESSOR(jclass, GetClassAt) {
    VM_ENTRY(env);
    return jni_local_class(t, class_at(t, pool, index, true));
}

ACCESSOR(jclass, GetClassAtIfLoaded) {
    VM_ENTRY(env);
    return jni_local_class(t, class_at(t, pool, index, false));
}

ACCESSOR(jobject, GetMethodAt) {
    VM_ENTRY(env);
    return method_at(t, pool, index, true);
}

ACCESSOR(jobject, GetMethodAtIfLoaded) {
    VM_ENTRY(env);
    return method_at(t, pool, index, false);
}

ACCESSOR(jobject, GetFieldAt) {
    VM_ENTRY(env);
    return field_at(t, pool, index, true);
}

ACCESSOR(jobject, GetFieldAtIfLoaded) {
    VM_ENTRY(env);
    return field_at(t, pool, index, false);
}
