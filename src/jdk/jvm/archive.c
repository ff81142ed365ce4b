/* The JDK's hooks for class data sharing. Of what they offer, the VM uses only the saved module graph. */
#include "archiver/module_graph.h"
#include "base/flags.h"
#include "jdk/jni/support.h"
#include "runtime/exceptions.h"

#define TRAINING_SEED 0x54454e555245

/* These would have the JDK ask for archived lambda classes, and offer them. */
VM_EXPORT jboolean JVM_IsSharingEnabled(UNUSED JNIEnv *env) { return JNI_FALSE; }
VM_EXPORT jboolean JVM_IsCDSDumpingEnabled(UNUSED JNIEnv *env) { return JNI_FALSE; }
VM_EXPORT jboolean JVM_IsDumpingClassList(UNUSED JNIEnv *env) { return JNI_FALSE; }

/* In place of those three. The JDK offers its module graph only while it believes that a static archive is dumped. */
VM_EXPORT jint JVM_GetCDSConfigStatus(void) {
    enum { IS_DUMPING_STATIC_ARCHIVE = 4 };
    return flags.WriteJdkArchive ? IS_DUMPING_STATIC_ARCHIVE : 0;
}

VM_EXPORT jboolean JVM_NeedsClassInitBarrierForCDS(UNUSED JNIEnv *env, UNUSED jclass type) { return JNI_FALSE; }

/* No recording for HotSpot's ahead-of-time cache is ever under way. */
VM_EXPORT jboolean JVM_AOTEndRecording(UNUSED JNIEnv *env) { return JNI_FALSE; }

/* The seed decides in which order Set.of iterates, but not where an element lies. Given 0, the JDK uses the clock. */
VM_EXPORT jlong JVM_GetRandomSeedForDumping(void) { return flags.WriteJdkArchive ? TRAINING_SEED : 0; }

/* If its archive field is left null, the class computes the value. */
VM_EXPORT void JVM_InitializeFromArchive(JNIEnv *env, jclass class) {
    VM_ENTRY(env);
    UNUSED bool is_done = !class || module_graph_hand_over(t, jni_class(class));
}

/* Restoring the graph has defined them. */
VM_EXPORT void JVM_DefineArchivedModules(UNUSED JNIEnv *env, UNUSED jobject platform, UNUSED jobject application) {}

/* After the answers above, only an explicit request for one of HotSpot's archives leads to any of these. */
#define NEEDS_ARCHIVE(name)                                                                                  \
    VM_EXPORT jobject name(JNIEnv *env) {                                                                    \
        VM_ENTRY(env);                                                                                       \
        throw_new(t, "java/lang/UnsupportedOperationException", "Tenure has no class data sharing archive"); \
        return NULL;                                                                                         \
    }
NEEDS_ARCHIVE(JVM_DumpClassListToFile)
NEEDS_ARCHIVE(JVM_DumpDynamicArchive)
NEEDS_ARCHIVE(JVM_LogLambdaFormInvoker)
NEEDS_ARCHIVE(JVM_LookupLambdaProxyClassFromArchive)
NEEDS_ARCHIVE(JVM_RegisterLambdaProxyClassForArchiving)
