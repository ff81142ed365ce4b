/* What java.lang.management asks of the VM. The JDK's libmanagement calls these through a table (management.c), and
 * fixes their parameters and the layout of the records; the JDK ships no header for them. */
#pragma once

#include "base/os.h"
#include "gc/usage.h"
#include "jdk/reflect_support.h"
#include "jdk/vm_info.h"

#define NOT_AVAILABLE (-1)

static inline jlong millis_since_start(int64_t nanos) { return (nanos - vm_info.start_nanos) / NANOS_PER_MILLI; }
jlong management_wall_clock_millis(int64_t nanos); /* Of a time from os_nanos. */

/* jdk/management/threads.c. A thread id of 0 means the caller. */

MAY_GC jint management_thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos);
MAY_GC jobjectArray management_dump_threads(JNIEnv *env, jlongArray ids, jboolean with_monitors,
                                            jboolean with_synchronizers, jint max_depth);
MAY_GC jobjectArray management_find_deadlocks(JNIEnv *env, jboolean of_monitors_only);
MAY_GC jobjectArray management_find_monitor_deadlocks(JNIEnv *env);
MAY_GC jlong management_cpu_time(JNIEnv *env, jlong id, jboolean with_system_time);
MAY_GC void management_cpu_times(JNIEnv *env, jlongArray ids, jlongArray times, jboolean with_system_time);
MAY_GC jlong management_allocated(JNIEnv *env, jlong id);
MAY_GC void management_allocated_each(JNIEnv *env, jlongArray ids, jlongArray bytes);
MAY_GC jlong management_allocated_total(JNIEnv *env);
MAY_GC void management_reset_stall_times(Thread *t, jlong id); /* Here 0 means all threads. */

/* jdk/management/memory.c. Pools are numbered: those of the heap as in Pool, then those of OffHeapPool. */

#define ALL_POOLS (POOL_COUNT + OFF_HEAP_COUNT)

typedef struct {
    const char *name;
    char type;
    const char *meaning;
} CollectorAttribute;

typedef struct {
    jlong number, start_millis, end_millis;
    jobjectArray before, after;
    jint attribute_capacity;
    jvalue *attributes;
    jint attribute_count;
} CollectionRecord;

MAY_GC jobjectArray management_pools(JNIEnv *env, jobject manager);
MAY_GC jobjectArray management_managers(JNIEnv *env, jobject pool);
MAY_GC jobject management_total_usage(JNIEnv *env, jboolean of_heap);
MAY_GC jobject management_pool_usage(JNIEnv *env, jobject pool);
MAY_GC jobject management_pool_peak(JNIEnv *env, jobject pool);
MAY_GC jobject management_pool_after_collection(JNIEnv *env, jobject pool);
jint management_collector_attributes(JNIEnv *env, jobject collector, CollectorAttribute *attributes, jint capacity);
MAY_GC void management_last_collection(JNIEnv *env, jobject collector, CollectionRecord *record);

/* These take beans that the VM has made. */
int pool_of_bean(const Object *bean);
CollectionKind collector_of_bean(const Object *bean);
MAY_THROW Object *collector_bean(Thread *t, CollectionKind kind);

PoolUsage pool_usage(int pool);
void pool_reset_peak(int pool);
MAY_THROW Object *memory_usage_new(Thread *t, PoolUsage usage);
/* Fills two MemoryUsage[] of ALL_POOLS elements. */
MAY_THROW bool collection_fill_usage(Thread *t, const CollectorUsage *collection, Handle before, Handle after);

/* jdk/management/notify.c */

MAY_GC void management_set_sensor(JNIEnv *env, jobject pool, jint threshold_kind, jobject sensor);
MAY_GC jlong management_set_threshold(JNIEnv *env, jobject pool, jint threshold_kind, jlong bytes);
MAY_GC void management_notify_of_collections(JNIEnv *env, jobject collector, jboolean is_wanted);

/* jdk/management/options.c */

typedef struct {
    jstring name;
    jvalue value;
    jint type, origin;
    uint32_t is_writable : 1, is_external : 1;
    void *reserved[2];
} OptionRecord;

jint management_option_count(void);
MAY_GC jobjectArray management_option_names(JNIEnv *env);
MAY_GC jint management_options(JNIEnv *env, jobjectArray names, OptionRecord *records, jint capacity);
MAY_GC void management_set_option(JNIEnv *env, jstring name, jvalue value);

/* jdk/management/commands.c */

typedef struct {
    const char *name, *summary, *impact, *permission_class, *permission_name, *permission_action;
    jint argument_count;
    jboolean is_enabled;
} CommandRecord;

typedef struct {
    const char *name, *meaning, *type, *default_text;
    jboolean is_mandatory, is_option, is_repeated;
    jint position;
} ArgumentRecord;

MAY_GC jint management_dump_heap(JNIEnv *env, jstring path, jboolean of_live_only);
MAY_GC jobjectArray management_command_names(JNIEnv *env);
MAY_GC void management_describe_commands(JNIEnv *env, jobjectArray names, CommandRecord *records);
MAY_GC void management_describe_arguments(JNIEnv *env, jstring name, ArgumentRecord *records);
MAY_GC jstring management_run_command(JNIEnv *env, jstring line);
void management_notify_of_commands(JNIEnv *env, jboolean is_wanted);
