/* The table behind java.lang.management, with its counters and switches. */
#include "jdk/management/management.h"

#include "engine/engine.h"
#include "inspect/event_log.h"
#include "runtime/java_thread.h"

#include <time.h>
#include <unistd.h>

#define INTERFACE_VERSION (release_is_in(ONLY_17) ? 0x20030000 : 0x20040000)

static jint get_version(UNUSED JNIEnv *env) { return INTERFACE_VERSION; }

enum {
    HAS_THRESHOLDS = 1 << 0,
    HAS_COMPILE_TIME = 1 << 1,
    HAS_STALL_TIMES = 1 << 2,
    HAS_OWN_CPU_TIME = 1 << 3,
    HAS_OTHERS_CPU_TIME = 1 << 4,
    HAS_HELD_MONITORS = 1 << 5,
    HAS_HELD_SYNCHRONIZERS = 1 << 6,
    HAS_ALLOCATED_BYTES = 1 << 7,
    HAS_COMMANDS = 1 << 8,
};

static jint get_features(UNUSED JNIEnv *env, uint32_t *features) {
    *features = HAS_THRESHOLDS | HAS_COMPILE_TIME | HAS_STALL_TIMES | HAS_OWN_CPU_TIME | HAS_OTHERS_CPU_TIME |
                HAS_HELD_MONITORS | HAS_HELD_SYNCHRONIZERS | HAS_ALLOCATED_BYTES | HAS_COMMANDS;
    return 0;
}

/* The two clocks are compared once, so that a moment always has the same date. */
jlong management_wall_clock_millis(int64_t nanos) {
    static int64_t difference;
    if (!LOAD_WHOLE(difference)) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        COMPARE_AND_SET(difference, 0, now.tv_sec * NANOS_PER_SECOND + now.tv_nsec - os_nanos());
    }
    return (nanos + LOAD_WHOLE(difference)) / NANOS_PER_MILLI;
}

typedef enum {
    CLASSES_LOADED = 1,
    CLASSES_UNLOADED,
    THREADS_STARTED,
    THREADS_LIVE,
    THREADS_PEAK,
    THREADS_DAEMON,
    START_DATE,
    COMPILE_MILLIS,
    COLLECTION_MILLIS,
    COLLECTIONS,
    UPTIME_MILLIS,
    OPTION_COUNT = 104,
    PROCESS_ID = 201,
    COLLECTOR_ATTRIBUTE_COUNT = 401,
} Counter;

MAY_GC static jlong get_counter(JNIEnv *env, jobject bean, Counter counter) {
    VM_ENTRY(env);
    switch (counter) {
    case CLASSES_LOADED: return (jlong)class_counts().loaded;
    case CLASSES_UNLOADED: return (jlong)class_counts().unloaded;
    case THREADS_STARTED: return java_thread_counts().started;
    case THREADS_LIVE: return java_thread_counts().live;
    case THREADS_PEAK: return java_thread_counts().peak;
    case THREADS_DAEMON: return java_thread_counts().daemon;
    case START_DATE: return management_wall_clock_millis(vm_info.ready_nanos ? vm_info.ready_nanos : os_nanos());
    case COMPILE_MILLIS: return engine_counters().compile_nanos / NANOS_PER_MILLI;
    case COLLECTION_MILLIS: return gc_collector_usage(collector_of_bean(jni_object(bean)))->nanos / NANOS_PER_MILLI;
    case COLLECTIONS: return gc_collector_usage(collector_of_bean(jni_object(bean)))->count;
    case UPTIME_MILLIS: return millis_since_start(os_nanos());
    case OPTION_COUNT: return management_option_count();
    case PROCESS_ID: return getpid();
    case COLLECTOR_ATTRIBUTE_COUNT: return 1;
    }
    return NOT_AVAILABLE; /* The rest belong to HotSpot's internal beans. */
}

typedef enum { VERBOSE_GC = 21, VERBOSE_CLASS, STALL_TIMING, CPU_TIMING, ALLOCATION_COUNTING } Switch;

