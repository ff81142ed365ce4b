/* Bulk work on arrays and strings. */
#include "jit/build/intrinsics.h"
#include "jit/leaves.h"

enum { READS, WRITES };

static uint64_t alias_bit(char letter) { return (uint64_t)1 << alias_of_elements(letter); }
static Test was_done(Builder *b, Node *result) {
    return (Test){TEST_EQ, true, result, constant_int(b->g, LEAF_DECLINES)};
}

INTRINSIC(by_leaf) {
    if (has_trapped(b, TRAP_INTRINSIC)) return false;
    checkpoint(b);
    Leaf leaf = {self->leaf, self->variant == WRITES ? alias_bit('B') | alias_bit('C') : 0};
    Node *result = add_leaf(b, TYPE_INT, leaf, call.count, call.args);
    guard(b, was_done(b, result), NULL, TRAP_INTRINSIC);
    if (leaf.writes) b->checkpoint = NULL;
    return yield(b, call, call.result_type ? result : NULL);
}

static char element_letter(const Node *array) {
    const Class *component = array->stamp.type ? array->stamp.type->component : NULL;
    return !component ? 0 : component->primitive ? component->primitive : 'L';
}

INTRINSIC(array_copy) {
    char letter = element_letter(call.args[2]);
    Leaf leaf = {leaf_copy_any, letter ? alias_bit(letter) : ((uint64_t)1 << ARRAY_ALIASES) - 1};
    if (letter && letter != 'L' && letter == element_letter(call.args[0]))
        leaf.function = leaf_copy_primitives[call.args[2]->stamp.type->element_shift];
    if (has_trapped(b, TRAP_INTRINSIC)) {
        call_unless(b, call, was_done(b, add_leaf(b, TYPE_INT, leaf, call.count, call.args)), 0.9f);
    } else {
        checkpoint(b);
        guard(b, was_done(b, add_leaf(b, TYPE_INT, leaf, call.count, call.args)), NULL, TRAP_INTRINSIC);
    }
    b->checkpoint = NULL;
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

#define LATIN1 "java/lang/StringLatin1"
#define UTF16 "java/lang/StringUTF16"
#define CODING "java/lang/StringCoding"
#define LEAF(holder, name, descriptor, effect, function) \
    { holder, name, descriptor, by_leaf, effect, function }

const Intrinsic array_intrinsics[] = {
    ROW("java/lang/System", "arraycopy", "", array_copy, 0),
    LEAF("jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", READS, leaf_mismatch),
    LEAF(LATIN1, "equals", "", READS, leaf_bytes_equal),
    LEAF(LATIN1, "compareTo", "([B[B)", READS, leaf_latin1_compare),
    LEAF(LATIN1, "hashCode", "", READS, leaf_latin1_hash),
    LEAF(LATIN1, "indexOfChar", "", READS, leaf_latin1_index_of_char),
    LEAF(LATIN1, "indexOf", "([BI[BII)", READS, leaf_latin1_index_of),
    LEAF(LATIN1, "inflate", "([BI[CII)", WRITES, leaf_inflate),
    LEAF(LATIN1, "inflate", "([BI[BII)", WRITES, leaf_inflate),
    LEAF(UTF16, "compress", "([CI[BII)", WRITES, leaf_compress),
    LEAF(UTF16, "compress", "([BI[BII)", WRITES, leaf_compress),
    ROW(UTF16, "getChar", "", get_char, 0),
    ROW(UTF16, "putChar", "", put_char, 0),
    LEAF(CODING, "hasNegatives", "", READS, leaf_has_negatives),
    LEAF(CODING, "implEncodeISOArray", "", WRITES, leaf_encode_latin1),
    LEAF(CODING, "implEncodeAsciiArray", "", WRITES, leaf_encode_ascii),
    LEAF("sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "", WRITES, leaf_encode_latin1),
    {0},
};
