/* Reading and writing a field of any type, volatile or not. */
#pragma once

#include "heap/barrier.h"
#include "model/well_known.h"

static inline bool field_is_referent(const Field *field) {
    return field->holder == known.Reference && field->offset == offsets.Reference_referent;
}

/* An acquire would not do: the VM stores to some volatile fields with no fence afterwards. */
static inline Slot field_read(const Field *field, const Object *object) {
    switch (field->type) {
    case 'Z':
    case 'B': return slot_int(LOAD_SEQ_CST(FIELD(object, int8_t, field->offset)));
    case 'C': return slot_int(LOAD_SEQ_CST(FIELD(object, uint16_t, field->offset)));
    case 'S': return slot_int(LOAD_SEQ_CST(FIELD(object, int16_t, field->offset)));
    case 'J':
    case 'D': return slot_long(LOAD_SEQ_CST(FIELD(object, int64_t, field->offset)));
    case 'L':
        if (barrier_is_marking() && field_is_referent(field)) barrier_before_referent_load(ref_encode(object), true);
        return slot_int((int32_t)heap_load_weak(&FIELD(object, Ref, field->offset)));
    default: return slot_int(LOAD_SEQ_CST(FIELD(object, int32_t, field->offset)));
    }
}

/* The two fences order the relaxed stores. */
static inline void field_write(const Field *field, Object *object, Slot value) {
    __atomic_thread_fence(__ATOMIC_RELEASE);
    switch (field->type) {
    case 'Z': STORE_ORDERED_BY(field_write, FIELD(object, int8_t, field->offset), value.i & 1); break;
    case 'B': STORE_ORDERED_BY(field_write, FIELD(object, int8_t, field->offset), (int8_t)value.i); break;
    case 'C':
    case 'S': STORE_ORDERED_BY(field_write, FIELD(object, int16_t, field->offset), (int16_t)value.i); break;
    case 'J':
    case 'D': STORE_ORDERED_BY(field_write, FIELD(object, int64_t, field->offset), value.l); break;
    case 'L': heap_store(&FIELD(object, Ref, field->offset), value.ref); break;
    default: STORE_ORDERED_BY(field_write, FIELD(object, int32_t, field->offset), value.i); break;
    }
    if (field->access & ACC_VOLATILE) FULL_FENCE();
}
