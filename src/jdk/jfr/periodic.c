/* The facts that a recording has once in each chunk, or at intervals. */
#include "base/flags.h"
#include "base/os.h"
#include "base/process_memory.h"
#include "gc/usage.h"
#include "jdk/jfr/vm_events.h"
#include "jdk/management/management.h"
#include "link/loading.h"
#include "runtime/java_thread.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

typedef struct {
    const RecordType *type;
    int64_t nanos;
    Arena *scratch;
} Occasion;

#define RECORD(occasion, ...) \
    record_event((occasion)->type, (occasion)->nanos, (occasion)->nanos, FIELD_VALUES(__VA_ARGS__))

/* In seconds. */
typedef struct {
    double user, system, machine_busy, machine_all;
} ProcessorTimes;

static double seconds_of(struct timeval time) { return (double)time.tv_sec + (double)time.tv_usec / 1e6; }

static bool read_times(ProcessorTimes *times) {
    FILE *file = TRY(fopen("/proc/stat", "re"));
    double user, nice, system, idle, waiting, interrupts, soft_interrupts, stolen;
    int count = fscanf(file, "cpu %lf %lf %lf %lf %lf %lf %lf %lf", &user, &nice, &system, &idle, &waiting, &interrupts,
                       &soft_interrupts, &stolen);
    fclose(file);
    struct rusage usage;
    TRY(count == 8 && getrusage(RUSAGE_SELF, &usage) == 0);
    double busy = user + nice + system + interrupts + soft_interrupts, tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
    *times = (ProcessorTimes){seconds_of(usage.ru_utime), seconds_of(usage.ru_stime), busy * tick,
                              (busy + idle + waiting + stolen) * tick};
    return true;
}

/* As shares of the whole machine since the last time, so the first time only takes note. */
static void record_load(const Occasion *occasion) {
    static ProcessorTimes last;
    ProcessorTimes now, before = last;
    if (!read_times(&now) || now.machine_all <= before.machine_all) return;
    last = now;
    if (before.machine_all == 0) return;
    double all = now.machine_all - before.machine_all, user = MIN((now.user - before.user) / all, 1.0);
    double system = MIN((now.system - before.system) / all, 1 - user);
    double machine = MIN((now.machine_busy - before.machine_busy) / all, 1.0);
    RECORD(occasion, {"jvmUser", .real = user}, {"jvmSystem", .real = system},
           {"machineTotal", .real = MAX(machine, user + system)});
}

static const char *joined_arguments(Arena *scratch) {
    VECTOR(char) text = {0};
    for (uint32_t i = 0; i < vm_info.arguments.count; i++) {
        if (i) VECTOR_PUSH_IN(scratch, &text, ' ');
        for (const char *next = vm_info.arguments.items[i]; *next; next++) VECTOR_PUSH_IN(scratch, &text, *next);
    }
    VECTOR_PUSH_IN(scratch, &text, '\0');
    return text.items;
}

static void record_vm(const Occasion *occasion) {
    const char *name = vm_info_property("java.vm.name");
    RECORD(
        occasion, {"jvmName", .text = name},
        {"jvmVersion", .text = arena_format(occasion->scratch, "%s (%s)", name, vm_info_property("java.vm.version"))},
        {"jvmArguments", .text = joined_arguments(occasion->scratch)},
        {"javaArguments", .text = vm_info_property("sun.java.command")},
        {"jvmStartTime", .number = management_wall_clock_millis(vm_info.start_nanos)}, {"pid", .number = getpid()});
}

static void record_system(const Occasion *occasion) {
    struct utsname system;
    if (uname(&system) != 0) return;
    RECORD(occasion, {"osVersion", .text = arena_format(occasion->scratch, "uname: %s %s %s %s", system.sysname,
                                                        system.release, system.version, system.machine)});
}

/* A recording's ticks are those of the monotonic clock. */
static void record_clock(const Occasion *occasion) {
    RECORD(occasion, {"fastTimeEnabled", .number = false}, {"osFrequency", .number = NANOS_PER_SECOND});
}

