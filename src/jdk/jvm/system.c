/* The host as the JDK sees it: clocks, processors, libraries, and the C helpers of its native code.
 * Functions without VM_ENTRY stay in their caller's safe region, and may block. */
#include "base/console.h"
#include "base/flags.h"
#include "base/hooks.h"
#include "jdk/builtins.h"
#include "jdk/jni/native.h"
#include "jdk/jni/support.h"
#include "link/loading.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static struct timespec time_of_day(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now;
}

VM_EXPORT jlong JVM_CurrentTimeMillis(UNUSED JNIEnv *env, UNUSED jclass class) {
    struct timespec now = time_of_day();
    return now.tv_sec * 1000 + now.tv_nsec / NANOS_PER_MILLI;
}

VM_EXPORT jlong JVM_NanoTime(UNUSED JNIEnv *env, UNUSED jclass class) { return os_nanos(); }

/* Nanoseconds since the given second of the epoch; -1 if that is 2^32 seconds away or more. */
VM_EXPORT jlong JVM_GetNanoTimeAdjustment(UNUSED JNIEnv *env, UNUSED jclass class, jlong origin) {
    struct timespec now = time_of_day();
    jlong seconds = now.tv_sec - origin;
    return seconds > UINT32_MAX || seconds < -(jlong)UINT32_MAX ? -1 : seconds * NANOS_PER_SECOND + now.tv_nsec;
}

BUILTIN(current_time_millis, "java/lang/System", "currentTimeMillis", "()J") {
    return slot_long(JVM_CurrentTimeMillis(NULL, NULL));
}

BUILTIN(nano_time, "java/lang/System", "nanoTime", "()J") { return slot_long(os_nanos()); }

BUILTIN(get_nano_time_adjustment, "jdk/internal/misc/VM", "getNanoTimeAdjustment", "(J)J") {
    return slot_long(JVM_GetNanoTimeAdjustment(NULL, NULL, args[0].l));
}

VM_EXPORT jint JVM_ActiveProcessorCount(void) { return active_processor_count(); }

/* Libraries size their tables and pools by it at each use, and asking the kernel takes a system call. So an answer
 * lasts until the coarse clock next ticks, which is a few milliseconds. */
BUILTIN(available_processors, "java/lang/Runtime", "availableProcessors", "()I") {
    static __thread struct timespec asked_at;
    static __thread int count;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (!count || now.tv_nsec != asked_at.tv_nsec || now.tv_sec != asked_at.tv_sec) count = JVM_ActiveProcessorCount();
    asked_at = now;
    return slot_int(count);
}

VM_EXPORT jboolean JVM_IsUseContainerSupport(void) { return flags.UseContainerSupport; }

/* Whether the JDK's metrics of a container should be shown: only if something is limited. */
VM_EXPORT jboolean JVM_IsContainerized(void) {
    return flags.UseContainerSupport &&
           (os_memory_limit() < os_physical_memory() || os_processor_count() < sysconf(_SC_NPROCESSORS_ONLN));
}

VM_EXPORT jboolean JVM_IsPreviewEnabled(void) { return loading_allow_preview; }

VM_EXPORT jboolean JVM_IsFinalizationEnabled(UNUSED JNIEnv *env) { return loading_allow_finalizers; }

/* This serves an event of the flight recorder that Tenure lacks. */
VM_EXPORT void JVM_ReportFinalizationComplete(UNUSED JNIEnv *env, UNUSED jobject finalized) {}

VM_EXPORT jboolean JVM_IsForeignLinkerSupported(void) { return JNI_TRUE; }

VM_EXPORT jboolean JVM_IsStaticallyLinked(void) { return JNI_FALSE; }

VM_EXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad(void) { return JNI_TRUE; }

VM_EXPORT void *JVM_LoadZipLibrary(void) { return native_open_jdk_library("libzip.so"); }

VM_EXPORT jboolean JVM_SupportsCX8(void) { return JNI_TRUE; }

VM_EXPORT void JVM_ArrayCopy(JNIEnv *env, UNUSED jclass class, jobject from, jint from_index, jobject to, jint to_index,
                             jint count) {
    VM_ENTRY(env);
    UNUSED bool copied = array_copy(t, jni_object(from), from_index, jni_object(to), to_index, count);
}

/* Where tools look for a VM's files, whatever java.io.tmpdir says. */
VM_EXPORT jstring JVM_GetTemporaryDirectory(JNIEnv *env) {
    VM_ENTRY(env);
    return jni_local(t, string_from_c(t, P_tmpdir));
}

VM_EXPORT char *JVM_NativePath(char *path) { return path; }

VM_EXPORT void *JVM_LoadLibrary(const char *path, jboolean throws) {
    void *library = dlopen(path, RTLD_LAZY);
    if (library || !throws) return library;
    SCRATCH_ARENA(scratch);
    const char *reason = arena_format(&scratch, "%s", dlerror());
    VM_ENTRY(jni_env(current_thread));
    throw_new(t, "java/lang/UnsatisfiedLinkError", "%s: %s", path, reason);
    return NULL;
}

VM_EXPORT void JVM_UnloadLibrary(void *library) { dlclose(library); }

VM_EXPORT void *JVM_FindLibraryEntry(void *library, const char *name) { return dlsym(library, name); }

VM_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
    return version == JNI_VERSION_1_1 || version == JNI_VERSION_1_2 || version == JNI_VERSION_1_4 ||
           version == JNI_VERSION_1_6 || version == JNI_VERSION_1_8 || version == JNI_VERSION_9 ||
           version == JNI_VERSION_10 ||
           (version <= jdk_release.jni_version &&
            (version == 19 << 16 || version == 20 << 16 || version == 21 << 16 || version == 24 << 16));
}

VM_EXPORT void *JVM_RawMonitorCreate(void) {
    pthread_mutex_t *mutex = os_allocate(sizeof(pthread_mutex_t));
    pthread_mutex_init(mutex, NULL);
    return mutex;
}

VM_EXPORT void JVM_RawMonitorDestroy(void *mutex) {
    pthread_mutex_destroy(mutex);
    os_free(mutex);
}

VM_EXPORT jint JVM_RawMonitorEnter(void *mutex) { return pthread_mutex_lock(mutex); }

VM_EXPORT void JVM_RawMonitorExit(void *mutex) { pthread_mutex_unlock(mutex); }

/* Unlike vsnprintf, it fails if the text is cut short. */
VM_EXPORT int jio_vsnprintf(char *buffer, size_t bytes, const char *format, va_list arguments) {
    if ((intptr_t)bytes <= 0) return -1;
    int length = vsnprintf(buffer, bytes, format, arguments);
    return (size_t)length < bytes ? length : -1;
}

VM_EXPORT int jio_snprintf(char *buffer, size_t bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(buffer, bytes, format, arguments);
    va_end(arguments);
    return length;
}

VM_EXPORT int jio_vfprintf(FILE *file, const char *format, va_list arguments) {
    return (base_hooks.host_print ?: vfprintf)(file, format, arguments);
}

VM_EXPORT int jio_fprintf(FILE *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vfprintf(file, format, arguments);
    va_end(arguments);
    return length;
}
