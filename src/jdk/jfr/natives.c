/* The native methods of jdk.jfr.internal.JVM that control the recorder. */
#include "base/console.h"
#include "base/flags.h"
#include "base/os.h"
#include "jdk/jfr/java_events.h"
#include "jdk/jfr/vm_events.h"
#include "jdk/jni/native.h"
#include "jdk/vm_info.h"
#include "runtime/exceptions.h"
#include "runtime/shutdown.h"
#include "runtime/strings.h"

#include <sys/sysinfo.h>
#include <unistd.h>

#define ILLEGAL_STATE "java/lang/IllegalStateException"

BUILTIN(start, JFR_VM, "registerNatives", "()V") {
    if (!schema_load())
        return slot_int(throw_new(t, "java/lang/UnsatisfiedLinkError", "Cannot read the event types of jdk.jfr"));
    vm_events_subscribe();
    event_types_start(t);
    return NO_RESULT;
}

BUILTIN(is_available, JFR_VM, "isAvailable", "()Z") { return slot_int(flags.FlightRecorder); }

BUILTIN(create, JFR_VM, "createJFR", "(Z)Z") {
    if (flags.FlightRecorder && !parameters_of(args)[0].i) return slot_int(true);
    return slot_int(throw_new(t, ILLEGAL_STATE, "The flight recorder is turned off by -XX:-FlightRecorder"));
}

BUILTIN(yes, JFR_VM, "destroyJFR", "()Z") { return slot_int(true); }
BUILTIN_ALIAS(yes, JFR_VM, "getAllowedToDoEventRetransforms", "()Z");
BUILTIN_ALIAS_IN(FROM_25, yes, JFR_VM, "isProduct", "()Z");

/* Tenure has one buffer, rewrites a class only when the JDK asks, and keeps no dump for a crash. */
BUILTIN_ALIAS(builtin_nothing, JFR_VM, "setGlobalBufferCount", "(J)V");
BUILTIN_ALIAS(builtin_nothing, JFR_VM, "setGlobalBufferSize", "(J)V");
BUILTIN_ALIAS(builtin_nothing, JFR_VM, "setThreadBufferSize", "(J)V");
BUILTIN_ALIAS(builtin_nothing, JFR_VM, "setForceInstrumentation", "(Z)V");
BUILTIN_ALIAS_IN(FROM_21, builtin_nothing, JFR_VM, "isInstrumented", "(" J_CLASS ")Z");
BUILTIN_ALIAS(builtin_nothing, JFR_VM, "setRepositoryLocation", "(" J_STRING ")V");
BUILTIN_ALIAS_IN(FROM_21, builtin_nothing, JFR_VM, "setDumpPath", "(" J_STRING ")V");
BUILTIN_ALIAS_IN(ONLY_17, builtin_nothing, JFR_VM, "setSampleThreads", "(Z)V");
BUILTIN_ALIAS(builtin_nothing, JFR_VM, "uncaughtException", "(" J_LANG("Thread") J_LANG("Throwable") ")V");
/* These serve events that it lacks. */
BUILTIN_ALIAS(builtin_nothing, JFR_VM, "emitOldObjectSamples", "(JZZ)V");
BUILTIN_ALIAS(builtin_nothing, JFR_VM, "emitDataLoss", "(J)V");
BUILTIN_ALIAS_IN(UNTIL_21, builtin_nothing, JFR_VM, "setCutoff", "(JJ)Z");
BUILTIN_ALIAS_IN(FROM_25, builtin_nothing, JFR_VM, "setMiscellaneous", "(JJ)V");
BUILTIN_ALIAS_IN(FROM_25, builtin_nothing, JFR_VM, "setCPURate", "(D)V");
BUILTIN_ALIAS_IN(FROM_25, builtin_nothing, JFR_VM, "setCPUPeriod", "(J)V");
BUILTIN_ALIAS_IN(FROM_25, builtin_nothing, JFR_VM, "setMethodTraceFilters",
                 "([" J_STRING "[" J_STRING "[" J_STRING "[I)[J");
