/* Bulk work on arrays: copies and strings. */
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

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
    {0},
};
