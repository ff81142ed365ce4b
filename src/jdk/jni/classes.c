/* JNI: classes and their members. */
#include "heap/barrier.h"
#include "jdk/jni/functions.h"
#include "jdk/jni/native.h"
#include "jdk/reflect.h"
#include "jdk/vm_info.h"
#include "link/initialize.h"
#include "link/loading.h"
#include "link/resolve.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/java_thread.h"
#include "thread/stack_walk.h"

#include <string.h>

jint jni_GetVersion(UNUSED JNIEnv *env) { return jdk_release.jni_version; }

jint jni_GetJavaVM(UNUSED JNIEnv *env, JavaVM **vm) {
    *vm = vm_info.java_vm;
    return JNI_OK;
}

static MAY_THROW Symbol *class_name_symbol(Thread *t, const char *name) {
    if (!name)
        throw_new(t, "java/lang/NoClassDefFoundError", "No class name given");
    else if (strlen(name) > SYMBOL_MAX_LENGTH)
        throw_new(t, "java/lang/NoClassDefFoundError", "Class name exceeds maximum length of %d: %s", SYMBOL_MAX_LENGTH,
                  name);
    else
        return symbol_intern(name, strlen(name));
    return NULL;
}

jclass jni_DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize length) {
    JAVA_ENTRY(env);
    SCOPED_SYMBOL *symbol = name ? class_name_symbol(t, name) : NULL;
    if (name && !symbol) return NULL;
    ClassDefinition definition = {
        .name = symbol,
        .bytes = {(const uint8_t *)bytes, MAX(length, 0)},
        .loader = loader_of(jni_object(loader)),
    };
    return local_new_class(t, class_define(t, &definition));
}

/* That of the calling native method; in JNI_OnLoad, of the class that loads the library; else the system loader. */
static MAY_THROW Loader *context_loader(Thread *t) {
    Slot result;
    StackWalk walk = stack_walk_begin(t);
    if (!stack_walk_next(&walk)) {
        TRY(call_bound(t, known.ClassLoader, ClassLoader_getSystemClassLoader, NULL, &result));
        return loader_of(ref_decode(result.ref));
    }
    Class *caller = walk.method->holder;
    if (caller->loader != boot_loader || caller->name != SYMBOL("jdk/internal/loader/NativeLibraries"))
        return caller->loader;
    TRY(call_bound(t, caller, NativeLibraries_getFromClass, NULL, &result));
    return result.ref ? mirror_class(ref_decode(result.ref))->loader : boot_loader;
}

jclass jni_FindClass(JNIEnv *env, const char *name) {
    JAVA_ENTRY(env);
    /* Libraries take "Lp/C;" for "p/C", because HotSpot does. */
    size_t length = name ? strlen(name) : 0;
    bool is_descriptor = length > 2 && length <= SYMBOL_MAX_LENGTH && name[0] == 'L' && name[length - 1] == ';';
    SCOPED_SYMBOL *symbol = is_descriptor ? symbol_intern(name + 1, length - 2) : class_name_symbol(t, name);
    if (!symbol) return NULL;
    Loader *loader = TRY(context_loader(t));
    Class *type = TRY(class_load(t, loader, symbol));
    TRY(class_initialize(t, type));
    return local_new_class(t, type);
}

jclass jni_GetSuperclass(JNIEnv *env, jclass class) {
    VM_ENTRY(env);
    const Class *type = jni_class(class);
    return class_is_interface(type) ? NULL : local_new_class(t, type->super);
}

jboolean jni_IsAssignableFrom(JNIEnv *env, jclass from, jclass to) {
    VM_ENTRY(env);
    const Class *type = jni_class(from), *super = jni_class(to);
    return type->primitive || super->primitive ? type == super : class_is_subtype(type, super);
}

jobject jni_GetModule(JNIEnv *env, jclass class) {
    VM_ENTRY(env);
    const Object *mirror = jni_object(class);
    if (!mirror)
        throw_new(t, "java/lang/NullPointerException", "class is null");
    else if (object_class(mirror) != known.Class)
        throw_new(t, "java/lang/IllegalArgumentException", "Invalid class");
    else
        return local_new(t, object_load_ref(mirror, offsets.Class_module));
    return NULL;
}

jclass jni_GetObjectClass(JNIEnv *env, jobject object) {
    VM_ENTRY(env);
    return local_new_class(t, object_class(jni_object(object)));
}

jboolean jni_IsInstanceOf(JNIEnv *env, jobject reference, jclass class) {
    VM_ENTRY(env);
    const Object *object = jni_object(reference);
    const Class *type = jni_class(class);
    return !object || (!type->primitive && object_is_instance(object, type));
}

static Symbol *existing_symbol(const char *text) { return symbol_find(text, strlen(text)); }

static Method *find_method(const Class *type, const char *name, const char *descriptor) {
    const Symbol *name_symbol = TRY(existing_symbol(name)), *descriptor_symbol = TRY(existing_symbol(descriptor));
    if (type->primitive) return NULL;
    Method *method = name[0] == '<' ? class_declared_method(type, name_symbol, descriptor_symbol)
                                    : lookup_method(type, name_symbol, descriptor_symbol);
    /* The look-up finds a signature-polymorphic method under any descriptor. */
    return method && method->descriptor == descriptor_symbol ? method : NULL;
}