static void record_memory(const Occasion *occasion) {
    struct sysinfo info;
    if (sysinfo(&info) != 0) return;
    RECORD(occasion, {"totalSize", .number = (int64_t)(info.totalram * info.mem_unit)},
           {"usedSize", .number = (int64_t)((info.totalram - info.freeram) * info.mem_unit)});
}

static void record_resident(const Occasion *occasion) {
    ProcessMemory memory = process_memory();
    int64_t bytes = (int64_t)(memory.anonymous_bytes + memory.file_bytes);
    struct rusage usage;
    if (bytes && getrusage(RUSAGE_SELF, &usage) == 0)
        RECORD(occasion, {"size", .number = bytes}, {"peak", .number = MAX(bytes, usage.ru_maxrss * (int64_t)KB)});
}

static void record_properties(const Occasion *occasion) {
    for (uint32_t i = 0; i < vm_info.properties.count; i++) {
        Property property = vm_info.properties.items[i];
        if (property.value && vm_info_property(property.key) == property.value)
            RECORD(occasion, {"key", .text = property.key}, {"value", .text = property.value});
    }
}

static void record_environment(const Occasion *occasion) {
    for (char **entry = environ; entry && *entry; entry++) {
        const char *sign = strchr(*entry, '=');
        if (sign)
            RECORD(occasion, {"key", .text = arena_format(occasion->scratch, "%.*s", (int)(sign - *entry), *entry)},
                   {"value", .text = sign + 1});
    }
}

static void record_classes(const Occasion *occasion) {
    ClassCounts counts = class_counts();
    RECORD(occasion, {"loadedClassCount", .number = (int64_t)counts.loaded},
           {"unloadedClassCount", .number = (int64_t)counts.unloaded});
}

static void record_threads(const Occasion *occasion) {
    ThreadCounts counts = java_thread_counts();
    RECORD(occasion, {"activeCount", .number = counts.live}, {"daemonCount", .number = counts.daemon},
           {"accumulatedCount", .number = counts.started}, {"peakCount", .number = counts.peak});
}

static void record_collectors(const Occasion *occasion) {
    const CollectorUsage *minor = gc_collector_usage(COLLECTION_MINOR), *full = gc_collector_usage(COLLECTION_FULL);
    RECORD(occasion, {"youngCollector", .text = minor->name}, {"oldCollector", .text = full->name},
           {"parallelGCThreads", .number = minor->threads}, {"usesDynamicGCThreads", .number = true},
           {"isExplicitGCConcurrent", .number = flags.ExplicitGCInvokesConcurrent},
           {"isExplicitGCDisabled", .number = flags.DisableExplicitGC},
           {"pauseTarget", .number = flags.MaxGCPauseMillis});
}

static void record_heap(const Occasion *occasion) {
    PoolUsage usage = gc_heap_usage();
    RECORD(occasion, {"initialSize", .number = (int64_t)usage.initial}, {"maxSize", .number = (int64_t)usage.max},
           {"usesCompressedOops", .number = true}, {"compressedOopsMode", .text = ref_encoding_name()},
           {"objectAlignment", .number = (int64_t)OBJECT_ALIGNMENT}, {"heapAddressBits", .number = 8 * sizeof(Ref)});
}

bool periodic_record(const RecordType *type, int64_t nanos) {
    static const struct {
        char name[32];
        void (*record)(const Occasion *occasion);
    } facts[] = {
        {"jdk.CPULoad", record_load},
        {"jdk.CPUTimeStampCounter", record_clock},
        {"jdk.ClassLoadingStatistics", record_classes},
        {"jdk.GCConfiguration", record_collectors},
        {"jdk.GCHeapConfiguration", record_heap},
        {"jdk.InitialEnvironmentVariable", record_environment},
        {"jdk.InitialSystemProperty", record_properties},
        {"jdk.JVMInformation", record_vm},
        {"jdk.JavaThreadStatistics", record_threads},
        {"jdk.OSInformation", record_system},
        {"jdk.PhysicalMemory", record_memory},
        {"jdk.ResidentSetSize", record_resident},
    };
    SCRATCH_ARENA(scratch);
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (strcmp(facts[i].name, type->name) != 0) continue;
        facts[i].record(&(Occasion){type, nanos, &scratch});
        return true;
    }
    return false;
}
