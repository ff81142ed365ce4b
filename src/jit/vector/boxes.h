/* The objects of the Vector API: vectors, masks and shuffles. Each has one field, its payload, which is an array with
 * an element for each lane. They are value-based, so the compiler may drop or duplicate them. */
#pragma once

#include "jit/vector/vector_builder.h"

typedef struct VectorBox {
    Class *type;
    const Field *payload;
    VectorShape shape;
    bool is_mask; /* Its payload is of booleans. */
} VectorBox;

/* The class that declares the payload, or NULL if this is no class of the Vector API. */
static inline const Class *vector_payload_holder(const Class *type) {
    while (type && type->name != SYMBOL("jdk/internal/vm/vector/VectorSupport$VectorPayload")) type = type->super;
    return type;
}

static inline bool stamp_is_exactly(Stamp stamp, const Class *type) {
    return stamp.non_null && stamp.exact && stamp.type == type;
}

/* Between a mask and a byte for each of its lanes that is 0 or 1. */
Node *mask_of_booleans(VectorBuilder *v, VectorShape s, Node *bytes);
Node *booleans_of_mask(VectorBuilder *v, VectorShape s, Node *mask);

/* Two passes. */
void remove_vector_boxes(Graph *g);
void expand_vector_boxes(Graph *g); /* Turns each VECTOR_BOX into allocations, and each VECTOR_UNBOX into loads. */
