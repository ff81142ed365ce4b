/* java.lang.reflect's Field, Method, Constructor, Parameter and RecordComponent objects. */
#include "jdk/reflect.h"

#include "classfile/descriptor.h"
#include "jdk/reflect_support.h"
#include "link/dynamic.h"
#include "link/initialize.h"
#include "runtime/calls.h"
#include "runtime/strings.h"

#include <string.h>

#define FIELD_CLASS "java/lang/reflect/Field"
#define METHOD_CLASS "java/lang/reflect/Method"
#define CONSTRUCTOR_CLASS "java/lang/reflect/Constructor"

bool class_is_record(const Class *type) {
    return type->file && type->file->is_record && (type->access & ACC_FINAL) &&
           class_is_boot(type->super, SYMBOL("java/lang/Record"));
}

bool field_is_trusted_final(const Field *field) {
    return (field->access & ACC_FINAL) &&
           ((field->access & ACC_STATIC) || field->holder->is_hidden || class_is_record(field->holder));
}

Object *array_of_mirrors(Thread *t, Class *const *classes, int32_t count) {
    Object *array = TRY(array_of(t, known.Class, count));
    for (int32_t i = 0; i < count; i++) array_store_ref(array, i, class_mirror(classes[i]));
    return array;
}

Object *reflect_attribute_bytes(Thread *t, Attributes attributes, AttributeKind kind) {
    Bytes bytes = attribute_find(attributes, kind);
    return bytes.data ? array_of_bytes(t, bytes.data, bytes.length) : NULL;
}

Object *reflect_generic_signature(Thread *t, const ClassFile *file, Attributes attributes) {
    Bytes bytes = attribute_find(attributes, ATTRIBUTE_Signature);
    if (!bytes.data) return NULL;
    return string_intern_symbol(t, constant_utf8(&file->constants, read_u16(bytes.data)));
}

MAY_THROW static Object *type_mirror(Thread *t, const Class *holder, const char *field) {
    return class_mirror(TRY(class_load_descriptor(t, holder->loader, field)));
}

MAY_THROW static Object *boot_object_new(Thread *t, const char *class_name) {
    return object_new(t, TRY(boot_class(t, class_name)));
}

static Attributes field_attributes(const Field *field) {
    return field->holder->file->fields[field - field->holder->fields].attributes;
}

Object *reflect_from_field(Thread *t, Field *field) {
    HANDLE_SCOPE(t);
    Class *holder = field->holder;
    pool_hold(t, holder->pool);
    const ClassFile *file = holder->file;
    Attributes attributes = field_attributes(field);
    Object *object = TRY(boot_object_new(t, FIELD_CLASS));
    BOUND_FIELD(object, int32_t, Field_slot) = field - holder->fields;
    BOUND_FIELD(object, int32_t, Field_modifiers) = field->access & FIELD_MODIFIERS;
    BOUND_FIELD(object, bool, Field_trustedFinal) = field_is_trusted_final(field);
    Handle result = handle_new(t, object);
    TRY_STORE_BOUND(t, result, Field_clazz, class_mirror(holder));
    TRY_STORE_BOUND(t, result, Field_name, string_intern_symbol(t, field->name));
    TRY_STORE_BOUND(t, result, Field_type, type_mirror(t, holder, field->descriptor->text));
    TRY_STORE_BOUND(t, result, Field_signature, reflect_generic_signature(t, file, attributes));
    TRY_STORE_BOUND(t, result, Field_annotations,
                    reflect_attribute_bytes(t, attributes, ATTRIBUTE_RuntimeVisibleAnnotations));
    return handle_get(result);
}

MAY_THROW static Object *exception_types(Thread *t, const Method *method) {
    HANDLE_SCOPE(t);
    const Class *holder = method->holder;
    pool_hold(t, holder->pool);
    const Constants *constants = &holder->file->constants;
    IndexList list = index_list(method->info->attributes, ATTRIBUTE_Exceptions);
    Handle types = handle_new(t, TRY(array_of(t, known.Class, list.count)));
    for (int i = 0; i < list.count; i++) {
        Symbol *name = constant_text(constants, index_list_get(list, i));
        Class *type = TRY(class_load(t, holder->loader, name));
        array_store_ref(handle_get(types), i, class_mirror(type));
    }
    return handle_get(types);
}

/* Method and Constructor each declare these fields. */
#define OF_EXECUTABLE(name) (method_is_constructor(method) ? Constructor_##name : Method_##name)

