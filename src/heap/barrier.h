/* Every reference load and store in the heap goes through here. Compiled code inlines the same card mark. */
#pragma once

#include "model/object.h"

#define CARD_SHIFT 9
#define CARD_CLEAN 0 /* So that an untouched page of the table is clean. */
#define CARD_DIRTY 1

/* One byte for each 512 bytes of the first 32 GB. It lies below 2 GB. A store dirties the card of the slot itself. */
extern uint8_t *card_table;

static inline void barrier_after_store(const Ref *slot) { card_table[(uintptr_t)slot >> CARD_SHIFT] = CARD_DIRTY; }
void barrier_after_stores(const Ref *first, size_t count);

static inline void heap_store(Ref *slot, Ref value) {
    STORE_RELAXED(*slot, value);
    barrier_after_store(slot);
}

/* Sequentially consistent. Returns what the slot held. */
static inline Ref heap_compare_and_exchange(Ref *slot, Ref expected, Ref value) {
    Ref found = __sync_val_compare_and_swap(slot, expected, value);
    barrier_after_store(slot);
    return found;
}

/* Like memmove, but no reference is ever seen torn. */
void heap_copy_refs(Ref *to, const Ref *from, size_t count);

static inline Object *object_load_ref(const Object *object, size_t offset) {
    return ref_decode(LOAD_RELAXED(FIELD(object, Ref, offset)));
}
static inline void object_store_ref(Object *object, size_t offset, const Object *value) {
    heap_store(&FIELD(object, Ref, offset), ref_encode(value));
}
static inline Object *array_load_ref(const Object *array, int32_t index) {
    return ref_decode(LOAD_RELAXED(ARRAY_DATA(array, Ref)[index]));
}
static inline void array_store_ref(Object *array, int32_t index, const Object *value) {
    heap_store(&ARRAY_DATA(array, Ref)[index], ref_encode(value));
}
