/* JVMTI: what a class or an object says of itself. */
#include "classfile/revise.h"
#include "jdk/jvmti/functions.h"
#include "link/inner_classes.h"
#include "runtime/classes.h"
#include "runtime/objects.h"

#include <stdlib.h>
#include <string.h>

/* Declares `type`. */
#define CLASS_ENTRY(env, mirror)       \
    JVMTI_ENTRY_IN(env, WHEN_STARTED); \
    Class *type = jvmti_class(mirror); \
    JVMTI_REQUIRE(type, INVALID_CLASS)

const char *jvmti_attribute_text(const ClassFile *file, Attributes attributes, AttributeKind kind) {
    return constant_utf8(&file->constants, read_u16(TRY(attribute_find(attributes, kind).data)))->text;
}

/* A hidden class's suffix follows a dot. */
static const char *signature_of(Arena *scratch, const Class *type) {
    if (type->primitive) return arena_format(scratch, "%c", type->primitive);
    if (type->component) return arena_format(scratch, "[%s", signature_of(scratch, type->component));
    const char *suffix = type->is_hidden ? strrchr(class_external_name(scratch, type), '/') + 1 : NULL;
    return arena_format(scratch, "L%s%s%s;", type->name->text, suffix ? "." : "", suffix ?: "");
}

MAY_GC static jvmtiError get_signature(jvmtiEnv *env, jclass mirror, char **signature, char **generic) {
    CLASS_ENTRY(env, mirror);
    SCRATCH_ARENA(scratch);
    JVMTI_TRY(jvmti_give_text(signature, signature_of(&scratch, type)));
    const ClassFile *file = type->file;
    return jvmti_give_text(generic, file ? jvmti_attribute_text(file, file->attributes, ATTRIBUTE_Signature) : NULL);
}

