/* What of a compiled frame is live at one call, decoded once so that continuations can copy such frames quickly. */
#pragma once

#include "model/code.h"

typedef struct FrameShape {
    const void *pc; /* The return address. */
    Code *code;
    struct FrameShape *next; /* Of the same code. */
    uint32_t frame_words, ref_count, narrow_count, wide_count;
    int32_t offsets[]; /* From the frame pointer: of the references, the other 32-bit values, and the 64-bit ones. */
} FrameShape;

#define CACHED_SHAPES 4096

extern const FrameShape *cached_shapes[CACHED_SHAPES];

static inline const FrameShape **frame_shape_cache_entry(const void *pc) {
    return &cached_shapes[((uintptr_t)pc ^ (uintptr_t)pc / CACHED_SHAPES) % CACHED_SHAPES];
}

const FrameShape *frame_shape_find(const void *pc);

/* NULL if `pc` is in no compiled method. For a running thread. */
static inline const FrameShape *frame_shape_at(const void *pc) {
    const FrameShape *shape = LOAD_ACQUIRE(*frame_shape_cache_entry(pc));
    return LIKELY(shape && shape->pc == pc) ? shape : frame_shape_find(pc);
}

void frame_shapes_free(Code *code); /* At a safepoint. */
