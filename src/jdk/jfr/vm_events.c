#include "jdk/jfr/vm_events.h"

#include "base/events.h"
#include "base/os.h"
#include "classfile/opcodes.h"
#include "engine/log.h"
#include "gc/usage.h"
#include "heap/regions.h"
#include "heap/sampling.h"
#include "jdk/jfr/java_events.h"
#include "runtime/java_thread.h"
#include "runtime/named_fields.h"

#include <string.h>

#define ALLOCATION_MEAN_BYTES (256 * KB)
#define LONGEST_BURST_NANOS (NANOS_PER_SECOND / 10)
#define NOT_AVAILABLE INT64_MIN

static bool is_wanted(const RecordType *type, int64_t nanos) {
    return type_is_recorded(type) && nanos >= LOAD_WHOLE(type->threshold_nanos);
}

/* An event of the calling thread needs its stack and its objects. */
static bool is_wanted_here(const RecordType *type, int64_t nanos) {
    const Thread *t = current_thread;
    return is_wanted(type, nanos) && t && t->state == THREAD_RUNNING && !java_events_excludes(ref_decode(t->current));
}

static Constant *own_stack(const RecordType *type) {
    return LOAD_WHOLE(type->has_stack) ? constant_of_own_stack(current_thread, 0, NULL, NULL) : NULL;
}

#define OWN_THREAD \
    { "eventThread", .constant = constant_of_current_thread() }

/* An event that ends now. */
#define RECORD_HERE(type_name, nanos, ...)                                                               \
    do {                                                                                                 \
        const RecordType *of_ = RECORD_TYPE(type_name);                                                  \
        if (!is_wanted_here(of_, nanos)) break;                                                          \
        int64_t now_ = os_nanos();                                                                       \
        LOCK_SCOPE(&recorder_lock);                                                                      \
        record_event(of_, now_ - (nanos), now_,                                                          \
                     FIELD_VALUES(__VA_ARGS__, OWN_THREAD, {"stackTrace", .constant = own_stack(of_)})); \
    } while (0)

/* Of the whole VM. The caller has the lock. */
#define RECORD(type_name, start, end, ...)                                                             \
    do {                                                                                               \
        const RecordType *of_ = RECORD_TYPE(type_name);                                                \
        if (is_wanted(of_, (end) - (start))) record_event(of_, start, end, FIELD_VALUES(__VA_ARGS__)); \
    } while (0)

static void record_heap(uint32_t id, const char *when, const size_t used[POOL_COUNT]) {
    int64_t now = os_nanos(), start = (intptr_t)region_start(heap.first);
    PoolUsage usage = gc_heap_usage();
    RECORD("jdk.GCHeapSummary", now, now, {"gcId", .number = id}, {"when", .text = when}, {"start", .number = start},
           {"committedEnd", .number = start + (int64_t)usage.committed},
           {"committedSize", .number = (int64_t)usage.committed}, {"reservedEnd", .number = start + (int64_t)usage.max},
           {"reservedSize", .number = (int64_t)usage.max}, {"heapUsed", .number = (int64_t)pools_total(used)});
}

static void begin_pause(const CollectionEnded *pause) {
    LOCK_SCOPE(&recorder_lock);
    samples_before_pause();
    record_heap(pause->id, "Before GC", pause->before);
}

/* Each pause counts as a collection, as it does in the log. */
static void end_pause(const CollectionEnded *pause) {
    int64_t end = os_nanos(), start = end - pause->nanos;
    bool is_minor = pause->pause != PAUSE_FULL && !pause_is_within_cycle(pause->pause);
    FieldValue id = {"gcId", .number = pause->id};
    LOCK_SCOPE(&recorder_lock);
    constants_end_unloading();
    RECORD("jdk.GarbageCollection", start, end, id,
           {"name", .text = gc_collector_usage(is_minor ? COLLECTION_MINOR : COLLECTION_FULL)->name},
           {"cause", .text = gc_cause_name(pause->cause)}, {"sumOfPauses", .number = pause->nanos},
           {"longestPause", .number = pause->nanos}, OWN_THREAD);
    RECORD("jdk.GCPhasePause", start, end, id, {"name", .text = pause_kind_name(pause->pause)}, OWN_THREAD);
    if (is_minor)
        RECORD("jdk.YoungGarbageCollection", start, end, id,
               {"tenuringThreshold", .number = pause->tenuring_threshold});
    else
        RECORD("jdk.OldGarbageCollection", start, end, id);
    record_heap(pause->id, "After GC", pause->after);
}

