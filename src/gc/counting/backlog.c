#include "gc/counting/backlog.h"

#include "gc/counting/counts.h"
#include "gc/counting/space.h"
#include "gc/slots.h"
#include "gc/workers.h"
#include "heap/bitmap.h"
#include "heap/field_log.h"
#include "thread/safepoint.h"

#define COUNTS_AHEAD 24
#define OBJECTS_AHEAD 8
#define SLOTS_BETWEEN_CHECKS 2048

typedef enum { NO_CYCLE, MARKING, SWEEPING } Stage;

typedef struct {
    RefWriter children, put_off;
    size_t slots; /* Since it last looked whether to stop. */
    size_t small_bytes;
} Freer;

static Batch *oldest, *newest;
static PacketList put_off;
static Stage stage;
static Until stop;
static bool is_shared;

bool until_has_come(Until until) {
    return (until.yielder && LOAD_HINT(until.yielder->poll_limit) == POLL_REQUESTED) ||
           (until.deadline_nanos != INT64_MAX && os_nanos() >= until.deadline_nanos);
}

static ALWAYS_INLINE void prefetch_count(const Packet *packet, uint32_t index) {
    if (index < packet->count) __builtin_prefetch(count_byte(PACKET_ITEMS(packet, Ref)[index]), 1);
}

static void increment_some(UNUSED int worker) {
    while (!until_has_come(stop)) {
        Packet *packet = packets_take(&oldest->increments);
        if (!packet) return;
        for (uint32_t i = 0; i < packet->count; i++) {
            prefetch_count(packet, i + COUNTS_AHEAD);
            count_add(PACKET_ITEMS(packet, Ref)[i], 1, is_shared);
        }
        packet_free(packet);
    }
}

static ALWAYS_INLINE void drop_slot(void *context, Ref *slot) {
    Freer *freer = context;
    freer->slots++;
    if (*slot) writer_put(&freer->children, *slot);
}

/* Gives a dead object its last count back, for a later decrement to take again. */
static void requeue(RefWriter *writer, Ref ref) {
    count_add(ref, 1, is_shared);
    writer_put(writer, ref);
}

/* A long array is shortened by a part at a time, so that it stays a sound object in between. */
static NOINLINE void free_large(Freer *freer, Object *object, const Class *type) {
    if (type->shape == SHAPE_REF_ARRAY && array_length(object) > SLOTS_BETWEEN_CHECKS) {
        Ref part[SLOTS_BETWEEN_CHECKS]; /* Once the array is queued again, another worker may free it. */
        FIELD(object, int32_t, ARRAY_LENGTH_OFFSET) -= SLOTS_BETWEEN_CHECKS;
        __builtin_memcpy(part, ARRAY_DATA(object, Ref) + array_length(object), sizeof part);
        requeue(&freer->children, ref_encode(object));
        for (size_t i = 0; i < SLOTS_BETWEEN_CHECKS; i++) drop_slot(freer, &part[i]);
        return;
    }
    visit_slots(object, type, drop_slot, freer);
    space_free_large(region_at(object));
}

static ALWAYS_INLINE void free_object(Freer *freer, Ref ref) {
    unsigned traits = traits_of(ref);
    if (UNLIKELY(traits & REGION_MARKING) && oldest->is_newer_than_snapshot) return requeue(&freer->put_off, ref);
    Object *object = ref_decode(ref);
    const Class *type = object_class(object);
    if (UNLIKELY(traits & REGION_LARGE)) return free_large(freer, object, type);
    visit_slots(object, type, drop_slot, freer);
    uint32_t bytes = (uint32_t)object_bytes_as(object, type), *dead_bytes = &regions[region_of(ref)].counted.dead_bytes;
    freer->small_bytes += bytes;
    if (is_shared) {
        __atomic_fetch_and(&heap.starts[ref / 64], ~bitmap_bit(ref), ORDERED_BY(workers_run));
        __atomic_add_fetch(dead_bytes, bytes, ORDERED_BY(workers_run));
    } else {
        heap.starts[ref / 64] &= ~bitmap_bit(ref);
        *dead_bytes += bytes;
    }
}

