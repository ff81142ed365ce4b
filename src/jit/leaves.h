/* C functions that stand in for methods of the JDK. They never collect, throw or block. A case that the Java code
 * must see, such as a null array or a bad range, makes them return LEAF_DECLINES, having changed nothing. */
#pragma once

#include "model/object.h"

#define LEAF_DECLINES INT32_MIN

/* leaves_arrays.c */
int32_t leaf_copy_any(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
/* For two arrays of one primitive type, by log2 of its size. */
extern int32_t (*const leaf_copy_primitives[4])(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
int32_t leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t length, int32_t shift);
int32_t leaf_is_assignable(MetaRef to, MetaRef from);

/* leaves_strings.c: as the methods of StringLatin1, StringUTF16, StringCoding and the ISO-8859-1 encoder. */
int32_t leaf_bytes_equal(Ref a, Ref b);
int32_t leaf_latin1_compare(Ref a, Ref b);
int32_t leaf_latin1_hash(Ref bytes);
int32_t leaf_latin1_index_of_char(Ref bytes, int32_t ch, int32_t from, int32_t end);
int32_t leaf_latin1_index_of(Ref bytes, int32_t count, Ref pattern, int32_t pattern_count, int32_t from);
int32_t leaf_has_negatives(Ref bytes, int32_t from, int32_t count);
/* The UTF-16 side of these is a char[], or a byte[] with two bytes for each char. */
int32_t leaf_inflate(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
int32_t leaf_compress(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
int32_t leaf_encode_latin1(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
int32_t leaf_encode_ascii(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);

static inline bool range_fits(int32_t index, int32_t count, int32_t length) {
    return (index | count) >= 0 && count <= length - index;
}
