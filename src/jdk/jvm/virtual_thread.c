/* Virtual threads and scoped values. engine/continuation.h says how they run. */
#include "runtime/virtual_thread.h"
#include "jdk/builtins.h"
#include "jdk/jni/support.h"
#include "jdk/reflect_support.h"
#include "thread/stack_walk.h"

#define THREAD "java/lang/Thread"

VM_EXPORT jboolean JVM_IsContinuationsSupported(void) { return JNI_TRUE; }

BUILTIN_IN(FROM_21, current_carrier_thread, THREAD, "currentCarrierThread", "()Ljava/lang/Thread;") {
    return (Slot){.l = t->object};
}

BUILTIN_IN(FROM_21, scoped_value_cache, THREAD, "scopedValueCache", "()[Ljava/lang/Object;") {
    return slot_object(object_load_ref(ref_decode(t->object), offsets.Thread_vm_scoped_value_cache));
}

BUILTIN_IN(FROM_21, set_scoped_value_cache, THREAD, "setScopedValueCache", "([Ljava/lang/Object;)V") {
    object_store_ref(ref_decode(t->object), offsets.Thread_vm_scoped_value_cache, argument_object(args, 0));
    return NO_RESULT;
}

/* Each binding of scoped values goes through a runWith(bindings, operation), which keeps its first parameter alive. */
BUILTIN_IN(FROM_21, find_scoped_value_bindings, THREAD, "findScopedValueBindings", "()Ljava/lang/Object;") {
    for (StackWalk walk = stack_walk_begin(t); stack_walk_next(&walk);) {
        const Class *holder = walk.method->holder;
        if (walk.method->name != SYMBOL("runWith")) continue;
        if (holder != known.Thread && !class_is_boot(holder, SYMBOL("java/lang/ScopedValue$Carrier"))) continue;
        const Object *bindings = stack_walk_local(&walk, 1);
        if (bindings) return slot_object(bindings);
    }
    return NO_RESULT;
}
BUILTIN_ALIAS_IN(FROM_21, builtin_nothing, THREAD, "ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V");

VM_EXPORT void JVM_SetCurrentThread(JNIEnv *env, UNUSED jobject carrier, jobject thread) {
    VM_ENTRY(env);
    t->current = ref_encode(jni_object(thread));
}

VM_EXPORT jobject JVM_TakeVirtualThreadListToUnblock(JNIEnv *env, UNUSED jclass type) {
    VM_ENTRY(env);
    return jni_local(t, virtual_threads_take_unblocked(t));
}

/* The flight recorder has heard of the pinned thread from its EVENT_STALL. The calls for agents are in
 * jdk/jvmti/notices.c. */
VM_EXPORT void JVM_VirtualThreadPinnedEvent(UNUSED JNIEnv *env) {}