MAY_GC static jvmtiError get_status(jvmtiEnv *env, jclass mirror, jint *status) {
    enum { LINKED = JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED };
    static const jint by_state[] = {[CLASS_LINKED] = LINKED,
                                    [CLASS_INITIALIZING] = LINKED,
                                    [CLASS_FAILED] = LINKED | JVMTI_CLASS_STATUS_ERROR,
                                    [CLASS_INITIALIZED] = LINKED | JVMTI_CLASS_STATUS_INITIALIZED};
    CLASS_ENTRY(env, mirror);
    JVMTI_REQUIRE(status, NULL_POINTER);
    *status = type->primitive   ? JVMTI_CLASS_STATUS_PRIMITIVE
              : type->component ? JVMTI_CLASS_STATUS_ARRAY
                                : by_state[LOAD_ACQUIRE(type->state)];
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_source_file(jvmtiEnv *env, jclass mirror, char **name) {
    CLASS_ENTRY(env, mirror);
    JVMTI_NEEDS(env, can_get_source_file_name);
    JVMTI_REQUIRE(name, NULL_POINTER);
    const char *text =
        type->file ? jvmti_attribute_text(type->file, type->file->attributes, ATTRIBUTE_SourceFile) : NULL;
    JVMTI_REQUIRE(text, ABSENT_INFORMATION);
    return jvmti_give_text(name, text);
}

MAY_GC static jvmtiError get_debug_extension(jvmtiEnv *env, jclass mirror, char **result) {
    CLASS_ENTRY(env, mirror);
    JVMTI_NEEDS(env, can_get_source_debug_extension);
    JVMTI_REQUIRE(result, NULL_POINTER);
    Bytes text = type->file ? attribute_find(type->file->attributes, ATTRIBUTE_SourceDebugExtension) : (Bytes){0};
    JVMTI_REQUIRE(text.data, ABSENT_INFORMATION);
    SCRATCH_ARENA(scratch);
    return jvmti_give_text(result, arena_format(&scratch, "%.*s", (int)text.length, (const char *)text.data));
}

MAY_GC static jvmtiError get_modifiers(jvmtiEnv *env, jclass mirror, jint *modifiers) {
    CLASS_ENTRY(env, mirror);
    JVMTI_REQUIRE(modifiers, NULL_POINTER);
    *modifiers = class_modifiers(type) | (type->file ? type->file->access & ACC_SUPER : 0);
    return JVMTI_ERROR_NONE;
}

typedef VECTOR(void *) Pointers;

#define REQUIRE_LIST(type, count, list)             \
    JVMTI_REQUIRE((count) && (list), NULL_POINTER); \
    JVMTI_REQUIRE(LOAD_ACQUIRE((type)->state) != CLASS_LOADED, CLASS_NOT_PREPARED)

MAY_GC static jvmtiError get_methods(jvmtiEnv *env, jclass mirror, jint *count, jmethodID **methods) {
    CLASS_ENTRY(env, mirror);
    REQUIRE_LIST(type, count, methods);
    jvmti_track_methods();
    Pointers found = {0};
    for (int i = 0; i < type->method_count; i++) VECTOR_PUSH(&found, &type->methods[i]);
    return JVMTI_GIVE_VECTOR(count, methods, &found);
}

MAY_GC static jvmtiError get_fields(jvmtiEnv *env, jclass mirror, jint *count, jfieldID **fields) {
    CLASS_ENTRY(env, mirror);
    REQUIRE_LIST(type, count, fields);
    Pointers found = {0};
    for (int i = 0; i < type->field_count; i++) VECTOR_PUSH(&found, &type->fields[i]);
    return JVMTI_GIVE_VECTOR(count, fields, &found);
}

MAY_GC static jvmtiError get_interfaces(jvmtiEnv *env, jclass mirror, jint *count, jclass **interfaces) {
    CLASS_ENTRY(env, mirror);
    REQUIRE_LIST(type, count, interfaces);
    References found = {0};
    for (int i = 0; type->file && i < type->interface_count; i++)
        VECTOR_PUSH(&found, jni_local_class(t, type->interfaces[i]));
    return JVMTI_GIVE_VECTOR(count, interfaces, &found);
}

MAY_GC static jvmtiError get_version(jvmtiEnv *env, jclass mirror, jint *minor, jint *major) {
    CLASS_ENTRY(env, mirror);
    JVMTI_REQUIRE(minor && major, NULL_POINTER);
    JVMTI_REQUIRE(type->file, ABSENT_INFORMATION);
    *minor = type->file->minor;
    *major = type->file->major;
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_constants(jvmtiEnv *env, jclass mirror, jint *count, jint *length, unsigned char **bytes) {
    CLASS_ENTRY(env, mirror);
    JVMTI_NEEDS(env, can_get_constant_pool);
    JVMTI_REQUIRE(count && length && bytes, NULL_POINTER);
    JVMTI_REQUIRE(type->file, ABSENT_INFORMATION);
    SCRATCH_ARENA(scratch);
    Bytes constants = classfile_unparse_constants(&scratch, type->file);
    *count = type->file->constants.count;
    *length = (jint)constants.length;
    return jvmti_give(bytes, constants.data, constants.length);
}

MAY_GC static jvmtiError is_interface(jvmtiEnv *env, jclass mirror, jboolean *result) {
    CLASS_ENTRY(env, mirror);
    JVMTI_REQUIRE(result, NULL_POINTER);
    *result = class_is_interface(type);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError is_array(jvmtiEnv *env, jclass mirror, jboolean *result) {
    CLASS_ENTRY(env, mirror);
    JVMTI_REQUIRE(result, NULL_POINTER);
    *result = class_is_array(type);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_loader(jvmtiEnv *env, jclass mirror, jobject *loader) {
    CLASS_ENTRY(env, mirror);
    JVMTI_REQUIRE(loader, NULL_POINTER);
    *loader = jni_local(t, loader_object(type->loader));
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_object_size(jvmtiEnv *env, jobject object, jlong *bytes) {
    JVMTI_ENTRY_IN(env, WHEN_STARTED);
    JVMTI_REQUIRE(jni_object(object), INVALID_OBJECT);
    JVMTI_REQUIRE(bytes, NULL_POINTER);
    *bytes = (jlong)object_bytes(jni_object(object));
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_hash_code(jvmtiEnv *env, jobject object, jint *hash) {
    JVMTI_ENTRY_IN(env, WHEN_STARTED);
    JVMTI_REQUIRE(jni_object(object), INVALID_OBJECT);
    JVMTI_REQUIRE(hash, NULL_POINTER);
    *hash = object_identity_hash(t, jni_object(object));
    return JVMTI_ERROR_NONE;
}

void jvmti_add_class_info_functions(jvmtiInterface_1 *functions) {
    functions->GetClassSignature = get_signature;
    functions->GetClassStatus = get_status;
    functions->GetSourceFileName = get_source_file;
    functions->GetSourceDebugExtension = get_debug_extension;
    functions->GetClassModifiers = get_modifiers;
    functions->GetClassMethods = get_methods;
    functions->GetClassFields = get_fields;
    functions->GetImplementedInterfaces = get_interfaces;
    functions->GetClassVersionNumbers = get_version;
    functions->GetConstantPool = get_constants;
    functions->IsInterface = is_interface;
    functions->IsArrayClass = is_array;
    functions->GetClassLoader = get_loader;
    functions->GetObjectSize = get_object_size;
    functions->GetObjectHashCode = get_hash_code;
}
