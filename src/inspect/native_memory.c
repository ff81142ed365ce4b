#include "inspect/native_memory.h"

#include "base/c_heap.h"
#include "base/flags.h"
#include "base/process_memory.h"
#include "thread/safepoint.h"

#define NO_PAGE_MAP "Cannot read /proc/self/pagemap: %m"

/* The VM commits a page by touching it, so what it has committed is what is resident. */
typedef struct {
    size_t reserved, committed;
} Amount;

typedef struct {
    Amount total, areas[AREA_COUNT];
    size_t c_heap, own_c_heap;
} Summary;

typedef struct {
    PageMap pages;
    Summary *summary;
} Measurement;

static NativeMemoryLock lock; /* Guards these two. */
static Summary baseline;
static bool has_baseline;

static void measure_mapping(MemoryArea area, const char *start, size_t bytes, void *context) {
    Measurement *measurement = context;
    Summary *summary = measurement->summary;
    size_t resident = page_map_resident(&measurement->pages, start, bytes);
    summary->areas[area].reserved += bytes;
    summary->areas[area].committed += resident;
    summary->total.reserved += bytes;
    summary->total.committed += resident;
}

static bool measure(Summary *summary) {
    *summary = (Summary){.own_c_heap = os_allocated_bytes()};
    Measurement measurement = {page_map_open(), summary};
    if (measurement.pages.descriptor < 0) return false;
    os_for_each_mapping(measure_mapping, &measurement);
    page_map_close(&measurement.pages);
    summary->c_heap = c_heap_used_bytes();
    return true;
}

static void print_size(FILE *out, const char *label, size_t now, size_t before, size_t scale) {
    const char *unit = scale == GB ? "GB" : scale == MB ? "MB" : "KB";
    fprintf(out, "%s%zu%s", label, now / scale, unit);
    ptrdiff_t change = (ptrdiff_t)(now / scale) - (ptrdiff_t)(before / scale);
    if (change) fprintf(out, " %+td%s", change, unit);
}

static void print_amount(FILE *out, Amount now, Amount before, size_t scale) {
    print_size(out, "reserved=", now.reserved, before.reserved, scale);
    print_size(out, ", committed=", now.committed, before.committed, scale);
}

static void print_summary(FILE *out, const Summary *now, const Summary *before, size_t scale) {
#define AS_LABEL(name, label) label,
    static const char *const labels[] = {MEMORY_AREAS(AS_LABEL)};
    fputs("\nNative Memory Tracking:\n\nTotal: ", out);
    print_amount(out, now->total, before->total, scale);
    fputc('\n', out);
    for (MemoryArea area = 0; area < AREA_COUNT; area++) {
        fprintf(out, "-%26s (", labels[area]);
        print_amount(out, now->areas[area], before->areas[area], scale);
        fputs(")\n", out);
    }
    print_size(out, "\nNot in the total: native stacks, libraries, mapped files, and malloc=", now->c_heap,
               before->c_heap, scale);
    print_size(out, ", of which the VM has ", now->own_c_heap, before->own_c_heap, scale);
    fputc('\n', out);
}

bool command_native_memory(const Request *request) {
    TRY(request_allows_only(
        request, (const char *[]){"summary", "baseline", "summary.diff", "scale=KB", "scale=MB", "scale=GB", NULL}));
    Summary now;
    safe_region_enter(request->thread);
    bool is_measured = measure(&now) || request_refuse(request, NO_PAGE_MAP);
    safe_region_leave(request->thread);
    TRY(is_measured);
    LOCK_SCOPE(&lock);
    if (request_has(request, "baseline")) {
        baseline = now;
        has_baseline = true;
        fputs("Baseline taken\n", request->out);
        return true;
    }
    bool compares = request_has(request, "summary.diff");
    if (compares && !has_baseline)
        return request_refuse(request, "No baseline for comparison. Run VM.native_memory baseline first.");
    size_t scale = request_has(request, "scale=GB") ? GB : request_has(request, "scale=MB") ? MB : KB;
    print_summary(request->out, &now, compares ? &baseline : &now, scale);
    return true;
}

void native_memory_print_at_exit(void) {
    Summary now;
    if (measure(&now))
        print_summary(vm_output(), &now, &now, KB);
    else
        fprintf(console_errors(), "Tenure warning: -XX:+PrintNMTStatistics: " NO_PAGE_MAP "\n");
}
