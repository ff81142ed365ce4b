/* Virtual threads and scoped values. Without continuations the JDK binds each virtual thread to a thread of its own,
 * which is then its own carrier. */
#include "jdk/builtins.h"
#include "jdk/jni/support.h"
#include "jdk/reflect_support.h"
#include "thread/stack_walk.h"

#define THREAD "java/lang/Thread"

VM_EXPORT jboolean JVM_IsContinuationsSupported(void) { return JNI_FALSE; }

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

/* The JDK asks JVM_IsContinuationsSupported before it comes to any of these. */
#define NEEDS_CONTINUATIONS(name)                                                               \
    VM_EXPORT jobject name(JNIEnv *env) {                                                       \
        VM_ENTRY(env);                                                                          \
        throw_new(t, "java/lang/UnsupportedOperationException", "Tenure has no continuations"); \
        return NULL;                                                                            \
    }
NEEDS_CONTINUATIONS(JVM_RegisterContinuationMethods)
NEEDS_CONTINUATIONS(JVM_SetCurrentThread)
NEEDS_CONTINUATIONS(JVM_SetStackWalkContinuation)
NEEDS_CONTINUATIONS(JVM_TakeVirtualThreadListToUnblock)
NEEDS_CONTINUATIONS(JVM_VirtualThreadDisableSuspend)
NEEDS_CONTINUATIONS(JVM_VirtualThreadEnd)
NEEDS_CONTINUATIONS(JVM_VirtualThreadHideFrames)
NEEDS_CONTINUATIONS(JVM_VirtualThreadMount)
NEEDS_CONTINUATIONS(JVM_VirtualThreadPinnedEvent)
NEEDS_CONTINUATIONS(JVM_VirtualThreadStart)
NEEDS_CONTINUATIONS(JVM_VirtualThreadUnmount)
NEEDS_CONTINUATIONS(JVM_CreateThreadSnapshot)
