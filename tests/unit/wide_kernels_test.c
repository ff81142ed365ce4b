/* The kernels of each width that this processor has, against libcrypto and zlib. Each message ends at a page that
 * cannot be read. */
#include "../support/unit.h"
#include "jit/intrinsics/leaf_crypto.h"
#include "jit/intrinsics/leaf_wide.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <sys/mman.h>
#include <zlib.h>

#define LONGEST 1300 /* More than two groups of the widest vectors. */
#define ROOM 65536

static uint8_t *guard, expected[2 * LONGEST], found[2 * LONGEST];
static const uint8_t key[32] = "a key that protects nothing";

static uint8_t *message(size_t bytes) {
    static uint64_t seed = 1;
    for (uint8_t *p = guard - bytes; p < guard; p++) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        *p = (uint8_t)(seed >> 56);
    }
    memset(expected, 0xee, sizeof expected);
    memset(found, 0xee, sizeof found);
    return guard - bytes;
}

/* Turns the processor's wider features off one after another. */
static void at_each_width(void (*check)(size_t bytes)) {
    if (!guard) {
        guard = (uint8_t *)mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
        assert_int_equal(mprotect(guard, ROOM, PROT_NONE), 0);
    }
    cpu_detect(false, true);
    if (!cpu.aes || !cpu.pclmul) skip();
    for (int narrowed = 0; narrowed < 3; narrowed++) {
        cpu.avx512 &= narrowed < 1;
        cpu.avx2 &= narrowed < 2;
        for (size_t bytes = 0; bytes <= LONGEST; bytes++) check(bytes);
        if (!cpu.avx2) break;
    }
}

static void expect(const EVP_CIPHER *cipher, const uint8_t *start, bool encrypts, const uint8_t *in, size_t bytes) {
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written;
    assert_true(EVP_CipherInit(context, cipher, key, start, encrypts) && EVP_CIPHER_CTX_set_padding(context, 0));
    assert_true(EVP_CipherUpdate(context, expected, &written, in, (int)bytes));
    EVP_CIPHER_CTX_free(context);
}

static uint8_t byte_product(uint8_t x, uint8_t y) {
    uint8_t product = 0;
    for (; y; y >>= 1) {
        if (y & 1) product ^= x;
        x = (uint8_t)(x << 1 ^ (x & 0x80 ? 0x1b : 0));
    }
    return product;
}

static uint8_t substitute(uint8_t byte) {
    uint8_t inverse = 0;
    while (byte && byte_product(byte, inverse) != 1) inverse++;
    uint32_t spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
    return (uint8_t)(spread ^ spread >> 8 ^ 0x63);
}

/* FIPS 197's expansion of a 128-bit key, in the JDK's layout. */
static void expand_key(int32_t *words, bool decrypts) {
    uint8_t plain[44][4], constant = 1;
    memcpy(plain, key, BLOCK_BYTES);
    for (int i = 4; i < 44; i++) {
        for (int k = 0; k < 4; k++)
            plain[i][k] = plain[i - 4][k] ^ (i % 4 ? plain[i - 1][k] : substitute(plain[i - 1][(k + 1) % 4]));
        if (i % 4) continue;
        plain[i][0] ^= constant;
        constant = byte_product(constant, 2);
    }
    for (int i = 0; i < 44; i++) {
        static const uint8_t mixing[2][4] = {{1}, {14, 11, 13, 9}};
        int round = i / 4, source = !decrypts || !round ? round : 11 - round;
        uint32_t word = 0;
        for (int k = 0; k < 4; k++)
            for (int j = 0; j < 4; j++)
                word ^= (uint32_t)byte_product(plain[4 * source + i % 4][(k + j) % 4], mixing[decrypts && round > 1][j])
                        << (24 - 8 * k);
        words[i] = (int32_t)word;
    }
}

static RoundKeys round_keys(bool decrypts) {
    static int32_t words[2][44];
    if (!words[decrypts][0]) expand_key(words[decrypts], decrypts);
    return (RoundKeys){words[decrypts], 11};
}

