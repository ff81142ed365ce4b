/* The JDK's hooks for class data sharing. There is no archive, and none is being written. */
#include "jdk/jni_support.h"
#include "runtime/exceptions.h"

VM_EXPORT jboolean JVM_IsSharingEnabled(UNUSED JNIEnv *env) { return JNI_FALSE; }
VM_EXPORT jboolean JVM_IsCDSDumpingEnabled(UNUSED JNIEnv *env) { return JNI_FALSE; }
VM_EXPORT jboolean JVM_IsDumpingClassList(UNUSED JNIEnv *env) { return JNI_FALSE; }
VM_EXPORT jlong JVM_GetRandomSeedForDumping(void) { return 0; }

/* With its archive fields left null, the class computes their values. */
VM_EXPORT void JVM_InitializeFromArchive(UNUSED JNIEnv *env, UNUSED jclass class) {}

/* After the answers above, only an explicit request for an archive leads to any of these. */
#define NEEDS_ARCHIVE(name)                                                                                  \
    VM_EXPORT jobject name(JNIEnv *env) {                                                                    \
        VM_ENTRY(env);                                                                                       \
        throw_new(t, "java/lang/UnsupportedOperationException", "Tenure has no class data sharing archive"); \
        return NULL;                                                                                         \
    }
NEEDS_ARCHIVE(JVM_DefineArchivedModules)
NEEDS_ARCHIVE(JVM_DumpClassListToFile)
NEEDS_ARCHIVE(JVM_DumpDynamicArchive)
NEEDS_ARCHIVE(JVM_LogLambdaFormInvoker)
NEEDS_ARCHIVE(JVM_LookupLambdaProxyClassFromArchive)
NEEDS_ARCHIVE(JVM_RegisterLambdaProxyClassForArchiving)
