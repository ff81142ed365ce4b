/* JVMTI: properties, timers, extensions, the table of JNI functions, and the other facts of the VM as a whole. */
#include "base/processor_time.h"
#include "inspect/event_log.h"
#include "jdk/jvmti/functions.h"
#include "jdk/vm_info.h"
#include "thread/threads.h"

#include <string.h>

jint JVM_ActiveProcessorCount(void);

/* Properties. Of those with equal keys, the last counts. */

static jvmtiError get_properties(jvmtiEnv *env, jint *count, char ***result) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    JVMTI_REQUIRE(count && result, NULL_POINTER);
    SCRATCH_ARENA(scratch);
    char **keys = ARENA_ARRAY(&scratch, char *, vm_info.properties.count);
    *count = 0;
    for (uint32_t i = 0; i < vm_info.properties.count; i++) {
        const char *key = vm_info.properties.items[i].key;
        jint known_at = 0;
        while (known_at < *count && strcmp(keys[known_at], key) != 0) known_at++;
        if (known_at == *count) JVMTI_TRY(jvmti_give_text(&keys[(*count)++], key));
    }
    return jvmti_give(result, keys, (size_t)*count * sizeof *keys);
}

static jvmtiError get_property(jvmtiEnv *env, const char *key, char **value) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    JVMTI_REQUIRE(key && value, NULL_POINTER);
    JVMTI_REQUIRE(vm_info_property(key), NOT_AVAILABLE);
    return jvmti_give_text(value, vm_info_property(key));
}

/* A NULL value only asks whether the property may be set. */
static jvmtiError set_property(jvmtiEnv *env, const char *key, const char *value) {
    static Arena texts;
    JVMTI_CHECK(env, IN_PHASE(ONLOAD));
    JVMTI_REQUIRE(key, NULL_POINTER);
    JVMTI_REQUIRE(vm_info_property(key) && strncmp(key, "java.vm.", strlen("java.vm.")) != 0, NOT_AVAILABLE);
    if (value)
        VECTOR_PUSH(&vm_info.properties,
                    ((Property){arena_format(&texts, "%s", key), arena_format(&texts, "%s", value)}));
    return JVMTI_ERROR_NONE;
}

/* Timers. */

static jvmtiError describe_timer(jvmtiTimerInfo *info, jvmtiTimerKind kind) {
    JVMTI_REQUIRE(info, NULL_POINTER);
    *info = (jvmtiTimerInfo){.max_value = -1, .kind = kind};
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_timer_info(jvmtiEnv *env, jvmtiTimerInfo *info) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    return describe_timer(info, JVMTI_TIMER_ELAPSED);
}

static jvmtiError get_own_timer_info(jvmtiEnv *env, jvmtiTimerInfo *info) {
    JVMTI_CHECK(env, WHEN_STARTED);
    JVMTI_NEEDS(env, can_get_current_thread_cpu_time);
    return describe_timer(info, JVMTI_TIMER_TOTAL_CPU);
}

static jvmtiError get_thread_timer_info(jvmtiEnv *env, jvmtiTimerInfo *info) {
    JVMTI_CHECK(env, WHEN_LIVE);
    JVMTI_NEEDS(env, can_get_thread_cpu_time);
    return describe_timer(info, JVMTI_TIMER_TOTAL_CPU);
}

static jvmtiError get_time(jvmtiEnv *env, jlong *nanos) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    JVMTI_REQUIRE(nanos, NULL_POINTER);
    *nanos = os_nanos();
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_own_processor_time(jvmtiEnv *env, jlong *nanos) {
    JVMTI_CHECK(env, WHEN_STARTED);
    JVMTI_NEEDS(env, can_get_current_thread_cpu_time);
    JVMTI_REQUIRE(nanos, NULL_POINTER);
    *nanos = processor_nanos();
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_processor_count(jvmtiEnv *env, jint *count) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    JVMTI_REQUIRE(count, NULL_POINTER);
    *count = JVM_ActiveProcessorCount();
    return JVMTI_ERROR_NONE;
}

/* The table of JNI functions, which all threads share. JDK 21 and 25 have each added an entry. */

static size_t jni_table_bytes(void) {
    size_t added = (size_t)release_is_in(FROM_21) + release_is_in(FROM_25);
    return offsetof(struct JNINativeInterface_, GetModule) + (1 + added) * sizeof(void *);
}

static jvmtiError get_jni_table(jvmtiEnv *env, jniNativeInterface **table) {
    JVMTI_CHECK(env, WHEN_STARTED);
    JVMTI_REQUIRE(table, NULL_POINTER);
    return jvmti_give(table, thread_jni_functions, jni_table_bytes());
}

static jvmtiError set_jni_table(jvmtiEnv *env, const jniNativeInterface *table) {
    JVMTI_CHECK(env, WHEN_STARTED);
    JVMTI_REQUIRE(table, NULL_POINTER);
    for (size_t i = 0; i < jni_table_bytes() / sizeof(void *); i++)
        STORE_RELEASE(((void **)thread_jni_functions)[i], ((void *const *)table)[i]);
    return JVMTI_ERROR_NONE;
}

/* Tenure has no extensions. */

static jvmtiError give_no_extensions(jvmtiEnv *env, jint *count, void *list) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    JVMTI_REQUIRE(count && list, NULL_POINTER);
    *count = 0;
    return jvmti_give(list, NULL, 0);
}