BUILTIN_ALIAS_IN(FROM_25, builtin_nothing, JFR_VM, "drainStaleMethodTracerIds", "()[J");

BUILTIN_IN(FROM_21, get_dump_path, JFR_VM, "getDumpPath", "()" J_STRING) { return slot_object(string_from_c(t, "")); }

BUILTIN(abort_vm, JFR_VM, "abort", "(" J_STRING ")V") {
    SCRATCH_ARENA(scratch);
    const Object *message = argument_object(parameters_of(args), 0);
    fprintf(console_errors(), "The flight recorder has failed: %s\n", message ? string_to_utf8(&scratch, message) : "");
    shutdown_halt(t, 1);
}

/* Clocks and facts. */

BUILTIN(counter_time, JFR_VM, "counterTime", "()J") { return slot_long(store_ticks(os_nanos())); }
BUILTIN(ticks_frequency, JFR_VM, "getTicksFrequency", "()J") { return slot_long(NANOS_PER_SECOND); }
BUILTIN(ticks_per_nano, JFR_VM, "getTimeConversionFactor", "()D") { return (Slot){.d = 1}; }
BUILTIN_IN(FROM_25, nanos_now, JFR_VM, "nanosNow", "()J") { return slot_long(store_wall_clock_nanos()); }

BUILTIN(get_pid, JFR_VM, "getPid", "()" J_STRING) {
    SCRATCH_ARENA(scratch);
    return slot_object(string_from_c(t, arena_format(&scratch, "%d", getpid())));
}

BUILTIN_IN(FROM_21, is_containerized, JFR_VM, "isContainerized", "()Z") {
    return slot_int(os_cgroup_memory_limit() != SIZE_MAX || os_processor_count() < get_nprocs());
}

BUILTIN_IN(FROM_21, total_memory, JFR_VM, "hostTotalMemory", "()J") { return slot_long((int64_t)os_physical_memory()); }

BUILTIN_IN(FROM_25, total_swap, JFR_VM, "hostTotalSwapMemory", "()J") {
    struct sysinfo info;
    return slot_long(sysinfo(&info) == 0 ? (int64_t)(info.totalswap * info.mem_unit) : -1);
}

/* The store. */

BUILTIN(begin_recording, JFR_VM, "beginRecording", "()V") {
    java_log_follow_levels();
    lock_acquire(&recorder_lock);
    store_begin();
    lock_release(&recorder_lock);
    vm_events_follow_settings();
    return NO_RESULT;
}

BUILTIN(end_recording, JFR_VM, "endRecording", "()V") {
    lock_acquire(&recorder_lock);
    samples_record();
    store_end();
    lock_release(&recorder_lock);
    vm_events_follow_settings();
    return NO_RESULT;
}

BUILTIN(is_recording, JFR_VM, "isRecording", "()Z") { return slot_int(store_is_recording()); }

BUILTIN(set_output, JFR_VM, "setOutput", "(" J_STRING ")V") {
    SCRATCH_ARENA(scratch);
    Object *name = argument_object(parameters_of(args), 0);
    const char *path = name ? native_platform_text(t, &scratch, name) : NULL;
    if (exception_is_pending(t)) return NO_RESULT;
    LOCK_SCOPE(&recorder_lock);
    samples_record();
    store_set_output(path);
    return NO_RESULT;
}

BUILTIN(flush, JFR_VM, "flush", "()V") {
    LOCK_SCOPE(&recorder_lock);
    samples_record();
    store_flush();
    return NO_RESULT;
}

BUILTIN(mark_final, JFR_VM, "markChunkFinal", "()V") {
    LOCK_SCOPE(&recorder_lock);
    store_mark_final();
    return NO_RESULT;
}

/* The JDK asks at least once a second. */
BUILTIN(should_rotate, JFR_VM, "shouldRotateDisk", "()Z") {
    java_log_follow_levels();
    LOCK_SCOPE(&recorder_lock);
    return slot_int(store_chunk_is_full());
}

