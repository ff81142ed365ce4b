/* JVMTI: listing, finding, transforming and redefining classes. */
#include "classfile/jar.h"
#include "engine/redefine.h"
#include "heap/roots.h"
#include "jdk/jfr/recorder.h"
#include "jdk/jni/native.h"
#include "jdk/jvmti/events.h"
#include "jdk/vm_info.h"
#include "link/errors.h"
#include "runtime/calls.h"

#include <stdlib.h>
#include <string.h>

/* Lists. */

typedef struct {
    Thread *t;
    VECTOR(jclass) classes;
} Listing;

/* A collection that is under way must learn that the class is in use again. */
static void list_class(Class *type, void *context) {
    Listing *listing = context;
    if (type->mirror) VECTOR_PUSH(&listing->classes, jni_local(listing->t, root_get(type->mirror)));
}

MAY_GC static jvmtiError get_loaded_classes(jvmtiEnv *env, jint *count, jclass **classes) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(count && classes, NULL_POINTER);
    Listing listing = {.t = t};
    classes_visit_loaded(list_class, &listing);
    return JVMTI_GIVE_VECTOR(count, classes, &listing.classes);
}

MAY_GC static jvmtiError get_loader_classes(jvmtiEnv *env, jobject loader, jint *count, jclass **classes) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(count && classes, NULL_POINTER);
    JVMTI_REQUIRE(jvmti_is_loader_or_null(loader), ILLEGAL_ARGUMENT);
    Listing listing = {.t = t};
    classes_visit_initiated(loader_of(jni_object(loader)), list_class, &listing);
    return JVMTI_GIVE_VECTOR(count, classes, &listing.classes);
}

/* Search paths. */

static void append_to_property(const char *key, const char *path) {
    static Arena values;
    const char *old = vm_info_property(key);
    bool has_old = old && *old;
    Property property = {key, arena_format(&values, "%s%s%s", has_old ? old : "", has_old ? ":" : "", path)};
    VECTOR_PUSH(&vm_info.properties, property);
}

static bool is_jar(const char *path) {
    const char *problem;
    jar_close(TRY(jar_open(path, &problem)));
    return true;
}

static jvmtiError add_to_boot_search(jvmtiEnv *env, const char *path) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    JVMTI_REQUIRE(path, NULL_POINTER);
    jvmtiPhase phase = LOAD_ACQUIRE(jvmti_phase);
    JVMTI_REQUIRE(phase == JVMTI_PHASE_ONLOAD || is_jar(path), ILLEGAL_ARGUMENT);
    if (phase == JVMTI_PHASE_ONLOAD) append_to_property("jdk.boot.class.path.append", path);
    boot_path_append_one(path);
    return JVMTI_ERROR_NONE;
}

static MAY_THROW bool append_to_system_loader(Thread *t, const char *path) {
    HANDLE_SCOPE(t);
    Handle text = handle_new(t, TRY(native_platform_string(t, path)));
    Slot loader;
    TRY(call_bound(t, known.ClassLoader, ClassLoader_getSystemClassLoader, NULL, &loader));
    for (const Class *type = object_class(ref_decode(loader.ref)); type; type = type->super) {
        Method *append =
            class_declared_method(type, SYMBOL("appendToClassPathForInstrumentation"), SYMBOL("(Ljava/lang/String;)V"));
        if (append && !method_is_static(append)) return call_method(t, append, ARGS(loader, slot_handle(text)), NULL);
    }
    return throw_new(t, NO_SUCH_METHOD_ERROR, "appendToClassPathForInstrumentation");
}

MAY_GC static jvmtiError add_to_system_search(jvmtiEnv *env, const char *path) {
    JVMTI_REQUIRE(path, NULL_POINTER);
    if (LOAD_ACQUIRE(jvmti_phase) == JVMTI_PHASE_ONLOAD) {
        append_to_property("java.class.path", path);
        return JVMTI_ERROR_NONE;
    }
    JVMTI_REQUIRE(is_jar(path), ILLEGAL_ARGUMENT);
    JVMTI_ENTRY(env);
    if (append_to_system_loader(t, path)) return JVMTI_ERROR_NONE;
    bool is_unsupported = exception_pending_is(t, NO_SUCH_METHOD_ERROR);
    exception_take(t);
    return is_unsupported ? JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED : JVMTI_ERROR_INTERNAL;
}

/* The ClassFileLoadHook event. */

MAY_GC static void offer_class(Thread *t, Environment *environment, Transformation *transformation) {
    HANDLE_SCOPE(t);
    Handle redefined = handle_new(t, transformation->redefined ? class_mirror(transformation->redefined) : NULL);
    Handle loader = handle_new(t, loader_object(transformation->loader));
    const char *name = transformation->name ? transformation->name->text : NULL;
    Bytes given = transformation->bytes;
    jint length = 0;
    unsigned char *data = NULL;
    DELIVER (d, t, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, environment,
             .objects = {redefined, loader, transformation->protection_domain})
        CALL_AGENT(d, ClassFileLoadHook, d.locals[0], d.locals[1], name, d.locals[2], (jint)given.length, given.data,
                   &length, &data);

    Bytes returned = {data, (uint32_t)MAX(length, 0)};
    if (data && (returned.length != given.length || memcmp(data, given.data, given.length) != 0)) {
        if (environment->capabilities.named.can_retransform_classes && !transformation->base.data)
            transformation->base = given;
        transformation->bytes = (Bytes){arena_copy(transformation->scratch, data, returned.length), returned.length};
        transformation->is_changed = true;
    }
    free(data);
}

