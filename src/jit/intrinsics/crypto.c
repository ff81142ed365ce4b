/* Checksums, digests, ciphers and big integers. */
#include "arch/cpu.h"
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

/* BigInteger.implMultiplyToLen makes the product's array, unless it is given one. */
INTRINSIC(multiply) {
    if (has_trapped(b, TRAP_INTRINSIC)) return false;
    call_unless(b, call, (Test){TEST_EQ, false, call.args[4], constant_null(b->g)}, 0.99f);
    Node *words = ADD(b, IR_ADD, TYPE_INT, call.args[1], call.args[3]);
    guard(b, (Test){TEST_LT, true, words, constant_int(b->g, 0)}, NULL, TRAP_INTRINSIC);
    Node *product = new_array(b, constant_class(b->g, primitive_array_class('I')), 2, words);
    try_leaf(b, call, leaf_of(self), 5, (Node *[]){call.args[0], call.args[1], call.args[2], call.args[3], product});
    return yield(b, call, product);
}

#define AES "com/sun/crypto/provider/AESCrypt"
#define BIG_INTEGER "java/math/BigInteger"

const Intrinsic crypto_intrinsics[] = {
    LEAF("java/util/zip/CRC32", "updateBytes0", "(I[BII)I", leaf_crc32, "", &cpu.pclmul),
    LEAF("java/util/zip/CRC32", "updateByteBuffer0", "(IJII)I", leaf_crc32_at, "", &cpu.pclmul),
    LEAF("java/util/zip/Adler32", "updateBytes", "(I[BII)I", leaf_adler32, "", &cpu.avx2),
    LEAF("java/util/zip/Adler32", "updateByteBuffer", "(IJII)I", leaf_adler32_at, "", &cpu.avx2),
    LEAF("java/util/zip/CRC32C", "updateBytes", "(I[BII)I", leaf_crc32c, "", &cpu.sse4_2),
    LEAF("sun/security/provider/SHA2", "implCompress0", "([BI)V", leaf_sha256, "I", &cpu.sha,
         {"state", "ROUND_CONSTS"}),
    LEAF("sun/security/provider/SHA5", "implCompress0", "([BI)V", leaf_sha512, "J", &cpu.bmi2,
         {"state", "ROUND_CONSTS"}),
    LEAF(AES, "implEncryptBlock", "([BI[BI)V", leaf_aes_encrypt, "B", &cpu.aes, {"K"}),
    LEAF(AES, "implDecryptBlock", "([BI[BI)V", leaf_aes_decrypt, "B", &cpu.aes, {"K"}),
    LEAF("com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V", leaf_ghash, "J", &cpu.pclmul),
    {BIG_INTEGER, "implMultiplyToLen", "([II[II[I)[I", multiply, .leaf = leaf_multiply, .writes = "I",
     .releases = UNTIL_21},
    LEAF_IN(FROM_25, BIG_INTEGER, "implMultiplyToLen", "([II[II[I)[I", leaf_multiply, "I"),
    LEAF(BIG_INTEGER, "implSquareToLen", "([II[II)[I", leaf_square, "I"),
    LEAF(BIG_INTEGER, "implMontgomeryMultiply", "([I[I[IIJ[I)[I", leaf_montgomery_multiply, "I"),
    LEAF(BIG_INTEGER, "implMontgomerySquare", "([I[IIJ[I)[I", leaf_montgomery_square, "I"),
    {0},
};
