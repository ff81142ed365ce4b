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

/* For items on the C heap that their user can do without. NULL if the memory is refused; they stay as they are then. */
void *vector_try_resize(void *items, size_t old_bytes, size_t bytes);
void *vector_try_grow(void *items, uint32_t *capacity, size_t item_bytes);

/* Makes room for one more item. False if the memory is refused. */
#define VECTOR_TRY_RESERVE(vector)                                                                                  \
    ({                                                                                                              \
        __auto_type growing_ = (vector);                                                                            \
        if (growing_->count == growing_->capacity)                                                                  \
            growing_->items =                                                                                       \
                vector_try_grow(growing_->items, &growing_->capacity, sizeof(*growing_->items)) ?: growing_->items; \
        growing_->count < growing_->capacity;                                                                       \
    })
#define VECTOR_PUSH_IN(arena, vector, item)                                                                   \
    do {                                                                                                      \
        __auto_type vector_ = (vector);                                                                       \
        __typeof__(*vector_->items) item_ = (item);                                                           \
        if (vector_->count == vector_->capacity)                                                              \
            vector_->items = vector_grow(arena, vector_->items, &vector_->capacity, sizeof(*vector_->items)); \
        vector_->items[vector_->count++] = item_;                                                             \
    } while (0)
#define VECTOR_PUSH(vector, item) VECTOR_PUSH_IN(NULL, vector, item)
#define VECTOR_FREE(vector)                       \
    do {                                          \
        os_free((vector)->items);                 \
        (vector)->items = NULL;                   \
        (vector)->count = (vector)->capacity = 0; \
    } while (0)
