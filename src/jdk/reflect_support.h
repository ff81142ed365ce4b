/* What the natives of reflection, method handles and stack walking share. */
#pragma once

#include "classfile/index_list.h"
#include "jdk/jni/support.h"
#include "link/loading.h"
#include "runtime/exceptions.h"
#include "runtime/named_fields.h"
#include "runtime/objects.h"

/* The flags that the Java API shows; a class file's other bits mean nothing. */
#define METHOD_MODIFIERS                                                                                               \
    (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS | \
     ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC)
#define FIELD_MODIFIERS                                                                                 \
    (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_VOLATILE | ACC_TRANSIENT | \
     ACC_SYNTHETIC | ACC_ENUM)

#define ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"

static inline bool method_is_constructor(const Method *method) { return method->name == SYMBOL("<init>"); }
static inline bool method_is_class_initializer(const Method *method) { return method->name == SYMBOL("<clinit>"); }

static inline bool class_is_boot(const Class *type, const Symbol *name) {
    return type->name == name && type->loader == boot_loader;
}

static inline Object *class_protection_domain(const Class *type) {
    return object_load_ref(class_mirror(type), offsets.Class_vm_protection_domain);
}

bool class_is_record(const Class *type);
/* Not even reflection may change such a field. */
bool field_is_trusted_final(const Field *field);

MAY_THROW static inline Object *array_of(Thread *t, Class *component, int32_t length) {
    return array_new(t, TRY(class_array_of(t, component)), length);
}
/* A Class[]. Something else keeps the classes alive. */
MAY_THROW Object *array_of_mirrors(Thread *t, Class *const *classes, int32_t count);

/* These two return NULL also if the attribute is absent. */
MAY_GC Object *reflect_attribute_bytes(Thread *t, Attributes attributes, AttributeKind kind);
MAY_GC Object *reflect_generic_signature(Thread *t, const ClassFile *file, Attributes attributes);

/* For an index that Java code supplies. `tags` has a bit for each ConstantTag that will do. */
MAY_THROW bool reflect_check_constant(Thread *t, const Constants *constants, int index, uint32_t tags);

/* A widening primitive conversion (JLS 5.1.2), or none at all. Any other throws IllegalArgumentException. */
MAY_THROW MAY_GC_ON_FAILURE bool reflect_widen(Thread *t, Slot *value, char from, char to);
MAY_THROW MAY_GC_ON_FAILURE bool reflect_unbox(Thread *t, const Object *box, char to, Slot *value);

/* Makes a java.lang.invoke.MemberName stand for a call of `method` with no dispatch. */
MAY_THROW bool member_name_set_direct(Thread *t, Handle member, Method *method);
MAY_THROW Object *resolved_method_name_new(Thread *t, Method *method);
/* Of a MethodType, a Class or a String. The caller owns a reference. NULL if it is too long for a symbol. */
Symbol *member_type_descriptor(const Object *type);
ReferenceKind member_name_kind(const Object *member);
int32_t member_name_flags(const Method *method); /* But for the kind of reference. */
enum { MEMBER_IS_HIDDEN = 1 << 22 };             /* One more, in a stack frame's. */
