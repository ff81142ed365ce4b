/* The coalescing field barrier of the reference-counting collector (after Levanoni and Petrank).
 *
 * Each reference slot of an old object has a bit in `armed_slots`, which is set while the slot still holds what the
 * collector last counted. One byte of that table covers a group of eight slots. The first store to an armed group
 * copies the whole group to the thread's log and clears the byte, so later stores cost only the test. The next pause
 * compares each record with the heap. Where they differ, the old value loses a count and the new one gains one, however
 * many stores came in between. Young objects are never armed.
 *
 * No atomic operation is needed. A thread keeps its copy only if the byte is still set afterwards, and nobody stores to
 * the group before the byte is clear. So racing threads may each log a group, but their records are the same.
 *
 * A record may include slots of a dead neighbour. Nothing writes to an armed slot of a dead object between pauses, so
 * those compare equal. */
#pragma once

#include "heap/barrier.h"
#include "heap/packets.h"
#include "model/thread.h"

#define SLOTS_PER_GROUP ((1 << SLOT_GROUP_SHIFT) / sizeof(Ref))

typedef struct {
    uint64_t group : 56; /* Its address, shifted. */
    uint64_t armed : 8;
    Ref values[SLOTS_PER_GROUP];
} LogRecord;

static inline Ref *group_slots(size_t group) { return (Ref *)(group << SLOT_GROUP_SHIFT); }
static inline uint8_t slot_bit(const Ref *slot) {
    return (uint8_t)(1u << (uintptr_t)slot / sizeof(Ref) % SLOTS_PER_GROUP);
}
static inline bool slot_is_armed(const Ref *slot) { return armed_slots[slot_group(slot)] & slot_bit(slot); }

typedef struct {
    PacketList records;              /* Those that threads have handed over. */
    VECTOR(Ref) released_roots;      /* What threads that have ended were holding. The world lock guards it. */
    uint32_t most_packets;           /* When the records reach this, the alarm of heap/store_alarm.h is raised. */
    size_t counted_pretenured_bytes; /* heap.pretenured_bytes, as the latest census found it. */
    bool is_suspended; /* During an evacuation, whose own stores are all to objects that are yet to be counted. */
    bool has_gaps;     /* Memory was refused, so the counts are wrong until the whole heap is collected. */
} FieldLog;

extern FieldLog field_log;

/* For slots of a new, huge array that are all null. The census then need not read the regions that they lie in. */
void field_log_arm_regions(Ref *first, Ref *end);
void field_log_flush(Thread *t);       /* By the thread itself, or at a safepoint. */
void field_log_flush_unattached(void); /* At a safepoint: what the collector's own workers have logged. */
void field_log_leave(Thread *t);       /* As it leaves the list of threads. */
