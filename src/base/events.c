#include "base/events.h"

int events_want_mounts;
bool events_want_stalls;

static EventReader *readers;

const char *pause_kind_name(PauseKind kind) {
    static const char *const names[] = {
        [PAUSE_YOUNG] = "Young",         [PAUSE_CONCURRENT_START] = "Young (Concurrent Start)",
        [PAUSE_MIXED] = "Young (Mixed)", [PAUSE_FULL] = "Full",
        [PAUSE_REMARK] = "Remark",       [PAUSE_CLEANUP] = "Cleanup",
    };
    return names[kind];
}

const char *gc_cause_name(GcCause cause) {
    static const char *const names[GC_CAUSE_COUNT] = {
        [GC_NO_CAUSE] = "No GC",
        [GC_ALLOCATION_FAILURE] = "Allocation Failure",
        [GC_EXPLICIT] = "System.gc()",
        [GC_METADATA] = "Metadata GC Threshold",
        [GC_METADATA_LAST] = "Metadata GC Clear Soft References",
        [GC_CODE_CACHE] = "CodeCache GC Threshold",
        [GC_INSPECTION] = "Heap Inspection Initiated GC",
        [GC_COMMAND] = "Diagnostic Command",
        [GC_STRESS] = "CollectAtEvery",
        [GC_IDLE] = "Idle",
        [GC_NATIVE_GROWTH] = "Native Growth",
        [GC_FIELD_LOG] = "Field Log Full",
        [GC_DIRTY_CARDS] = "Many Dirty Cards",
        [GC_LIMIT] = "Memory Limit",
        [GC_LIMIT_LAST] = "Memory Limit Clear Soft References",
    };
    return names[cause];
}

void events_subscribe(EventReader *reader) {
    do reader->next = LOAD_GUESS(readers);
    while (!COMPARE_AND_SET(readers, reader->next, reader));
}

void events_emit(const Event *event) {
    for (const EventReader *reader = LOAD_ACQUIRE(readers); reader; reader = reader->next) reader->read(event);
}
