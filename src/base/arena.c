#include "base/arena.h"

#include "base/metaspace.h"
#include "base/os.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Scratch chunks are mapped, so that freeing one returns its pages. Up to the largest size they are powers of two, and
 * go through a cache. They are cleared as they are handed out, so a page that is never used is never touched. */
#define SMALLEST_SCRATCH_CHUNK (8 * KB)
#define SCRATCH_SIZES 8
#define LARGEST_SCRATCH_CHUNK (SMALLEST_SCRATCH_CHUNK << (SCRATCH_SIZES - 1))
#define CACHE_LIMIT (4 * MB)
#define LARGEST_METASPACE_CHUNK (64 * KB)

/* With AddressSanitizer each scratch allocation is a heap block of its own, so that overruns show. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SEPARATE_ALLOCATIONS true
#endif
#endif
#ifndef SEPARATE_ALLOCATIONS
#define SEPARATE_ALLOCATIONS false
#endif

struct ArenaChunk {
    ArenaChunk *next;
    size_t bytes;
};

static ArenaCacheLock cache_lock; /* Guards these two. */
static ArenaChunk *cache[SCRATCH_SIZES];
static size_t cached_bytes;

static ArenaChunk **cache_list(size_t bytes) { return &cache[__builtin_ctzll(bytes / SMALLEST_SCRATCH_CHUNK)]; }

static size_t scratch_chunk_bytes(size_t bytes) {
    if (bytes > LARGEST_SCRATCH_CHUNK) return align_up(bytes, OS_PAGE_BYTES);
    size_t chunk = MAX(SMALLEST_SCRATCH_CHUNK, OS_PAGE_BYTES);
    while (chunk < bytes) chunk *= 2;
    return chunk;
}

static ArenaChunk *scratch_take(size_t bytes) {
    if (SEPARATE_ALLOCATIONS) return os_allocate(bytes);
    if (bytes <= LARGEST_SCRATCH_CHUNK) {
        LOCK_SCOPE(&cache_lock);
        ArenaChunk **list = cache_list(bytes), *chunk = *list;
        if (chunk) {
            *list = chunk->next;
            cached_bytes -= bytes;
            return chunk;
        }
    }
    return os_map_anyway(AREA_INTERNAL, bytes);
}

static bool cache_keep(ArenaChunk *chunk) {
    LOCK_SCOPE(&cache_lock);
    /* Large chunks leave room for the small ones, which every arena needs. */
    if (chunk->bytes > LARGEST_SCRATCH_CHUNK || cached_bytes + 2 * chunk->bytes > CACHE_LIMIT) return false;
    ArenaChunk **list = cache_list(chunk->bytes);
    chunk->next = *list;
    *list = chunk;
    cached_bytes += chunk->bytes;
    return true;
}

void arena_trim(void) {
    LOCK_SCOPE(&cache_lock);
    for (int i = 0; i < SCRATCH_SIZES; i++)
        for (ArenaChunk *chunk; (chunk = cache[i]);) {
            cache[i] = chunk->next;
            os_unmap(AREA_INTERNAL, chunk, chunk->bytes);
        }
    cached_bytes = 0;
}

/* Goes on in whichever of the old and the new chunk has more room left. */
static NOINLINE void *allocate_in_new_chunk(Arena *arena, size_t bytes, size_t alignment) {
    size_t needed = align_up(sizeof(ArenaChunk), alignment) + bytes, size;
    if (arena->in_metaspace)
        size = metaspace_chunk_bytes(MAX(needed, MIN(arena->bytes / 4, LARGEST_METASPACE_CHUNK)));
    else if (SEPARATE_ALLOCATIONS)
        size = needed + (alignment > sizeof(ArenaChunk) ? alignment : 0);
    else
        size = scratch_chunk_bytes(MAX(needed, MIN(arena->bytes / 2, LARGEST_SCRATCH_CHUNK)));
    ArenaChunk *chunk = arena->in_metaspace ? metaspace_take(size) : scratch_take(size);
    *chunk = (ArenaChunk){arena->chunks, size};
    arena->chunks = chunk;
    arena->bytes += size;
    char *start = (char *)align_up((uintptr_t)(chunk + 1), alignment), *end = (char *)chunk + size;
    if (end - (start + bytes) > arena->end - arena->top) {
        arena->top = start + bytes;
        arena->end = end;
    }
    return start;
}

static ALWAYS_INLINE void *bump(Arena *arena, size_t bytes, size_t alignment) {
    uintptr_t start = align_up((uintptr_t)arena->top, alignment);
    if (UNLIKELY(start + bytes >= (uintptr_t)arena->end)) return allocate_in_new_chunk(arena, bytes, alignment);
    arena->top = (char *)(start + bytes);
    return (void *)start;
}

/* The memory is zero only in the method area. */
static ALWAYS_INLINE void *allocate(Arena *arena, size_t bytes, size_t alignment) {
    if (!arena->in_metaspace) return bump(arena, bytes, alignment);
    LOCK_SCOPE(&arena->lock);
    return bump(arena, bytes, alignment);
}

void *arena_allocate_aligned(Arena *arena, size_t bytes, size_t alignment) {
    DEBUG_ASSERT(alignment <= LEAST_PAGE_BYTES);
    void *memory = allocate(arena, bytes, alignment);
    bool is_zero = arena->in_metaspace || bytes > LARGEST_SCRATCH_CHUNK;
    return is_zero ? memory : memset(memory, 0, bytes);
}

void *arena_allocate(Arena *arena, size_t bytes) { return arena_allocate_aligned(arena, bytes, 8); }

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *memory = allocate(arena, bytes, 8);
    return bytes ? memcpy(memory, data, bytes) : memory;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = allocate(arena, bytes, 1);
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena) {
    for (ArenaChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        if (arena->in_metaspace)
            metaspace_give_back(chunk, chunk->bytes);
        else if (SEPARATE_ALLOCATIONS)
            os_free(chunk);
        else if (!cache_keep(chunk))
            os_unmap(AREA_INTERNAL, chunk, chunk->bytes);
    }
    arena->top = arena->end = NULL;
    arena->chunks = NULL;
    arena->bytes = 0;
}
