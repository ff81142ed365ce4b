/* Addresses that are set aside, and become usable from the lowest up as they are needed. Until then they count
 * neither for `ulimit -d` nor for strict overcommit, and mlockall leaves them alone.
 *
 * The VM may be a guest in a process that has mapped anything anywhere, so a reservation can have holes.
 * Its owner serializes the calls. */
#pragma once

#include "base/vector.h"

#define RESERVATION_GRAIN OS_HUGE_PAGE_BYTES /* Free ranges start and end at multiples of it. */

/* What must be addressed in 32 bits lies below LOW_MEMORY_END. The card table and the JDK's archive have fixed places
 * at the top, where they are least in the way of a host's own heap. */
#define LOW_MEMORY_START (4 * MB)
#define LOW_MEMORY_END (2 * GB)
#define CARD_TABLE_START (LOW_MEMORY_END - 128 * MB)
#define ARCHIVE_START (LOW_MEMORY_END - 64 * MB)
#ifdef __aarch64__
#define ADDRESS_SPACE_END ((uintptr_t)1 << 48)
#else
#define ADDRESS_SPACE_END ((uintptr_t)1 << 47)
#endif

typedef struct {
    uintptr_t start, end;
} AddressRange;
typedef VECTOR(AddressRange) AddressRanges; /* In rising order. */

static inline size_t range_bytes(AddressRange range) { return range.end - range.start; }
size_t ranges_bytes(const AddressRanges *ranges);

/* A host that is not position-independent has its malloc heap in low memory, and grows it with brk. */
typedef enum { SPARE_THE_BREAK, CROWD_THE_BREAK } BreakPolicy;

/* Appends the parts of `within` that nothing is mapped in. To spare the break, half of the gap above it is left out. */
void ranges_add_free(AddressRanges *ranges, AddressRange within, BreakPolicy policy);

typedef struct {
    MemoryArea area;
    bool is_executable;
    AddressRanges pieces;
    uintptr_t committed_end;
    size_t committed_bytes;
    uintptr_t huge_end; /* Of the last part that reservation_use_huge_pages has dealt with. */
} Reservation;

/* Adds a piece above the others. `address` is 0 for anywhere. Returns its start, or NULL if it cannot be had. */
void *reservation_add(Reservation *reservation, uintptr_t address, size_t bytes);
/* Makes all of it that lies below `end` usable, and often more, to save calls. False if the kernel refuses. */
bool reservation_commit(Reservation *reservation, const void *end);
void reservation_uncommit(Reservation *reservation, const void *start); /* All from there up. */
/* Moves the parts that are mostly resident already into huge pages, which spares the processor misses of its TLB. */
void reservation_use_huge_pages(Reservation *reservation);
void reservation_release(Reservation *reservation);

static inline AddressRange reservation_span(const Reservation *reservation) {
    const AddressRanges *pieces = &reservation->pieces;
    return (AddressRange){pieces->items[0].start, pieces->items[pieces->count - 1].end};
}
