/* Method.invoke and Constructor.newInstance, until the JDK generates an accessor class for a method in heavy use. */
#include "classfile/descriptor.h"
#include "jdk/reflect.h"
#include "jdk/reflect_support.h"
#include "link/initialize.h"
#include "link/resolve.h"
#include "runtime/calls.h"

MAY_GC_ON_FAILURE static bool throw_mismatch(Thread *t) {
    return throw_new(t, ILLEGAL_ARGUMENT, "argument type mismatch");
}

bool reflect_widen(Thread *t, Slot *value, char from, char to) {
    if (from == to) return true;
    if (!type_widens_to(from, to)) return throw_mismatch(t);
    int64_t integer = from == 'J' ? value->l : value->i;
    if (to == 'J') *value = (Slot){.l = integer};
    if (to == 'F') *value = (Slot){.f = (float)integer};
    if (to == 'D') *value = (Slot){.d = from == 'F' ? (double)value->f : (double)integer};
    return true;
}

bool reflect_unbox(Thread *t, const Object *box, char to, Slot *value) {
    if (!box) return throw_new(t, ILLEGAL_ARGUMENT, NULL);
    char from = box_value(box, value);
    return from ? reflect_widen(t, value, from, to) : throw_mismatch(t);
}

MAY_THROW MAY_GC_ON_FAILURE static bool unpack_arguments(Thread *t, const Object *types, const Object *arguments,
                                                         Slot *slots) {
    int32_t count = array_length(types);
    if (count != (arguments ? array_length(arguments) : 0))
        return throw_new(t, ILLEGAL_ARGUMENT, "wrong number of arguments");
    for (int32_t i = 0; i < count; i++) {
        const Class *type = mirror_class(array_load_ref(types, i));
        const Object *argument = array_load_ref(arguments, i);
        if (type->primitive) {
            TRY(reflect_unbox(t, argument, type->primitive, slots));
            slots += type_slots(type->primitive);
        } else {
            if (argument && !object_is_instance(argument, type)) return throw_mismatch(t);
            *slots++ = slot_object(argument);
        }
    }
    return true;
}

/* Replaces the pending exception. Returns NULL. */
MAY_GC static jobject throw_invocation_target(Thread *t) {
    throw_wrapped(t, "java/lang/reflect/InvocationTargetException");
    return NULL;
}

MAY_THROW static bool check_receiver(Thread *t, const Object *receiver, const Class *holder) {
    if (!receiver) return throw_new(t, "java/lang/NullPointerException", NULL);
    return object_is_instance(receiver, holder) ||
           throw_new(t, ILLEGAL_ARGUMENT, "object is not an instance of declaring class");
}

VM_EXPORT jobject JVM_InvokeMethod(JNIEnv *env, jobject reflected, jobject receiver, jobjectArray arguments) {
    VM_ENTRY(env);
    Method *method = reflect_to_method(jni_object(reflected));
    TRY(class_initialize(t, method->holder));
    Slot slots[method->argument_slots + 1], *next = slots;
    if (!method_is_static(method)) {
        TRY(check_receiver(t, jni_object(receiver), method->holder));
        const Class *type = object_class(jni_object(receiver));
        method = method_select(method, type);
        if (method->kind == METHOD_ABSTRACT || method->kind == METHOD_UNSELECTABLE) {
            link_throw_unselectable(t, method, type);
            return throw_invocation_target(t);
        }
        *next++ = slot_object(jni_object(receiver));
    }
    TRY(unpack_arguments(t, BOUND_REF(jni_object(reflected), Method_parameterTypes), jni_object(arguments), next));
    Slot result;
    if (!call_method(t, method, slots, &result)) return throw_invocation_target(t);
    if (method->result_type == 'V') return NULL;
    return jni_local(t, method->result_type == 'L' ? ref_decode(result.ref) : box_new(t, method->result_type, result));
}

VM_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv *env, jobject reflected, jobjectArray arguments) {
    VM_ENTRY(env);
    Method *constructor = reflect_to_method(jni_object(reflected));
    Class *type = constructor->holder;
    TRY(class_initialize(t, type));
    if ((type->access & ACC_ABSTRACT) || type == known.Class) {
        SCRATCH_ARENA(scratch);
        throw_new(t, type == known.Class ? "java/lang/IllegalAccessException" : "java/lang/InstantiationException",
                  "%s", class_external_name(&scratch, type));
        return NULL;
    }
    jobject instance = jni_local(t, TRY(object_new(t, type)));
    Slot slots[constructor->argument_slots];
    slots[0] = slot_object(jni_object(instance));
    TRY(unpack_arguments(t, BOUND_REF(jni_object(reflected), Constructor_parameterTypes), jni_object(arguments),
                         slots + 1));
    return call_method(t, constructor, slots, NULL) ? instance : throw_invocation_target(t);
}