static Uint128 big_endian(const uint8_t *block) {
    Uint128 number = 0;
    for (int i = 0; i < BLOCK_BYTES; i++) number = number << 8 | block[i];
    return number;
}

static void check_aes(size_t bytes) {
    const WideKernels *kernels = wide_crypto_kernels();
    const uint8_t *start = message(bytes + BLOCK_BYTES), *in = start + BLOCK_BYTES;
    expect(EVP_aes_128_ctr(), start, true, in, bytes);
    kernels->ctr(round_keys(false), big_endian(start), in, found, bytes);
    assert_memory_equal(found, expected, sizeof found);
    if (bytes % BLOCK_BYTES) return;
    expect(EVP_aes_128_ecb(), NULL, true, in, bytes);
    kernels->ecb_encrypt(round_keys(false), in, found, bytes);
    assert_memory_equal(found, expected, sizeof found);
    expect(EVP_aes_128_ecb(), NULL, false, in, bytes);
    kernels->ecb_decrypt(round_keys(true), in, found, bytes);
    assert_memory_equal(found, expected, sizeof found);
    expect(EVP_aes_128_cbc(), start, false, in, bytes);
    kernels->cbc_decrypt(round_keys(true), in, found, bytes);
    assert_memory_equal(found, expected, sizeof found);
}

TEST(aes_modes_agree_with_libcrypto) { at_each_width(check_aes); }

/* NIST SP 800-38D, 6.3, a bit at a time. */
static Uint128 field_product(Uint128 x, Uint128 y) {
    Uint128 product = 0;
    for (int bit = 127; bit >= 0; bit--) {
        if (x >> bit & 1) product ^= y;
        y = y >> 1 ^ (y & 1 ? (Uint128)0xe1 << 120 : 0);
    }
    return product;
}

static void check_ghash(size_t bytes) {
    if (bytes % BLOCK_BYTES) return;
    const uint8_t *head = message(bytes + 2 * BLOCK_BYTES), *in = head + 2 * BLOCK_BYTES;
    Uint128 start = big_endian(head), subkey = big_endian(head + BLOCK_BYTES), hash = start;
    for (size_t i = 0; i < bytes; i += BLOCK_BYTES) hash = field_product(hash ^ big_endian(in + i), subkey);
    assert_true(wide_crypto_kernels()->ghash(start, subkey, in, bytes / BLOCK_BYTES) == hash);
}

TEST(ghash_agrees_with_its_definition) { at_each_width(check_ghash); }

static void check_crcs(size_t bytes) {
    const uint8_t *in = message(bytes);
    uint32_t castagnoli = 77;
    for (size_t i = 0; i < 8 * bytes; i++)
        castagnoli = castagnoli >> 1 ^ ((castagnoli ^ in[i / 8] >> i % 8) & 1 ? 0x82f63b78u : 0);
    assert_int_equal((uint32_t)leaf_crc32_at(77, in, 0, (int32_t)bytes), crc32(77, in, (uInt)bytes));
    assert_int_equal((uint32_t)leaf_crc32c_at(77, in, 0, (int32_t)bytes), castagnoli);
}

TEST(crcs_agree_with_zlib_and_their_definition) { at_each_width(check_crcs); }

/* Long runs of the greatest byte come nearest to an overflow. */
static void check_adler32(size_t bytes) {
    if (bytes % 100 == 0) bytes *= ROOM / LONGEST;
    uint8_t *in = message(bytes);
    if (bytes > LONGEST) memset(in, 0xff, bytes);
    assert_int_equal((uint32_t)leaf_adler32_at(-0xf0010, in, 0, (int32_t)bytes), adler32(0xfff0fff0, in, (uInt)bytes));
}

TEST(adler32_agrees_with_zlib) { at_each_width(check_adler32); }

