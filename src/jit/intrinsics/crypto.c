/* Checksums, digests, ciphers and big integers. */
#include "arch/cpu.h"
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_crypto.h"
#include "model/well_known.h"

INTRINSIC(by_gmp) { return query_library(b->c, gmp_load) && by_leaf(b, call, self); }

/* BigInteger.implMultiplyToLen makes the product's array, unless it is given one. */
INTRINSIC(multiply) {
    if (has_trapped(b, TRAP_INTRINSIC) || !query_library(b->c, gmp_load)) return false;
    call_unless(b, call, (Test){TEST_EQ, false, call.args[4], constant_null(b->g)}, 0.99f);
    Node *words = ADD(b, IR_ADD, TYPE_INT, call.args[1], call.args[3]);
    guard(b, (Test){TEST_LT, true, words, constant_int(b->g, 0)}, NULL, TRAP_INTRINSIC);
    Node *product = new_array(b, constant_class(b->g, primitive_array_class('I')), 2, words);
    try_leaf(b, call, leaf_of(self), 5, (Node *[]){call.args[0], call.args[1], call.args[2], call.args[3], product});
    return yield(b, call, product);
}

#define CIPHERS "com/sun/crypto/provider/"
#define DIGESTS "sun/security/provider/"
#define BIG_INTEGER "java/math/BigInteger"

/* These fields are private to the JDK, so an update may lack one. The intrinsic is then not used. */
static const Field *field_of(const Class *type, const char *name, const char *descriptor) {
    for (; type; type = type->super) {
        const Field *field = class_declared_field(type, symbol_permanent(name), symbol_permanent(descriptor));
        if (field) return field;
    }
    return NULL;
}

static Class *loaded_class(Builder *b, Call call, const char *descriptor) {
    Class *type = stamp_of_descriptor(b->c, call.method->holder, descriptor).type;
    if (type) assume_version(b->c, type);
    return type;
}

static Test is_instance(Builder *b, Node *object, Class *type) {
    mention_class(b->c, type);
    return (Test){TEST_INSTANCE, false, object, constant_class(b->g, type)};
}

/* Digests. */

static const struct Digest {
    const char *type, *state;
    const void *leaf;
} digests[] = {
    {"L" DIGESTS "SHA2;", "[I", leaf_sha256},
    {"L" DIGESTS "SHA;", "[I", leaf_sha1},
    {"L" DIGESTS "MD5;", "[I", leaf_md5},
    {"L" DIGESTS "SHA5;", "[J", leaf_sha512},
};
enum { SHA2, SHA1, MD5, SHA5 };

static Node *compress(Builder *b, Call call, const struct Digest *digest, Node *state, Node *last) {
    return try_leaf(b, call, (Leaf){digest->leaf, alias_bit(digest->state[1])}, 4,
                    (Node *[]){state, call.args[1], call.args[2], last});
}

INTRINSIC(compress_block) {
    const struct Digest *digest = &digests[self->variant];
    const Field *state = field_of(call.method->holder, "state", digest->state);
    if (!state || !query_library(b->c, libcrypto_load)) return false;
    compress(b, call, digest, load_field(b, call.args[0], state), call.args[2]);
    return yield(b, call, NULL);
}

INTRINSIC(compress_blocks) {
    if (!query_library(b->c, libcrypto_load)) return false;
    b->scope->is_forked = true;
    for (const struct Digest *digest = digests; digest < digests + COUNT_OF(digests) && !b->is_dead; digest++) {
        Class *type = loaded_class(b, call, digest->type);
        const Field *state = field_of(type, "state", digest->state);
        if (!state) continue;
        Test test = is_instance(b, call.args[0], type);
        Edge other = fork_path(b, test, 0.5f);
        yield(b, call, compress(b, call, digest, load_field(b, refine(b, test, call.args[0]), state), call.args[3]));
        resume(b, other);
    }
    if (!b->is_dead) call_plainly(b, call);
    return true;
}

/* Ciphers. */

/* Calls the leaf with the given arguments first, and then with the method's own. */
static Node *call_cipher(Builder *b, Call call, Leaf leaf, int count, Node *const *first) {
    Node *args[10];
    for (int i = 0; i < count; i++) args[i] = first[i];
    for (int i = 1; i < call.count; i++) args[count++] = call.args[i];
    return try_leaf(b, call, leaf, count, args);
}

