#include "heap/elements.h"

#include "arch/cpu.h"
#include "arch/sse2.h"

#define STREAMING_BYTES (24 * MB) /* So long a copy would only empty the caches, and goes past them. */
#define CACHE_LINE_BYTES 64

typedef volatile uint64_t Chunk32 __attribute__((vector_size(32), aligned(1)));

static bool may_go_forward(const void *to, const void *from, size_t bytes) {
    return (uintptr_t)to - (uintptr_t)from >= bytes;
}

/* A block is four chunks. */
#define LOAD_BLOCK(Chunk, name, address)          \
    const Chunk *name = (const Chunk *)(address); \
    __auto_type name##0 = name[0];                \
    __auto_type name##1 = name[1];                \
    __auto_type name##2 = name[2];                \
    __auto_type name##3 = name[3]
#define STORE_BLOCK(Chunk, name, address) \
    ((Chunk *)(address))[0] = name##0;    \
    ((Chunk *)(address))[1] = name##1;    \
    ((Chunk *)(address))[2] = name##2;    \
    ((Chunk *)(address))[3] = name##3

/* For more than a chunk. The ends are loaded first and stored last, so that the loop's stores can be aligned. */
#define LONG_COPY(name, Chunk)                                                                                   \
    static NOINLINE void name(char *to, const char *from, size_t bytes) {                                        \
        const size_t chunk = sizeof(Chunk), block = 4 * chunk;                                                   \
        if (bytes <= 2 * chunk) {                                                                                \
            COPY_ENDS(Chunk, to, from, bytes);                                                                   \
        } else if (bytes <= block) {                                                                             \
            __auto_type first = *(const Chunk *)from;                                                            \
            __auto_type last = *(const Chunk *)(from + bytes - chunk);                                           \
            COPY_ENDS(Chunk, to + chunk, from + chunk, MAX(bytes - 2 * chunk, chunk));                           \
            *(Chunk *)to = first;                                                                                \
            *(Chunk *)(to + bytes - chunk) = last;                                                               \
        } else {                                                                                                 \
            LOAD_BLOCK(Chunk, head, from);                                                                       \
            LOAD_BLOCK(Chunk, tail, from + bytes - block);                                                       \
            if (bytes > 2 * block && may_go_forward(to, from, bytes)) {                                          \
                for (size_t at = block - (uintptr_t)to % chunk; at < bytes - block; at += block) {               \
                    LOAD_BLOCK(Chunk, next, from + at);                                                          \
                    STORE_BLOCK(Chunk, next, to + at);                                                           \
                }                                                                                                \
            } else if (bytes > 2 * block) {                                                                      \
                for (size_t end = bytes - block + -(uintptr_t)(to + bytes) % chunk; end > block; end -= block) { \
                    LOAD_BLOCK(Chunk, next, from + end - block);                                                 \
                    STORE_BLOCK(Chunk, next, to + end - block);                                                  \
                }                                                                                                \
            }                                                                                                    \
            STORE_BLOCK(Chunk, head, to);                                                                        \
            STORE_BLOCK(Chunk, tail, to + bytes - block);                                                        \
        }                                                                                                        \
    }

LONG_COPY(copy_by_sse2, Chunk16)
FOR_AVX2 LONG_COPY(copy_by_avx2, Chunk32)

    /* The two ranges do not overlap. */
    static NOINLINE void copy_streaming(char *to, const char *from, size_t bytes) {
    size_t at = -(uintptr_t)to % CACHE_LINE_BYTES;
    for (; at + CACHE_LINE_BYTES <= bytes; at += CACHE_LINE_BYTES) {
        LOAD_BLOCK(Chunk16, line, from + at);
        __m128i *target = (__m128i *)(to + at);
        _mm_stream_si128(target, (__m128i)line0);
        _mm_stream_si128(target + 1, (__m128i)line1);
        _mm_stream_si128(target + 2, (__m128i)line2);
        _mm_stream_si128(target + 3, (__m128i)line3);
    }
    _mm_sfence();
    copy_by_sse2(to, from, CACHE_LINE_BYTES);
    copy_by_sse2(to + bytes - CACHE_LINE_BYTES, from + bytes - CACHE_LINE_BYTES, CACHE_LINE_BYTES);
}

void elements_copy_long(char *to, const char *from, size_t bytes) {
    if (UNLIKELY(bytes >= STREAMING_BYTES) && may_go_forward(to, from, bytes) && may_go_forward(from, to, bytes))
        copy_streaming(to, from, bytes);
    else if (LIKELY(cpu.avx2))
        copy_by_avx2(to, from, bytes);
    else
        copy_by_sse2(to, from, bytes);
}

#define SWAP_EACH(Chunk, swap)                                          \
    for (size_t left = bytes / sizeof(Chunk); left; left--, at += step) \
    *(Chunk *)((char *)to + at) = swap(*(const Chunk *)((const char *)from + at))

void elements_copy_swapping(void *to, const void *from, size_t bytes, size_t unit) {
    bool is_forward = may_go_forward(to, from, bytes);
    size_t at = is_forward ? 0 : bytes - unit, step = is_forward ? unit : -unit;
    switch (unit) {
    case sizeof(Chunk2): SWAP_EACH(Chunk2, __builtin_bswap16); break;
    case sizeof(Chunk4): SWAP_EACH(Chunk4, __builtin_bswap32); break;
    default: SWAP_EACH(Chunk8, __builtin_bswap64); break;
    }
}

#define LONG_FILL(name, Chunk)                                                \
    static void name(char *to, uint64_t word, size_t bytes) {                 \
        const size_t chunk = sizeof(Chunk), block = 4 * chunk;                \
        __auto_type filler = (__typeof__(+*(Chunk *)to)){0} + word;           \
        size_t at = chunk - (uintptr_t)to % chunk;                            \
        *(Chunk *)to = filler;                                                \
        for (; at + block <= bytes; at += block) {                            \
            Chunk *next = (Chunk *)(to + at);                                 \
            next[0] = filler;                                                 \
            next[1] = filler;                                                 \
            next[2] = filler;                                                 \
            next[3] = filler;                                                 \
        }                                                                     \
        for (; at + chunk < bytes; at += chunk) *(Chunk *)(to + at) = filler; \
        *(Chunk *)(to + bytes - chunk) = filler;                              \
    }

LONG_FILL(fill_by_sse2, Chunk16)
FOR_AVX2 LONG_FILL(fill_by_avx2, Chunk32)

    static void fill_short(char *to, uint64_t word, size_t bytes) {
    for (; bytes >= sizeof word; to += sizeof word, bytes -= sizeof word) *(Chunk8 *)to = word;
    if (bytes & 4) *(Chunk4 *)to = (uint32_t)word;
    if (bytes & 2) *(Chunk2 *)(to + (bytes & 4)) = (uint16_t)word;
    if (bytes & 1) to[bytes - 1] = (char)word;
}

void elements_fill(void *to, uint8_t value, size_t bytes) {
    uint64_t word = value * (UINT64_MAX / UINT8_MAX);
    if (bytes < sizeof(Chunk32))
        fill_short(to, word, bytes);
    else if (cpu.avx2)
        fill_by_avx2(to, word, bytes);
    else
        fill_by_sse2(to, word, bytes);
}
