/* The count of each old object: four bits in a side table. A count that reaches its largest value sticks there, and
 * only a trace can then free the object. The counts of free memory mean nothing, and are cleared when it is used again.
 */
#pragma once

#include "gc/gc.h"
#include "heap/packets.h"
#include "heap/regions.h"

#define COUNT_BITS 4

static inline uint8_t *count_byte(Ref ref) { return &heap.counts[ref / 2]; }
static inline unsigned count_shift(Ref ref) { return ref % 2 * COUNT_BITS; }
static inline unsigned count_of(Ref ref) { return LOAD_WHOLE(*count_byte(ref)) >> count_shift(ref) & GC_STUCK_COUNT; }

/* No other thread may be changing the counts of its region. */
static inline void count_set(Ref ref, unsigned count) {
    *count_byte(ref) =
        (uint8_t)((*count_byte(ref) & ~(GC_STUCK_COUNT << count_shift(ref))) | count << count_shift(ref));
}

/* Adds 1 or -1 unless it is stuck, and returns the result. With `shared`, other threads may be doing the same. */
static ALWAYS_INLINE unsigned count_add(Ref ref, int change, bool shared) {
    for (uint8_t *byte = count_byte(ref);;) {
        uint8_t seen = LOAD_GUESS(*byte), changed = (uint8_t)(seen + change * (1 << count_shift(ref)));
        unsigned count = seen >> count_shift(ref) & GC_STUCK_COUNT;
        if (count == GC_STUCK_COUNT) return count;
        if (UNLIKELY(change < 0 && !count))
            fatal("the count of object %p has fallen below zero", (void *)ref_decode(ref));
        if (!shared) STORE_WHOLE(*byte, changed);
        if (!shared || COMPARE_AND_SET(*byte, seen, changed)) return count + (unsigned)change;
    }
}

/* One thread's end of a list of references whose counts are to change. */
typedef struct {
    PacketList *list;
    Packet *packet;
} RefWriter;

static inline void writer_flush(RefWriter *writer) {
    if (writer->packet && writer->packet->count)
        packets_add(writer->list, writer->packet);
    else
        packet_free(writer->packet);
    writer->packet = NULL;
}

static ALWAYS_INLINE bool writer_is_full(const RefWriter *writer) {
    return UNLIKELY(!writer->packet || writer->packet->count == PACKET_CAPACITY(Ref));
}

static ALWAYS_INLINE void writer_put(RefWriter *writer, Ref ref) {
    if (writer_is_full(writer)) {
        writer_flush(writer);
        writer->packet = packet_new();
    }
    PACKET_ITEMS(writer->packet, Ref)[writer->packet->count++] = ref;
}
