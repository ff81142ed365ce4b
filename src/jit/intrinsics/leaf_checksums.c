/* CRC-32, CRC-32C and Adler-32. */
#include "jit/intrinsics/leaf_crypto.h"
#include "jit/intrinsics/leaf_wide.h"

#include <pthread.h>
#include <string.h>

/* Only x86-64 folds long input by carry-less products. AArch64 has an instruction for each of the two CRCs. */
#ifdef __x86_64__
#include <immintrin.h>
#define FOLDS true
#define WITH_CRC32
#define WITH_CRC32C __attribute__((target("sse4.2")))
#define CRC32C_OF_WORD _mm_crc32_u64
#define CRC32C_OF_BYTE _mm_crc32_u8
#else
#define FOLDS false
#define WITH_CRC32 __attribute__((target("+crc")))
#define WITH_CRC32C WITH_CRC32
#define CRC32C_OF_WORD __builtin_aarch64_crc32cx
#define CRC32C_OF_BYTE __builtin_aarch64_crc32cb
#endif

/* Reflected, like every CRC value here: the lowest bit is the highest power. */
#define CRC32_POLYNOMIAL 0xedb88320u
#define CRC32C_POLYNOMIAL 0x82f63b78u
/* Shorter input is not worth folding. CRC-32C has an instruction of its own for it. */
#define LEAST_FOLDED_CRC32 48
#define LEAST_FOLDED_CRC32C 512

static struct {
    uint32_t of_byte[8][UINT8_MAX + 1]; /* CRC-32 of a byte that so many zeros follow. */
    CrcFactors crc32, crc32c;
    bool is_ready;
} tables;

static uint32_t times_power_of_x(uint32_t polynomial, uint32_t value, int power) {
    while (power--) value = value >> 1 ^ (polynomial & -(value & 1));
    return value;
}

/* What moves each half of a block further on. A carry-less product of reflected values of 64 and 32 bits, read as 128,
 * has gained a factor of x^33. */
static Uint128 folding_factors(uint32_t polynomial, int blocks) {
    const uint32_t one = 1u << 31;
    int power = 8 * BLOCK_BYTES * blocks - 33;
    return (Uint128)times_power_of_x(polynomial, one, power) << 64 | times_power_of_x(polynomial, one, power + 64);
}

static CrcFactors factors_of(uint32_t polynomial) {
    CrcFactors factors = {.one_block = folding_factors(polynomial, 1)};
    for (int i = 0; i < CRC_STRIDES; i++) factors.strides[i] = folding_factors(polynomial, 4 << i);
    return factors;
}

static void fill_tables(void) {
    for (uint32_t byte = 0; byte <= UINT8_MAX; byte++)
        for (int zeros = 0; zeros < 8; zeros++)
            tables.of_byte[zeros][byte] =
                times_power_of_x(CRC32_POLYNOMIAL, zeros ? tables.of_byte[zeros - 1][byte] : byte, 8);
    tables.crc32 = factors_of(CRC32_POLYNOMIAL);
    tables.crc32c = factors_of(CRC32C_POLYNOMIAL);
    STORE_RELEASE(tables.is_ready, true);
}

static ALWAYS_INLINE void need_tables(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (UNLIKELY(!LOAD_ACQUIRE(tables.is_ready))) pthread_once(&once, fill_tables);
}

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint32_t crc32_of_byte(uint32_t crc, uint8_t byte) { return crc >> 8 ^ tables.of_byte[0][(uint8_t)crc ^ byte]; }

WITH_CRC32 static uint32_t crc32_of_word(uint32_t crc, uint64_t word) {
#ifdef __aarch64__
    return __builtin_aarch64_crc32x(crc, word);
#else
    uint32_t sum = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) sum ^= tables.of_byte[7 - i][(uint8_t)((word ^ crc) >> 8 * i)];
    return sum;
#endif
}

LeafResult leaf_crc32_of_byte(int32_t crc, int32_t byte) {
    need_tables();
    return (int32_t)~crc32_of_byte(~(uint32_t)crc, (uint8_t)byte);
}

