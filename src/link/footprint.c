#include "link/footprint.h"

#include "base/ledger.h"
#include "base/metaspace.h"
#include "base/os.h"
#include "cache/records.h"
#include "heap/regions.h"
#include "runtime/shutdown.h"

#include <string.h>

#define FOOTPRINT_KEY record_key(RECORD_FOOTPRINT, 0)
#define LARGE_METHOD_AREA_BYTES (3 * MB) /* A first run that has come so far is taken to go on. */

typedef struct {
    uint64_t method_area_bytes;
    uint64_t fills_small_pages; /* Of the heap. */
} Footprint;

static Footprint expected;

void footprint_expect(void) {
    shutdown_add_action(footprint_note);
    if (records_are_for_jdk() || !record_exists(FOOTPRINT_KEY)) return;
    SCRATCH_ARENA(scratch);
    Bytes record = record_read(&scratch, FOOTPRINT_KEY);
    if (record.length == sizeof expected) memcpy(&expected, record.data, sizeof expected);
    if (ledger_is_kept()) return; /* Under a limit, memory comes first. */
    if (expected.fills_small_pages) regions_start_with_huge_pages();
    metaspace_expect(expected.method_area_bytes);
}

void footprint_note_growth(void) {
    size_t bytes = metaspace_peak_bytes();
    if (!expected.method_area_bytes && bytes > LARGE_METHOD_AREA_BYTES)
        metaspace_expect(bytes + 2 * OS_HUGE_PAGE_BYTES);
    footprint_note();
}

/* Runs that differ only a little must not write in turn. */
void footprint_note(void) {
    if (records_are_for_jdk() || !records_are_written()) return;
    size_t heap_bytes = (size_t)(LOAD_HINT(heap.end) - heap.first) * REGION_BYTES;
    Footprint own = {metaspace_peak_bytes(), heap_bytes > SMALL_PAGES_BYTES / (expected.fills_small_pages ? 2 : 1)};
    uint64_t least = MIN(own.method_area_bytes, expected.method_area_bytes);
    uint64_t most = MAX(own.method_area_bytes, expected.method_area_bytes);
    if (most - least > OS_HUGE_PAGE_BYTES + least / 8 || own.fills_small_pages != expected.fills_small_pages)
        record_write(FOOTPRINT_KEY, (Bytes){(const uint8_t *)&own, sizeof own});
}
