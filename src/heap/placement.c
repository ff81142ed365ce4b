#include "heap/placement.h"

#include "base/flags.h"

/* No object has one of the lowest references, so null faults, and tools can use those numbers for other things. */
#define UNUSED_BYTES (128 * REGION_BYTES)
#define WINDOW_BYTES (OBJECT_ALIGNMENT << 32)
#define STRIDE_SHARE 8 /* The search speeds up as it rises, since a sanitizer takes terabytes. */

RefEncoding ref_encoding = {.shift = PLAIN_REF_SHIFT, .is_plain = true};

static void set_encoding(uintptr_t base, int shift) {
    ref_encoding = (RefEncoding){base, (uint8_t)shift, .is_plain = !base && shift == PLAIN_REF_SHIFT};
}

size_t heap_choose_alignment(size_t max_bytes) {
    while (max_bytes > (size_t)flags.ObjectAlignmentInBytes << 32) flags.ObjectAlignmentInBytes *= 2;
    set_encoding(0, __builtin_ctzll((uint64_t)flags.ObjectAlignmentInBytes));
    return WINDOW_BYTES - UNUSED_BYTES - REGION_BYTES;
}

/* The highest free part of the range that has so many bytes, or an empty range. */
static AddressRange find_room(AddressRange within, size_t bytes) {
    AddressRanges free = {0};
    AddressRange found = {0};
    ranges_add_free(&free, within, SPARE_THE_BREAK);
    for (uint32_t i = 0; i < free.count; i++) {
        AddressRange part = {align_up(free.items[i].start, HEAP_GRAIN_BYTES), free.items[i].end & -HEAP_GRAIN_BYTES};
        if (part.start + bytes <= part.end) found = part;
    }
    VECTOR_FREE(&free);
    return found;
}

AddressRange heap_place(size_t max_bytes, size_t wanted_bytes) {
    uintptr_t lowest =
        align_up(MIN(MAX(flags.HeapBaseMinAddress, LOW_MEMORY_END), ADDRESS_SPACE_END), HEAP_GRAIN_BYTES);
    size_t least_bytes = MIN(max_bytes, WINDOW_BYTES - UNUSED_BYTES);
    for (uintptr_t base = lowest & -WINDOW_BYTES; base + WINDOW_BYTES < ADDRESS_SPACE_END;
         base = align_up(base + base / STRIDE_SHARE + 1, WINDOW_BYTES)) {
        AddressRange window = {MAX(base + UNUSED_BYTES, lowest), base + WINDOW_BYTES};
        if (range_bytes(window) < least_bytes) continue;
        AddressRange room = find_room(window, MIN(wanted_bytes, range_bytes(window)));
        /* Compiled code decodes null to the base, and counts on a fault there. */
        if (!range_bytes(room) || (base && !os_reserve(AREA_HEAP, (void *)base, OS_PAGE_BYTES))) continue;
        set_encoding(base, REF_SHIFT);
        return room;
    }
    return (AddressRange){0};
}