WITH_CRC32 LeafResult leaf_crc32_at(int32_t start, const uint8_t *address, int32_t from, int32_t count) {
    if (UNLIKELY(!address || count < 0)) return LEAF_DECLINES;
    if (leaf_is_long(count)) return leaf_postpone(leaf_crc32_at, "IJII", start, (intptr_t)address, from, count);
    const uint8_t *p = address + from, *end = p + count;
    uint32_t crc = ~(uint32_t)start;
    need_tables();
    if (FOLDS && count >= LEAST_FOLDED_CRC32) {
        Uint128 block = wide_crypto_kernels()->crc_fold(&tables.crc32, crc, p, (size_t)count / BLOCK_BYTES);
        crc = crc32_of_word(crc32_of_word(0, (uint64_t)block), (uint64_t)(block >> 64));
        p = end - count % BLOCK_BYTES;
    }
    for (; end - p >= 8; p += 8) crc = crc32_of_word(crc, word_at(p));
    while (p < end) crc = crc32_of_byte(crc, *p++);
    return (int32_t)~crc;
}

LeafResult leaf_crc32(int32_t crc, Ref bytes, int32_t from, int32_t count) {
    const uint8_t *first = bytes_at(bytes, from, count);
    if (leaf_is_long(count) && first) return leaf_postpone(leaf_crc32, "ILII", crc, bytes, from, count);
    return leaf_crc32_at(crc, first, 0, count);
}

WITH_CRC32C LeafResult leaf_crc32c_at(int32_t start, const uint8_t *address, int32_t from, int32_t to) {
    if (UNLIKELY(!address || from < 0 || to < from)) return LEAF_DECLINES;
    if (leaf_is_long(to - from)) return leaf_postpone(leaf_crc32c_at, "IJII", start, (intptr_t)address, from, to);
    const uint8_t *p = address + from, *end = address + to;
    uint64_t crc = (uint32_t)start;
    if (FOLDS && to - from >= LEAST_FOLDED_CRC32C && cpu.pclmul) {
        need_tables();
        Uint128 block =
            wide_crypto_kernels()->crc_fold(&tables.crc32c, (uint32_t)crc, p, (size_t)(to - from) / BLOCK_BYTES);
        crc = CRC32C_OF_WORD(CRC32C_OF_WORD(0, (uint64_t)block), (uint64_t)(block >> 64));
        p = end - (to - from) % BLOCK_BYTES;
    }
    for (; end - p >= 8; p += 8) crc = CRC32C_OF_WORD(crc, word_at(p));
    while (p < end) crc = CRC32C_OF_BYTE((uint32_t)crc, *p++);
    return (int32_t)crc;
}

LeafResult leaf_crc32c(int32_t crc, Ref bytes, int32_t from, int32_t end) {
    const uint8_t *first = bytes_at(bytes, 0, end);
    if (leaf_is_long((int64_t)end - from) && first && from >= 0)
        return leaf_postpone(leaf_crc32c, "ILII", crc, bytes, from, end);
    return leaf_crc32c_at(crc, first, from, end);
}

LeafResult leaf_adler32_at(int32_t adler, const uint8_t *address, int32_t from, int32_t count) {
    if (UNLIKELY(!address || count < 0)) return LEAF_DECLINES;
    if (leaf_is_long(count)) return leaf_postpone(leaf_adler32_at, "IJII", adler, (intptr_t)address, from, count);
    const uint8_t *p = address + from, *end = p + count;
    uint32_t sum = (uint16_t)adler, sum_of_sums = (uint32_t)adler >> 16;
    p += short_kernels()->adler32(&sum, &sum_of_sums, p, (size_t)count);
    for (; p < end; p++) sum_of_sums += sum += *p;
    return (int32_t)(sum_of_sums % ADLER_MODULUS << 16 | sum % ADLER_MODULUS);
}

LeafResult leaf_adler32(int32_t adler, Ref bytes, int32_t from, int32_t count) {
    const uint8_t *first = bytes_at(bytes, from, count);
    if (leaf_is_long(count) && first) return leaf_postpone(leaf_adler32, "ILII", adler, bytes, from, count);
    return leaf_adler32_at(adler, first, 0, count);
}
