/* Copying and filling memory that other threads may read or write meanwhile.
 *
 * The C library may move bytes one by one, so that a racing thread sees half of an int. These never split a unit of 2,
 * 4 or 8 bytes that is aligned, if the length is a whole number of such units: each load and store takes whole units,
 * and the processor splits one only at the end of a cache line. */
#pragma once

#include "base/base.h"

#define SHORT_COPY_BYTES 32
/* A thread lets safepoints in while it copies, fills or reads more than this, which takes up to half a millisecond. */
#define LONG_WORK_BYTES (4 * MB)

/* Volatile, so that the C compiler neither splits them nor turns a loop over them into a call of memmove. */
typedef volatile uint16_t Chunk2 __attribute__((aligned(1)));
typedef volatile uint32_t Chunk4 __attribute__((aligned(1)));
typedef volatile uint64_t Chunk8 __attribute__((aligned(1)));
typedef volatile uint64_t Chunk16 __attribute__((vector_size(16), aligned(1)));

/* Copies from one to two chunks' worth, as a first and a last chunk that may overlap. */
#define COPY_ENDS(Chunk, to, from, bytes)                                           \
    do {                                                                            \
        __auto_type first_ = *(const Chunk *)(from);                                \
        __auto_type last_ = *((const Chunk *)((const char *)(from) + (bytes)) - 1); \
        *(Chunk *)(to) = first_;                                                    \
        *((Chunk *)((char *)(to) + (bytes)) - 1) = last_;                           \
    } while (0)

void elements_copy_long(char *to, const char *from, size_t bytes); /* More than SHORT_COPY_BYTES. */

/* As memmove. */
static ALWAYS_INLINE void elements_copy(void *to, const void *from, size_t bytes) {
    if (bytes > SHORT_COPY_BYTES)
        elements_copy_long(to, from, bytes);
    else if (bytes >= sizeof(Chunk16))
        COPY_ENDS(Chunk16, to, from, bytes);
    else if (bytes >= sizeof(Chunk8))
        COPY_ENDS(Chunk8, to, from, bytes);
    else if (bytes >= sizeof(Chunk4))
        COPY_ENDS(Chunk4, to, from, bytes);
    else if (bytes >= sizeof(Chunk2))
        COPY_ENDS(Chunk2, to, from, bytes);
    else if (bytes)
        *(char *)to = *(const char *)from;
}

/* The same, but it reverses the bytes of each unit, which has 2, 4 or 8. */
void elements_copy_swapping(void *to, const void *from, size_t bytes, size_t unit);

/* As memset. */
void elements_fill(void *to, uint8_t value, size_t bytes);
