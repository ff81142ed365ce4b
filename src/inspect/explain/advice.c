#include "inspect/explain/advice.h"

#include "base/flags.h"
#include "base/metaspace.h"
#include "heap/placement.h"
#include "memory/native_growth.h"

#define YOUNG_FACTOR 4

static size_t doubled_megabytes(size_t bytes) { return (2 * bytes + MB - 1) / MB; }

/* It leaves half of the heap to the old generation, and is not worth a restart unless it is much larger. */
static const char *on_young_size(Arena *arena, const char *finding, size_t young_bytes) {
    size_t wanted = MIN(YOUNG_FACTOR * young_bytes, heap.capacity / 2);
    if (wanted < 2 * young_bytes || wanted < MB) return NULL;
    return arena_format(arena, "%s a larger young generation lets more of them die young: -Xmn%zum.", finding,
                        wanted / MB);
}

static const char *on_full_heap(Arena *arena) {
    const char *limit = arena_format(arena, "-XX:MemoryLimit=%zum", doubled_megabytes(flags.MemoryLimit));
    size_t most = MIN(doubled_megabytes(flags.MaxHeapSize), HEAP_MOST_BYTES / MB);
    const char *size = arena_format(arena, "-Xmx%zum", most), *give = size;
    if (flags.MemoryLimit) give = flags_given.MaxHeapSize ? arena_format(arena, "%s %s", size, limit) : limit;
    if (most * MB <= flags.MaxHeapSize) return NULL;
    return arena_format(arena, "The live data nearly fills the heap. If the largest holder is no leak, give %s.", give);
}

static const char *on_allocation(Arena *arena, const Symptoms *s) {
    if (s->after > heap.capacity / 4 * 3) return on_full_heap(arena);
    if (s->after <= s->old_before / 4 * 3)
        return on_young_size(arena, "Objects died after they were promoted, and", s->young_bytes);
    size_t initial = doubled_megabytes(s->before);
    if (s->after <= s->old_before / 10 * 9 || s->has_run_out || initial * MB > heap.capacity) return NULL;
    return arena_format(arena, "The live data is growing: if that is meant, -Xms%zum skips this collection.", initial);
}

/* If the collections freed little, the memory is in use, and the holders say by whom. */
static const char *on_native_growth(void) {
    NativeGrowth totals = native_growth_totals();
    if (totals.freed_bytes < totals.grown_bytes / 4) return NULL;
    return totals.freed_java_bytes > totals.freed_bytes / 2
               ? "Direct buffers or automatic arenas were dropped: reuse them."
               : "Dropped objects owned native memory: close streams, Deflaters and the like when they are done with.";
}

static const char *on_call(Arena *arena, const Symptoms *s) {
    if (s->caller == CALLER_PROGRAM) return "Remove the call, or give -XX:+DisableExplicitGC.";
    if (s->caller == CALLER_OTHER) return NULL;
    return arena_format(arena,
                        "Direct buffers were at their limit. If they do not leak, give -XX:MaxDirectMemorySize=%zum.",
                        doubled_megabytes(flags.MaxDirectMemorySize ?: flags.MaxHeapSize));
}

const char *advice_on_collection(Arena *arena, const Symptoms *s) {
    switch (s->cause) {
    case GC_ALLOCATION_FAILURE: return on_allocation(arena, s);
    case GC_EXPLICIT: return on_call(arena, s);
    case GC_NATIVE_GROWTH: return on_native_growth();
    case GC_IDLE: return "-XX:IdleCollectionSeconds=0 turns that off.";
    case GC_METADATA:
        if (flags.MaxMetaspaceSize) return NULL; /* That may be what prompted it. */
        return arena_format(arena, "-XX:MetaspaceSize=%zum puts that off.",
                            doubled_megabytes(MAX(flags.MetaspaceSize, metaspace_used_bytes())));
    case GC_METADATA_LAST:
        if (!flags.MaxMetaspaceSize) return NULL;
        return arena_format(arena, "If no class loader in this report is a leak, give -XX:MaxMetaspaceSize=%zum.",
                            doubled_megabytes(flags.MaxMetaspaceSize));
    case GC_LIMIT:
    case GC_LIMIT_LAST:
        if (!flags.MemoryLimit) return NULL;
        return arena_format(arena, "If the largest holder is no leak, give -XX:MemoryLimit=%zum.",
                            doubled_megabytes(flags.MemoryLimit));
    default: return NULL;
    }
}

const char *advice_on_promotion(Arena *arena, PromotionReason commonest, size_t young_bytes) {
    switch (commonest) {
    case PROMOTED_BY_DYNAMIC_AGE:
        return on_young_size(arena, "Most were promoted before the highest age. If they die later,", young_bytes);
    case PROMOTED_BY_OVERFLOW:
        return on_young_size(arena, "Most did not fit the survivor space. If they die soon,", young_bytes);
    case PROMOTED_BY_SIZE:
        if (flags.PretenureSizeThreshold)
            return "Most were allocated old for their size. If they die soon, give -XX:PretenureSizeThreshold=0.";
        return on_young_size(arena, "Most were too large to start young. If they die soon,", young_bytes);
    default: return NULL;
    }
}
