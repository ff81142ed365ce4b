/* Leaf functions: C functions that compiled code calls without a safepoint, mostly as intrinsics for methods of the
 * JDK. They never collect, throw or block. In a case that the Java code must see, such as a null array or a bad
 * range, they return LEAF_DECLINES, having changed nothing.
 *
 * A safepoint has to wait for a leaf. So one whose input is long postpones its work: it notes its arguments, and the
 * code then has it called again aside (thread/aside.h). Only a leaf whose result is the method's may do so. */
#pragma once

#include "heap/elements.h"
#include "model/thread.h"

/* The method's int in its low half, or LEAF_DECLINES, which no int is. */
typedef int64_t LeafResult;
#define LEAF_DECLINES INT64_MIN
#define LEAF_POSTPONES (INT64_MIN + 1)

/* leaf_postponing.c. `work` is in bytes that are merely read or copied. */
static inline bool leaf_is_long(int64_t work) {
    return UNLIKELY(work > (int64_t)LONG_WORK_BYTES) && current_thread->state == THREAD_RUNNING;
}
#define CRYPTO_WORK(bytes) (4 * (int64_t)(bytes))
/* `kinds` has a letter for each argument: L for a Ref, I for another of 32 bits, and J for one of 64. */
LeafResult leaf_postpone(const void *leaf, const char *kinds, ...);
MAY_GC int32_t leaf_run_postponed(Thread *t);

/* leaf_array_copy.c. Those that return nothing check nothing: see jit/intrinsics/bytes.h. */
LeafResult leaf_copy_any(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
typedef struct {
    LeafResult (*copy)(Ref from, int32_t from_index, Ref to, int32_t to_index,
                       int32_t count); /* Of one primitive type. */
    void (*fill_new)(Ref array, Ref from, int32_t from_index, int32_t count);
} Copiers;
extern const Copiers leaf_copiers[4]; /* By log2 of an element's size. */
void leaf_copy_whole_bytes(Ref to, int32_t to_index, Ref from);
LeafResult leaf_fill_new_checking(Ref array, Ref from, int32_t from_index, int32_t count); /* Of references. */

/* leaf_raw_memory.c */
LeafResult leaf_copy_memory(Ref from, int64_t from_offset, Ref to, int64_t to_offset, int64_t bytes);
LeafResult leaf_copy_swap_memory(Ref from, int64_t from_offset, Ref to, int64_t to_offset, int64_t bytes, int64_t unit);
LeafResult leaf_set_memory(Ref base, int64_t offset, int64_t bytes, int32_t value);
LeafResult leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t length, int32_t shift);

/* leaf_concatenation.c. A part is an int, a long, a char, a boolean, or a String that may be null. */
#define WIDE_PART ((int64_t)1 << 48)
int64_t leaf_measure_part(Slot part, char letter); /* Its length, plus WIDE_PART unless it is Latin-1. */
int32_t leaf_put_part(Ref to, int32_t index, int32_t coder, Slot part, char letter); /* Returns the index after it. */
int32_t leaf_decimal_length(int64_t value);
void leaf_put_latin1_decimal(Ref to, int32_t end, int64_t value);
void leaf_put_utf16_decimal(Ref to, int32_t end, int64_t value);
void leaf_put_as_utf16(Ref to, int32_t index, Ref bytes, int32_t coder); /* All of a string's bytes. */

/* leaf_sort.c, which needs AVX-512. False if the range is bad or has defeated the choice of pivots. It then still has
 * the same elements, in some order. A sort can be repeated, so these postpone although their result is not the
 * method's. */
LeafResult leaf_sort_ints(Ref array, int32_t low, int32_t high);
LeafResult leaf_sort_longs(Ref array, int32_t low, int32_t high);
LeafResult leaf_sort_floats(Ref array, int32_t low, int32_t high);
LeafResult leaf_sort_doubles(Ref array, int32_t low, int32_t high);

/* leaf_runtime.c */
int32_t leaf_is_assignable(MetaRef to, MetaRef from);
MetaRef leaf_select_method(MetaRef method, Ref receiver); /* 0 if the receiver lacks the method's interface. */
int32_t leaf_identity_hash(Ref object);
double leaf_double_remainder(double a, double b);
float leaf_float_remainder(float a, float b);

/* leaf_strings.c: as the methods of StringLatin1, StringUTF16, StringCoding and the ISO-8859-1 encoder. */
LeafResult leaf_bytes_equal(Ref a, Ref b);
LeafResult leaf_latin1_compare(Ref a, Ref b);
LeafResult leaf_utf16_compare(Ref a, Ref b);
LeafResult leaf_latin1_compare_to_utf16(Ref a, Ref b);
LeafResult leaf_utf16_compare_to_latin1(Ref a, Ref b);
LeafResult leaf_utf16_compare_starts(Ref a, Ref b, int32_t a_count, int32_t b_count);
LeafResult leaf_latin1_last_index_of_char(Ref bytes, int32_t ch, int32_t from);
LeafResult leaf_latin1_index_of_char(Ref bytes, int32_t ch, int32_t from, int32_t end);
LeafResult leaf_latin1_index_of(Ref bytes, int32_t count, Ref pattern, int32_t pattern_count, int32_t from);
LeafResult leaf_utf16_index_of_char(Ref bytes, int32_t ch, int32_t from, int32_t end);
LeafResult leaf_utf16_index_of(Ref bytes, int32_t count, Ref pattern, int32_t pattern_count, int32_t from);
LeafResult leaf_utf16_index_of_latin1(Ref bytes, int32_t count, Ref pattern, int32_t pattern_count, int32_t from);
LeafResult leaf_utf16_get_chars(Ref from, int32_t start, int32_t end, Ref to, int32_t to_index);
LeafResult leaf_has_negatives(Ref bytes, int32_t from, int32_t count);
LeafResult leaf_count_positives(Ref bytes, int32_t from, int32_t count);
void inflate_bytes(const uint8_t *bytes, uint16_t *chars, int32_t count);
/* The UTF-16 side of these is a char[], or a byte[] with two bytes for each char. */
LeafResult leaf_inflate(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
LeafResult leaf_compress(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
LeafResult leaf_encode_latin1(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
LeafResult leaf_encode_ascii(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);

/* leaf_hash_codes.c */
LeafResult leaf_latin1_hash(Ref bytes);
LeafResult leaf_utf16_hash(Ref bytes);
LeafResult leaf_bytes_hash(Ref array);
LeafResult leaf_chars_hash(Ref array);
LeafResult leaf_shorts_hash(Ref array);
LeafResult leaf_ints_hash(Ref array);
LeafResult leaf_range_hash(Ref array, int32_t from, int32_t count, int32_t start, int32_t basic_type);

static inline bool range_fits(int32_t index, int32_t count, int32_t length) {
    return (index | count) >= 0 && count <= length - index;
}

/* NULL unless the range is in the byte[]. */
static inline uint8_t *bytes_at(Ref array, int32_t index, int32_t count) {
    return array && range_fits(index, count, array_length(ref_decode(array)))
               ? ARRAY_DATA(ref_decode(array), uint8_t) + index
               : NULL;
}
