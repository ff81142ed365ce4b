/* JVMTI: listing modules, and letting them do more. */
#include "link/modules.h"
#include "heap/roots.h"
#include "jdk/jvmti/functions.h"
#include "link/lifetime.h"
#include "runtime/calls.h"
#include "runtime/strings.h"

#include <string.h>

static bool is_module(jobject reference) { return object_is_instance(jni_object(reference), known.Module); }
static bool is_named(jobject module) { return TRY(module_of(jni_object(module)))->name != NULL; }

static void add_module(Thread *t, References *found, const Module *module) {
    if (module && module->object) VECTOR_PUSH(found, jni_local(t, root_get(module->object)));
}

MAY_GC static jvmtiError get_all(jvmtiEnv *env, jint *count, jobject **modules) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(count && modules, NULL_POINTER);
    References found = {0};
    LOCK_SCOPE(&linking_lock);
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
        if (lifetime->loader->lifetime != lifetime) continue;
        add_module(t, &found, lifetime->loader->unnamed_module);
        for (const Module *module = lifetime->loader->named_modules; module; module = module->next)
            add_module(t, &found, module);
    }
    return JVMTI_GIVE_VECTOR(count, modules, &found);
}

MAY_GC static jvmtiError get_named(jvmtiEnv *env, jobject loader, const char *package_name, jobject *module) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(package_name && module, NULL_POINTER);
    JVMTI_REQUIRE(jvmti_is_loader_or_null(loader), ILLEGAL_ARGUMENT);
    const Symbol *name = symbol_find(package_name, strlen(package_name));
    const Package *package = name ? package_find(loader_of(jni_object(loader)), name) : NULL;
    *module = package && package->module->name ? jni_local(t, module_object(package->module)) : NULL;
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError is_modifiable(jvmtiEnv *env, jobject module, jboolean *result) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(module && result, NULL_POINTER);
    JVMTI_REQUIRE(is_module(module), INVALID_MODULE);
    *result = JNI_TRUE;
    return JVMTI_ERROR_NONE;
}

/* The JDK makes the change, and tells the VM of it. An unnamed module may do everything already. */
MAY_GC static jvmtiError change(Thread *t, Binding step, jobject module, jobject second, jobject third) {
    if (!is_named(module)) return JVMTI_ERROR_NONE;
    Class *modules = boot_class(t, "jdk/internal/module/Modules");
    JVMTI_REQUIRE(modules, INTERNAL);
    if (call_bound(
            t, modules, step,
            ARGS(slot_object(jni_object(module)), slot_object(jni_object(second)), slot_object(jni_object(third))),
            NULL))
        return JVMTI_ERROR_NONE;
    JVMTI_REQUIRE(!exception_pending_is(t, "java/lang/IllegalArgumentException"), ILLEGAL_ARGUMENT);
    return JVMTI_ERROR_INTERNAL;
}

MAY_GC static jvmtiError add_reads(jvmtiEnv *env, jobject module, jobject other) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(module && other, NULL_POINTER);
    JVMTI_REQUIRE(is_module(module) && is_module(other), INVALID_MODULE);
    JAVA_SCOPE(t);
    return change(t, Modules_addReads, module, other, NULL);
}

MAY_GC static jvmtiError share_package(jvmtiEnv *env, Binding step, jobject module, const char *package,
                                       jobject other) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(module && package && other, NULL_POINTER);
    JVMTI_REQUIRE(is_module(module) && is_module(other), INVALID_MODULE);
    JAVA_SCOPE(t);
    jobject name = jni_local(t, string_from_c(t, package));
    JVMTI_REQUIRE(name, OUT_OF_MEMORY);
    return change(t, step, module, name, other);
}

MAY_GC static jvmtiError add_exports(jvmtiEnv *env, jobject module, const char *package, jobject other) {
    return share_package(env, Modules_addExports, module, package, other);
}

MAY_GC static jvmtiError add_opens(jvmtiEnv *env, jobject module, const char *package, jobject other) {
    return share_package(env, Modules_addOpens, module, package, other);
}

MAY_GC static jvmtiError add_service(jvmtiEnv *env, Binding step, jobject module, jclass service, jclass provider) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(module && service && provider, NULL_POINTER);
    JVMTI_REQUIRE(is_module(module), INVALID_MODULE);
    JVMTI_REQUIRE(jvmti_class(service) && !jvmti_class(service)->primitive, INVALID_CLASS);
    JVMTI_REQUIRE(jvmti_class(provider) && !jvmti_class(provider)->primitive, INVALID_CLASS);
    JAVA_SCOPE(t);
    return change(t, step, module, service, provider);
}

MAY_GC static jvmtiError add_uses(jvmtiEnv *env, jobject module, jclass service) {
    return add_service(env, Modules_addUses, module, service, service);
}

MAY_GC static jvmtiError add_provides(jvmtiEnv *env, jobject module, jclass service, jclass provider) {
    return add_service(env, Modules_addProvides, module, service, provider);
}

void jvmti_add_module_functions(jvmtiInterface_1 *functions) {
    functions->GetAllModules = get_all;
    functions->GetNamedModule = get_named;
    functions->IsModifiableModule = is_modifiable;
    functions->AddModuleReads = add_reads;
    functions->AddModuleExports = add_exports;
    functions->AddModuleOpens = add_opens;
    functions->AddModuleUses = add_uses;
    functions->AddModuleProvides = add_provides;
}
