/* What the files that implement JVMTI share. */
#pragma once

#include "base/table.h"
#include "jdk/jni/locals.h"
#include "jdk/jvmti/jvmti.h"
#include "model/hooks.h"

/* An agent's connection. It is never freed, so the list is read without a lock. */
typedef struct Environment {
    const jvmtiInterface_1 *functions; /* First, so that an Environment * is its jvmtiEnv *. */
    struct Environment *next;          /* In the order of creation. */
    jvmtiCapabilities capabilities;
    jvmtiEventVMInit on_vm_init;
    jvmtiEventClassFileLoadHook on_class_file;
    bool wants_vm_init, wants_class_files, is_disposed;
    const void *storage;
    /* The environments' lock guards these two. */
    Table thread_storage;
    VECTOR(char *) native_prefixes;
} Environment;

extern Environment *jvmti_environments;
extern jvmtiPhase jvmti_phase;

static inline Environment *jvmti_environment(jvmtiEnv *env) { return (Environment *)env; }

#define JVMTI_REQUIRE(condition, error)               \
    do {                                              \
        if (!(condition)) return JVMTI_ERROR_##error; \
    } while (0)

/* As VM_ENTRY, for a function of the live phase. */
#define JVMTI_ENTRY(env)                                                       \
    JVMTI_REQUIRE(!jvmti_environment(env)->is_disposed, INVALID_ENVIRONMENT);  \
    JVMTI_REQUIRE(LOAD_ACQUIRE(jvmti_phase) == JVMTI_PHASE_LIVE, WRONG_PHASE); \
    JVMTI_REQUIRE(current_thread, UNATTACHED_THREAD);                          \
    VM_ENTRY(jni_env(current_thread))

/* jdk/jvmti/classes.c */
void jvmti_add_class_functions(jvmtiInterface_1 *functions);
MAY_GC void jvmti_transform_class(Thread *t, Transformation *transformation); /* hooks.transform_class */