INTRINSIC(aes_block) {
    const Field *keys = field_of(call.method->holder, "K", "[I");
    if (!keys) return false;
    call_cipher(b, call, leaf_of(self), 1, (Node *[]){load_field(b, call.args[0], keys)});
    return yield(b, call, NULL);
}

/* A mode of operation wraps any block cipher. Goes on where that is AES, and returns its round keys; or NULL, having
 * added nothing. */
MAY_GC static Node *keys_of_mode(Builder *b, Call call) {
    Class *aes = loaded_class(b, call, "L" CIPHERS "AESCrypt;");
    const Field *inner = field_of(call.method->holder, "embeddedCipher", "L" CIPHERS "SymmetricCipher;");
    const Field *keys = field_of(aes, "K", "[I");
    if (!inner || !keys) return NULL;
    Node *cipher = load_field(b, call.args[0], inner);
    Test is_aes = is_instance(b, cipher, aes);
    call_unless(b, call, is_aes, 0.9f);
    return load_field(b, refine(b, is_aes, cipher), keys);
}

INTRINSIC(ecb) {
    Node *keys = keys_of_mode(b, call);
    return keys && yield(b, call, call_cipher(b, call, leaf_of(self), 1, &keys));
}

INTRINSIC(cbc) {
    const Field *chain = field_of(call.method->holder, "r", "[B");
    Node *keys = chain ? keys_of_mode(b, call) : NULL;
    return keys &&
           yield(b, call, call_cipher(b, call, leaf_of(self), 2, (Node *[]){keys, load_field(b, call.args[0], chain)}));
}

INTRINSIC(ctr) {
    const Class *type = call.method->holder;
    const Field *counter = field_of(type, "counter", "[B"), *stream = field_of(type, "encryptedCounter", "[B");
    const Field *used = field_of(type, "used", "I");
    Node *mode = call.args[0], *keys = counter && stream && used ? keys_of_mode(b, call) : NULL;
    if (!keys) return false;
    Node *state[] = {keys, load_field(b, mode, counter), load_field(b, mode, stream), mode,
                     constant_int(b->g, (int32_t)used->offset)};
    Leaf leaf = leaf_of(self);
    leaf.writes |= (uint64_t)1 << alias_of_field(used);
    return yield(b, call, call_cipher(b, call, leaf, COUNT_OF(state), state));
}

#define DIGEST(holder, which) \
    { DIGESTS holder, "implCompress0", "([BI)V", compress_block, .variant = (which) }
#define AES(holder, name, descriptor, build, function) \
    { CIPHERS holder, name, descriptor, build, .leaf = (function), .writes = "B", .feature = &cpu.aes }
#define PRODUCT(in, name, descriptor, build, function) \
    { BIG_INTEGER, name, descriptor, build, .leaf = (function), .writes = "I", .releases = (in) }

#define ON_25(feature, holder, name, descriptor, function, written) \
    LEAF(holder, name, descriptor, function, written, &cpu.feature, .releases = FROM_25)

