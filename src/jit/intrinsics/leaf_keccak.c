/* The permutation of SHA-3 and SHAKE (FIPS 202), on two states at once. AVX-512 has a register for each lane of the
 * state. Without it, compiled Java code is as fast. */
#include "jit/intrinsics/leaf_crypto.h"

#define LANES 25
#define EACH(i, count) _Pragma("GCC unroll 25") for (int i = 0; i < (count); i++)
#define ROTATED(pair, bits) ((bits) ? (pair) << (bits) | (pair) >> (64 - (bits)) % 64 : (pair))

typedef uint64_t Pair __attribute__((vector_size(16)));

static const uint64_t round_constants[] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000, 0x000000000000808b,
    0x0000000080000001, 0x8000000080008081, 0x8000000000008009, 0x000000000000008a, 0x0000000000000088,
    0x0000000080008009, 0x000000008000000a, 0x000000008000808b, 0x800000000000008b, 0x8000000000008089,
    0x8000000000008003, 0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008};
static const int rotations[LANES] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                     25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};

__attribute__((target("avx512f,avx512vl"))) LeafResult leaf_two_keccaks(Ref first, Ref second) {
    uint64_t *one = ELEMENTS_IF(first, LANES, uint64_t), *other = ELEMENTS_IF(second, LANES, uint64_t);
    if (UNLIKELY(!one || !other)) return LEAF_DECLINES;
    Pair state[LANES], moved[LANES], parities[5];
    EACH(i, LANES) state[i] = (Pair){one[i], other[i]};
    for (size_t round = 0; round < COUNT_OF(round_constants); round++) {
        EACH(x, 5) parities[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
        EACH(i, LANES) {
            int x = i % 5, y = i / 5;
            Pair lane = state[i] ^ parities[(x + 4) % 5] ^ ROTATED(parities[(x + 1) % 5], 1);
            moved[y + 5 * ((2 * x + 3 * y) % 5)] = ROTATED(lane, rotations[i]);
        }
        EACH(i, LANES) state[i] = moved[i] ^ (~moved[i / 5 * 5 + (i + 1) % 5] & moved[i / 5 * 5 + (i + 2) % 5]);
        state[0] ^= round_constants[round];
    }
    EACH(i, LANES) {
        one[i] = state[i][0];
        other[i] = state[i][1];
    }
    return 1;
}

LeafResult leaf_keccak(Ref state) { return leaf_two_keccaks(state, state); }