BUILTIN(chunk_start, JFR_VM, "getChunkStartNanos", "()J") {
    LOCK_SCOPE(&recorder_lock);
    return slot_long(store_chunk_start());
}

BUILTIN(store_description, JFR_VM, "storeMetadataDescriptor", "([B)V") {
    const Object *bytes = argument_object(parameters_of(args), 0);
    LOCK_SCOPE(&recorder_lock);
    store_set_description((Bytes){ARRAY_DATA(bytes, uint8_t), (uint32_t)array_length(bytes)});
    return NO_RESULT;
}

BUILTIN(set_chunk_limit, JFR_VM, "setFileNotification", "(J)V") {
    LOCK_SCOPE(&recorder_lock);
    store_set_chunk_limit((size_t)parameters_of(args)[0].l);
    return NO_RESULT;
}

BUILTIN(set_memory_limit, JFR_VM, "setMemorySize", "(J)V") {
    LOCK_SCOPE(&recorder_lock);
    store_set_memory_limit((size_t)parameters_of(args)[0].l);
    return NO_RESULT;
}

BUILTIN(set_stack_depth, JFR_VM, "setStackDepth", "(I)V") {
    constants_set_stack_depth(parameters_of(args)[0].i);
    return NO_RESULT;
}

/* The VM's events. */

BUILTIN(get_type_id, JFR_VM, "getTypeId", "(" J_STRING ")J") {
    SCRATCH_ARENA(scratch);
    const RecordType *type = schema_type_named(string_to_utf8(&scratch, argument_object(parameters_of(args), 0)));
    return slot_long(type ? type->id : -1);
}

/* The JDK may also name one of its own events, whose settings it keeps itself. */
static RecordType *type_parameter(Slot *args) {
    static RecordType unused;
    return schema_type_numbered(parameters_of(args)[0].l) ?: &unused;
}

static Slot value_parameter(Slot *args) { return parameters_of(args)[2]; }

BUILTIN(set_enabled, JFR_VM, "setEnabled", "(JZ)V") {
    STORE_WHOLE(type_parameter(args)->is_enabled, value_parameter(args).i);
    vm_events_follow_settings();
    return NO_RESULT;
}

BUILTIN(set_has_stack, JFR_VM, "setStackTraceEnabled", "(JZ)V") {
    STORE_WHOLE(type_parameter(args)->has_stack, value_parameter(args).i);
    return NO_RESULT;
}

BUILTIN(set_threshold, JFR_VM, "setThreshold", "(JJ)Z") {
    STORE_WHOLE(type_parameter(args)->threshold_nanos, value_parameter(args).l);
    return slot_int(true);
}

static int64_t nanos_of(int64_t millis) { return MIN(millis, INT32_MAX) * (int64_t)NANOS_PER_MILLI; }

BUILTIN(set_sampling_period, JFR_VM, "setMethodSamplingPeriod", "(JJ)V") {
    RecordType *type = type_parameter(args);
    int64_t millis = value_parameter(args).l;
    if (millis > 0) STORE_WHOLE(type->period_nanos, nanos_of(millis));
    STORE_WHOLE(type->is_enabled, millis > 0);
    vm_events_follow_settings();
    return NO_RESULT;
}

/* A negative count turns the throttle off. */
BUILTIN(set_throttle, JFR_VM, "setThrottle", "(JJJ)Z") {
    int64_t count = value_parameter(args).l, millis = parameters_of(args)[4].l;
    STORE_WHOLE(type_parameter(args)->period_nanos, count < 0 ? 0 : count ? nanos_of(millis) / count : INT64_MAX);
    return slot_int(true);
}

BUILTIN(emit_event, JFR_VM, "emitEvent", "(JJJ)Z") {
    const RecordType *type = type_parameter(args);
    LOCK_SCOPE(&recorder_lock);
    return slot_int(type_is_recorded(type) && periodic_record(type, vm_info.start_nanos + value_parameter(args).l));
}
