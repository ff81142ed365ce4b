/* The JDK classes and fields that the VM needs from its first moments or on hot paths. Boot loads these classes,
 * without initializing them, before any bytecode runs. Others are found by name: boot_class, class_known_field. */
#pragma once

#include "model/class.h"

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

#define KNOWN_FIELDS(X)             \
    X(Class, classLoader)           \
    X(Class, module)                \
    X(Class, componentType)         \
    X(Class, classData)             \
    X(ClassLoader, parent)          \
    X(ClassLoader, parallelLockMap) \
    X(ClassLoader, unnamedModule)   \
    X(Module, name)                 \
    X(Module, loader)               \
    X(String, value)                \
    X(String, coder)                \
    X(Throwable, backtrace)         \
    X(Throwable, depth)             \
    X(Throwable, detailMessage)     \
    X(Throwable, cause)             \
    X(Thread, eetop)                \
    X(Thread, threadStatus)         \
    X(Thread, interrupted)          \
    X(Reference, referent)          \
    X(Reference, next)              \
    X(Reference, discovered)        \
    X(SoftReference, timestamp)     \
    X(SoftReference, clock)         \
    X(MethodHandle, form)           \
    X(LambdaForm, vmentry)          \
    X(MemberName, clazz)            \
    X(MemberName, flags)            \
    X(MemberName, method)

/* Fields that the VM adds after the declared ones, unseen by reflection. A pointer is an int that holds a MetaRef.
 * A mirror's static fields start at java.lang.Class's instance_bytes, the references first and together. */
#define INJECTED_FIELDS(X)                                                      \
    X(Class, vm_class, 'I') /* 0 only while the mirror is being made. */        \
    X(Class, vm_bytes, 'I') /* The mirror's whole size. */                      \
    X(Class, vm_static_refs, 'I')                                               \
    X(Class, vm_protection_domain, 'L')                                         \
    X(Class, vm_signers, 'L')                                                   \
    X(ClassLoader, vm_loader, 'I') /* 0 until the VM first needs the record. */ \
    X(Module, vm_module, 'I')                                                   \
    X(ProtectionDomain, vm_number, 'I') /* 0 until it is needed. */             \
    X(MemberName, vm_offset, 'I')       /* Of a field. */                       \
    X(Continuation, vm_words, 'L')      /* See engine/parked_frames.h. */       \
    X(Continuation, vm_refs, 'L')                                               \
    X(ResolvedMethodName, vm_method, 'I')                                       \
    X(ResolvedMethodName, vm_holder, 'L') /* The mirror that keeps vm_method alive. */

#define AS_CLASS(name, path) struct Class *name;
#define AS_OFFSET(holder, name, ...) uint32_t holder##_##name;
typedef struct {
    KNOWN_CLASSES(AS_CLASS)
} KnownClasses;
typedef struct {
    KNOWN_FIELDS(AS_OFFSET)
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

/* What the linkTo jumps call, before dispatch. */
static inline Method *member_name_method(const Object *member_name) {
    const Object *resolved = ref_decode(FIELD(member_name, Ref, offsets.MemberName_method));
    return meta_pointer(FIELD(resolved, MetaRef, offsets.ResolvedMethodName_vm_method));
}

/* What invokeBasic calls. */
static inline Method *method_handle_entry(const Object *handle) {
    const Object *form = ref_decode(FIELD(handle, Ref, offsets.MethodHandle_form));
    return member_name_method(ref_decode(FIELD(form, Ref, offsets.LambdaForm_vmentry)));
}
