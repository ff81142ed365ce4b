/* The heap as java.lang.Runtime and java.lang.ref see it. */
#include "base/flags.h"
#include "gc/gc.h"
#include "jdk/builtins.h"
#include "jdk/jni/support.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

VM_EXPORT void JVM_GC(void) {
    VM_ENTRY(jni_env(current_thread));
    if (!flags.DisableExplicitGC) gc_collect_full(t, GC_EXPLICIT);
}

VM_EXPORT jlong JVM_MaxMemory(void) { return (jlong)gc_max_bytes(); }

VM_EXPORT jlong JVM_TotalMemory(void) {
    VM_ENTRY(jni_env(current_thread));
    return (jlong)gc_committed_bytes();
}

VM_EXPORT jlong JVM_FreeMemory(void) {
    VM_ENTRY(jni_env(current_thread));
    size_t used = gc_used_bytes(), committed = gc_committed_bytes();
    return committed > used ? (jlong)(committed - used) : 0;
}

VM_EXPORT jlong JVM_MaxObjectInspectionAge(void) {
    return (os_nanos() - gc_last_full_collection_nanos()) / NANOS_PER_MILLI;
}

VM_EXPORT jint JVM_IHashCode(JNIEnv *env, jobject object) {
    VM_ENTRY(env);
    return object_identity_hash(t, TRY(jni_object(object)));
}

VM_EXPORT jstring JVM_InternString(JNIEnv *env, jstring string) {
    VM_ENTRY(env);
    return jni_local(t, string_intern(t, TRY(jni_object(string))));
}

VM_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv *env) {
    VM_ENTRY(env);
    return jni_local(t, gc_take_pending_references());
}

VM_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv *env) {
    VM_ENTRY(env);
    return gc_has_pending_references();
}

VM_EXPORT void JVM_WaitForReferencePendingList(JNIEnv *env) {
    VM_ENTRY(env);
    gc_wait_for_pending_references(t);
}

static bool refers_to(const Object *reference, const Object *object) {
    if (barrier_is_marking()) barrier_before_referent_load(ref_encode(reference), false);
    return object_load_ref(reference, offsets.Reference_referent) == object;
}

/* Without the SATB barrier, which would keep the referent alive. Whoever has read it has told the marking. */
static void clear(Object *reference) { heap_clear(&FIELD(reference, Ref, offsets.Reference_referent)); }

static Object *referent_of(const Object *reference) {
    if (barrier_is_marking()) barrier_before_referent_load(ref_encode(reference), true);
    return ref_decode(heap_load_weak(&FIELD(reference, Ref, offsets.Reference_referent)));
}

/* Earlier updates of each release read the field in Java. */
BUILTIN(reference_get, "java/lang/ref/Reference", "get0", "()Ljava/lang/Object;") {
    return slot_object(referent_of(argument_object(args, 0)));
}

BUILTIN(reference_refers_to, "java/lang/ref/Reference", "refersTo0", "(Ljava/lang/Object;)Z") {
    return slot_int(refers_to(argument_object(args, 0), argument_object(args, 1)));
}
BUILTIN_ALIAS(reference_refers_to, "java/lang/ref/PhantomReference", "refersTo0", "(Ljava/lang/Object;)Z");

BUILTIN(reference_clear, "java/lang/ref/Reference", "clear0", "()V") {
    clear(argument_object(args, 0));
    return NO_RESULT;
}

BUILTIN_ALIAS_IN(FROM_25, reference_clear, "java/lang/ref/PhantomReference", "clear0", "()V");

VM_EXPORT jobject JVM_ReferenceGet(JNIEnv *env, jobject reference) {
    VM_ENTRY(env);
    return jni_local(t, referent_of(jni_object(reference)));
}

VM_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
    VM_ENTRY(env);
    return refers_to(jni_object(reference), jni_object(object));
}

VM_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
    return JVM_ReferenceRefersTo(env, reference, object);
}

VM_EXPORT void JVM_ReferenceClear(JNIEnv *env, jobject reference) {
    VM_ENTRY(env);
    clear(jni_object(reference));
}
