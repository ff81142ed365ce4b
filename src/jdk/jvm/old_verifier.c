/* Running the JDK's libverify, and how it reads a class: the original bytecode and constant pool indices. It checks an
 * index's range and tag before it asks for the entry. */
#include "jdk/jni/locals.h"
#include "jdk/jni/native.h"
#include "jdk/reflect_support.h"
#include "link/access.h"
#include "link/verify.h"
#include "runtime/exceptions.h"

#include <dlfcn.h>
#include <string.h>

typedef enum { UNVERIFIABLE, VERIFIED, NO_MEMORY, ILL_FORMED } Verdict;
typedef jboolean VerifyClass(JNIEnv *env, jclass mirror, char *message, jint message_bytes, jint major);

static VerifyClass *load_libverify(void) {
    static VerifyClass *entry;
    void *library = LOAD_ACQUIRE(entry) ? NULL : native_open_jdk_library("libverify.so");
    if (library) STORE_RELEASE(entry, dlsym(library, "VerifyClassForMajorVersion"));
    return LOAD_ACQUIRE(entry);
}

/* What this thread is verifying. The version need not be the class's current one. */
static __thread struct Subject {
    const Class *type;
    const ClassFile *file;
} subject;

bool old_verifier_run(Thread *t, Class *type, const ClassFile *file) {
    struct Subject outer = subject;
    subject = (struct Subject){type, file};
    char message[1024] = "";
    LocalFrame frame;
    local_frame_open(t, &frame, false);
    jclass mirror = jni_local_class(t, type);
    safe_region_enter(t);
    VerifyClass *verify = load_libverify();
    Verdict verdict = verify ? verify(jni_env(t), mirror, message, sizeof message, file->major) : UNVERIFIABLE;
    safe_region_leave(t);
    local_frame_close(t, &frame);
    subject = outer;

    if (exception_is_pending(t)) return false; /* From loading a class. */
    if (!verify) return throw_new(t, "java/lang/VerifyError", "Could not link verifier: %s", dlerror());
    switch (verdict) {
    case VERIFIED: return true;
    case NO_MEMORY: return throw_out_of_memory(t, "Out of native memory while verifying a class");
    case ILL_FORMED: return throw_new(t, "java/lang/ClassFormatError", "%s", message);
    default: return throw_new(t, "java/lang/VerifyError", "%s", message);
    }
}

typedef struct {
    jint start, end, target, catch_type;
} VerifierHandler;

/* The caller's reference keeps the class, and so all that is returned here, alive. */
MAY_GC static const Class *class_of(JNIEnv *env, jclass mirror) {
    VM_ENTRY(env);
    return jni_class(mirror);
}

MAY_GC static const ClassFile *file_of(JNIEnv *env, jclass mirror) {
    const Class *type = class_of(env, mirror);
    return type == subject.type ? subject.file : type->file;
}

MAY_GC static const Constants *constants_of(JNIEnv *env, jclass mirror) { return &file_of(env, mirror)->constants; }
MAY_GC static const Method *method_of(JNIEnv *env, jclass mirror, jint index) {
    return &class_of(env, mirror)->methods[index];
}

MAY_GC static const Bytecode *code_of(JNIEnv *env, jclass mirror, jint index) {
    static const Bytecode none;
    const Bytecode *code = meta_pointer(file_of(env, mirror)->methods[index].bytecode);
    return code ? code : &none;
}

MAY_GC static IndexList exceptions_of(JNIEnv *env, jclass mirror, jint index) {
    return index_list(file_of(env, mirror)->methods[index].attributes, ATTRIBUTE_Exceptions);
}

/* Classes. */

/* The only hidden class that libverify can meet is the one being verified. */
VM_EXPORT const char *JVM_GetClassNameUTF(JNIEnv *env, jclass mirror) {
    const Class *type = class_of(env, mirror);
    SCOPED_SYMBOL *hidden = verify_hidden_name(type);
    return (hidden ?: type->name)->text;
}

VM_EXPORT void JVM_ReleaseUTF(UNUSED const char *text) {}
VM_EXPORT jint JVM_GetClassFieldsCount(JNIEnv *env, jclass mirror) { return class_of(env, mirror)->field_count; }
VM_EXPORT jint JVM_GetClassMethodsCount(JNIEnv *env, jclass mirror) { return class_of(env, mirror)->method_count; }

VM_EXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass first, jclass second) {
    return class_same_package(class_of(env, first), class_of(env, second));
}

VM_EXPORT jint JVM_GetFieldIxModifiers(JNIEnv *env, jclass mirror, jint index) {
    return class_of(env, mirror)->fields[index].access & FIELD_MODIFIERS;
}

/* Methods. */