/* These two cost nothing, so only the JDK heeds their switches. */
static bool times_cpu = true, counts_allocation = true;

static bool *switch_place(Switch which) {
    switch (which) {
    case STALL_TIMING: return &java_threads_time_stalls;
    case CPU_TIMING: return &times_cpu;
    case ALLOCATION_COUNTING: return &counts_allocation;
    default: UNREACHABLE();
    }
}

static jboolean get_switch(UNUSED JNIEnv *env, Switch which) {
    if (which != VERBOSE_GC && which != VERBOSE_CLASS) return LOAD_WHOLE(*switch_place(which));
    return LOAD_WHOLE(log_stdout.levels[which == VERBOSE_GC ? TOPIC_GC : TOPIC_CLASS_LOAD]) >= LEVEL_INFO;
}

/* Returns what it was. */
MAY_GC static jboolean set_switch(JNIEnv *env, Switch which, jboolean is_on) {
    VM_ENTRY(env);
    bool was_on = get_switch(env, which);
    if (which == VERBOSE_GC) {
        event_log_switch(TOPIC_GC, is_on);
    } else if (which == VERBOSE_CLASS) {
        event_log_switch(TOPIC_CLASS_LOAD, is_on);
        event_log_switch(TOPIC_CLASS_UNLOAD, is_on);
    } else {
        STORE_WHOLE(*switch_place(which), is_on);
    }
    return was_on;
}

typedef enum { PEAK_THREADS = 801, STALL_TIMES = 803, PEAK_USAGE = 805 } Statistic;

MAY_GC static jboolean reset_statistic(JNIEnv *env, jvalue subject, Statistic statistic) {
    VM_ENTRY(env);
    switch (statistic) {
    case PEAK_THREADS: java_threads_reset_peak(); return true;
    case STALL_TIMES: management_reset_stall_times(t, subject.j); return true;
    case PEAK_USAGE: pool_reset_peak(pool_of_bean(jni_object(subject.l))); return true;
    }
    return false;
}

MAY_GC static jlong refuse_internal(JNIEnv *env) {
    VM_ENTRY(env);
    return throw_new(t, "java/lang/UnsupportedOperationException",
                     "Tenure does not support HotSpot's internal management functions");
}

/* libmanagement calls each entry by its place. */
static const void *const functions[] = {
    [2] = get_version,
    get_features,
    management_thread_info,
    management_pools,
    management_managers,
    management_pool_usage,
    management_pool_peak,
    management_allocated,
    [10] = management_allocated_each,
    management_total_usage,
    get_counter,
    get_switch,
    set_switch,
    refuse_internal,
    management_find_monitor_deadlocks,
    refuse_internal,
    management_option_names,
    management_options,
    [20] = refuse_internal,
    reset_statistic,
    management_set_sensor,
    management_set_threshold,
    management_pool_after_collection,
    management_collector_attributes,
    management_last_collection,
    management_cpu_time,
    management_cpu_times,
    management_dump_heap,
    [30] = management_find_deadlocks,
    management_set_option,
    management_allocated_total,
    management_dump_threads,
    management_notify_of_collections,
    management_command_names,
    management_describe_commands,
    management_describe_arguments,
    management_run_command,
    management_notify_of_commands,
};

/* From 21 on, the total of allocated bytes comes ninth, and every entry after it is one place further. */
static const void *shifted_functions(void) {
    enum { NEW_PLACE = 9, OLD_PLACE = 32 };
    static const void *shifted[COUNT_OF(functions) + 1];
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (i != OLD_PLACE) STORE_WHOLE(shifted[i + (i >= NEW_PLACE)], functions[i]);
    STORE_WHOLE(shifted[NEW_PLACE], functions[OLD_PLACE]);
    return shifted;
}

VM_EXPORT const void *JVM_GetManagement(jint version) {
    if (version != INTERFACE_VERSION) return NULL;
    return release_is_in(ONLY_17) ? functions : shifted_functions();
}
