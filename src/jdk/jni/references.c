/* JNI: local, global and weak global references. */
#include "gc/slots.h"
#include "heap/roots.h"
#include "jdk/jni/functions.h"
#include "link/running_room.h"

#include <pthread.h>

#define MAX_LOCAL_CAPACITY 65536 /* More is refused, as on HotSpot. Frames grow as needed in any case. */

static RootSet globals, weak_globals = {.is_weak = true};

static void register_sets(void) {
    root_set_register(&globals);
    root_set_register(&weak_globals);
}

/* Native code can make references without end, and call no method meanwhile. */
MAY_THROW static bool has_room_for_reference(Thread *t) {
    return LIKELY(!stacks_are_revoked(t)) || exception_is_pending(t) || running_room_settle(t);
}

MAY_GC static jobject add_global(JNIEnv *env, RootSet *set, jobject reference) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    VM_ENTRY(env);
    pthread_once(&once, register_sets);
    TRY(has_room_for_reference(t));
    return (jobject)root_add(set, TRY(jni_object(reference)));
}

/* NULL for a local reference. Its address, which is seldom as low as a root slot's, usually saves the search. */
static RootSet *set_of(const Thread *t, jobject reference) {
    bool is_low = reference && meta_pointer(meta_ref(reference)) == (void *)reference;
    return is_low && !local_is_of(t, reference) ? root_set_of((Ref *)reference) : NULL;
}

/* A reference of the wrong kind is left alone: libraries get away with that on HotSpot. */
MAY_GC static void remove_global(JNIEnv *env, RootSet *set, jobject reference) {
    VM_ENTRY(env);
    if (set_of(t, reference) == set) root_remove(set, (Ref *)reference);
}

/* Unlike jni_object, it does not keep the object of a weak reference alive. So the result is only to be compared. */
static Ref peek(jobject reference) { return reference ? peek_weak((Ref *)reference) : 0; }

jobject jni_NewGlobalRef(JNIEnv *env, jobject reference) { return add_global(env, &globals, reference); }
void jni_DeleteGlobalRef(JNIEnv *env, jobject reference) { remove_global(env, &globals, reference); }
jweak jni_NewWeakGlobalRef(JNIEnv *env, jobject reference) { return add_global(env, &weak_globals, reference); }
void jni_DeleteWeakGlobalRef(JNIEnv *env, jweak reference) { remove_global(env, &weak_globals, reference); }

jobject jni_NewLocalRef(JNIEnv *env, jobject reference) {
    VM_ENTRY(env);
    TRY(has_room_for_reference(t));
    return local_new(t, jni_object(reference));
}

void jni_DeleteLocalRef(JNIEnv *env, jobject reference) {
    VM_ENTRY(env);
    if (peek(reference) && !set_of(t, reference)) local_delete(t, (Ref *)reference);
}

jint jni_EnsureLocalCapacity(UNUSED JNIEnv *env, jint capacity) {
    return capacity < 0 || capacity > MAX_LOCAL_CAPACITY ? JNI_ERR : JNI_OK;
}

jint jni_PushLocalFrame(JNIEnv *env, jint capacity) {
    if (jni_EnsureLocalCapacity(env, capacity) != JNI_OK) return JNI_ERR;
    VM_ENTRY(env);
    local_frame_open(t, os_allocate(sizeof(LocalFrame)), true);
    return JNI_OK;
}

jobject jni_PopLocalFrame(JNIEnv *env, jobject result) {
    VM_ENTRY(env);
    const Object *object = jni_object(result);
    local_frame_pop(t);
    return local_new(t, object);
}

jboolean jni_IsSameObject(JNIEnv *env, jobject first, jobject second) {
    VM_ENTRY(env);
    return peek(first) == peek(second);
}

jobjectRefType jni_GetObjectRefType(JNIEnv *env, jobject reference) {
    VM_ENTRY(env);
    const RootSet *set = set_of(t, reference);
    if (set == &globals) return JNIGlobalRefType;
    if (set == &weak_globals) return JNIWeakGlobalRefType;
    return local_is_of(t, reference) ? JNILocalRefType : JNIInvalidRefType;
}
