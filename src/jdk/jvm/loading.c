/* The JVM_ functions that find and define classes. */
#include "link/loading.h"
#include "classfile/descriptor.h"
#include "heap/barrier.h"
#include "jdk/image_map.h"
#include "jdk/jni/support.h"
#include "link/access.h"
#include "link/archived.h"
#include "link/class_path.h"
#include "link/errors.h"
#include "link/initialize.h"
#include "link/package_access.h"
#include "link/verify.h"
#include "runtime/strings.h"

#include <string.h>

/* The flags of ClassLoader.defineClass0. */
enum { NESTMATE_CLASS = 1, HIDDEN_CLASS = 2, STRONG_LOADER_LINK = 4, ACCESS_VM_ANNOTATIONS = 8 };

/* The caller owns a reference. NULL if no class can have that name. */
static Symbol *name_symbol(const char *name) {
    return name && strlen(name) <= SYMBOL_MAX_LENGTH ? symbol_intern(name, strlen(name)) : NULL;
}

VM_EXPORT jclass JVM_FindPrimitiveClass(JNIEnv *env, const char *name) {
    VM_ENTRY(env);
    for (size_t i = 0; i < COUNT_OF(primitive_classes); i++)
        if (primitive_classes[i] && strcmp(primitive_classes[i]->name->text, name) == 0)
            return jni_local_class(t, primitive_classes[i]);
    return THROW_NULL(t, CLASS_NOT_FOUND_EXCEPTION, "%s", name);
}

VM_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name) {
    VM_ENTRY(env);
    SCOPED_SYMBOL *symbol = TRY(name_symbol(name));
    return jni_local_class(t, class_find(t, boot_loader, symbol));
}

static MAY_THROW jclass hand_over(Thread *t, Class *type, Loader *loader, jclass caller, bool initializes) {
    jclass result = jni_local_class(t, type);
    if (caller) TRY(class_check_package_access(t, loader, type, class_protection_domain(jni_class(caller))));
    return !initializes || class_initialize(t, type) ? result : NULL;
}

/* Class.forName. */
VM_EXPORT jclass JVM_FindClassFromCaller(JNIEnv *env, const char *name, jboolean initializes, jobject class_loader,
                                         jclass caller) {
    VM_ENTRY(env);
    Loader *loader = loader_of(jni_object(class_loader));
    SCOPED_SYMBOL *symbol = name_symbol(name);
    Class *type = symbol ? class_find(t, loader, symbol) : NULL;
    if (type) return hand_over(t, type, loader, caller, initializes);
    return exception_is_pending(t) ? NULL : THROW_NULL(t, CLASS_NOT_FOUND_EXCEPTION, "%s", name);
}

/* For the JDK's verifier of old class files. */
VM_EXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, jboolean initializes, jclass from) {
    VM_ENTRY(env);
    SCOPED_SYMBOL *symbol = name_symbol(name);
    if (!symbol) return THROW_NULL(t, NO_CLASS_DEF_FOUND_ERROR, "%s", name);
    Class *type =
        TRY(from ? verify_load_for_inference(t, jni_class(from), symbol) : class_load(t, boot_loader, symbol));
    return hand_over(t, type, type->loader, NULL, initializes);
}

VM_EXPORT jclass JVM_FindLoadedClass(JNIEnv *env, jobject class_loader, jstring name) {
    VM_ENTRY(env);
    SCOPED_SYMBOL *symbol = TRY(string_to_internal_name(TRY(jni_object(name))));
    Loader *loader = loader_of(jni_object(class_loader));
    /* The JDK's loaders ask this first, with their lock for the name. HotSpot serves its shared classes here too. */
    Class *type = class_find_loaded(loader, symbol) ?: archived_class_define(t, loader, symbol);
    return jni_local_class(t, type || exception_is_pending(t) ? type : class_path_define(t, loader, symbol));
}

/* `name` may be NULL. */
static MAY_THROW Class *define(Thread *t, const char *name, const jbyte *bytes, jsize length,
                               ClassDefinition definition) {
    SCOPED_SYMBOL *symbol = name_symbol(name);
    if (name && !symbol)
        return THROW_NULL(t, NO_CLASS_DEF_FOUND_ERROR, "Class name exceeds maximum length of %d: %s", SYMBOL_MAX_LENGTH,
                          name);
    definition.name = symbol;
    definition.bytes = (Bytes){(const uint8_t *)bytes, (uint32_t)MAX(length, 0)};
    JimageRange range = image_map_range(definition.bytes);
    if (range.bytes && !definition.lookup) definition_use_archive(&definition, range);
    return class_define(t, &definition);
}

VM_EXPORT jclass JVM_DefineClassWithSource(JNIEnv *env, const char *name, jobject class_loader, const jbyte *bytes,
                                           jsize length, jobject domain, const char *source) {
    VM_ENTRY(env);
    ClassDefinition definition = {.loader = loader_of(jni_object(class_loader)),
                                  .protection_domain = jni_handle(domain),
                                  .source = source ? source : "__JVM_DefineClass__"};
    return jni_local_class(t, define(t, name, bytes, length, definition));
}

VM_EXPORT jclass JVM_DefineClass(JNIEnv *env, const char *name, jobject class_loader, const jbyte *bytes, jsize length,
                                 jobject domain) {
    return JVM_DefineClassWithSource(env, name, class_loader, bytes, length, domain, NULL);
}

VM_EXPORT jclass JVM_LookupDefineClass(JNIEnv *env, jclass lookup, const char *name, const jbyte *bytes, jsize length,
                                       jobject domain, jboolean initializes, int options, jobject class_data) {
    VM_ENTRY(env);
    if (!lookup) return THROW_NULL(t, "java/lang/IllegalArgumentException", "Lookup class is null");
    SCRATCH_ARENA(scratch);
    Class *host = jni_class(lookup);
    ClassDefinition definition = {.loader = host->loader,
                                  .protection_domain = jni_handle(domain),
                                  .class_data = jni_handle(class_data),
                                  .source = loading_verbose ? class_external_name(&scratch, host) : NULL,
                                  .lookup = host,
                                  .is_nestmate = options & NESTMATE_CLASS,
                                  .is_hidden = options & HIDDEN_CLASS,
                                  .is_strong = options & STRONG_LOADER_LINK,
                                  .has_vm_annotations = options & ACCESS_VM_ANNOTATIONS};
    Class *type = TRY(define(t, name, bytes, length, definition));
    jclass result = jni_local_class(t, type);
    /* MethodHandleProxies gives its hidden classes a package of their own. */
    bool needs_same_package = !definition.is_hidden || definition.is_nestmate;
    if (needs_same_package && !class_same_package(type, host))
        return THROW_NULL(t, "java/lang/IllegalArgumentException",
                          "Lookup class and defined class are in different packages");
    return (initializes ? class_initialize(t, type) : class_link(t, type)) ? result : NULL;
}
