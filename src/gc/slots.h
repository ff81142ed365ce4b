/* Where an object's references are. These are inlined with `visit`, so each user gets a loop of its own. */
#pragma once

#include "heap/bitmap.h"
#include "heap/sparse_slots.h"
#include "model/well_known.h"

static inline Ref *referent_slot(const Object *reference) { return &FIELD(reference, Ref, offsets.Reference_referent); }
static inline Ref *discovered_slot(const Object *reference) {
    return &FIELD(reference, Ref, offsets.Reference_discovered);
}

/* Looks at a referent or a weak root, and does not keep its object alive. Threads may be running: once the barrier is
 * off, the dead have been cleared, and the sweep is changing the marks. */
static inline Ref peek_weak(const Ref *slot) {
    Ref ref = LOAD_REF(*slot);
    return barrier_is_marking() && awaits_sweep_as_dead(ref) ? 0 : ref;
}

/* Of an instance: all but a Reference's referent. */
static ALWAYS_INLINE void visit_strong_fields(Object *object, const Class *type, SlotVisit *visit, void *context) {
    const uint32_t *field_offsets = type->ref_offsets;
    for (uint32_t i = type->ref_count; i-- > 0;) visit(context, &FIELD(object, Ref, field_offsets[i]));
    if (LIKELY(type->shape == SHAPE_PLAIN)) return;
    if (type->shape == SHAPE_REFERENCE) visit(context, discovered_slot(object));
    if (type->shape != SHAPE_MIRROR) return;
    Ref *statics = &FIELD(object, Ref, type->instance_bytes);
    for (uint32_t i = FIELD(object, uint32_t, offsets.Class_vm_static_refs); i-- > 0;) visit(context, &statics[i]);
}

static ALWAYS_INLINE void visit_slots(Object *object, const Class *type, SlotVisit *visit, void *context) {
    if (type->shape < SHAPE_REF_ARRAY) {
        visit_strong_fields(object, type, visit, context);
        if (UNLIKELY(type->shape == SHAPE_REFERENCE)) visit(context, referent_slot(object));
    } else if (type->shape == SHAPE_REF_ARRAY) {
        for (Ref *slot = ARRAY_DATA(object, Ref), *end = slot + array_length(object); slot < end; slot++)
            visit(context, slot);
    }
}