const Intrinsic crypto_intrinsics[] = {
    LEAF("java/util/zip/CRC32", "update", "(II)I", leaf_crc32_of_byte, ""),
    LEAF("java/util/zip/CRC32", "updateBytes0", "(I[BII)I", leaf_crc32, "", &cpu.crc32),
    LEAF("java/util/zip/CRC32", "updateByteBuffer0", "(IJII)I", leaf_crc32_at, "", &cpu.crc32),
    LEAF("java/util/zip/CRC32C", "updateBytes", "(I[BII)I", leaf_crc32c, "", &cpu.crc32c),
    LEAF("java/util/zip/CRC32C", "updateDirectByteBuffer", "(IJII)I", leaf_crc32c_at, "", &cpu.crc32c),
    DIGEST("MD5", MD5),
    DIGEST("SHA", SHA1),
    DIGEST("SHA2", SHA2),
    DIGEST("SHA5", SHA5),
    ROW(DIGESTS "DigestBase", "implCompressMultiBlock0", "([BII)I", compress_blocks, 0),
    PRODUCT(UNTIL_21, "implMultiplyToLen", "([II[II[I)[I", multiply, leaf_multiply),
    PRODUCT(FROM_25, "implMultiplyToLen", "([II[II[I)[I", by_gmp, leaf_multiply),
    PRODUCT(0, "implSquareToLen", "([II[II)[I", by_gmp, leaf_square),
    PRODUCT(0, "implMontgomeryMultiply", "([I[I[IIJ[I)[I", by_gmp, leaf_montgomery_multiply),
    PRODUCT(0, "implMontgomerySquare", "([I[IIJ[I)[I", by_gmp, leaf_montgomery_square),
    LEAF(BIG_INTEGER, "implMulAdd", "([I[IIII)I", leaf_multiply_add, "I"),
    LEAF("java/util/zip/Adler32", "updateBytes", "(I[BII)I", leaf_adler32, "", &cpu.vectors),
    LEAF("java/util/zip/Adler32", "updateByteBuffer", "(IJII)I", leaf_adler32_at, "", &cpu.vectors),
    LEAF("java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V", leaf_base64_encode, "B", &cpu.byte_shuffles),
    LEAF("java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I", leaf_base64_decode, "B", &cpu.byte_shuffles),
    AES("AESCrypt", "implEncryptBlock", "([BI[BI)V", aes_block, leaf_aes_encrypt),
    AES("AESCrypt", "implDecryptBlock", "([BI[BI)V", aes_block, leaf_aes_decrypt),
    AES("ElectronicCodeBook", "implECBEncrypt", "([BII[BI)I", ecb, leaf_ecb_encrypt),
    AES("ElectronicCodeBook", "implECBDecrypt", "([BII[BI)I", ecb, leaf_ecb_decrypt),
    AES("CipherBlockChaining", "implEncrypt", "([BII[BI)I", cbc, leaf_cbc_encrypt),
    AES("CipherBlockChaining", "implDecrypt", "([BII[BI)I", cbc, leaf_cbc_decrypt),
    AES("CounterMode", "implCrypt", "([BII[BI)I", ctr, leaf_ctr),
    LEAF(CIPHERS "GHASH", "processBlocks", "([BII[J[J)V", leaf_ghash, "J", &cpu.pclmul),
    LEAF(CIPHERS "ChaCha20Cipher", "implChaCha20Block", "([I[B)I", leaf_chacha20, "B", &cpu.byte_shuffles,
         .releases = FROM_21),
    LEAF_IN(FROM_21, CIPHERS "Poly1305", "processMultipleBlocks", "([BII[J[J)V", leaf_poly1305, "J"),
    LEAF(BIG_INTEGER, "shiftLeftImplWorker", "([I[IIII)V", leaf_shift_left, "I", &cpu.vectors),
    LEAF(BIG_INTEGER, "shiftRightImplWorker", "([I[IIII)V", leaf_shift_right, "I", &cpu.vectors),
#ifdef __x86_64__ /* The leaves of these rows are written in its instructions. */
    ON_25(avx512, DIGESTS "SHA3", "keccak", "([J)V", leaf_keccak, "J"),
    ON_25(avx512, DIGESTS "SHA3Parallel", "doubleKeccak", "([J[J)I", leaf_two_keccaks, "J"),
    ON_25(avx2, DIGESTS "ML_DSA", "implDilithiumAlmostNtt", "([I[I)I", leaf_dsa_transform, "I"),
    ON_25(avx2, DIGESTS "ML_DSA", "implDilithiumAlmostInverseNtt", "([I[I)I", leaf_dsa_untransform, "I"),
    ON_25(avx2, DIGESTS "ML_DSA", "implDilithiumNttMult", "([I[I[I)I", leaf_dsa_multiply, "I"),
    ON_25(avx2, DIGESTS "ML_DSA", "implDilithiumMontMulByConstant", "([II)I", leaf_dsa_scale, "I"),
    ON_25(avx2, CIPHERS "ML_KEM", "implKyberNtt", "([S[S)I", leaf_kem_transform, "S"),
    ON_25(avx2, CIPHERS "ML_KEM", "implKyberInverseNtt", "([S[S)I", leaf_kem_untransform, "S"),
    ON_25(avx2, CIPHERS "ML_KEM", "implKyberNttMult", "([S[S[S[S)I", leaf_kem_multiply, "S"),
#endif
    {0},
};
