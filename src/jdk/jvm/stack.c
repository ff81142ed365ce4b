/* Who is calling: for caller-sensitive methods, the security manager and serialization. */
#include "base/vector.h"
#include "jdk/builtins.h"
#include "jdk/reflect_support.h"
#include "thread/stack_walk.h"

typedef VECTOR(Class *) ClassList;

static bool extends_boot_class(const Class *type, const Symbol *name) {
    for (; type; type = type->super)
        if (class_is_boot(type, name)) return true;
    return false;
}

static bool is_method_accessor(const Class *type) {
    return extends_boot_class(type, SYMBOL("jdk/internal/reflect/MethodAccessorImpl"));
}

/* Reflection and method handles pass a call on, and never count as its caller. */
static bool forwards_call(const Method *method) {
    return (method->annotations & ANNOTATION_LAMBDA_FORM) || is_method_accessor(method->holder) ||
           (method->name == SYMBOL("invoke") && class_is_boot(method->holder, SYMBOL("java/lang/reflect/Method")));
}

/* NULL also if there is no caller. The top frame is Reflection.getCallerClass itself. */
MAY_GC static Object *caller_mirror(Thread *t) {
    StackWalk walk = stack_walk_begin(t);
    for (int depth = 0; stack_walk_next(&walk); depth++) {
        if (depth == 1 && !(walk.method->annotations & ANNOTATION_CALLER_SENSITIVE)) {
            throw_new(t, "java/lang/InternalError", "CallerSensitive annotation expected at frame 1");
            return NULL;
        }
        if (depth > 1 && !forwards_call(walk.method)) return class_mirror(walk.method->holder);
    }
    return NULL;
}

VM_EXPORT jclass JVM_GetCallerClass(JNIEnv *env) {
    VM_ENTRY(env);
    return jni_local(t, caller_mirror(t));
}

BUILTIN(get_caller_class, "jdk/internal/reflect/Reflection", "getCallerClass", "()Ljava/lang/Class;") {
    return slot_object(caller_mirror(t));
}

VM_EXPORT jobjectArray JVM_GetClassContext(JNIEnv *env) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    ClassList classes = {0};
    for (StackWalk walk = stack_walk_begin(t); stack_walk_next(&walk);)
        if (walk.body && !forwards_call(walk.method)) VECTOR_PUSH_IN(&scratch, &classes, walk.method->holder);
    return jni_local(t, array_of_mirrors(t, classes.items, classes.count));
}

VM_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv *env) {
    VM_ENTRY(env);
    for (StackWalk walk = stack_walk_begin(t); stack_walk_next(&walk);) {
        const Class *holder = walk.method->holder;
        if (!holder->loader->is_privileged && !is_method_accessor(holder) &&
            !extends_boot_class(holder, SYMBOL("jdk/internal/reflect/ConstructorAccessorImpl")))
            return jni_local(t, loader_object(holder->loader));
    }
    return NULL;
}

/* Every doPrivileged goes through executePrivileged(action, context, caller), which keeps these two locals alive. */
enum { PRIVILEGED_CONTEXT_LOCAL = 1, PRIVILEGED_CALLER_LOCAL = 2 };

static bool is_privileged_frame(const Method *method) {
    return method->name == SYMBOL("executePrivileged") &&
           class_is_boot(method->holder, SYMBOL("java/security/AccessController"));
}

/* NULL also if there are no classes. */
MAY_GC static Object *protection_domains(Thread *t, const ClassList *classes) {
    if (!classes->count) return NULL;
    Object *domains = TRY(array_of(t, TRY(boot_class(t, "java/security/ProtectionDomain")), classes->count));
    for (uint32_t i = 0; i < classes->count; i++)
        array_store_ref(domains, i, class_protection_domain(classes->items[i]));
    return domains;
}

/* The domains on the stack down to the youngest doPrivileged; null if that leaves nothing to check. */
VM_EXPORT jobject JVM_GetStackAccessControlContext(JNIEnv *env, UNUSED jclass controller) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    ClassList classes = {0};
    const Object *previous = NULL;
    jobject privileged_context = NULL;
    bool is_privileged = false;
    for (StackWalk walk = stack_walk_begin(t); !is_privileged && stack_walk_next(&walk);) {
        Class *type = walk.method->holder;
        is_privileged = is_privileged_frame(walk.method);
        if (is_privileged) {
            privileged_context = jni_local(t, stack_walk_local(&walk, PRIVILEGED_CONTEXT_LOCAL));
            const Object *caller = stack_walk_local(&walk, PRIVILEGED_CALLER_LOCAL);
            if (caller) type = mirror_class(caller);
        }
        const Object *domain = class_protection_domain(type);
        if (!domain || domain == previous) continue;
        VECTOR_PUSH_IN(&scratch, &classes, type);
        previous = domain;
    }
    if (is_privileged && !privileged_context && !classes.count) return NULL;

    Object *context = TRY(object_new(t, TRY(boot_class(t, "java/security/AccessControlContext"))));
    BOUND_FIELD(context, bool, AccessControlContext_isPrivileged) = is_privileged;
    BOUND_FIELD(context, bool, AccessControlContext_isAuthorized) = true;
    jobject result = jni_local(t, context);
    TRY_STORE_BOUND(t, jni_handle(result), AccessControlContext_privilegedContext, jni_object(privileged_context));
    TRY_STORE_BOUND(t, jni_handle(result), AccessControlContext_context, protection_domains(t, &classes));
    return result;
}

VM_EXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv *env, UNUSED jclass controller) {
    VM_ENTRY(env);
    const Field *inherited = bound_field(known.Thread, Thread_inheritedAccessControlContext);
    return jni_local(t, object_load_ref(ref_decode(t->object), inherited->offset));
}

BUILTIN_ALIAS_IN(UNTIL_21, builtin_nothing, "java/security/AccessController", "ensureMaterializedForStackWalk",
                 "(Ljava/lang/Object;)V");
