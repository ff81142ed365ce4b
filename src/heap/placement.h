/* Where the heap lies, and so how references are encoded (model/object.h).
 *
 * References can name one window of 2^32 times the object alignment: 32 GB at 8 bytes, and 256 GB at 64. A heap gets
 * the smallest alignment whose window holds it, because padding costs memory. It gets the lowest window that has room
 * for it, because a base of 0 saves an addition at each access. */
#pragma once

#include "base/reservation.h"
#include "heap/regions.h"

#define HEAP_MOST_BYTES ((size_t)MOST_OBJECT_ALIGNMENT << 32)
/* What fits above low memory in the first window. A larger heap is slower, so it is had only by asking for it. */
#define PLAIN_HEAP_MOST_BYTES (((size_t)LEAST_OBJECT_ALIGNMENT << 32) - LOW_MEMORY_END)
#define HEAP_GRAIN_BYTES (OS_PAGE_BYTES * CARD_BYTES) /* Its range starts and ends with a page of the card table. */

/* Sets the alignment, and writes it back to its flag. Returns how many bytes of a window a heap can use. */
size_t heap_choose_alignment(size_t max_bytes);
/* Sets the base, and returns free addresses: at least `wanted_bytes`, or all that the window has if that is enough for
 * `max_bytes`. The range is empty if there is no such window. */
AddressRange heap_place(size_t max_bytes, size_t wanted_bytes);
