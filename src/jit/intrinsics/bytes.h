/* Graphs that move the bytes of arrays a word at a time. Words are little-endian, and need no alignment. */
#pragma once

#include "classfile/descriptor.h"
#include "jit/frontend/builder.h"

#define WORD_BYTES 8
#define MOST_SHORT_BYTES (2 * WORD_BYTES)
#define MOST_INLINE_BYTES 32

/* A place in an array that is not null. */
typedef struct {
    Node *array;
    Node *offset;  /* A long: the bytes from the start of the object. */
    char elements; /* The letter of the array's elements. */
} BytePlace;

static inline Node *constant_long(Builder *b, int64_t value) { return constant(b->g, TYPE_LONG, value); }
static inline Node *widen(Builder *b, Node *value) { return ADD(b, IR_CONVERT, TYPE_LONG, value); }

static inline Node *least(Builder *b, Node *x, Node *y) { return add_select(b, (Test){TEST_LT, false, x, y}, x, y); }

/* To a char of a byte[] that holds UTF-16. */
static inline Access utf16_access(void) {
    return (Access){.offset = array_base(0), .shift = 1, .alias = alias_of_elements('B'), .letter = 'C'};
}

/* Of so many bytes: where the last word starts, and by how much to shift it for the bytes that it does not use. */
Node *last_word_index(Builder *b, Node *bytes);
Node *bits_past(Builder *b, Node *bytes);

/* Whether copy_bytes can take so many elements. */
static inline bool is_few(const Node *count, char elements) {
    return is_constant(count) && (uint64_t)count->bits <= (uint64_t)MOST_INLINE_BYTES >> type_shift(elements);
}

BytePlace place_of_element(Builder *b, Node *array, Node *index, char elements);
BytePlace place_plus(Builder *b, BytePlace place, int64_t bytes);
Node *load_bytes(Builder *b, BytePlace place, char letter);
/* As memmove, for at most MOST_INLINE_BYTES. It splits no element. */
void copy_bytes(Builder *b, BytePlace to, BytePlace from, int bytes);
/* From 1 to MOST_SHORT_BYTES, with no branch, to the start of a byte[] that is all zeros. */
void fill_with_short_bytes(Builder *b, Node *array, Node *from, Node *from_index, Node *count);
/* All of the byte[] `from`, whose length is given, into `to`, which has the room. */
void copy_whole_bytes(Builder *b, Node *to, Node *to_index, Node *from, Node *length);
/* An array that is to be filled from `from` before the next safepoint, and so needs no barriers. */
Node *new_array_for_copy(Builder *b, Node *from, Node *type, char elements, Node *length);
/* The first `count` elements of such an array. Both arrays have the range, and the elements fit. */
void fill_new_array(Builder *b, Node *array, Node *from, Node *from_index, Node *count, char elements);
