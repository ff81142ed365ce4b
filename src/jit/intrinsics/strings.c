/* Comparing, searching, hashing and recoding the bytes of strings. Optimized code settles short cases by itself. */
#include "jit/intrinsics/bytes.h"
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

/* StringUTF16's callers have checked the index. */
INTRINSIC(get_char) { return yield(b, call, add_load(b, check_null(b, call.args[0]), call.args[1], utf16_access())); }

INTRINSIC(put_char) {
    add_store(b, check_null(b, call.args[0]), call.args[1], call.args[2], utf16_access());
    return yield(b, call, NULL);
}

typedef struct {
    Node *array, *length;
} Text;

MAY_GC static Text take_text(Builder *b, Node *array) {
    array = guard_non_null(b, array);
    return (Text){array, length_of(b, array)};
}

static Node *word_at(Builder *b, Text text, Node *index) {
    return load_bytes(b, place_of_element(b, text.array, index, 'B'), 'J');
}

/* Within the last word of the first `end` bytes. For no bytes, that word is the one with the array's length. */
static Node *differences_before(Builder *b, Text x, Text y, Node *end) {
    Node *index = last_word_index(b, end);
    Node *bits = ADD(b, IR_XOR, TYPE_LONG, word_at(b, x, index), word_at(b, y, index));
    return ADD(b, IR_SHL, TYPE_LONG, bits, bits_past(b, end));
}

static void yield_leaf(Builder *b, Call call, const Intrinsic *row, Text x, Text y, Node *common) {
    guard_short(b, common, 0);
    yield(b, call, add_leaf(b, TYPE_INT, leaf_of(row), 2, (Node *[]){x.array, y.array}));
}

INTRINSIC(equals) {
    if (!may_inline_fast_path(b)) return by_leaf(b, call, self);
    Text x = take_text(b, call.args[0]), y = take_text(b, call.args[1]);
    Node *length = is_constant(y.length) ? y.length : x.length;
    b->scope->is_forked = true;
    Edge same_length = fork_path(b, (Test){TEST_EQ, true, x.length, y.length}, 0.4f);
    yield(b, call, constant_int(b->g, false));
    resume(b, same_length);

    Edge is_long = fork_path(b, (Test){TEST_LT, false, length, constant_int(b->g, MOST_SHORT_BYTES + 1)}, 0.85f);
    Node *first = differences_before(b, x, y, least(b, length, constant_int(b->g, WORD_BYTES)));
    Node *all = ADD(b, IR_OR, TYPE_LONG, first, differences_before(b, x, y, length));
    yield(b, call, add_boolean(b, (Test){TEST_EQ, false, all, constant_long(b, 0)}));
    resume(b, is_long);
    yield_leaf(b, call, self, x, y, length);
    return true;
}

static Node *char_at_bit(Builder *b, Node *word, Node *bit, int coder) {
    Node *shifted = ADD(b, IR_CONVERT, TYPE_INT, ADD(b, IR_USHR, TYPE_LONG, word, bit));
    return ADD(b, IR_AND, TYPE_INT, shifted, constant_int(b->g, coder ? UINT16_MAX : UINT8_MAX));
}

/* Most strings differ within their first words, or if their coders differ, in their first characters. The variant has
 * the first string's coder in its low bit, and the other's in the next. */
INTRINSIC(compare) {
    if (!may_inline_fast_path(b)) return by_leaf(b, call, self);
    int x_coder = self->variant & 1, y_coder = self->variant >> 1;
    Text x = take_text(b, call.args[0]), y = take_text(b, call.args[1]);
    Node *common = least(b, x.length, y.length), *zero = constant_int(b->g, 0), *bit = zero;
    Edges others = {0};
    divert_unless(b, &others, (Test){TEST_EQ, true, common, zero}, 0.99f);
    Node *x_word = word_at(b, x, zero), *y_word = word_at(b, y, zero); /* Their ends may be padding. */
    if (x_coder == y_coder) {
        bit = ADD(b, IR_TRAILING_ZEROS, TYPE_INT, ADD(b, IR_XOR, TYPE_LONG, x_word, y_word));
        bit = ADD(b, IR_AND, TYPE_INT, bit, constant_int(b->g, -(8 << x_coder)));
        Node *index = ADD(b, IR_USHR, TYPE_INT, bit, constant_int(b->g, 3));
        divert_unless(b, &others, (Test){TEST_LT, false, index, least(b, common, constant_int(b->g, WORD_BYTES))},
                      0.8f);
    }
    Node *order = ADD(b, IR_SUB, TYPE_INT, char_at_bit(b, x_word, bit, x_coder), char_at_bit(b, y_word, bit, y_coder));
    if (x_coder != y_coder) divert_unless(b, &others, (Test){TEST_EQ, true, order, zero}, 0.8f);
    yield(b, call, order);
    join(b, &others);
    yield_leaf(b, call, self, x, y, common);
    return true;
}

/* StringUTF16.toBytes, of chars. */
INTRINSIC(to_utf16) {
    if (!may_inline_fast_path(b)) return false;
    Node *count =
        guard(b, (Test){TEST_BELOW, false, call.args[2], constant_int(b->g, 1 << 29)}, call.args[2], TRAP_INTRINSIC);
    Node *length = ADD(b, IR_SHL, TYPE_INT, count, constant_int(b->g, 1));
    Node *bytes = new_array(b, constant_class(b->g, primitive_array_class('B')), 0, length);
    Node *end = ADD(b, IR_ADD, TYPE_INT, call.args[1], count);
    try_leaf(b, call, leaf_of(self), 5, (Node *[]){call.args[0], call.args[1], end, bytes, constant_int(b->g, 0)});
    return yield(b, call, bytes);
}

#define LATIN1 "java/lang/StringLatin1"
#define UTF16 "java/lang/StringUTF16"
#define CODING "java/lang/StringCoding"
#define OF_TWO_TEXTS(holder, name, result, build, function, coders) \
    { holder, name, "([B[B)" result, build, .variant = (coders), .leaf = function, .writes = "" }

const Intrinsic string_intrinsics[] = {
    OF_TWO_TEXTS("java/util/Arrays", "equals", "Z", equals, leaf_bytes_equal, 0),
    OF_TWO_TEXTS(LATIN1, "equals", "Z", equals, leaf_bytes_equal, 0),
    OF_TWO_TEXTS(LATIN1, "compareTo", "I", compare, leaf_latin1_compare, 0),
    OF_TWO_TEXTS(UTF16, "compareToLatin1", "I", compare, leaf_utf16_compare_to_latin1, 1),
    OF_TWO_TEXTS(LATIN1, "compareToUTF16", "I", compare, leaf_latin1_compare_to_utf16, 2),
    OF_TWO_TEXTS(UTF16, "compareTo", "I", compare, leaf_utf16_compare, 3),
    LEAF(LATIN1, "lastIndexOf", "([BII)I", leaf_latin1_last_index_of_char, ""),
    LEAF(UTF16, "compareValues", "([B[BII)I", leaf_utf16_compare_starts, ""),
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
    {UTF16, "toBytes", "([CII)[B", to_utf16, .leaf = leaf_utf16_get_chars, .writes = "B"},
    {0},
};
