/* What java.lang.Class asks about a class, but for its members. */
#include "base/vector.h"
#include "jdk/builtins.h"
#include "jdk/reflect_support.h"
#include "link/access.h"
#include "link/inner_classes.h"
#include "link/resolve.h"
#include "runtime/strings.h"

typedef VECTOR(Class *) ClassList;

/* Arrays and primitives have none. */
static Attributes class_attributes(const Class *type) { return type->file ? type->file->attributes : 0; }

VM_EXPORT jstring JVM_InitClassName(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    Object *name = TRY(string_from_c(t, class_external_name(&scratch, jni_class(mirror))));
    TRY_STORE_BOUND(t, jni_handle(mirror), Class_name, string_intern(t, name));
    return jni_local(t, BOUND_REF(jni_object(mirror), Class_name));
}

VM_EXPORT jboolean JVM_IsInterface(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    return class_is_interface(jni_class(mirror));
}

VM_EXPORT jboolean JVM_IsArrayClass(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    return class_is_array(jni_class(mirror));
}

VM_EXPORT jboolean JVM_IsPrimitiveClass(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    return jni_class(mirror)->primitive != 0;
}

VM_EXPORT jboolean JVM_IsHiddenClass(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    const Class *type = jni_class(mirror);
    return type->file && type->is_hidden;
}

VM_EXPORT jboolean JVM_IsRecord(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    return class_is_record(jni_class(mirror));
}

VM_EXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    const Class *type = jni_class(mirror);
    if (class_is_array(type))
        return jni_local(t, array_of_mirrors(t, (Class *[]){known.Cloneable, known.Serializable}, 2));
    return jni_local(t, array_of_mirrors(t, type->interfaces, type->interface_count));
}

VM_EXPORT jobjectArray JVM_GetClassSigners(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    Object *signers = object_load_ref(jni_object(mirror), offsets.Class_vm_signers);
    return signers ? jni_local(t, object_clone(t, signers)) : NULL;
}

VM_EXPORT void JVM_SetClassSigners(JNIEnv *env, jclass mirror, jobjectArray signers) {
    VM_ENTRY(env);
    if (jni_class(mirror)->file) object_store_ref(jni_object(mirror), offsets.Class_vm_signers, jni_object(signers));
}

VM_EXPORT jobject JVM_GetProtectionDomain(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    if (jni_object(mirror)) return jni_local(t, class_protection_domain(jni_class(mirror)));
    throw_new(t, "java/lang/NullPointerException", NULL);
    return NULL;
}

VM_EXPORT jstring JVM_GetClassSignature(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    pool_hold(t, jni_class(mirror)->pool);
    const Class *type = jni_class(mirror);
    return jni_local(t, reflect_generic_signature(t, type->file, class_attributes(type)));
}

VM_EXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    pool_hold(t, jni_class(mirror)->pool);
    Attributes attributes = class_attributes(jni_class(mirror));
    return jni_local(t, reflect_attribute_bytes(t, attributes, ATTRIBUTE_RuntimeVisibleAnnotations));
}

VM_EXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    pool_hold(t, jni_class(mirror)->pool);
    Attributes attributes = class_attributes(jni_class(mirror));
    return jni_local(t, reflect_attribute_bytes(t, attributes, ATTRIBUTE_RuntimeVisibleTypeAnnotations));
}

/* Nested classes (JVMS 4.7.6, 4.7.7). */

VM_EXPORT jint JVM_GetClassModifiers(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    return class_modifiers(jni_class(mirror));
}

BUILTIN_IN(UNTIL_21, get_modifiers, "java/lang/Class", "getModifiers", "()I") {
    return slot_int(class_modifiers(mirror_class(argument_object(args, 0))));
}

VM_EXPORT jint JVM_GetClassAccessFlags(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    return jni_class(mirror)->access;
}

/* The minor version is the high half. */
VM_EXPORT jint JVM_GetClassFileVersion(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    const ClassFile *file = class_element(jni_class(mirror))->file;
    return file ? (jint)((uint32_t)file->minor << 16 | file->major) : release_class_file_version();
}

/* This is a builtin for speed: the JDK calls it for each reflective access that it checks. */
BUILTIN(get_class_access_flags, "jdk/internal/reflect/Reflection", "getClassAccessFlags", "(Ljava/lang/Class;)I") {
    return slot_int(mirror_class(argument_object(args, 0))->access);
}

VM_EXPORT jstring JVM_GetSimpleBinaryName(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    pool_hold(t, jni_class(mirror)->pool);
    const Class *type = jni_class(mirror);
    int name = own_inner_class(type).simple_name;
    return name ? jni_local(t, string_intern_symbol(t, constant_utf8(&type->file->constants, name))) : NULL;
}

