#include "base/reservation.h"

#include "base/ledger.h"

#include <unistd.h>

#define MOST_HUGE_PAGE_WASTE (OS_HUGE_PAGE_BYTES / 3)
#define LEAST_STEP_BYTES (256 * KB)
#define STEP_SHARE 8 /* A step is at least this fraction of what is committed. */

size_t ranges_bytes(const AddressRanges *ranges) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < ranges->count; i++) bytes += range_bytes(ranges->items[i]);
    return bytes;
}

/* Searches by halving the range. That needs no /proc, and takes one probe in the usual case. */
static void find_free(AddressRanges *ranges, AddressRange within) {
    size_t bytes = range_bytes(within);
    if (os_is_unmapped((void *)within.start, bytes)) {
        if (ranges->count && ranges->items[ranges->count - 1].end == within.start)
            ranges->items[ranges->count - 1].end = within.end;
        else
            VECTOR_PUSH(ranges, within);
    } else if (bytes > RESERVATION_GRAIN && !os_is_all_mapped((void *)within.start, bytes)) {
        uintptr_t middle = within.start + align_up(bytes / 2, RESERVATION_GRAIN);
        find_free(ranges, (AddressRange){within.start, middle});
        find_free(ranges, (AddressRange){middle, within.end});
    }
}

void ranges_add_free(AddressRanges *ranges, AddressRange within, BreakPolicy policy) {
    uint32_t first = ranges->count;
    find_free(ranges, within);
    if (policy == CROWD_THE_BREAK) return;
    uintptr_t above_break = align_up((uintptr_t)sbrk(0), RESERVATION_GRAIN);
    for (AddressRange *range = ranges->items + first; range < ranges->items + ranges->count; range++) {
        if (above_break < range->start || above_break >= range->end) continue;
        range->start = above_break + ((range->end - above_break) / 2 & ~(RESERVATION_GRAIN - 1));
    }
}

void *reservation_add(Reservation *reservation, uintptr_t address, size_t bytes) {
    bytes = align_up(bytes, OS_PAGE_BYTES);
    char *start = TRY(os_reserve(reservation->area, (void *)address, bytes));
    if (!reservation->pieces.count) reservation->committed_end = (uintptr_t)start;
    VECTOR_PUSH(&reservation->pieces, ((AddressRange){(uintptr_t)start, (uintptr_t)start + bytes}));
    return start;
}

static bool commit_to(Reservation *reservation, uintptr_t end) {
    for (uint32_t i = 0; i < reservation->pieces.count; i++) {
        AddressRange piece = reservation->pieces.items[i];
        AddressRange step = {MAX(piece.start, reservation->committed_end), MIN(piece.end, end)};
        if (step.start >= step.end) continue;
        TRY(os_commit((void *)step.start, range_bytes(step), reservation->is_executable));
        reservation->committed_end = step.end;
        reservation->committed_bytes += range_bytes(step);
    }
    return true;
}

bool reservation_commit(Reservation *reservation, const void *end) {
    uintptr_t needed = align_up((uintptr_t)end, OS_PAGE_BYTES);
    if (LIKELY(needed <= reservation->committed_end)) return true;
    size_t step = MAX(LEAST_STEP_BYTES, reservation->committed_bytes / STEP_SHARE);
    return commit_to(reservation, align_up(needed + step, OS_PAGE_BYTES)) || commit_to(reservation, needed);
}

void reservation_uncommit(Reservation *reservation, const void *start) {
    for (uint32_t i = reservation->pieces.count; i-- > 0;) {
        AddressRange piece = reservation->pieces.items[i];
        AddressRange step = {MAX(piece.start, (uintptr_t)start), MIN(piece.end, reservation->committed_end)};
        if (step.start >= step.end) continue;
        if (!os_uncommit((void *)step.start, range_bytes(step))) return;
        reservation->committed_end = step.start;
        reservation->committed_bytes -= range_bytes(step);
    }
}

void reservation_use_huge_pages(Reservation *reservation) {
    if (!os_has_huge_pages()) return;
    for (uint32_t i = 0; i < reservation->pieces.count; i++) {
        AddressRange piece = reservation->pieces.items[i];
        uintptr_t start = align_up(MAX(piece.start, reservation->huge_end), OS_HUGE_PAGE_BYTES);
        for (; start < reservation->committed_end && start + OS_HUGE_PAGE_BYTES <= piece.end;
             start += OS_HUGE_PAGE_BYTES) {
            size_t missing = OS_HUGE_PAGE_BYTES - os_resident_bytes_of_huge_page((void *)start);
            if (missing > MOST_HUGE_PAGE_WASTE) continue;
            if (!ledger_take(missing, LINE_GROWTH) || !commit_to(reservation, start + OS_HUGE_PAGE_BYTES)) return;
            os_collapse_huge_page((void *)start);
            reservation->huge_end = start + OS_HUGE_PAGE_BYTES;
        }
    }
}

void reservation_release(Reservation *reservation) {
    for (uint32_t i = 0; i < reservation->pieces.count; i++)
        os_unmap(reservation->area, (void *)reservation->pieces.items[i].start,
                 range_bytes(reservation->pieces.items[i]));
    VECTOR_FREE(&reservation->pieces);
    reservation->committed_end = reservation->committed_bytes = 0;
}