static void check_chacha20(size_t bytes) {
    if (bytes > 8) return;
    static const uint8_t zeros[CHACHA20_BYTES];
    const uint8_t *counter_and_nonce = message(BLOCK_BYTES);
    uint32_t state[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    memcpy(state + 4, key, sizeof key);
    memcpy(state + 12, counter_and_nonce, BLOCK_BYTES);
    expect(EVP_chacha20(), counter_and_nonce, true, zeros, sizeof zeros);
    wide_kernels()->chacha20(state, found);
    assert_memory_equal(found, expected, sizeof found);
}

TEST(chacha20_agrees_with_libcrypto) { at_each_width(check_chacha20); }

static void check_poly1305(size_t bytes) {
    if (bytes % BLOCK_BYTES) return;
    uint8_t *secret = message(bytes + 2 * BLOCK_BYTES), *in = secret + 2 * BLOCK_BYTES;
    if (bytes % 3 == 0) memset(secret, 0xff, bytes + 2 * BLOCK_BYTES);
    memset(secret + BLOCK_BYTES, 0, BLOCK_BYTES);
    assert_non_null(
        EVP_Q_mac(NULL, "POLY1305", NULL, NULL, NULL, secret, 2 * BLOCK_BYTES, in, bytes, expected, BLOCK_BYTES, NULL));
    Uint128 factor, tag = 0;
    memcpy(&factor, secret, sizeof factor);
    factor &= (Uint128)0x0ffffffc0ffffffc << 64 | 0x0ffffffc0fffffff;
    int64_t sum[POLY1305_LIMBS] = {-(1 << 26), 1}, limbs[POLY1305_LIMBS];
    for (int i = 0; i < POLY1305_LIMBS; i++) limbs[i] = (int64_t)(factor >> 26 * i) & ((1 << 26) - 1);
    wide_kernels()->poly1305(sum, limbs, in, bytes / BLOCK_BYTES);
    /* The sum is below twice the modulus, and subtracting that adds 5 to the low bits. */
    int64_t carry = 5;
    for (int i = 0; i < POLY1305_LIMBS; i++) {
        tag += (Uint128)sum[i] << 26 * i;
        carry = (carry + sum[i]) >> 26;
    }
    tag += (Uint128)(5 * carry);
    assert_memory_equal(&tag, expected, sizeof tag);
}

TEST(poly1305_agrees_with_libcrypto) { at_each_width(check_poly1305); }

/* Each length also plants another byte in the text. */
static void check_base64(size_t length) {
    bool is_url = length / 256 % 2;
    size_t groups = length / 4 + 1, place = length * 7 % (4 * groups);
    uint8_t plain[LONGEST], planted = (uint8_t)length, text[2 * LONGEST];
    const uint8_t *in = memcpy(plain, message(3 * groups), 3 * groups);
    EVP_EncodeBlock(text, in, (int)(3 * groups));
    for (size_t i = 0; i < 4 * groups; i++)
        expected[i] = is_url && text[i] == '+' ? '-' : is_url && text[i] == '/' ? '_' : text[i];
    wide_kernels()->base64_encode(guard - 3 * groups, found, groups, is_url);
    assert_memory_equal(found, expected, sizeof found);

    uint8_t *coded = memcpy(guard - 4 * groups, found, 4 * groups);
    assert_int_equal(wide_kernels()->base64_decode(coded, found, groups, is_url), groups);
    assert_memory_equal(found, plain, 3 * groups);
    assert_memory_equal(found + 3 * groups, expected + 3 * groups, groups);
    coded[place] = planted;
    bool is_digit = (planted < 128 && isalnum(planted)) || (planted && strchr(is_url ? "-_" : "+/", planted));
    assert_int_equal(wide_kernels()->base64_decode(coded, found, groups, is_url), is_digit ? groups : place / 4);
}

TEST(base64_agrees_with_libcrypto_and_stops_at_other_characters) { at_each_width(check_base64); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aes_modes_agree_with_libcrypto),
        cmocka_unit_test(ghash_agrees_with_its_definition),
        cmocka_unit_test(crcs_agree_with_zlib_and_their_definition),
        cmocka_unit_test(adler32_agrees_with_zlib),
        cmocka_unit_test(chacha20_agrees_with_libcrypto),
        cmocka_unit_test(poly1305_agrees_with_libcrypto),
        cmocka_unit_test(base64_agrees_with_libcrypto_and_stops_at_other_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
