/* Bulk work on arrays: copies, strings, digests and big integers. */
#include "arch/cpu.h"
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

#define MOST_LEAF_ARGUMENTS 8

static uint64_t alias_bit(char letter) { return (uint64_t)1 << alias_of_elements(letter); }

/* If the leaf declines, the method is called after all: by the interpreter after a trap, and from then on by the code.
 */
static Node *try_leaf(Builder *b, Call call, Leaf leaf, int count, Node *const *args) {
    bool may_trap = !has_trapped(b, TRAP_INTRINSIC);
    if (may_trap) checkpoint(b);
    Node *result = add_leaf(b, TYPE_LONG, leaf, count, args);
    Test was_done = {TEST_EQ, true, result, constant(b->g, TYPE_LONG, LEAF_DECLINES)};
    if (may_trap)
        guard(b, was_done, NULL, TRAP_INTRINSIC);
    else
        call_unless(b, call, was_done, 0.9f);
    if (leaf.writes || !may_trap) b->checkpoint = NULL;
    return ADD(b, IR_CONVERT, TYPE_INT, result);
}

static Leaf leaf_of(const Intrinsic *row) {
    Leaf leaf = {row->leaf, 0};
    for (const char *letter = row->writes; *letter; letter++) leaf.writes |= alias_bit(*letter);
    return leaf;
}

/* A method that returns an array returns the last one that it was given. */
INTRINSIC(by_leaf) {
    Node *args[MOST_LEAF_ARGUMENTS], *last_array = NULL;
    int count = 0;
    for (int i = 0; i < 2 && self->fields[i]; i++) {
        const Field *field = class_declared_field(call.method->holder, symbol_permanent(self->fields[i]),
                                                  *self->writes == 'J' ? SYMBOL("[J") : SYMBOL("[I"));
        if (!field) return false;
        args[count++] =
            load_field(b, field->access & ACC_STATIC ? constant_mirror(b->c, field->holder) : call.args[0], field);
    }
    for (int i = !method_is_static(call.method); i < call.count; i++) {
        args[count++] = call.args[i];
        if (call.args[i]->type == TYPE_REF) last_array = call.args[i];
    }
    Node *result = try_leaf(b, call, leaf_of(self), count, args);
    return yield(b, call, call.result_type == TYPE_REF ? last_array : call.result_type ? result : NULL);
}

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

INTRINSIC(array_copy) {
    char letter = element_letter(call.args[2]);
    Leaf leaf = {leaf_copy_any, letter ? alias_bit(letter) : ((uint64_t)1 << ARRAY_ALIASES) - 1};
    if (letter && letter != 'L' && letter == element_letter(call.args[0]))
        leaf.function = leaf_copy_primitives[call.args[2]->stamp.type->element_shift];
    try_leaf(b, call, leaf, call.count, call.args);
    return yield(b, call, NULL);
}

/* StringUTF16's callers have checked the index. */
static Access utf16_access(void) {
    return (Access){.offset = array_base(0), .shift = 1, .alias = alias_of_elements('B'), .letter = 'C'};
}

INTRINSIC(get_char) { return yield(b, call, add_load(b, check_null(b, call.args[0]), call.args[1], utf16_access())); }

INTRINSIC(put_char) {
    add_store(b, check_null(b, call.args[0]), call.args[1], call.args[2], utf16_access());
    return yield(b, call, NULL);
}

#define ARRAYS "java/util/Arrays"
#define LATIN1 "java/lang/StringLatin1"
#define UTF16 "java/lang/StringUTF16"
#define CODING "java/lang/StringCoding"
#define AES "com/sun/crypto/provider/AESCrypt"
#define BIG_INTEGER "java/math/BigInteger"
#define LEAF(holder, name, descriptor, function, ...) \
    { holder, name, descriptor, by_leaf, .leaf = function, .writes = __VA_ARGS__ }
#define LEAF_IN(which, holder, name, descriptor, function, written) \
    { holder, name, descriptor, by_leaf, .leaf = function, .writes = written, .releases = which }

const Intrinsic array_intrinsics[] = {
    ROW("java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", array_copy, 0),
    LEAF("jdk/internal/util/ArraysSupport", "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I",
         leaf_mismatch, ""),
    LEAF_IN(FROM_21, "jdk/internal/util/ArraysSupport", "vectorizedHashCode", "(Ljava/lang/Object;IIII)I",
            leaf_range_hash, ""),
    LEAF(ARRAYS, "hashCode", "([B)I", leaf_bytes_hash, ""),
    LEAF(ARRAYS, "hashCode", "([C)I", leaf_chars_hash, ""),
    LEAF(ARRAYS, "hashCode", "([S)I", leaf_shorts_hash, ""),
    LEAF(ARRAYS, "hashCode", "([I)I", leaf_ints_hash, ""),
    LEAF(LATIN1, "equals", "([B[B)Z", leaf_bytes_equal, ""),
    LEAF(LATIN1, "compareTo", "([B[B)I", leaf_latin1_compare, ""),
    LEAF(LATIN1, "hashCode", "([B)I", leaf_latin1_hash, ""),
    LEAF(LATIN1, "indexOfChar", "([BIII)I", leaf_latin1_index_of_char, ""),
    LEAF(LATIN1, "indexOf", "([BI[BII)I", leaf_latin1_index_of, ""),
    LEAF(LATIN1, "inflate", "([BI[CII)V", leaf_inflate, "C"),
    LEAF(LATIN1, "inflate", "([BI[BII)V", leaf_inflate, "B"),
    LEAF_IN(ONLY_17, UTF16, "compress", "([CI[BII)I", leaf_compress, "B"),
    LEAF_IN(FROM_21, UTF16, "compress", "([CI[BII)I", leaf_encode_latin1, "B"),
    LEAF_IN(ONLY_17, UTF16, "compress", "([BI[BII)I", leaf_compress, "B"),
    LEAF_IN(FROM_21, UTF16, "compress", "([BI[BII)I", leaf_encode_latin1, "B"),
    LEAF(UTF16, "hashCode", "([B)I", leaf_utf16_hash, ""),
    LEAF(UTF16, "compareValues", "([B[BII)I", leaf_utf16_compare, ""),
    LEAF_IN(FROM_25, UTF16, "indexOfChar", "([BIII)I", leaf_utf16_index_of_char, ""),
    LEAF_IN(UNTIL_21, UTF16, "indexOfCharUnsafe", "([BIII)I", leaf_utf16_index_of_char, ""),
    LEAF(UTF16, "indexOfUnsafe", "([BI[BII)I", leaf_utf16_index_of, ""),
    LEAF(UTF16, "indexOfLatin1Unsafe", "([BI[BII)I", leaf_utf16_index_of_latin1, ""),
    LEAF(UTF16, "getChars", "([BII[CI)V", leaf_utf16_get_chars, "C"),
    ROW(UTF16, "getChar", "([BI)C", get_char, 0),
    ROW(UTF16, "putChar", "([BII)V", put_char, 0),
    LEAF_IN(FROM_21, CODING, "countPositives", "([BII)I", leaf_count_positives, ""),
    LEAF_IN(ONLY_17, CODING, "hasNegatives", "([BII)Z", leaf_has_negatives, ""),
    LEAF(CODING, "implEncodeISOArray", "([BI[BII)I", leaf_encode_latin1, "B"),
    LEAF(CODING, "implEncodeAsciiArray", "([CI[BII)I", leaf_encode_ascii, "B"),
    LEAF("sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I", leaf_encode_latin1, "B"),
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
