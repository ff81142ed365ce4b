/* The Invocation API of JNI. A process has one VM, once; only a start that has failed early can be tried again. */
#include "base/descriptor.h"
#include "inspect/launch.h"
#include "jdk/jni/locals.h"
#include "jdk/jvmti/jvmti.h"
#include "jdk/vm_info.h"
#include "runtime/exceptions.h"
#include "runtime/java_thread.h"
#include "runtime/shutdown.h"
#include "runtime/signals.h"
#include "thread/host_stacks.h"
#include "thread/threads.h"
#include "vm/boot.h"
#include "vm/pristine.h"

#include <limits.h>

enum { VM_ABSENT, VM_BOOTING, VM_RUNNING, VM_ENDED };
static uint32_t state;
static pthread_key_t attachment; /* Its destructor sees a thread end. */

jboolean JVM_IsSupportedJNIVersion(jint version);

/* The VM's own libraries call back while it boots. */
static bool is_usable(void) {
    uint32_t now = LOAD_ACQUIRE(state);
    return now == VM_BOOTING || now == VM_RUNNING;
}

static jint get_env(UNUSED JavaVM *vm, void **env, jint version) {
    *env = NULL;
    /* An exit handler that asks first is told to keep out, which leaves the world stopped. A debugger's thread takes
     * a refusal for a fatal error, so it stops at its next call instead. */
    bool is_welcome = is_usable() || jvmti_is_agents_thread;
    if (!current_thread || !is_welcome || safepoint_is_abandoned_by(current_thread)) return JNI_EDETACHED;
    if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI)
        return jvmti_create_environment(env, version);
    if (!JVM_IsSupportedJNIVersion(version)) return JNI_EVERSION;
    *env = jni_env(current_thread);
    return JNI_OK;
}

MAY_GC static jint attach(void **env, const JavaVMAttachArgs *arguments, bool is_daemon) {
    STANDARD_FLOAT_MODE();
    *env = NULL;
    if (!is_usable()) return JNI_ERR;
    if (!current_thread) {
        if (shutdown_is_in_forked_child()) return JNI_ERR;
        shutdown_note_guest();
        if (arguments && !JVM_IsSupportedJNIVersion(arguments->version)) arguments = NULL;
        Thread *t = thread_attach(0);
        if (!t) return JNI_ENOMEM;
        if (!java_thread_adopt(t, arguments ? jni_object(arguments->group) : NULL, arguments ? arguments->name : NULL,
                               is_daemon)) {
            thread_detach(t);
            return JNI_ERR;
        }
        safe_region_enter(t);
        pthread_setspecific(attachment, (void *)1);
    }
    *env = jni_env(current_thread);
    return JNI_OK;
}

MAY_GC static jint attach_user(UNUSED JavaVM *vm, void **env, void *arguments) { return attach(env, arguments, false); }
MAY_GC static jint attach_daemon(UNUSED JavaVM *vm, void **env, void *arguments) {
    return attach(env, arguments, true);
}

MAY_GC static jint detach(UNUSED JavaVM *vm) {
    STANDARD_FLOAT_MODE();
    Thread *t = current_thread;
    if (!t || !is_usable() || shutdown_is_in_forked_child()) return JNI_OK;
    if (t->frame) return JNI_ERR;
    safe_region_leave(t);
    host_stacks_set_limit(t);
    java_thread_end(t);
    while (local_frame_pop(t)) continue;
    thread_detach(t);
    return JNI_OK;
}

/* A thread that ends while it is attached would hold up DestroyJavaVM for ever. The destructors of other keys may
 * still use the VM, so this one waits for their last round. */
MAY_GC static void detach_at_end(void *round) {
    if ((intptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(attachment, (char *)round + 1);
    else
        detach(NULL);
}

MAY_GC static jint destroy(UNUSED JavaVM *vm) {
    STANDARD_FLOAT_MODE();
    if (LOAD_ACQUIRE(state) != VM_RUNNING || (current_thread && current_thread->frame)) return JNI_ERR;
    if (shutdown_is_in_forked_child()) {
        STORE_RELEASE(state, VM_ENDED);
        return JNI_OK;
    }
    Thread *t = current_thread;
    if (t) {
        safe_region_leave(t);
        host_stacks_set_limit(t);
    } else {
        t = thread_attach(0);
        if (!t) return JNI_ENOMEM;
        /* On a full heap the thread goes without an object, and the process still ends. */
        if (!java_thread_adopt(t, NULL, "DestroyJavaVM", false)) exception_take(t);
    }
    vm_shut_down(t);
    STORE_RELEASE(state, VM_ENDED);
    signals_hand_back();
    safe_region_enter(t);
    return JNI_OK;
}

static const struct JNIInvokeInterface_ invoke_functions = {
    .DestroyJavaVM = destroy,
    .AttachCurrentThread = attach_user,
    .DetachCurrentThread = detach,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach_daemon,
};
static JavaVM java_vm = &invoke_functions;

static bool has_init_args(jint version) { return version != JNI_VERSION_1_1 && JVM_IsSupportedJNIVersion(version); }

VM_EXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *arguments) {
    STANDARD_FLOAT_MODE();
    if (!has_init_args(((JavaVMInitArgs *)arguments)->version)) return JNI_EVERSION;
    if (!COMPARE_AND_SET(state, VM_ABSENT, VM_BOOTING)) return is_usable() ? JNI_EEXIST : JNI_ERR;
    *vm = NULL;
    *env = NULL;
    pristine_save();
    descriptors_begin_start();
    vm_info.java_vm = &java_vm;
    jint status = vm_prepare(arguments);
    if (status != JNI_OK) {
        descriptors_undo_start();
        pristine_restore(&state);
        STORE_RELEASE(state, VM_ABSENT);
        return status;
    }
    pristine_forget();
    status = pthread_key_create(&attachment, (void (*)(void *))detach_at_end) == 0 ? vm_boot() : JNI_ERR;
    STORE_RELEASE(state, status == JNI_OK ? VM_RUNNING : VM_ENDED);
    if (status != JNI_OK) {
        descriptors_undo_start();
        signals_hand_back();
        return status;
    }
    launch_has_program = vm_info_property("sun.java.command") || !vm_info_property("sun.java.launcher");
    *vm = &java_vm;
    *env = jni_env(current_thread);
    safe_region_enter(current_thread);
    pthread_setspecific(attachment, (void *)1);
    return JNI_OK;
}

VM_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count) {
    /* The host's other threads get no VM that is half made. */
    bool exists = LOAD_ACQUIRE(state) == VM_RUNNING || (is_usable() && current_thread);
    if (count) *count = exists;
    if (exists && capacity > 0) *vms = &java_vm;
    return JNI_OK;
}

/* The start of JNI 1.1's arguments, through which the JDK's launcher asks how large to make the main thread's stack. */
typedef struct {
    jint version;
    char **properties;
    jint check_source, native_stack_bytes, java_stack_bytes;
} OldInitArgs;

VM_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void *arguments) {
    OldInitArgs *old = arguments;
    if (old->version != JNI_VERSION_1_1) return has_init_args(old->version) ? JNI_OK : JNI_ERR;
    old->version = JNI_VERSION_1_2;
    old->java_stack_bytes = (jint)thread_native_stack_bytes(0);
    return JNI_ERR;
}