static void record_phase(const ConcurrentPhaseEnded *phase) {
    int64_t end = os_nanos();
    LOCK_SCOPE(&recorder_lock);
    RECORD("jdk.GCPhaseConcurrent", end - phase->nanos, end, {"gcId", .number = phase->id},
           {"name", .text = phase->name});
}

static void record_loading(const Class *type) {
    RECORD_HERE("jdk.ClassLoad", 0, {"loadedClass", .constant = constant_of_class(type)},
                {"definingClassLoader", .constant = constant_of_loader(type->loader)});
    RECORD_HERE("jdk.ClassDefine", 0, {"definedClass", .constant = constant_of_class(type)},
                {"definingClassLoader", .constant = constant_of_loader(type->loader)});
}

static void record_unloading(const Class *type) {
    int64_t now = os_nanos();
    LOCK_SCOPE(&recorder_lock);
    event_types_forget(type);
    constants_begin_unloading();
    RECORD("jdk.ClassUnload", now, now, {"unloadedClass", .constant = constant_of_class(type)},
           {"definingClassLoader", .constant = constant_of_loader(type->loader)});
}

static void record_compilation(const CompilationEnded *ended) {
    static const uint8_t levels[] = {[MODE_BASELINE] = 1, [MODE_PROFILING] = 3, [MODE_OPTIMIZED] = 4};
    const Code *code = ended->code;
    RECORD_HERE("jdk.Compilation", ended->nanos, {"compileId", .number = code->id},
                {"compiler", .text = mode_names[code->mode]},
                {"method", .constant = constant_of_method(code->body->method)},
                {"compileLevel", .number = levels[code->mode]}, {"succeded", .number = true},
                {"isOsr", .number = code->osr_bci != NO_OSR}, {"codeSize", .number = code->bytes});
}

/* The frame is half taken apart just then, so the stack is only the place of the trap. */
static void record_trap(const TrapEvent *trap) {
    const MethodBody *body = trap->body;
    CapturedFrame frame = {{{meta_ref(body->method), meta_ref(body)}}, (uint16_t)trap->bci, IN_OPTIMIZED_CODE};
    const RecordType *type = RECORD_TYPE("jdk.Deoptimization");
    if (!is_wanted_here(type, 0)) return;
    int64_t now = os_nanos();
    LOCK_SCOPE(&recorder_lock);
    Constant *stack = LOAD_WHOLE(type->has_stack) ? constant_of_stack(&(CapturedStack){&frame, 1, 1, true}) : NULL;
    record_event(type, now, now,
                 FIELD_VALUES(OWN_THREAD, {"stackTrace", .constant = stack}, {"compileId", .number = trap->code->id},
                              {"compiler", .text = mode_names[trap->code->mode]},
                              {"method", .constant = constant_of_method(body->method)},
                              {"lineNumber", .number = bytecode_line(body->bytecode, trap->bci)},
                              {"bci", .number = trap->bci},
                              {"instruction", .text = opcode_info[body->bytecode->bytes[trap->bci]].name},
                              {"reason", .text = trap_reason_names[trap->reason]}, {"action", .text = "reinterpret"}));
}

/* Lets as many samples pass as the type's throttle allows. */
static bool passes_throttle(const RecordType *type) {
    static int64_t next_nanos;
    int64_t now = os_nanos(), period = LOAD_WHOLE(type->period_nanos), next = LOAD_GUESS(next_nanos);
    TRY(period != INT64_MAX && next <= now + LONGEST_BURST_NANOS);
    return COMPARE_AND_SET(next_nanos, next, MAX(next, now) + period);
}

/* A sample also stands for those of its thread that the throttle has held back. */
static void record_allocation(const AllocationSample *sample) {
    static __thread size_t weight;
    const RecordType *type = RECORD_TYPE("jdk.ObjectAllocationSample");
    if (!type_is_recorded(type)) return;
    weight += sample->weight;
    if (!passes_throttle(type)) return;
    RECORD_HERE("jdk.ObjectAllocationSample", 0, {"objectClass", .constant = constant_of_class(sample->type)},
                {"weight", .number = (int64_t)weight});
    weight = 0;
}