static jvmtiError get_extension_functions(jvmtiEnv *env, jint *count, jvmtiExtensionFunctionInfo **list) {
    return give_no_extensions(env, count, list);
}

static jvmtiError get_extension_events(jvmtiEnv *env, jint *count, jvmtiExtensionEventInfo **list) {
    return give_no_extensions(env, count, list);
}

static jvmtiError set_extension_callback(jvmtiEnv *env, UNUSED jint index, UNUSED jvmtiExtensionEvent callback) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

/* The rest. */

/* clang-format off */
#define ERRORS(X)                                                                                                    \
    X(NONE) X(INVALID_THREAD) X(INVALID_THREAD_GROUP) X(INVALID_PRIORITY) X(THREAD_NOT_SUSPENDED)                    \
    X(THREAD_SUSPENDED) X(THREAD_NOT_ALIVE) X(INVALID_OBJECT) X(INVALID_CLASS) X(CLASS_NOT_PREPARED)                 \
    X(INVALID_METHODID) X(INVALID_LOCATION) X(INVALID_FIELDID) X(INVALID_MODULE) X(NO_MORE_FRAMES) X(OPAQUE_FRAME)   \
    X(TYPE_MISMATCH) X(INVALID_SLOT) X(DUPLICATE) X(NOT_FOUND) X(INVALID_MONITOR) X(NOT_MONITOR_OWNER) X(INTERRUPT)  \
    X(INVALID_CLASS_FORMAT) X(CIRCULAR_CLASS_DEFINITION) X(FAILS_VERIFICATION)                                       \
    X(UNSUPPORTED_REDEFINITION_METHOD_ADDED) X(UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED) X(INVALID_TYPESTATE)         \
    X(UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED) X(UNSUPPORTED_REDEFINITION_METHOD_DELETED) X(UNSUPPORTED_VERSION)  \
    X(NAMES_DONT_MATCH) X(UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED)                                          \
    X(UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED) X(UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED)         \
    X(UNMODIFIABLE_CLASS) X(UNMODIFIABLE_MODULE) X(NOT_AVAILABLE) X(MUST_POSSESS_CAPABILITY) X(NULL_POINTER)         \
    X(ABSENT_INFORMATION) X(INVALID_EVENT_TYPE) X(ILLEGAL_ARGUMENT) X(NATIVE_METHOD) X(CLASS_LOADER_UNSUPPORTED)     \
    X(OUT_OF_MEMORY) X(ACCESS_DENIED) X(WRONG_PHASE) X(INTERNAL) X(UNATTACHED_THREAD) X(INVALID_ENVIRONMENT)
/* clang-format on */

static jvmtiError get_error_name(UNUSED jvmtiEnv *env, jvmtiError error, char **name) {
#define AS_NAME(name) [JVMTI_ERROR_##name] = "JVMTI_ERROR_" #name,
    static const char *const names[] = {ERRORS(AS_NAME)[JVMTI_ERROR_UNSUPPORTED] = "JVMTI_ERROR_UNSUPPORTED_OPERATION"};
#undef AS_NAME
    JVMTI_REQUIRE(name, NULL_POINTER);
    JVMTI_REQUIRE((size_t)error < COUNT_OF(names) && names[error], ILLEGAL_ARGUMENT);
    return jvmti_give_text(name, names[error]);
}

static jvmtiError get_location_format(jvmtiEnv *env, jvmtiJlocationFormat *format) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    JVMTI_REQUIRE(format, NULL_POINTER);
    *format = JVMTI_JLOCATION_JVMBCI;
    return JVMTI_ERROR_NONE;
}

/* Tenure has no log of JNI, and no other. */
static jvmtiError set_verbose(jvmtiEnv *env, jvmtiVerboseFlag flag, jboolean is_on) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    JVMTI_REQUIRE(flag == JVMTI_VERBOSE_OTHER || flag == JVMTI_VERBOSE_GC || flag == JVMTI_VERBOSE_CLASS ||
                      flag == JVMTI_VERBOSE_JNI,
                  ILLEGAL_ARGUMENT);
    if (flag == JVMTI_VERBOSE_GC) event_log_switch(TOPIC_GC, is_on);
    if (flag != JVMTI_VERBOSE_CLASS) return JVMTI_ERROR_NONE;
    event_log_switch(TOPIC_CLASS_LOAD, is_on);
    event_log_switch(TOPIC_CLASS_UNLOAD, is_on);
    return JVMTI_ERROR_NONE;
}

void jvmti_add_system_functions(jvmtiInterface_1 *functions) {
    functions->GetSystemProperties = get_properties;
    functions->GetSystemProperty = get_property;
    functions->SetSystemProperty = set_property;
    functions->GetTimerInfo = get_timer_info;
    functions->GetCurrentThreadCpuTimerInfo = get_own_timer_info;
    functions->GetThreadCpuTimerInfo = get_thread_timer_info;
    functions->GetTime = get_time;
    functions->GetCurrentThreadCpuTime = get_own_processor_time;
    functions->GetAvailableProcessors = get_processor_count;
    functions->GetJNIFunctionTable = get_jni_table;
    functions->SetJNIFunctionTable = set_jni_table;
    functions->GetExtensionFunctions = get_extension_functions;
    functions->GetExtensionEvents = get_extension_events;
    functions->SetExtensionEventCallback = set_extension_callback;
    functions->GetErrorName = get_error_name;
    functions->GetJLocationFormat = get_location_format;
    functions->SetVerboseFlag = set_verbose;
}
