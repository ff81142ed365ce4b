/* What the files that implement JVMTI share. */
#pragma once

#include "base/table.h"
#include "jdk/jni/locals.h"
#include "jdk/jvmti/jvmti.h"
#include "model/agent_notices.h"
#include "runtime/exceptions.h"

/* The jvmti.h that Tenure is built with may be older than the JDK that it runs under. These are the later additions. */
enum { EVENT_OF_VIRTUAL_START = 87, EVENT_OF_VIRTUAL_END = 88, EVENT_KIND_COUNT = 88 - JVMTI_MIN_EVENT_TYPE_VAL + 1 };
enum { CLEAR_ALL_FRAME_POPS = 67, SUSPEND_ALL_VIRTUAL_THREADS = 118, RESUME_ALL_VIRTUAL_THREADS = 119 };
enum { JVMTI_ERROR_UNSUPPORTED = 73 };
#define CAN_SUPPORT_VIRTUAL_THREADS (UINT64_C(1) << 44)

static inline void jvmti_set_function(jvmtiInterface_1 *functions, int number, void *function) {
    ((void **)functions)[number - 1] = function;
}

typedef union {
    jvmtiCapabilities named;
    uint64_t bits; /* No release has more. */
} Capabilities;

typedef uint64_t EventSet;
#define EVENT_SET(event) ((EventSet)1 << ((event)-JVMTI_MIN_EVENT_TYPE_VAL))
#define ON(name) EVENT_SET(JVMTI_EVENT_##name)

/* An agent's connection. It is never freed, so the list is read without a lock. */
typedef struct Environment {
    const jvmtiInterface_1 *functions; /* First, so that an Environment * is its jvmtiEnv *. */
    struct Environment *next;          /* In the order of creation. */
    Capabilities capabilities;
    void *callbacks[EVENT_KIND_COUNT];
    EventSet events; /* Those that are enabled for all threads. */
    bool is_disposed;
    const void *storage;
    VECTOR(char *) native_prefixes;
    struct TagTable *tags; /* NULL until it tags an object. */
} Environment;

extern Environment *jvmti_environments;
extern jvmtiPhase jvmti_phase;
extern JvmtiLock jvmti_lock; /* Guards changes to the environments, and all that they keep of threads and watches. */

#define FOR_EACH_ENVIRONMENT(name) \
    for (Environment *name = LOAD_ACQUIRE(jvmti_environments); name; name = LOAD_ACQUIRE(name->next))

static inline Environment *jvmti_environment(jvmtiEnv *env) { return (Environment *)env; }
jvmtiPhase jvmti_phase_of(const Environment *environment);

#define JVMTI_REQUIRE(condition, error)               \
    do {                                              \
        if (!(condition)) return JVMTI_ERROR_##error; \
    } while (0)
#define JVMTI_TRY(call)             \
    do {                            \
        jvmtiError error_ = (call); \
        if (error_) return error_;  \
    } while (0)
#define JVMTI_NEEDS(env, capability) \
    JVMTI_REQUIRE(jvmti_environment(env)->capabilities.named.capability, MUST_POSSESS_CAPABILITY)

/* The phases in which a function may be called. */
#define IN_PHASE(name) (1u << JVMTI_PHASE_##name)
#define WHEN_LIVE IN_PHASE(LIVE)
#define WHEN_STARTED (IN_PHASE(START) | IN_PHASE(LIVE))
#define WHEN_LOADING_OR_LIVE (IN_PHASE(ONLOAD) | IN_PHASE(LIVE))
#define IN_ANY_PHASE (~0u)

/* Starts a function that does not touch the heap. */
#define JVMTI_CHECK(env, phases)                                                     \
    JVMTI_REQUIRE(env && !jvmti_environment(env)->is_disposed, INVALID_ENVIRONMENT); \
    JVMTI_REQUIRE((phases) >> jvmti_phase_of(jvmti_environment(env)) & 1, WRONG_PHASE)
