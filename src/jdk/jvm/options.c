/* The command line as the JDK sees it: properties, arguments, assertions. */
#include "jdk/jni/native.h"
#include "jdk/jni/support.h"
#include "jdk/vm_info.h"
#include "link/loading.h"
#include "runtime/calls.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#include <string.h>

VmInfo vm_info;

const char *vm_info_property(const char *key) {
    for (uint32_t i = vm_info.properties.count; i-- > 0;)
        if (strcmp(vm_info.properties.items[i].key, key) == 0) return vm_info.properties.items[i].value;
    return NULL;
}

static MAY_THROW jobjectArray new_strings(Thread *t, uint32_t count) {
    Class *type = TRY(class_array_of(t, known.String));
    return jni_local(t, array_new(t, type, (int32_t)count));
}

static MAY_THROW bool store_string(Thread *t, jobjectArray array, uint32_t index, const char *text) {
    const Object *string = TRY(native_platform_string(t, text));
    array_store_ref(jni_object(array), (int32_t)index, string);
    return true;
}

/* Keys and values in turn. */
VM_EXPORT jobjectArray JVM_GetProperties(JNIEnv *env) {
    VM_ENTRY(env);
    jobjectArray array = TRY(new_strings(t, 2 * vm_info.properties.count));
    for (uint32_t i = 0; i < vm_info.properties.count; i++) {
        TRY(store_string(t, array, 2 * i, vm_info.properties.items[i].key));
        TRY(store_string(t, array, 2 * i + 1, vm_info.properties.items[i].value));
    }
    return array;
}

VM_EXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env) {
    VM_ENTRY(env);
    jobjectArray array = TRY(new_strings(t, vm_info.arguments.count));
    for (uint32_t i = 0; i < vm_info.arguments.count; i++) TRY(store_string(t, array, i, vm_info.arguments.items[i]));
    return array;
}

static MAY_THROW bool put_property(Thread *t, jobject properties, const char *key, const char *value) {
    HANDLE_SCOPE(t);
    Handle key_string = handle_new(t, TRY(string_from_c(t, key)));
    const Object *value_string = TRY(native_platform_string(t, value ? value : ""));
    const Object *receiver = jni_object(properties);
    return call_bound_virtual(
        t, object_class(receiver), Properties_put,
        ARGS(slot_object(receiver), slot_object(handle_get(key_string)), slot_object(value_string)), NULL);
}

VM_EXPORT jobject JVM_InitAgentProperties(JNIEnv *env, jobject properties) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    size_t bytes = 1;
    for (uint32_t i = 0; i < vm_info.arguments.count; i++) bytes += strlen(vm_info.arguments.items[i]) + 1;
    char *arguments = arena_allocate(&scratch, bytes), *end = arguments;
    for (uint32_t i = 0; i < vm_info.arguments.count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), vm_info.arguments.items[i]);
    TRY(put_property(t, properties, "sun.java.command", vm_info_property("sun.java.command")));
    TRY(put_property(t, properties, "sun.jvm.flags", ""));
    TRY(put_property(t, properties, "sun.jvm.args", arguments));
    return properties;
}

/* How closely the option names the class; 0 if it does not. */
static size_t assertion_closeness(const AssertionOption *option, const char *class_name) {
    if (!option->is_package) return strcmp(option->name, class_name) == 0 ? SIZE_MAX : 0;
    size_t length = strlen(option->name);
    if (length == 0) return strchr(class_name, '.') == NULL;
    return strncmp(option->name, class_name, length) == 0 && class_name[length] == '.' ? length : 0;
}

VM_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *env, UNUSED jclass unused, jclass class) {
    VM_ENTRY(env);
    const Class *type = jni_class(class);
    if (!type->file) return JNI_FALSE;
    bool is_enabled = type->loader == boot_loader ? vm_info.system_assertions : vm_info.user_assertions;
    if (vm_info.assertions.count == 0) return is_enabled;
    SCRATCH_ARENA(scratch);
    const char *name = class_external_name(&scratch, type);
    size_t best = 1;
    for (uint32_t i = 0; i < vm_info.assertions.count; i++) {
        size_t closeness = assertion_closeness(&vm_info.assertions.items[i], name);
        if (closeness < best) continue;
        best = closeness;
        is_enabled = vm_info.assertions.items[i].is_enabled;
    }
    return is_enabled;
}

static MAY_THROW bool fill_directives(Thread *t, jobject directives, bool of_packages) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < vm_info.assertions.count; i++)
        count += vm_info.assertions.items[i].is_package == of_packages;
    jobjectArray names = TRY(new_strings(t, count));
    jarray states = TRY(jni_local(t, array_new(t, primitive_array_class('Z'), (int32_t)count)));
    for (uint32_t i = 0, next = 0; next < count; i++) {
        const AssertionOption *option = &vm_info.assertions.items[i];
        if (option->is_package != of_packages) continue;
        TRY(store_string(t, names, next, option->name));
        ARRAY_DATA(jni_object(states), bool)[next++] = option->is_enabled;
    }
    Object *object = jni_object(directives);
    object_store_ref(
        object,
        bound_offset(object, of_packages ? AssertionStatusDirectives_packages : AssertionStatusDirectives_classes),
        jni_object(names));
    object_store_ref(object,
                     bound_offset(object, of_packages ? AssertionStatusDirectives_packageEnabled
                                                      : AssertionStatusDirectives_classEnabled),
                     jni_object(states));
    return true;
}

VM_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *env, UNUSED jclass unused) {
    VM_ENTRY(env);
    Class *type = TRY(boot_class(t, "java/lang/AssertionStatusDirectives"));
    jobject directives = TRY(jni_local(t, object_new(t, type)));
    TRY(fill_directives(t, directives, false) && fill_directives(t, directives, true));
    FIELD(jni_object(directives), bool, bound_field(type, AssertionStatusDirectives_deflt)->offset) =
        vm_info.user_assertions;
    return directives;
}