VM_EXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    pool_hold(t, jni_class(mirror)->pool);
    SCRATCH_ARENA(scratch);
    const Class *type = jni_class(mirror);
    ConstantPool *pool = type->pool;
    ClassList members = {0};
    IndexList list = inner_classes(type);
    for (int i = 0; i < list.count; i++) {
        InnerClass entry = inner_class_at(list, i);
        if (entry.inner && names_class(pool->file, entry.outer, type))
            VECTOR_PUSH_IN(&scratch, &members, TRY(resolve_class(t, pool, entry.inner)));
    }
    return jni_local(t, array_of_mirrors(t, members.items, members.count));
}

/* A class cannot make itself a member of another: the outer one must agree. */
MAY_THROW static bool check_member_class(Thread *t, const Class *outer, const Class *inner) {
    ConstantPool *pool = outer->pool;
    pool_hold(t, pool);
    IndexList list = inner_classes(outer);
    for (int i = 0; i < list.count; i++) {
        InnerClass entry = inner_class_at(list, i);
        if (!names_class(pool->file, entry.inner, inner) || !names_class(pool->file, entry.outer, outer)) continue;
        if (TRY(resolve_class(t, pool, entry.inner)) == inner) return true;
    }
    SCRATCH_ARENA(scratch);
    return throw_new(t, "java/lang/IncompatibleClassChangeError", "%s and %s disagree on InnerClasses attribute",
                     class_external_name(&scratch, outer), class_external_name(&scratch, inner));
}

VM_EXPORT jclass JVM_GetDeclaringClass(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    const Class *type = jni_class(mirror);
    int index = own_inner_class(type).outer;
    if (!index) return NULL;
    const Class *outer = TRY(resolve_class(t, type->pool, index));
    TRY(check_member_class(t, outer, type));
    return jni_local_class(t, outer);
}

/* The enclosing class, then the method's name and descriptor, which are null within an initializer. */
VM_EXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    pool_hold(t, jni_class(mirror)->pool);
    const Class *type = jni_class(mirror);
    Bytes bytes = attribute_find(class_attributes(type), ATTRIBUTE_EnclosingMethod);
    if (!bytes.data) return NULL;
    const Constants *constants = &type->file->constants;
    const Class *enclosing = TRY(resolve_class(t, type->pool, read_u16(bytes.data)));
    jobject result = jni_local(t, TRY(array_of(t, known.Object, 3)));
    array_store_ref(jni_object(result), 0, class_mirror(enclosing));
    int method = read_u16(bytes.data + 2);
    if (!method) return result;
    Object *name = TRY(string_intern_symbol(t, constant_utf8(constants, constant_first(constants, method))));
    array_store_ref(jni_object(result), 1, name);
    Object *descriptor = TRY(string_intern_symbol(t, constant_utf8(constants, constant_second(constants, method))));
    array_store_ref(jni_object(result), 2, descriptor);
    return result;
}

/* Nests and sealed classes. */

VM_EXPORT jclass JVM_GetNestHost(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    return jni_local_class(t, class_nest_host(t, jni_class(mirror)));
}

VM_EXPORT jboolean JVM_AreNestMates(JNIEnv *env, jclass first, jclass second) {
    VM_ENTRY(env);
    return class_are_nestmates(t, jni_class(first), jni_class(second));
}

/* Appends the classes that an attribute lists, leaving out those that cannot be resolved. */
MAY_THROW static bool append_listed(Thread *t, Arena *scratch, const Class *type, AttributeKind kind,
                                    ClassList *classes) {
    ConstantPool *pool = type->pool;
    pool_hold(t, pool);
    IndexList list = index_list(class_attributes(type), kind);
    for (int i = 0; i < list.count; i++) {
        Class *listed = resolve_class(t, pool, index_list_get(list, i));
        if (listed) {
            if (!class_is_array(listed)) VECTOR_PUSH_IN(scratch, classes, listed);
        } else {
            if (exception_pending_is(t, "java/lang/VirtualMachineError")) return false;
            exception_take(t);
        }
    }
    return true;
}

VM_EXPORT jobjectArray JVM_GetNestMembers(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    Class *host = TRY(class_nest_host(t, jni_class(mirror)));
    ClassList members = {0};
    VECTOR_PUSH_IN(&scratch, &members, host);
    TRY(append_listed(t, &scratch, host, ATTRIBUTE_NestMembers, &members));
    uint32_t count = 1;
    for (uint32_t i = 1; i < members.count; i++)
        if (TRY(class_nest_host(t, members.items[i])) == host) members.items[count++] = members.items[i];
    return jni_local(t, array_of_mirrors(t, members.items, count));
}

VM_EXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    const Class *type = jni_class(mirror);
    if (!attribute_find(class_attributes(type), ATTRIBUTE_PermittedSubclasses).data) return NULL;
    ClassList permitted = {0};
    TRY(append_listed(t, &scratch, type, ATTRIBUTE_PermittedSubclasses, &permitted));
    return jni_local(t, array_of_mirrors(t, permitted.items, permitted.count));
}
