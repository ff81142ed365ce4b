/* The leaf functions of crypto.c's rows. leaf_functions.h says what holds for all leaves. */
#pragma once

#include "jit/intrinsics/leaf_functions.h"

/* leaf_checksums.c */
LeafResult leaf_crc32_of_byte(int32_t crc, int32_t byte);
LeafResult leaf_crc32(int32_t crc, Ref bytes, int32_t from, int32_t count);
LeafResult leaf_crc32_at(int32_t crc, const uint8_t *address, int32_t from, int32_t count);
LeafResult leaf_crc32c(int32_t crc, Ref bytes, int32_t from, int32_t end);
LeafResult leaf_crc32c_at(int32_t crc, const uint8_t *address, int32_t from, int32_t end);
LeafResult leaf_adler32(int32_t adler, Ref bytes, int32_t from, int32_t count);
LeafResult leaf_adler32_at(int32_t adler, const uint8_t *address, int32_t from, int32_t count);

/* leaf_digests.c: each takes in the blocks that start from `from` to `last`, and returns where they end. */
bool libcrypto_load(void); /* They need it. It may be missing, and the JDK's own code then does the work. */
LeafResult leaf_md5(Ref state, Ref bytes, int32_t from, int32_t last);
LeafResult leaf_sha1(Ref state, Ref bytes, int32_t from, int32_t last);
LeafResult leaf_sha256(Ref state, Ref bytes, int32_t from, int32_t last);
LeafResult leaf_sha512(Ref state, Ref bytes, int32_t from, int32_t last);

/* leaf_keccak.c */
LeafResult leaf_keccak(Ref state);
LeafResult leaf_two_keccaks(Ref first, Ref second);

/* leaf_lattices.c. The JDK passes tables for other code than this, which go unused. */
LeafResult leaf_dsa_transform(Ref polynomial);
LeafResult leaf_dsa_untransform(Ref polynomial); /* The caller still has to divide by 256. */
LeafResult leaf_dsa_multiply(Ref product, Ref a, Ref b);
LeafResult leaf_dsa_scale(Ref polynomial, int32_t factor);
LeafResult leaf_kem_transform(Ref polynomial);
LeafResult leaf_kem_untransform(Ref polynomial);
LeafResult leaf_kem_multiply(Ref product, Ref a, Ref b);

/* leaf_ciphers.c */
LeafResult leaf_aes_encrypt(Ref keys, Ref in, int32_t in_index, Ref out, int32_t out_index);
LeafResult leaf_aes_decrypt(Ref keys, Ref in, int32_t in_index, Ref out, int32_t out_index);
LeafResult leaf_ecb_encrypt(Ref keys, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index);
LeafResult leaf_ecb_decrypt(Ref keys, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index);
LeafResult leaf_cbc_encrypt(Ref keys, Ref chain, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index);
LeafResult leaf_cbc_decrypt(Ref keys, Ref chain, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index);
/* `stream` is the last block of the key stream. Takes, and returns, how much of that has been used. */
LeafResult leaf_ctr(Ref keys, Ref counter, Ref stream, Ref mode, int32_t used_offset, Ref in, int32_t in_index,
                    int32_t count, Ref out, int32_t out_index);
LeafResult leaf_ghash(Ref bytes, int32_t from, int32_t blocks, Ref state, Ref subkey);
LeafResult leaf_chacha20(Ref state, Ref stream);
LeafResult leaf_poly1305(Ref bytes, int32_t from, int32_t count, Ref sum_limbs, Ref key_limbs);

/* leaf_base64.c */
LeafResult leaf_base64_encode(Ref in, int32_t from, int32_t end, Ref out, int32_t out_index, int32_t is_url);
LeafResult leaf_base64_decode(Ref in, int32_t from, int32_t end, Ref out, int32_t out_index, int32_t is_url,
                              int32_t is_mime);

/* leaf_big_integers.c */
bool gmp_load(void); /* The next four need it. */
LeafResult leaf_multiply(Ref x, int32_t x_words, Ref y, int32_t y_words, Ref z);
LeafResult leaf_square(Ref x, int32_t words, Ref z, int32_t z_words);
LeafResult leaf_montgomery_multiply(Ref a, Ref b, Ref n, int32_t words, int64_t inverse, Ref result);
LeafResult leaf_montgomery_square(Ref a, Ref n, int32_t words, int64_t inverse, Ref result);
LeafResult leaf_multiply_add(Ref sum, Ref x, int32_t words_after, int32_t words, int32_t factor);
LeafResult leaf_shift_left(Ref to, Ref from, int32_t to_index, int32_t bits, int32_t words);
LeafResult leaf_shift_right(Ref to, Ref from, int32_t to_index, int32_t bits, int32_t words);

/* NULL unless the array has at least so many elements. */
static inline void *elements_if(Ref array, int32_t count, size_t element_bytes) {
    if (!array || count < 0 || array_length(ref_decode(array)) < count) return NULL;
    return (char *)ref_decode(array) + array_base(__builtin_ctzll(element_bytes));
}
#define ELEMENTS_IF(array, count, type) ((type *)elements_if(array, count, sizeof(type)))