/* The agents that cannot retransform come first, and their work is part of the base. */
MAY_GC static void transform_class(Thread *t, Transformation *transformation) {
    for (int can_retransform = transformation->is_retransformation; can_retransform <= 1; can_retransform++)
        FOR_EACH_ENVIRONMENT (next)
            if (next->capabilities.named.can_retransform_classes == can_retransform)
                offer_class(t, next, transformation);
    if (transformation->redefined) recorder_instrument(t, transformation);
}

void jvmti_offer_redefinitions(void) { STORE_RELEASE(hooks.transform_class, transform_class); }

/* Redefinition. */

MAY_GC static jvmtiError is_modifiable(jvmtiEnv *env, jclass mirror, jboolean *result) {
    JVMTI_ENTRY_IN(env, WHEN_STARTED);
    JVMTI_REQUIRE(jvmti_class(mirror), INVALID_CLASS);
    JVMTI_REQUIRE(result, NULL_POINTER);
    *result = class_is_modifiable(jvmti_class(mirror));
    return JVMTI_ERROR_NONE;
}

static jvmtiError error_of_exception(Thread *t) {
    jvmtiError error = exception_pending_is(t, "java/lang/UnsupportedClassVersionError")
                           ? JVMTI_ERROR_UNSUPPORTED_VERSION
                       : exception_pending_is(t, "java/lang/ClassFormatError") ? JVMTI_ERROR_INVALID_CLASS_FORMAT
                       : exception_pending_is(t, "java/lang/OutOfMemoryError") ? JVMTI_ERROR_OUT_OF_MEMORY
                                                                               : JVMTI_ERROR_FAILS_VERIFICATION;
    exception_take(t);
    return error;
}

MAY_GC static jvmtiError redefine(Thread *t, const Redefinition *requests, int count) {
    static const jvmtiError errors[] = {
        [CHANGES_NAME] = JVMTI_ERROR_NAMES_DONT_MATCH,
        [CHANGES_SUPERTYPES] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED,
        [CHANGES_CLASS_MODIFIERS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED,
        [CHANGES_CLASS_ATTRIBUTE] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED,
        [CHANGES_FIELDS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED,
        [ADDS_METHOD] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED,
        [DELETES_METHOD] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED,
        [CHANGES_METHOD_MODIFIERS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED};
    for (int i = 0; i < count; i++) {
        JVMTI_REQUIRE(requests[i].type, INVALID_CLASS);
        JVMTI_REQUIRE(class_is_modifiable(requests[i].type), UNMODIFIABLE_CLASS);
    }
    HANDLE_SCOPE(t);
    for (int i = 0; i < count; i++) handle_new(t, class_mirror(requests[i].type));
    ShapeChange change;
    if (!redefine_classes(t, requests, count, &change))
        return exception_is_pending(t) ? error_of_exception(t) : errors[change];
    for (int i = 0; i < count; i++) jvmti_clear_breakpoints(t, requests[i].type);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError redefine_from_bytes(jvmtiEnv *env, jint count, const jvmtiClassDefinition *definitions) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_redefine_classes);
    JVMTI_REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(definitions, NULL_POINTER);
    SCRATCH_ARENA(scratch);
    Redefinition *requests = ARENA_ARRAY(&scratch, Redefinition, count);
    for (int i = 0; i < count; i++) {
        const jvmtiClassDefinition *definition = &definitions[i];
        JVMTI_REQUIRE(definition->class_byte_count > 0, INVALID_CLASS_FORMAT);
        JVMTI_REQUIRE(definition->class_bytes, NULL_POINTER);
        requests[i] = (Redefinition){jvmti_class(definition->klass),
                                     {definition->class_bytes, (uint32_t)definition->class_byte_count}};
    }
    return redefine(t, requests, count);
}

MAY_GC static jvmtiError retransform(jvmtiEnv *env, jint count, const jclass *classes) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_retransform_classes);
    JVMTI_REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(classes, NULL_POINTER);
    SCRATCH_ARENA(scratch);
    Redefinition *requests = ARENA_ARRAY(&scratch, Redefinition, count);
    for (int i = 0; i < count; i++) requests[i].type = jvmti_class(classes[i]);
    return redefine(t, requests, count);
}

void jvmti_add_class_functions(jvmtiInterface_1 *functions) {
    functions->GetLoadedClasses = get_loaded_classes;
    functions->GetClassLoaderClasses = get_loader_classes;
    functions->AddToBootstrapClassLoaderSearch = add_to_boot_search;
    functions->AddToSystemClassLoaderSearch = add_to_system_search;
    functions->IsModifiableClass = is_modifiable;
    functions->RedefineClasses = redefine_from_bytes;
    functions->RetransformClasses = retransform;
}
