/* The write barriers. Every reference load and store in the heap goes through here, and compiled code inlines the
 * same barriers.
 *
 * - The card-marking write barrier runs after a store. It dirties the slot's entry in the card table, so that a minor
 *   pause can find old objects that refer to young ones: see gc/remember.h. Compiled code leaves a clean card
 *   as it is if the value is neither young nor tracked.
 * - The field-logging barrier runs before a store, if barrier_logs_fields: see heap/field_log.h. Nothing reads the
 *   cards then, so compiled code does not mark them.
 * - The SATB (snapshot at the beginning) write barrier runs before a store, if barrier_has_satb. While
 *   card_table[SATB_CARD] is not 0, it passes what the slot holds to barrier_keep_alive. A load of
 *   Reference.referent first does the same. That card changes only at a safepoint, so no safepoint
 *   may come between the test and the store.
 * - After the marking, that card stays set while references are cleared. A weak slot whose object is dead then reads
 *   as null, though the collector may not have come to it yet.
 * - Cards and SATB's old values need no order: only a pause scans the cards, and a lock hands over a buffer.
 * - None is needed for a store into an object that was allocated since the last safepoint. */
#pragma once

#include "base/weak_memory.h"
#include "model/object.h"

#define CARD_REF_SHIFT 6 /* A card covers 64 references' worth of addresses, which is usually 512 bytes. */
#define CARD_SHIFT (CARD_REF_SHIFT + REF_SHIFT)
#define CARD_BYTES ((size_t)1 << CARD_SHIFT)
#define CARD_COUNT ((size_t)1 << (32 - CARD_REF_SHIFT))
#define CARD_CLEAN 0 /* So that an untouched page of the table is clean. */
#define CARD_DIRTY 1

/* The card table has one byte for each card. A store dirties the card of the slot itself. */
extern uint8_t *card_table;
/* A byte for each region, which is set if the region is old and one of its cards is dirty. */
extern uint8_t has_dirty_cards[];
/* It is below 2 GB, where an instruction can name it, unless the host has taken its place. */
static inline bool card_table_is_near(void) { return (uintptr_t)card_table <= INT32_MAX; }

static inline size_t card_of(const void *address) { return ref_encode(address) >> CARD_REF_SHIFT; }
static inline char *card_start(size_t card) { return (char *)(ref_encoding.base + (card << CARD_SHIFT)); }

#define SATB_CARD 0 /* No object has this card. It is set during a concurrent marking. */

extern bool barrier_has_satb, barrier_marks_cards, barrier_logs_fields; /* Fixed at start-up. */

#define SLOT_GROUP_SHIFT 5
extern uint8_t *armed_slots; /* A byte for each group of slots, if barrier_logs_fields. */
static inline size_t slot_group(const Ref *slot) { return (uintptr_t)slot >> SLOT_GROUP_SHIFT; }

/* These never collect, and need no frame. The second logs those that are armed. */
void barrier_log_group(size_t group);
void barrier_log_groups(size_t first, size_t last);

static inline void barrier_log_slot(const Ref *slot) {
    if (UNLIKELY(barrier_logs_fields) && LOAD_ACQUIRE(armed_slots[slot_group(slot)]))
        barrier_log_group(slot_group(slot));
}
/* The range may include words that are not references. */
static inline void barrier_log_slots(const Ref *first, size_t count) {
    if (UNLIKELY(barrier_logs_fields) && count) barrier_log_groups(slot_group(first), slot_group(first + count - 1));
}

/* Tells a concurrent marking of an object that it might miss. `ref` may be 0. Never collects, and needs no frame. */
void barrier_keep_alive(Ref ref);

Ref barrier_read_weak(Ref ref); /* What a weak slot that holds `ref` reads as. */
/* Before a load from `holder`, which may be a Reference, another object or 0. */
void barrier_before_referent_load(Ref holder, bool keeps_alive);

static inline bool barrier_is_marking(void) { return UNLIKELY(card_table[SATB_CARD]); }
static inline void barrier_before_store(const Ref *slot) {
    barrier_log_slot(slot);
    if (barrier_is_marking()) barrier_keep_alive(LOAD_REF(*slot));
}
/* For a slot that does not keep its object alive: a weak root, or one that may be. */
static inline Ref heap_load_weak(const Ref *slot) {
    Ref ref = LOAD_SEQ_CST(*slot); /* It may be a volatile field. */
    return barrier_is_marking() ? barrier_read_weak(ref) : ref;
}
/* For a slot of `holder` that may be its referent. */
static inline Ref heap_load_any_field(const Object *holder, const Ref *slot) {
    if (barrier_is_marking()) barrier_before_referent_load(ref_encode(holder), true);
    return LOAD_SEQ_CST(*slot);
}

/* One cache line of cards covers 32 KB, so threads would take it from each other if they wrote to cards that are dirty
 * already. Only a pause cleans a card. */
void barrier_dirty_card(size_t card);
static inline void barrier_after_store(const Ref *slot) {
    if (UNLIKELY(LOAD_ORDERED_BY(safepoint_begin, card_table[card_of(slot)]) != CARD_DIRTY))
        barrier_dirty_card(card_of(slot));
}
void barrier_after_stores(const Ref *first, size_t count);

/* The store publishes the value's header and final fields. A reader's loads depend on the reference. */
static inline void heap_store(Ref *slot, Ref value) {
    barrier_before_store(slot);
    __atomic_store_n(slot, value, WEAK_MEMORY_ORDER(__ATOMIC_RELEASE));
    barrier_after_store(slot);
}

/* Sequentially consistent. Returns what the slot held. */
static inline Ref heap_compare_and_exchange(Ref *slot, Ref expected, Ref value) {
    barrier_log_slot(slot);
    Ref found = __sync_val_compare_and_swap(slot, expected, value);
    if (barrier_is_marking()) barrier_keep_alive(found);
    barrier_after_store(slot);
    return found;
}

/* For a slot whose object is known to be alive, or that does not keep it alive. So there is no SATB barrier. */
static inline void heap_clear(Ref *slot) {
    barrier_log_slot(slot);
    STORE_WHOLE(*slot, 0);
}

/* Like memmove, but with the barriers, and no reference is ever seen torn. */
void heap_copy_refs(Ref *to, const Ref *from, size_t count);
/* The same, but slower, and it dirties only the cards that need it. So it leaves less for the next pause. */
void heap_copy_many_refs(Ref *to, const Ref *from, size_t count);

static inline Object *object_load_ref(const Object *object, size_t offset) {
    return ref_decode(LOAD_REF(FIELD(object, Ref, offset)));
}
static inline void object_store_ref(Object *object, size_t offset, const Object *value) {
    heap_store(&FIELD(object, Ref, offset), ref_encode(value));
}
static inline Object *array_load_ref(const Object *array, int32_t index) {
    return ref_decode(LOAD_REF(ARRAY_DATA(array, Ref)[index]));
}
static inline void array_store_ref(Object *array, int32_t index, const Object *value) {
    heap_store(&ARRAY_DATA(array, Ref)[index], ref_encode(value));
}
