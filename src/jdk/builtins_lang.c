/* The natives of java.lang that no library supplies, and those that are too hot for JNI. */
#include "jdk/builtins.h"
#include "runtime/backtrace.h"
#include "runtime/exceptions.h"
#include "runtime/math_functions.h"
#include "runtime/monitor.h"
#include "runtime/objects.h"
#include "runtime/out_of_memory.h"
#include "runtime/strings.h"

#include <math.h>

#define OBJECT "java/lang/Object"
#define CLASS "java/lang/Class"
#define SYSTEM "java/lang/System"
#define THREAD "java/lang/Thread"

BUILTIN(object_get_class, OBJECT, "getClass", "()Ljava/lang/Class;") {
    return slot_object(class_mirror(object_class(argument_object(args, 0))));
}

BUILTIN(identity_hash_code, SYSTEM, "identityHashCode", "(Ljava/lang/Object;)I") {
    return slot_int(args[0].ref ? object_identity_hash(t, argument_object(args, 0)) : 0);
}
BUILTIN_ALIAS(identity_hash_code, OBJECT, "hashCode", "()I");

BUILTIN(clone_object, OBJECT, "clone", "()Ljava/lang/Object;") {
    return slot_object(object_clone(t, argument_object(args, 0)));
}

BUILTIN_IN(ONLY_17, object_wait, OBJECT, "wait", "(J)V") {
    return slot_int(monitor_wait(t, argument_object(args, 0), args[1].l));
}
BUILTIN_ALIAS_IN(FROM_21, object_wait, OBJECT, "wait0", "(J)V");

BUILTIN(notify, OBJECT, "notify", "()V") { return slot_int(monitor_notify(t, argument_object(args, 0), false)); }

BUILTIN(notify_all, OBJECT, "notifyAll", "()V") { return slot_int(monitor_notify(t, argument_object(args, 0), true)); }

BUILTIN(arraycopy, SYSTEM, "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V") {
    return slot_int(array_copy(t, argument_object(args, 0), args[1].i, argument_object(args, 2), args[3].i, args[4].i));
}

BUILTIN(get_current_thread, THREAD, "currentThread", "()Ljava/lang/Thread;") { return (Slot){.l = t->current}; }

BUILTIN(holds_lock, THREAD, "holdsLock", "(Ljava/lang/Object;)Z") {
    return slot_int(args[0].ref ? monitor_is_held(t, argument_object(args, 0)) : throw_null_pointer(t));
}

static const Class *receiver_class(const Slot *args) { return mirror_class(argument_object(args, 0)); }

BUILTIN(is_instance, CLASS, "isInstance", "(Ljava/lang/Object;)Z") {
    const Class *type = receiver_class(args);
    return slot_int(!type->primitive && object_is_instance(argument_object(args, 1), type));
}

BUILTIN(is_assignable_from, CLASS, "isAssignableFrom", "(Ljava/lang/Class;)Z") {
    if (!args[1].ref) return slot_int(throw_null_pointer(t));
    const Class *super = receiver_class(args), *type = mirror_class(argument_object(args, 1));
    return slot_int(type->primitive || super->primitive ? type == super : class_is_subtype(type, super));
}

BUILTIN_IN(UNTIL_21, is_array, CLASS, "isArray", "()Z") { return slot_int(class_is_array(receiver_class(args))); }

BUILTIN_IN(UNTIL_21, is_primitive, CLASS, "isPrimitive", "()Z") {
    return slot_int(receiver_class(args)->primitive != 0);
}

BUILTIN_IN(UNTIL_21, is_interface, CLASS, "isInterface", "()Z") {
    return slot_int(class_is_interface(receiver_class(args)));
}

BUILTIN(is_hidden, CLASS, "isHidden", "()Z") { return slot_int(receiver_class(args)->is_hidden); }

BUILTIN(get_superclass, CLASS, "getSuperclass", "()Ljava/lang/Class;") {
    const Class *type = receiver_class(args);
    return slot_object(type->super && !class_is_interface(type) ? class_mirror(type->super) : NULL);
}

BUILTIN(same_bits, "java/lang/Float", "floatToRawIntBits", "(F)I") { return args[0]; }
BUILTIN_ALIAS(same_bits, "java/lang/Float", "intBitsToFloat", "(I)F");
BUILTIN_ALIAS(same_bits, "java/lang/Double", "doubleToRawLongBits", "(D)J");
BUILTIN_ALIAS(same_bits, "java/lang/Double", "longBitsToDouble", "(J)D");

BUILTIN(fma_double, "java/lang/Math", "fma", "(DDD)D") { return (Slot){.d = fma(args[0].d, args[2].d, args[4].d)}; }
BUILTIN(fma_float, "java/lang/Math", "fma", "(FFF)F") { return (Slot){.f = fmaf(args[0].f, args[1].f, args[2].f)}; }
#define MATH_BUILTIN(name) \
    BUILTIN(name##_builtin, "java/lang/Math", #name, "(D)D") { return (Slot){.d = math_##name(args[0].d)}; }
UNARY_MATH_FUNCTIONS(MATH_BUILTIN)
BUILTIN(pow_builtin, "java/lang/Math", "pow", "(DD)D") { return (Slot){.d = math_pow(args[0].d, args[2].d)}; }
BUILTIN(square_root, "java/lang/StrictMath", "sqrt", "(D)D") { return (Slot){.d = sqrt(args[0].d)}; }

BUILTIN(intern, "java/lang/String", "intern", "()Ljava/lang/String;") {
    return slot_object(string_intern(t, argument_object(args, 0)));
}

BUILTIN(fill_in_stack_trace, "java/lang/Throwable", "fillInStackTrace", "(I)Ljava/lang/Throwable;") {
    out_of_memory_notice(t, argument_object(args, 0));
    backtrace_fill_in(t, argument_object(args, 0));
    return args[0];
}
