/* The native methods of jdk.internal.vm.Continuation. */
#include "engine/continuation.h"
#include "jdk/builtins.h"
#include "jdk/jni/support.h"
#include "runtime/exceptions.h"

#define CONTINUATION "jdk/internal/vm/Continuation"
#define ILLEGAL_STATE "java/lang/IllegalStateException"

/* All are builtins, so there is nothing to register. */
VM_EXPORT void JVM_RegisterContinuationMethods(UNUSED JNIEnv *env, UNUSED jclass type) {}

BUILTIN_IN(FROM_21, enter_special, CONTINUATION, "enterSpecial", "(Ljdk/internal/vm/Continuation;ZZ)V") {
    continuation_enter(t, argument_handle(args, 0), args[2].i);
    return NO_RESULT;
}

BUILTIN_IN(FROM_21, do_yield, CONTINUATION, "doYield", "()I") { return slot_int(continuation_yield(t)); }

BUILTIN_IN(FROM_21, pin, CONTINUATION, "pin", "()V") {
    if (t->pins == UINT32_MAX) return slot_int(throw_new(t, ILLEGAL_STATE, "Pin overflow"));
    t->pins += t->mount != NULL;
    return NO_RESULT;
}

BUILTIN_IN(FROM_21, unpin, CONTINUATION, "unpin", "()V") {
    if (t->mount && !t->pins) return slot_int(throw_new(t, ILLEGAL_STATE, "Not pinned"));
    t->pins -= t->mount != NULL;
    return NO_RESULT;
}

BUILTIN_IN(FROM_21, is_pinned, CONTINUATION, "isPinned0", "(Ljdk/internal/vm/ContinuationScope;)I") {
    return slot_int(continuation_pinning(t, argument_object(args, 0)));
}