/* Two passes, so that each can fetch ahead what it needs: first the counts, and then the objects that have died. */
static void decrement_packet(Freer *freer, Packet *packet) {
    Ref *refs = PACKET_ITEMS(packet, Ref);
    uint32_t dead = 0;
    for (uint32_t i = 0; i < packet->count; i++) {
        prefetch_count(packet, i + COUNTS_AHEAD);
        Ref ref = refs[i];
        refs[dead] = ref;
        dead += !count_add(ref, -1, is_shared);
    }
    size_t most_slots = freer->slots + 16 * SLOTS_BETWEEN_CHECKS;
    for (uint32_t i = 0; i < dead; i++) {
        if (i + OBJECTS_AHEAD < dead) {
            __builtin_prefetch(ref_decode(refs[i + OBJECTS_AHEAD]));
            __builtin_prefetch(&heap.starts[refs[i + OBJECTS_AHEAD] / 64], 1);
        }
        if (LIKELY(freer->slots < most_slots))
            free_object(freer, refs[i]);
        else
            requeue(&freer->children, refs[i]);
    }
    freer->slots += packet->count;
}

/* A packet that has been used takes the next children, so a long list is freed with no allocation for each link. */
static void decrement_some(UNUSED int worker) {
    Freer freer = {.children.list = &oldest->decrements, .put_off.list = &put_off};
    for (Packet *spare = NULL;;) {
        Packet *packet = freer.children.packet;
        if (packet && packet->count) {
            freer.children.packet = spare;
        } else {
            packet_free(spare);
            packet = packets_take(&oldest->decrements);
        }
        if (!packet) break;
        decrement_packet(&freer, packet);
        packet->count = 0;
        spare = packet;
        if (freer.slots < SLOTS_BETWEEN_CHECKS) continue;
        freer.slots = 0;
        if (!until_has_come(stop)) continue;
        packet_free(spare);
        break;
    }
    writer_flush(&freer.children);
    writer_flush(&freer.put_off);
    space_note_freed(freer.small_bytes);
}

static void drop_oldest(void) {
    Batch *batch = oldest;
    oldest = batch->next;
    if (!oldest) newest = NULL;
    packets_free(&batch->increments);
    packets_free(&batch->decrements);
    os_free(batch);
}

static void run(int workers, const PacketList *list, void (*job)(int worker)) {
    workers = MIN(workers, (int)MIN(list->count, MOST_WORKERS));
    is_shared = workers > 1;
    workers_run(workers, job);
}

static bool apply_oldest(int workers) {
    while (!packets_are_empty(&oldest->increments) || !packets_are_empty(&oldest->decrements)) {
        TRY(!until_has_come(stop));
        if (packets_are_empty(&oldest->increments))
            run(workers, &oldest->decrements, decrement_some);
        else
            run(workers, &oldest->increments, increment_some);
    }
    drop_oldest();
    return true;
}

static bool can_apply(void) { return oldest && !LOAD_WHOLE(field_log.has_gaps); }

bool backlog_apply(int workers, Until until) {
    stop = until;
    while (can_apply()) TRY(apply_oldest(workers));
    return true;
}

size_t backlog_packets(void) {
    size_t count = 0;
    for (const Batch *batch = oldest; batch; batch = batch->next)
        count += batch->increments.count + batch->decrements.count;
    return count;
}

Batch *backlog_open_batch(void) {
    Batch *batch = os_allocate(sizeof *batch);
    batch->is_newer_than_snapshot = stage != NO_CYCLE;
    *(newest ? &newest->next : &oldest) = batch;
    newest = batch;
    return batch;
}

void backlog_close_batch(Batch *batch) {
    if (stage == NO_CYCLE) packets_move(&batch->decrements, &put_off);
    if (stage == SWEEPING) packets_move(&put_off, &batch->decrements);
}

void backlog_discard(void) {
    while (oldest) drop_oldest();
    packets_free(&put_off);
    stage = NO_CYCLE;
}

static void visit_list(const PacketList *list, void (*visit)(Ref *slot, int change), int change) {
    for (Packet *packet = list->first; packet; packet = packet->next)
        for (uint32_t i = 0; i < packet->count; i++) visit(&PACKET_ITEMS(packet, Ref)[i], change);
}

void backlog_visit(void (*visit)(Ref *slot, int change)) {
    for (const Batch *batch = oldest; batch; batch = batch->next) {
        visit_list(&batch->increments, visit, 1);
        visit_list(&batch->decrements, visit, -1);
    }
    visit_list(&put_off, visit, -1);
}

/* What is left of the batches that the last cycle saw is older than this snapshot. */
void backlog_marking_begins(void) {
    for (Batch *batch = oldest; batch; batch = batch->next) batch->is_newer_than_snapshot = false;
    stage = MARKING;
}

void backlog_marking_ends(int workers) {
    stop = UNTIL_DONE;
    while (can_apply() && !oldest->is_newer_than_snapshot) apply_oldest(workers);
    for (Batch *batch = oldest; batch; batch = batch->next) packets_move(&put_off, &batch->decrements);
    stage = SWEEPING;
}

void backlog_cycle_ends(void) { stage = NO_CYCLE; }
