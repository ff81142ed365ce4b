/* Writing the numbers that read_number reads. */
#pragma once

#include "base/vector.h"

typedef VECTOR(uint8_t) Numbers;

static inline void put_number(Arena *arena, Numbers *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7) VECTOR_PUSH_IN(arena, out, (uint8_t)(number | 0x80));
    VECTOR_PUSH_IN(arena, out, (uint8_t)number);
}
