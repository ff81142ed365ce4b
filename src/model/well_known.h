/* The JDK classes that the VM needs from its first moments or on hot paths, and the offsets of their fields. Boot loads
 * these classes, without initializing them, before any bytecode runs. model/bindings.h lists the members. */
#pragma once

#include "model/bindings.h"

#define KNOWN_CLASSES(X)                                  \
    X(Object, "java/lang/Object")                         \
    X(Cloneable, "java/lang/Cloneable")                   \
    X(Serializable, "java/io/Serializable")               \
    X(Class, "java/lang/Class")                           \
    X(String, "java/lang/String")                         \
    X(ClassLoader, "java/lang/ClassLoader")               \
    X(Module, "java/lang/Module")                         \
    X(ProtectionDomain, "java/security/ProtectionDomain") \
    X(Throwable, "java/lang/Throwable")                   \
    X(Thread, "java/lang/Thread")                         \
    X(Reference, "java/lang/ref/Reference")               \
    X(SoftReference, "java/lang/ref/SoftReference")       \
    X(MethodHandle, "java/lang/invoke/MethodHandle")      \
    X(LambdaForm, "java/lang/invoke/LambdaForm")          \
    X(MemberName, "java/lang/invoke/MemberName")          \
    X(ResolvedMethodName, "java/lang/invoke/ResolvedMethodName")

#define AS_CLASS(name, path) struct Class *name;
#define AS_OFFSET(releases, holder, name, ...) uint32_t holder##_##name;
typedef struct {
    KNOWN_CLASSES(AS_CLASS)
} KnownClasses;
typedef struct {
    BOOT_FIELDS(AS_OFFSET)
    INJECTED_FIELDS(AS_OFFSET)
} KnownOffsets;
#undef AS_CLASS
#undef AS_OFFSET

extern KnownClasses known;
extern KnownOffsets offsets;

extern Class *primitive_classes['Z' - 'A' + 1];
static inline Class *primitive_class(char type) { return primitive_classes[type - 'A']; } /* 'V' included. */
static inline Class *primitive_array_class(char type) { return primitive_class(type)->array_class; }

static inline Class *mirror_class(const Object *mirror) {
    return meta_pointer(FIELD(mirror, MetaRef, offsets.Class_vm_class));
}

/* For a collector, which has read the class already and may have overwritten the header since. */
static inline size_t object_bytes_as(const Object *object, const Class *type) {
    if (LIKELY(type->shape == SHAPE_PLAIN)) return type->instance_bytes;
    if (type->shape >= SHAPE_REF_ARRAY) return array_bytes(type->element_shift, array_length(object));
    return type->shape == SHAPE_MIRROR ? FIELD(object, uint32_t, offsets.Class_vm_bytes) : type->instance_bytes;
}

static inline size_t object_bytes(const Object *object) { return object_bytes_as(object, object_class(object)); }

static inline Method *resolved_method_name_method(const Object *resolved) {
    return meta_pointer(FIELD(resolved, MetaRef, offsets.ResolvedMethodName_vm_method));
}

/* What the linkTo jumps call, before dispatch. */
static inline Method *member_name_method(const Object *member_name) {
    return resolved_method_name_method(ref_decode(FIELD(member_name, Ref, offsets.MemberName_method)));
}

/* What invokeBasic calls. */
static inline Method *method_handle_entry(const Object *handle) {
    const Object *form = ref_decode(FIELD(handle, Ref, offsets.MethodHandle_form));
    return member_name_method(ref_decode(FIELD(form, Ref, offsets.LambdaForm_vmentry)));
}
