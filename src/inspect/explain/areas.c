/* Where the resident memory is. The VM's own mappings are counted page by page. The rest belongs to malloc, whose
 * counters say how much is in use but not which pages, so each share of it is capped by what is left to explain. */
#include "base/c_heap.h"
#include "base/process_memory.h"
#include "heap/regions.h"
#include "inspect/explain/report.h"
#include "link/loading.h"
#include "model/well_known.h"
#include "thread/safepoint.h"

#include <malloc.h>
#include <signal.h>
#include <unistd.h>

#define AS_LABEL(name, label) label,
static const char *const area_labels[] = {MEMORY_AREAS(AS_LABEL)};
#undef AS_LABEL

typedef struct {
    PageMap pages;
    size_t resident[AREA_COUNT];
} Census;

static void count_mapping(MemoryArea area, const char *start, size_t bytes, void *context) {
    Census *census = context;
    if (area != AREA_HEAP) census->resident[area] += page_map_resident(&census->pages, start, bytes);
}

static size_t native_stack_bytes(const PageMap *pages) {
    size_t resident = 0;
    for (const Thread *t = threads; t; t = t->next) {
        pthread_attr_t attributes;
        /* A library's thread may have ended without detaching. */
        if (!t->stack_limit || tgkill(getpid(), t->native_id, 0) != 0) continue;
        if (pthread_getattr_np(t->pthread, &attributes) != 0) continue;
        void *bottom;
        size_t bytes;
        pthread_attr_getstack(&attributes, &bottom, &bytes);
        pthread_attr_destroy(&attributes);
        resident += page_map_resident(pages, bottom, bytes);
    }
    return resident;
}

static size_t direct_buffer_bytes(void) {
    const Class *bits = class_find_loaded(boot_loader, SYMBOL("java/nio/Bits"));
    if (!bits || !class_is_initialized(bits)) return 0;
    const Object *counter = object_load_ref(class_mirror(bits), bound_field(bits, Bits_RESERVED_MEMORY)->offset);
    return (size_t)FIELD(counter, int64_t, bound_field(object_class(counter), AtomicLong_value)->offset);
}

/* Adds an area of at most `*left` bytes, and takes it from them. */
static void add_area(Report *report, const char *name, size_t bytes, size_t *left) {
    bytes = MIN(bytes, *left);
    *left -= bytes;
    amounts_add(&report->arena, &report->areas, name, bytes, 0);
}

/* Eden and the survivors share the young regions' count, and the free regions are kept for Eden to fill again. */
static void add_heap(Report *report, const PageMap *pages, size_t *left) {
    size_t young = 0, old = 0, spare = 0;
    for (RegionId id = heap.first; id < MIN(heap.end + PAGES_AHEAD_BYTES / REGION_BYTES, heap.limit); id++) {
        size_t *sum = region_traits[id] & REGION_YOUNG ? &young : region_traits[id] & REGION_OLD ? &old : &spare;
        *sum += page_map_resident(pages, region_start(id), REGION_BYTES);
    }
    size_t survivors = MIN(heap.used[POOL_SURVIVOR], young);
    add_area(report, "Eden", young - survivors, left);
    add_area(report, "survivors", survivors, left);
    add_area(report, "old generation", old, left);
    add_area(report, "free heap", spare, left);
}

void report_add_areas(Report *report) {
    ProcessMemory process = process_memory();
    if (!process.anonymous_bytes) return;
    Census census = {page_map_open(), {0}};
    size_t stacks = native_stack_bytes(&census.pages);
    os_for_each_mapping(count_mapping, &census);
    size_t in_use = c_heap_used_bytes(), free_in_malloc = mallinfo2().fordblks;
    size_t left = report->resident_bytes = process.anonymous_bytes + process.file_bytes;

    add_heap(report, &census.pages, &left);
    add_area(report, area_labels[AREA_METASPACE], census.resident[AREA_METASPACE], &left);
    add_area(report, area_labels[AREA_CODE], census.resident[AREA_CODE], &left);
    add_area(report, "Java stacks", census.resident[AREA_STACKS], &left);
    add_area(report, "native stacks", stacks, &left);
    add_area(report, area_labels[AREA_GC], census.resident[AREA_GC], &left);
    add_area(report, "mapped files", process.file_bytes, &left);
    size_t own = os_allocated_bytes(), direct = direct_buffer_bytes();
    size_t own_pages = census.resident[AREA_INTERNAL] + census.resident[AREA_COMPILER] + census.resident[AREA_CACHE];
    add_area(report, area_labels[AREA_INTERNAL], own_pages + page_map_library_data(&census.pages) + own, &left);
    add_area(report, "direct buffers", direct, &left);
    size_t others = in_use - MIN(in_use, own + direct), java = c_heap_java_bytes();
    size_t arenas = MIN(java - MIN(java, direct), others);
    add_area(report, "arenas and Unsafe", arenas, &left);
    add_area(report, "native libraries", others - arenas, &left);
    add_area(report, "free in malloc", free_in_malloc, &left);
    add_area(report, "unattributed", left, &left);
    page_map_close(&census.pages);
}
