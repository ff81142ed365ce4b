#include "gc/counting/space.h"

#include "gc/evacuate.h"
#include "gc/free_lists.h"
#include "gc/sizing.h"
#include "heap/bitmap.h"

#define GRADES 64 /* A region's grade is how many of these parts of it have died since its holes were last listed. */
#define USUAL_GRADE 4  /* Below this, a sweep costs much for what it finds, */
#define LOWEST_GRADE 1 /* but near the heap's limit it is still the lesser evil. */

static size_t live_bytes, dead_bytes; /* Of all that has been counted. */
static GcReclaimed reclaimed;
static size_t wanted_bytes;

size_t space_dead_bytes(void) { return LOAD_HINT(dead_bytes); }

GcReclaimed space_reclaimed(void) {
    return (GcReclaimed){LOAD_HINT(reclaimed.by_counting), LOAD_HINT(reclaimed.by_tracing)};
}

void space_note_counted(size_t bytes, ptrdiff_t dead_change) {
    __atomic_add_fetch(&live_bytes, bytes, RELAXED_COUNT);
    __atomic_add_fetch(&dead_bytes, dead_change, RELAXED_COUNT);
}

void space_note_freed(size_t bytes) {
    space_note_counted(-bytes, (ptrdiff_t)bytes);
    __atomic_add_fetch(&reclaimed.by_counting, bytes, RELAXED_COUNT);
}

/* `bytes` are all that the region or the run has, and are dead. */
static void free_region(RegionId id, size_t bytes) {
    space_note_counted(0, -(ptrdiff_t)bytes);
    pool_refund(POOL_OLD, bytes);
    free_lists_drop(id);
    region_free(id);
}

void space_free_large(RegionId head) {
    size_t bytes = regions_run_bytes(head);
    space_note_freed(bytes);
    free_region(head, bytes);
}

/* Once the marking has ended, its regions are the sweep's. */
static bool can_recycle(RegionId id) {
    unsigned traits = LOAD_WHOLE(region_traits[id]);
    return (traits & (REGION_OLD | REGION_LARGE)) == REGION_OLD && regions[id].counted.dead_bytes &&
           (!(traits & REGION_MARKING) || !heap.has_final_marks) && !regions[id].is_promotion_target;
}

static size_t grade_of(RegionId id) {
    const Region *region = &regions[id];
    if (region->holes || (region_traits[id] & REGION_TRACKED)) return 0;
    return (region->counted.dead_bytes - MIN(region->counted.offered_bytes, region->counted.dead_bytes)) * GRADES >>
           REGION_SHIFT;
}

/* The highest grade at which the regions have `bytes` to offer. */
static size_t grade_for(size_t bytes, const uint32_t regions_by_grade[GRADES + 1]) {
    size_t most = sizing_max_bytes(POOL_OLD);
    size_t lowest = LOAD_HINT(heap.used[POOL_OLD]) + wanted_bytes > most - most / 8 ? LOWEST_GRADE : USUAL_GRADE;
    size_t grade = GRADES;
    for (size_t found = 0; grade > lowest; grade--) {
        found += regions_by_grade[grade] * grade * (REGION_BYTES / GRADES);
        if (found >= bytes) break;
    }
    return grade;
}

bool space_recycle(Until until) {
    uint32_t regions_by_grade[GRADES + 1] = {0};
    RegionId end = LOAD_ACQUIRE(heap.end);
    for (RegionId id = heap.first; id < end; id++) {
        if (!can_recycle(id)) continue;
        if (regions[id].counted.dead_bytes < regions[id].top) {
            regions_by_grade[grade_of(id)]++;
            continue;
        }
        free_region(id, regions[id].top);
        TRY(!until_has_come(until));
    }
    size_t grade = grade_for(wanted_bytes - MIN(free_lists_bytes(), wanted_bytes), regions_by_grade);
    for (RegionId id = heap.first; id < end && free_lists_bytes() < wanted_bytes; id++) {
        if (!can_recycle(id) || grade_of(id) < grade) continue;
        free_lists_sweep(id);
        regions[id].counted.offered_bytes = regions[id].counted.dead_bytes;
        TRY(!until_has_come(until));
    }
    return true;
}

/* Twice as much, since some holes will be too small. */
void space_expect_promotion(size_t bytes) { wanted_bytes = MAX(2 * bytes + REGION_BYTES, wanted_bytes / 8 * 7); }

/* The bytes of a region that are still live. One that is all dead is the sweep's to free, and so counts as gone. */
static size_t settle_marked(RegionId id) {
    Region *region = &regions[id];
    if (region_traits[id] & REGION_LARGE) {
        RegionId head = region->head;
        bool is_dead =
            (region_traits[head] & REGION_MARKING) && !bitmap_test(heap.marks, ref_encode(region_object(head)));
        return is_dead ? 0 : region->counted.top;
    }
    if (region_traits[id] & REGION_MARKING) {
        region->counted.dead_bytes = region->top - region->live;
        if (!region->live) {
            region->counted.dead_bytes = 0;
            return 0;
        }
    }
    region->counted.offered_bytes = 0;
    dead_bytes += region->counted.dead_bytes;
    return region->counted.top - region->counted.dead_bytes;
}

void space_marking_ends(void) {
    size_t before = live_bytes;
    free_lists_clear();
    live_bytes = dead_bytes = 0;
    FOR_EACH_REGION(id, REGION_OLD) live_bytes += settle_marked(id);
    reclaimed.by_tracing += before - live_bytes;
}

void space_start_afresh(size_t old_live_bytes) {
    reclaimed.by_tracing += live_bytes - MIN(old_live_bytes, live_bytes);
    live_bytes = dead_bytes = 0;
}
