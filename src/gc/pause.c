/* What every pause does around its work. */
#include "base/flags.h"
#include "gc/collector.h"
#include "gc/compact.h"
#include "gc/references.h"
#include "gc/sizing.h"
#include "gc/usage.h"
#include "gc/verify.h"
#include "heap/allocate.h"
#include "thread/safepoint.h"

static const char *const cause_names[] = {
    [GC_ALLOCATION_FAILURE] = "Allocation Failure",
    [GC_EXPLICIT] = "System.gc()",
    [GC_METADATA] = "Metadata GC Threshold",
    [GC_METADATA_LAST] = "Metadata GC Clear Soft References",
    [GC_CODE_CACHE] = "CodeCache GC Threshold",
    [GC_INSPECTION] = "Heap Inspection Initiated GC",
    [GC_STRESS] = "CollectAtEvery",
    [GC_IDLE] = "Idle",
};

static uint32_t next_id;
static int64_t start_nanos;

static void begin(CollectionKind kind) {
    for (Thread *t = threads; t; t = t->next) tlab_retire(t);
    heap_close_eden();
    if (flags.VerifyHeap) verify_heap("before a collection");
    usage_collection_begins(kind);
    start_nanos = os_nanos();
}

static void end(CollectionEnded ended, GcCause cause) {
    references_publish();
    regions_trim(regions_budget_bytes());
    const CollectorUsage *usage = usage_collection_ends(ended.kind);
    ended.id = next_id++;
    ended.cause = cause_names[cause];
    ended.nanos = usage->last_end - usage->last_start;
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        ended.before[pool] = usage->before[pool].used;
        ended.after[pool] = usage->after[pool].used;
        ended.budget[pool] = usage->after[pool].committed;
    }
    EMIT(COLLECTION, .ended = ended);
    if (!flags.VerifyHeap) return;
    verify_heap(ended.kind == COLLECTION_FULL ? "after a full collection" : "after a minor collection");
    verify_poison_free_regions();
}

EvacuationPlan pause_plan_minor(void) {
    return (EvacuationPlan){.workers = 1,
                            .tenuring_threshold = sizing_tenuring_threshold(),
                            .old_limit = sizing_max_bytes(POOL_OLD),
                            .reclaims_large = true};
}

Evacuation pause_minor(GcCause cause, const EvacuationPlan *plan) {
    begin(COLLECTION_MINOR);
    Evacuation result = evacuate(plan);
    if (cause != GC_STRESS) sizing_after_minor(&result, os_nanos() - start_nanos);
    end((CollectionEnded){.kind = COLLECTION_MINOR,
                          .promoted_bytes = result.promoted_bytes,
                          .promotion_failed = result.has_failed},
        cause);
    return result;
}

void pause_full(GcCause cause, const char *reason, FullEffort effort) {
    begin(COLLECTION_FULL);
    heap_close_old();
    evacuate_close_old();
    compact(
        &(CompactionPlan){.workers = 1, .clears_soft = effort == FULL_LAST_RESORT, .is_thorough = effort > FULL_QUICK});
    sizing_after_old(heap.used[POOL_OLD], os_nanos() - start_nanos);
    end((CollectionEnded){.kind = COLLECTION_FULL, .reason = reason}, cause);
}