VM_EXPORT const char *JVM_GetMethodIxNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return method_of(env, mirror, index)->name->text;
}

VM_EXPORT const char *JVM_GetMethodIxSignatureUTF(JNIEnv *env, jclass mirror, jint index) {
    return method_of(env, mirror, index)->descriptor->text;
}

VM_EXPORT jint JVM_GetMethodIxModifiers(JNIEnv *env, jclass mirror, jint index) {
    return method_of(env, mirror, index)->access & METHOD_MODIFIERS;
}

VM_EXPORT jint JVM_GetMethodIxArgsSize(JNIEnv *env, jclass mirror, jint index) {
    return method_of(env, mirror, index)->argument_slots;
}

VM_EXPORT jboolean JVM_IsConstructorIx(JNIEnv *env, jclass mirror, jint index) {
    return method_is_constructor(method_of(env, mirror, index));
}

/* A class's methods are exactly those of its class file. */
VM_EXPORT jboolean JVM_IsVMGeneratedMethodIx(UNUSED JNIEnv *env, UNUSED jclass mirror, UNUSED jint index) {
    return false;
}

VM_EXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv *env, jclass mirror, jint index) {
    return code_of(env, mirror, index)->max_locals;
}

VM_EXPORT jint JVM_GetMethodIxMaxStack(JNIEnv *env, jclass mirror, jint index) {
    return code_of(env, mirror, index)->max_stack;
}

VM_EXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv *env, jclass mirror, jint index) {
    return code_of(env, mirror, index)->length;
}

VM_EXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass mirror, jint index, unsigned char *bytes) {
    const Bytecode *code = code_of(env, mirror, index);
    memcpy(bytes, code->bytes, code->length);
}

VM_EXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv *env, jclass mirror, jint index) {
    return code_of(env, mirror, index)->handler_count;
}

VM_EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass mirror, jint index, jint handler_index,
                                                  VerifierHandler *entry) {
    const Handler *handler = &bytecode_handlers(code_of(env, mirror, index))[handler_index];
    *entry = (VerifierHandler){handler->start, handler->end, handler->target, handler->catch_type};
}

VM_EXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv *env, jclass mirror, jint index) {
    return exceptions_of(env, mirror, index).count;
}

VM_EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass mirror, jint index, unsigned short *indices) {
    IndexList list = exceptions_of(env, mirror, index);
    for (int i = 0; i < list.count; i++) indices[i] = index_list_get(list, i);
}

/* The constant pool. */

VM_EXPORT jint JVM_GetClassCPEntriesCount(JNIEnv *env, jclass mirror) {
    const ClassFile *file = file_of(env, mirror);
    return file ? file->constants.count : 0;
}

VM_EXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass mirror, unsigned char *tags) {
    const ClassFile *file = file_of(env, mirror);
    if (file) memcpy(tags, file->constants.tags, file->constants.count);
}

VM_EXPORT const char *JVM_GetCPClassNameUTF(JNIEnv *env, jclass mirror, jint index) {
    const ClassFile *file = file_of(env, mirror);
    return index == file->this_class ? JVM_GetClassNameUTF(env, mirror) : constant_text(&file->constants, index)->text;
}

VM_EXPORT const char *JVM_GetCPMethodClassNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return JVM_GetCPClassNameUTF(env, mirror, constant_first(constants_of(env, mirror), index));
}

VM_EXPORT const char *JVM_GetCPFieldClassNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return JVM_GetCPMethodClassNameUTF(env, mirror, index);
}

VM_EXPORT const char *JVM_GetCPMethodNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return constant_member_name(constants_of(env, mirror), index)->text;
}

VM_EXPORT const char *JVM_GetCPMethodSignatureUTF(JNIEnv *env, jclass mirror, jint index) {
    return constant_member_descriptor(constants_of(env, mirror), index)->text;
}

VM_EXPORT const char *JVM_GetCPFieldSignatureUTF(JNIEnv *env, jclass mirror, jint index) {
    return JVM_GetCPMethodSignatureUTF(env, mirror, index);
}

/* These two answer -1 unless `declarer` itself declares the member that the entry names. */

VM_EXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass mirror, jint index, jclass declarer) {
    const Constants *constants = constants_of(env, mirror);
    const Field *field = class_declared_field(class_of(env, declarer), constant_member_name(constants, index),
                                              constant_member_descriptor(constants, index));
    return field ? field->access & FIELD_MODIFIERS : -1;
}

VM_EXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass mirror, jint index, jclass declarer) {
    const Constants *constants = constants_of(env, mirror);
    const Method *method = class_declared_method(class_of(env, declarer), constant_member_name(constants, index),
                                                 constant_member_descriptor(constants, index));
    return method ? method->access & METHOD_MODIFIERS : -1;
}
