/* Bump allocation for data that dies together. Zero-filled memory is an empty scratch arena.
 * Chunks start small and grow, so an arena with one tiny class in it stays tiny. */
#pragma once

#include "base/base.h"
#include "base/lock.h"

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    char *top, *end;
    ArenaChunk *chunks;
    size_t bytes;      /* Taken from the system so far. */
    bool in_metaspace; /* Such an arena is thread-safe; a scratch arena has one user. */
    ArenaLock lock;
} Arena;

/* Zeroed, aligned to 8. */
void *arena_allocate(Arena *arena, size_t bytes) __attribute__((returns_nonnull));
void *arena_allocate_aligned(Arena *arena, size_t bytes, size_t alignment) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t bytes) __attribute__((returns_nonnull));
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(Arena *arena); /* Leaves it empty and usable. */
/* Freed scratch chunks are kept, up to a few MB, for the next arena. This gives them back to the kernel. */
void arena_trim(void);

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))
/* Declares a scratch arena that is freed at the end of the block. */
#define SCRATCH_ARENA(name) __attribute__((cleanup(arena_free))) Arena name = {0}
/* The same for a few short texts on a path that many threads take. They lie on the stack, and so cost no lock. */
#define STACK_ARENA(name)    \
    char name##_start[1024]; \
    __attribute__((cleanup(arena_free))) Arena name = {.top = name##_start, .end = name##_start + sizeof name##_start}