MAY_THROW static bool fill_executable(Thread *t, Handle result, Method *method) {
    Class *holder = method->holder;
    pool_hold(t, holder->pool);
    const ClassFile *file = holder->file;
    Attributes attributes = method->info->attributes;
    BOUND_FIELD(handle_get(result), int32_t, OF_EXECUTABLE(slot)) = method - holder->methods;
    BOUND_FIELD(handle_get(result), int32_t, OF_EXECUTABLE(modifiers)) = method->access & METHOD_MODIFIERS;
    TRY_STORE_BOUND(t, result, OF_EXECUTABLE(clazz), class_mirror(holder));
    TRY_STORE_BOUND(t, result, OF_EXECUTABLE(parameterTypes),
                    dynamic_parameter_types(t, holder, method->descriptor, false));
    TRY_STORE_BOUND(t, result, OF_EXECUTABLE(exceptionTypes), exception_types(t, method));
    TRY_STORE_BOUND(t, result, OF_EXECUTABLE(signature), reflect_generic_signature(t, file, attributes));
    TRY_STORE_BOUND(t, result, OF_EXECUTABLE(annotations),
                    reflect_attribute_bytes(t, attributes, ATTRIBUTE_RuntimeVisibleAnnotations));
    TRY_STORE_BOUND(t, result, OF_EXECUTABLE(parameterAnnotations),
                    reflect_attribute_bytes(t, attributes, ATTRIBUTE_RuntimeVisibleParameterAnnotations));
    return true;
}

Object *reflect_from_method(Thread *t, Method *method) {
    HANDLE_SCOPE(t);
    if (method_is_constructor(method)) {
        Handle result = handle_new(t, TRY(boot_object_new(t, CONSTRUCTOR_CLASS)));
        TRY(fill_executable(t, result, method));
        return handle_get(result);
    }
    Handle result = handle_new(t, TRY(boot_object_new(t, METHOD_CLASS)));
    TRY(fill_executable(t, result, method));
    TRY_STORE_BOUND(t, result, Method_name, string_intern_symbol(t, method->name));
    TRY_STORE_BOUND(t, result, Method_returnType,
                    type_mirror(t, method->holder, descriptor_result(method->descriptor->text)));
    pool_hold(t, method->holder->pool);
    TRY_STORE_BOUND(t, result, Method_annotationDefault,
                    reflect_attribute_bytes(t, method->info->attributes, ATTRIBUTE_AnnotationDefault));
    return handle_get(result);
}

Method *reflect_to_method(const Object *executable) {
    bool is_method = object_class(executable)->name == SYMBOL(METHOD_CLASS);
    const Class *holder = mirror_class(BOUND_REF(executable, is_method ? Method_clazz : Constructor_clazz));
    return &holder->methods[BOUND_FIELD(executable, int32_t, is_method ? Method_slot : Constructor_slot)];
}

Field *reflect_to_field(const Object *field) {
    return &mirror_class(BOUND_REF(field, Field_clazz))->fields[BOUND_FIELD(field, int32_t, Field_slot)];
}

/* Declared members, in the order of the class file. */

static bool is_listed(uint16_t access, bool public_only) { return !public_only || (access & ACC_PUBLIC); }

VM_EXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv *env, jclass mirror, jboolean public_only) {
    VM_ENTRY(env);
    Class *type = jni_class(mirror);
    if (type->file) TRY(class_link(t, type));
    int32_t count = 0;
    for (int i = 0; i < type->field_count; i++) count += is_listed(type->fields[i].access, public_only);
    jobject result = jni_local(t, TRY(array_of(t, TRY(boot_class(t, FIELD_CLASS)), count)));
    for (int i = 0, next = 0; i < type->field_count; i++) {
        if (!is_listed(type->fields[i].access, public_only)) continue;
        Object *field = TRY(reflect_from_field(t, &type->fields[i]));
        array_store_ref(jni_object(result), next++, field);
    }
    return result;
}

static bool method_is_listed(const Method *method, bool constructors, bool public_only) {
    if (method->holder->is_hidden && method->name == SYMBOL(LAMBDA_FACTORY)) return false;
    return is_listed(method->access, public_only) && method_is_constructor(method) == constructors &&
           !method_is_class_initializer(method);
}

MAY_GC static jobjectArray declared_executables(Thread *t, Class *type, bool constructors, bool public_only) {
    if (type->file) TRY(class_link(t, type));
    int32_t count = 0;
    for (int i = 0; i < type->method_count; i++)
        count += method_is_listed(&type->methods[i], constructors, public_only);
    Class *element = TRY(boot_class(t, constructors ? CONSTRUCTOR_CLASS : METHOD_CLASS));
    jobject result = jni_local(t, TRY(array_of(t, element, count)));
    for (int i = 0, next = 0; i < type->method_count; i++) {
        if (!method_is_listed(&type->methods[i], constructors, public_only)) continue;
        Object *executable = TRY(reflect_from_method(t, &type->methods[i]));
        array_store_ref(jni_object(result), next++, executable);
    }
    return result;
}

VM_EXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv *env, jclass mirror, jboolean public_only) {
    VM_ENTRY(env);
    return declared_executables(t, jni_class(mirror), false, public_only);
}

VM_EXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv *env, jclass mirror, jboolean public_only) {
    VM_ENTRY(env);
    return declared_executables(t, jni_class(mirror), true, public_only);
}

