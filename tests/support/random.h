/* Seeded random numbers, so that a property test fails the same way every time. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

typedef struct {
    unsigned short state[3];
} Random;

static inline Random random_seeded(unsigned short seed) { return (Random){{0x330e, seed, 1}}; }
static inline uint32_t random_below(Random *random, uint32_t limit) { return (uint32_t)nrand48(random->state) % limit; }

/* Changes a few bytes, with a taste for small and extreme values. */
static inline void random_damage(Random *random, uint8_t *bytes, size_t length) {
    for (uint32_t count = 1 + random_below(random, 3); count > 0; count--) {
        uint8_t *byte = &bytes[random_below(random, (uint32_t)length)];
        uint8_t choices[] = {0, 0xff, *byte + 1, *byte - 1, random_below(random, 16), random_below(random, 256)};
        *byte = choices[random_below(random, sizeof choices)];
    }
}
