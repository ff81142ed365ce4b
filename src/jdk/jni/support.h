/* What every JNI and JVM_ function needs.
 *
 * - A JNIEnv * is a Thread *, a jmethodID a Method *, a jfieldID a Field *.
 * - A jobject is the address of a Ref slot: a handle, a root slot, or an argument of a FRAME_NATIVE. Null is NULL.
 * - Native code runs in a safe region. A function that touches the heap starts with VM_ENTRY:
 *
 *       VM_EXPORT jclass JVM_Example(JNIEnv *env, jclass element) {
 *           VM_ENTRY(env);
 *           return jni_local_class(t, TRY(class_array_of(t, jni_class(element))));
 *       } */
#pragma once

#include "arch/float_mode.h"
#include "heap/barrier.h"
#include "heap/handles.h"
#include "model/well_known.h"
#include "thread/host_stacks.h"
#include "thread/remote_fence.h"
#include "thread/safepoint.h"

#include <jni.h>

#define VM_EXPORT MAY_GC __attribute__((visibility("default")))

extern const struct JNINativeInterface_ jni_functions, jni_checked_functions;
/* For Thread.jni_functions: either of those, and the entries that the newest release adds. */
const void *jni_table(bool is_checked);

static inline Thread *jni_thread(JNIEnv *env) { return (Thread *)env; }
static inline JNIEnv *jni_env(Thread *t) { return (JNIEnv *)t; }

/* Like a stub, it does without its fence if the kernel can make that. */
MAY_GC static inline void native_region_leave(Thread *t) {
    if (LOAD_ACQUIRE(fences_are_remote)) {
        STORE_ORDERED_BY(remote_fence, t->state, THREAD_RUNNING);
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        safepoint_poll(t);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
    } else {
        safe_region_leave(t);
    }
}

MAY_GC static inline Thread *vm_entry_begin(Thread *t) {
    native_region_leave(t);
    return t;
}
static inline void vm_entry_end(Thread *const *t) { safe_region_enter_as(*t, THREAD_NATIVE); }

/* Declares `t`, and runs as VM code to the end of the block. It opens no HANDLE_SCOPE: handles made after it are the
 * caller's local references. So make a result with jni_local outside any HANDLE_SCOPE. */
#define VM_ENTRY(env)      \
    STANDARD_FLOAT_MODE(); \
    VM_ACCESS_ENTRY(env);  \
    HOST_STACK_SCOPE(t)

/* The same in the caller's floating-point mode, which is quicker. For a function that only moves data: it must not
 * compute with floats, allocate in the heap, throw or call Java. */
#define VM_ACCESS_ENTRY(env) \
    __attribute__((cleanup(vm_entry_end))) UNUSED Thread *const t = vm_entry_begin(jni_thread(env))

MAY_GC static inline Thread *native_scope_begin(Thread *t) {
    safe_region_enter(t);
    return t;
}

/* Ends a safe region in which a library's code has run. */
MAY_GC static inline void return_from_native(Thread *t) {
    float_mode_reset_quickly();
    native_region_leave(t);
}
static inline void native_scope_end(Thread *const *t) { return_from_native(*t); }

/* The reverse, for VM code that calls native code or blocks: a safe region to the end of the block. MAY_GC. */
#define NATIVE_SCOPE(t) \
    __attribute__((cleanup(native_scope_end))) UNUSED Thread *const native_scope_ = native_scope_begin(t)

static inline Object *jni_object(jobject reference) {
    return reference ? ref_decode(heap_load_weak((Ref *)reference)) : NULL;
}
static inline Class *jni_class(jclass reference) { return mirror_class(jni_object(reference)); } /* Not null. */
static inline Handle jni_handle(jobject reference) { return (Handle){(Ref *)reference}; }        /* Null has no slot. */

/* A new local reference; NULL for NULL. Never collects. */
static inline jobject jni_local(Thread *t, const Object *object) {
    return object ? (jobject)handle_new(t, object).slot : NULL;
}
static inline jclass jni_local_class(Thread *t, const Class *type) {
    return type ? jni_local(t, class_mirror(type)) : NULL;
}

static inline Method *jni_method(jmethodID id) { return (Method *)id; }
static inline Field *jni_field(jfieldID id) { return (Field *)id; }
