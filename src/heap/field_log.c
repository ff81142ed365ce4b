#include "heap/field_log.h"

#include "heap/regions.h"
#include "heap/store_alarm.h"

#include <string.h>

uint8_t *armed_slots;
FieldLog field_log;

static FieldLogLock lock; /* Guards the packet that threads without a record share. */
static Packet *unattached_log;

static void hand_over(Packet **log) {
    if (!*log) return;
    uint32_t count = packets_add(&field_log.records, *log);
    *log = NULL;
    if (count >= field_log.most_packets) store_alarm_raise();
}

static NOINLINE bool start_packet(Packet **log) {
    hand_over(log);
    if (!LOAD_WHOLE(field_log.has_gaps)) *log = packet_try_new();
    if (!*log) STORE_WHOLE(field_log.has_gaps, true);
    return *log;
}

/* The fences pair with each other: a copy that has seen another thread's store also sees the byte cleared. */
static ALWAYS_INLINE void log_group(Packet **log, size_t group) {
    if (LIKELY(*log && (*log)->count < PACKET_CAPACITY(LogRecord)) || start_packet(log)) {
        LogRecord *record = &PACKET_ITEMS(*log, LogRecord)[(*log)->count];
        memcpy(record->values, group_slots(group), sizeof record->values);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        uint8_t armed = LOAD_ORDERED_BY(log_group, armed_slots[group]);
        record->group = group;
        record->armed = armed;
        (*log)->count += armed != 0;
    }
    STORE_RELEASE(armed_slots[group], 0);
    __atomic_thread_fence(__ATOMIC_RELEASE); /* The caller's store comes after that one. */
}

void barrier_log_group(size_t group) {
    if (UNLIKELY(field_log.is_suspended)) return;
    if (LIKELY(current_thread)) return log_group(&current_thread->field_log, group);
    LOCK_SCOPE(&lock);
    log_group(&unattached_log, group);
}

void barrier_log_groups(size_t first, size_t last) {
    for (size_t group = first; group <= last; group++) {
        uint64_t eight;
        while (last - group >= sizeof eight && !*(uint64_t *)memcpy(&eight, &armed_slots[group], sizeof eight))
            group += sizeof eight;
        if (LOAD_ACQUIRE(armed_slots[group])) barrier_log_group(group);
    }
}

void field_log_arm_regions(Ref *first, Ref *end) {
    memset(&armed_slots[slot_group(first)], UINT8_MAX, slot_group(end) - slot_group(first));
    if (slot_bit(end) > 1) armed_slots[slot_group(end)] = slot_bit(end) - 1;
    for (RegionId id = region_at(first); id <= region_at(end - 1); id++) regions[id].counted.is_armed = true;
}

void field_log_flush(Thread *t) { hand_over(&t->field_log); }
void field_log_flush_unattached(void) { hand_over(&unattached_log); }

void field_log_leave(Thread *t) {
    field_log_flush(t);
    for (uint32_t i = 0; i < t->counted_roots.count; i++)
        VECTOR_PUSH(&field_log.released_roots, t->counted_roots.items[i]);
    VECTOR_FREE(&t->counted_roots);
}