static void record_stall(const Stall *stall) {
    static const char operations[][24] = {[STALL_ENTER] = "Contended monitor enter",
                                          [STALL_WAIT] = "Object.wait",
                                          [STALL_PARK] = "LockSupport.park",
                                          [STALL_SLEEP] = "Thread.sleep"};
    const Thread *t = current_thread;
    if (!t->current) return;
    int64_t nanos = os_nanos() - stall->start_nanos;
    const Object *object = stall->monitor ?: BOUND_REF(ref_decode(t->current), Thread_parkBlocker);
    const Class *type = object ? object_class(object) : NULL;
    if (type && strncmp(type->name->text, "jdk/jfr/internal/", strlen("jdk/jfr/internal/")) == 0) return;
    switch (stall->kind) {
    case STALL_ENTER:
        RECORD_HERE("jdk.JavaMonitorEnter", nanos, {"monitorClass", .constant = constant_of_class(type)},
                    {"address", .number = (int64_t)object});
        break;
    case STALL_WAIT:
        RECORD_HERE("jdk.JavaMonitorWait", nanos, {"monitorClass", .constant = constant_of_class(type)},
                    {"timeout", .number = stall->time}, {"timedOut", .number = stall->has_timed_out},
                    {"address", .number = (int64_t)object});
        break;
    case STALL_PARK:
        RECORD_HERE("jdk.ThreadPark", nanos, {"parkedClass", .constant = constant_of_class(type)},
                    {"timeout", .number = stall->is_absolute || !stall->time ? NOT_AVAILABLE : stall->time},
                    {"until", .number = stall->is_absolute ? stall->time : NOT_AVAILABLE},
                    {"address", .number = (int64_t)object});
        break;
    case STALL_SLEEP: /* From JDK 21 on, this is the class library's own event. */
        RECORD_HERE("jdk.ThreadSleep", nanos, {"time", .number = stall->time / NANOS_PER_MILLI});
        break;
    }
    if (t->current == t->object) return;
    /* Until JDK 21, so is this. */
    RECORD_HERE("jdk.VirtualThreadPinned", nanos, {"blockingOperation", .text = operations[stall->kind]},
                {"pinnedReason", .text = t->pins ? "In critical section" : "Native or VM frame on stack"},
                {"carrierThread", .constant = constant_of_thread(java_thread_object(t))});
}

static void record_thread_start(const Object *thread) {
    if (java_events_excludes(thread)) return;
    RECORD_HERE("jdk.ThreadStart", 0, {"eventThread", .constant = constant_of_thread(thread)},
                {"thread", .constant = constant_of_thread(thread)},
                {"parentThread", .constant = constant_of_current_thread()});
}

static void record_thread_end(const Object *thread) {
    RECORD_HERE("jdk.ThreadEnd", 0, {"thread", .constant = constant_of_thread(thread)});
    java_events_end_thread(thread);
}

static void read_event(const Event *event) {
    switch (event->kind) {
    case EVENT_COLLECTION_BEGUN: begin_pause(&event->begun); break;
    case EVENT_COLLECTION: end_pause(&event->ended); break;
    case EVENT_PHASE: record_phase(&event->phase); break;
    case EVENT_CLASS_LOADED: record_loading(event->loaded.type); break;
    case EVENT_CLASS_UNLOADED: record_unloading(event->unloaded.type); break;
    case EVENT_COMPILATION: record_compilation(&event->compilation); break;
    case EVENT_TRAP: record_trap(&event->trap); break;
    case EVENT_ALLOCATION_SAMPLE: record_allocation(&event->allocation); break;
    case EVENT_STALL: record_stall(&event->stall); break;
    case EVENT_THREAD_STARTING: record_thread_start(event->starting.thread); break;
    case EVENT_THREAD_ENDING: record_thread_end(event->ending.thread); break;
    default: break;
    }
}

void vm_events_subscribe(void) {
    static EventReader reader;
    if (reader.read) return;
    reader.read = read_event;
    events_subscribe(&reader);
}

void vm_events_follow_settings(void) {
    STORE_HINT(events_want_stalls, store_is_recording());
    bool wants_allocation = type_is_recorded(RECORD_TYPE("jdk.ObjectAllocationSample"));
    allocation_sampling_ask(SAMPLES_FOR_RECORDING, wants_allocation ? ALLOCATION_MEAN_BYTES : 0);
    samples_follow_settings();
}