/* Starts any other function, as VM_ENTRY does. */
#define JVMTI_ENTRY_IN(env, phases)                   \
    JVMTI_CHECK(env, phases);                         \
    JVMTI_REQUIRE(current_thread, UNATTACHED_THREAD); \
    VM_ENTRY(jni_env(current_thread))
#define JVMTI_ENTRY(env) JVMTI_ENTRY_IN(env, WHEN_LIVE)

/* Lets a function call Java. At the end of the block, the pending exception is again the one that it found, if any. */
typedef struct {
    Thread *t;
    jobject exception;
} JavaScope;

static inline void java_scope_end(const JavaScope *scope) {
    scope->t->exception = ref_encode(jni_object(scope->exception));
}

#define JAVA_SCOPE(t) \
    __attribute__((cleanup(java_scope_end))) UNUSED const JavaScope java_scope_ = {t, jni_local(t, exception_take(t))}

/* NULL if the reference is not to a class. */
static inline Class *jvmti_class(jobject reference) {
    const Object *object = jni_object(reference);
    return object_is_instance(object, known.Class) ? mirror_class(object) : NULL;
}

static inline bool jvmti_is_loader_or_null(jobject reference) {
    return !jni_object(reference) || object_is_instance(jni_object(reference), known.ClassLoader);
}

/* jvmti.c. */
void *jvmti_allocate(size_t bytes); /* For an agent to deallocate. NULL if it is refused. */
/* Each stores at `result` a pointer to a copy, which the agent frees with Deallocate. */
jvmtiError jvmti_give(void *result, const void *data, size_t bytes);
jvmtiError jvmti_give_text(char **result, const char *text); /* Either may be NULL. */
/* The same for a vector on the C heap, which it frees. */
#define JVMTI_GIVE_VECTOR(result_count, result, vector)                                                     \
    ({                                                                                                      \
        jvmtiError given_ = jvmti_give(result, (vector)->items, (vector)->count * sizeof *(vector)->items); \
        *(result_count) = given_ ? 0 : (jint)(vector)->count;                                               \
        VECTOR_FREE(vector);                                                                                \
        given_;                                                                                             \
    })
typedef VECTOR(jobject) References;

/* class_info.c. NULL if the attribute, which is one index of a text, is absent. */
const char *jvmti_attribute_text(const ClassFile *file, Attributes attributes, AttributeKind kind);

/* members.c */
bool jvmti_method_is_valid(const Method *method); /* It is not NULL, and its class has not been unloaded. */
/* The ID of a frame's method: one that is obsolete if the class has been redefined since. `body` may be NULL. */
jmethodID jvmti_frame_method(Method *method, MethodBody *body);
void jvmti_track_methods(void);                     /* Before an agent gets IDs that it may keep. */
const Bytecode *jvmti_method_code(Method *method);  /* What its locations refer to. NULL if it has no code. */
bool jvmti_body_is_current(const MethodBody *body); /* Or does the same as the current one. */
bool jvmti_is_named(const Class *type, const char *name, size_t length);  /* It or a supertype. Nothing is loaded. */
bool jvmti_fits_descriptor(const Object *object, const char *descriptor); /* Null fits any. */

/* capabilities.c */
bool jvmti_may_enable(const Environment *environment, jvmtiEvent event);

/* watches.c. The compiler pauses and the world stops, from the first of these to the second. */
MAY_GC void jvmti_begin_code_change(Thread *t);
void jvmti_end_code_change(Thread *t);

/* Each file fills its part of the table. */
/* clang-format off */
#define JVMTI_PARTS(X)                                                                                        \
    X(capability) X(class) X(class_info) X(early_exit) X(event) X(frame) X(heap) X(local) X(member) X(module) \
    X(monitor) X(raw_monitor) X(sampling) X(service) X(suspension) X(system) X(tag) X(thread) X(thread_group) \
    X(watch)
/* clang-format on */
#define AS_PROTOTYPE_OF_PART(name) void jvmti_add_##name##_functions(jvmtiInterface_1 *functions);
JVMTI_PARTS(AS_PROTOTYPE_OF_PART)
#undef AS_PROTOTYPE_OF_PART