VM_EXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv *env, jobject field) {
    VM_ENTRY(env);
    const Field *reflected = reflect_to_field(jni_object(field));
    pool_hold(t, reflected->holder->pool);
    Attributes attributes = field_attributes(reflected);
    return jni_local(t, reflect_attribute_bytes(t, attributes, ATTRIBUTE_RuntimeVisibleTypeAnnotations));
}

VM_EXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv *env, jobject executable) {
    VM_ENTRY(env);
    const Method *method = reflect_to_method(jni_object(executable));
    pool_hold(t, method->holder->pool);
    Attributes attributes = method->info->attributes;
    return jni_local(t, reflect_attribute_bytes(t, attributes, ATTRIBUTE_RuntimeVisibleTypeAnnotations));
}

/* The names in a MethodParameters attribute are checked only here (JVMS 4.8). */
MAY_THROW static bool parameter_name(Thread *t, const Constants *constants, int index, Object **name) {
    *name = NULL;
    if (index == 0) return true;
    TRY(reflect_check_constant(t, constants, index, 1u << CONSTANT_Utf8));
    *name = TRY(string_intern_symbol(t, constant_utf8(constants, index)));
    return true;
}

VM_EXPORT jobjectArray JVM_GetMethodParameters(JNIEnv *env, jobject executable) {
    VM_ENTRY(env);
    const Method *method = reflect_to_method(jni_object(executable));
    Bytes bytes = attribute_find(method->info->attributes, ATTRIBUTE_MethodParameters);
    if (!bytes.data) return NULL;
    pool_hold(t, method->holder->pool);
    const Constants *constants = &method->holder->file->constants;
    int count = bytes.data[0];
    Class *parameter_class = TRY(boot_class(t, "java/lang/reflect/Parameter"));
    jobject result = jni_local(t, TRY(array_of(t, parameter_class, count)));
    for (int i = 0; i < count; i++) {
        const uint8_t *entry = bytes.data + 1 + 4 * i;
        Object *name;
        TRY(parameter_name(t, constants, read_u16(entry), &name));
        Object *parameter = TRY(call_bound_constructor(
            t, parameter_class, Parameter_new,
            ARGS(slot_object(name), slot_int(read_u16(entry + 2)), slot_object(jni_object(executable)), slot_int(i))));
        array_store_ref(jni_object(result), i, parameter);
    }
    return result;
}

/* NULL also if the record has no such method. */
MAY_GC static Object *component_accessor(Thread *t, Class *record, const Symbol *name, const Symbol *descriptor) {
    for (Method *method = record->methods; method < record->methods + record->method_count; method++) {
        const char *text = method->descriptor->text;
        if (method->name == name && text[1] == ')' && strcmp(text + 2, descriptor->text) == 0)
            return reflect_from_method(t, method);
    }
    return NULL;
}

MAY_THROW static Object *record_component(Thread *t, Class *component_class, Class *record, int index) {
    HANDLE_SCOPE(t);
    pool_hold(t, record->pool);
    const ClassFile *file = record->file;
    const MemberInfo *info = &file->components[index];
    const Symbol *name = constant_utf8(&file->constants, info->name);
    const Symbol *descriptor = constant_utf8(&file->constants, info->descriptor);
    Handle result = handle_new(t, TRY(object_new(t, component_class)));
    TRY_STORE_BOUND(t, result, RecordComponent_clazz, class_mirror(record));
    TRY_STORE_BOUND(t, result, RecordComponent_name, string_intern_symbol(t, name));
    TRY_STORE_BOUND(t, result, RecordComponent_type, type_mirror(t, record, descriptor->text));
    TRY_STORE_BOUND(t, result, RecordComponent_accessor, component_accessor(t, record, name, descriptor));
    TRY_STORE_BOUND(t, result, RecordComponent_signature, reflect_generic_signature(t, file, info->attributes));
    TRY_STORE_BOUND(t, result, RecordComponent_annotations,
                    reflect_attribute_bytes(t, info->attributes, ATTRIBUTE_RuntimeVisibleAnnotations));
    TRY_STORE_BOUND(t, result, RecordComponent_typeAnnotations,
                    reflect_attribute_bytes(t, info->attributes, ATTRIBUTE_RuntimeVisibleTypeAnnotations));
    return handle_get(result);
}

VM_EXPORT jobjectArray JVM_GetRecordComponents(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    Class *record = jni_class(mirror);
    if (!record->file || !record->file->is_record) return NULL;
    Class *component_class = TRY(boot_class(t, "java/lang/reflect/RecordComponent"));
    jobject result = jni_local(t, TRY(array_of(t, component_class, record->file->component_count)));
    for (int i = 0; i < record->file->component_count; i++) {
        Object *component = TRY(record_component(t, component_class, record, i));
        array_store_ref(jni_object(result), i, component);
    }
    return result;
}