MAY_GC static jmethodID method_id(JNIEnv *env, jclass class, const char *name, const char *descriptor, bool is_static) {
    JAVA_ENTRY(env);
    Class *type = jni_class(class);
    if (!name) name = "<init>";
    TRY(class_initialize(t, type));
    Method *method = find_method(type, name, descriptor);
    if (method && method_is_static(method) == is_static) return (jmethodID)method;
    if (!existing_symbol(name) || !existing_symbol(descriptor))
        throw_new(t, "java/lang/NoSuchMethodError", "%s", name);
    else
        throw_new(t, "java/lang/NoSuchMethodError", "%sL%s;.%s%s", is_static ? "static " : "", type->name->text, name,
                  descriptor);
    return NULL;
}

jmethodID jni_GetMethodID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return method_id(env, class, name, descriptor, false);
}

jmethodID jni_GetStaticMethodID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return method_id(env, class, name, descriptor, true);
}

/* A field of the other kind hides nothing. */
static Field *find_field(const Class *type, const char *name, const char *descriptor, bool is_static) {
    const Symbol *name_symbol = TRY(existing_symbol(name)), *descriptor_symbol = TRY(existing_symbol(descriptor));
    for (; type; type = type->super) {
        Field *field = TRY(lookup_field(type, name_symbol, descriptor_symbol));
        if (!!(field->access & ACC_STATIC) == is_static) return field;
    }
    return NULL;
}

MAY_GC static jfieldID field_id(JNIEnv *env, jclass class, const char *name, const char *descriptor, bool is_static) {
    JAVA_ENTRY(env);
    Class *type = jni_class(class);
    TRY(class_initialize(t, type));
    Field *field = find_field(type, name, descriptor, is_static);
    if (field) {
        /* Initializing a class leaves out the interfaces that have only fields. A constant needs no code to run. */
        TRY(field_is_constant(field) ? field_set_constant_early(t, field) : class_initialize(t, field->holder));
        return (jfieldID)field;
    }
    SCRATCH_ARENA(scratch);
    if (is_static)
        throw_new(t, "java/lang/NoSuchFieldError", "%s", name);
    else
        throw_new(t, "java/lang/NoSuchFieldError", "%s.%s %s", class_external_name(&scratch, type), name, descriptor);
    return NULL;
}

jfieldID jni_GetFieldID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return field_id(env, class, name, descriptor, false);
}

jfieldID jni_GetStaticFieldID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return field_id(env, class, name, descriptor, true);
}

jmethodID jni_FromReflectedMethod(JNIEnv *env, jobject executable) {
    JAVA_ENTRY(env);
    Method *method = reflect_to_method(jni_object(executable));
    TRY(class_initialize(t, method->holder));
    return (jmethodID)method;
}

jfieldID jni_FromReflectedField(JNIEnv *env, jobject reflected) {
    JAVA_ENTRY(env);
    Field *field = reflect_to_field(jni_object(reflected));
    TRY(class_initialize(t, field->holder));
    return (jfieldID)field;
}

jobject jni_ToReflectedMethod(JNIEnv *env, UNUSED jclass class, jmethodID id, UNUSED jboolean is_static) {
    JAVA_ENTRY(env);
    return local_new(t, reflect_from_method(t, jni_method(id)));
}

jobject jni_ToReflectedField(JNIEnv *env, UNUSED jclass class, jfieldID id, UNUSED jboolean is_static) {
    JAVA_ENTRY(env);
    return local_new(t, reflect_from_field(t, jni_field(id)));
}

jint jni_RegisterNatives(JNIEnv *env, jclass class, const JNINativeMethod *natives, jint count) {
    VM_ENTRY(env);
    const Class *type = jni_class(class);
    for (const JNINativeMethod *native = natives; native < natives + count; native++) {
        Method *method = find_method(type, native->name, native->signature);
        if (method && method->kind != METHOD_NATIVE) method = native_behind_wrapper(method) ?: method;
        if (method && method->kind == METHOD_NATIVE) {
            native_register(t, method, native->fnPtr);
            continue;
        }
        SCRATCH_ARENA(scratch);
        if (method)
            throw_new(t, "java/lang/NoSuchMethodError", "Method '%s' is not declared as native",
                      method_external_name(&scratch, method));
        else
            throw_new(t, "java/lang/NoSuchMethodError", "Method %s.%s%s not found", class_external_name(&scratch, type),
                      native->name, native->signature);
        return JNI_ERR;
    }
    return JNI_OK;
}

jint jni_UnregisterNatives(JNIEnv *env, jclass class) {
    VM_ENTRY(env);
    const Class *type = jni_class(class);
    for (Method *method = type->methods; method != type->methods + type->method_count; method++)
        if (method->kind == METHOD_NATIVE) native_register(t, method, NULL);
    return JNI_OK;
}

jboolean jni_IsVirtualThread(JNIEnv *env, jobject object) {
    VM_ACCESS_ENTRY(env);
    const Object *thread = jni_object(object);
    return thread && class_is_subtype(object_class(thread), known.Thread) && java_thread_is_virtual(thread);
}
