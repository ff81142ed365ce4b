/* Growable arrays. Zero-filled memory is an empty vector. */
#pragma once

#include "base/arena.h"
#include "base/os.h"

#define VECTOR(Type)              \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }

/* Returns storage for twice as many items, from the arena or, if that is NULL, from the C heap. */
void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t item_bytes);

#define VECTOR_PUSH_IN(arena, vector, item)                                                                   \
    do {                                                                                                      \
        __auto_type vector_ = (vector);                                                                       \
        __typeof__(*vector_->items) item_ = (item);                                                           \
        if (vector_->count == vector_->capacity)                                                              \
            vector_->items = vector_grow(arena, vector_->items, &vector_->capacity, sizeof(*vector_->items)); \
        vector_->items[vector_->count++] = item_;                                                             \
    } while (0)
#define VECTOR_PUSH(vector, item) VECTOR_PUSH_IN(NULL, vector, item)
#define VECTOR_FREE(vector) (os_free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)
