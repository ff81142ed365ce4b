/* Graphs that move the bytes of arrays a word at a time. Words are little-endian, and need no alignment. */
#pragma once

#include "classfile/descriptor.h"
#include "jit/frontend/builder.h"

#define MOST_INLINE_BYTES 32

/* A place in an array that is not null. */
typedef struct {
    Node *array;
    Node *offset;  /* A long: the bytes from the start of the object. */
    char elements; /* The letter of the array's elements. */
} BytePlace;

static inline Node *constant_long(Builder *b, int64_t value) { return constant(b->g, TYPE_LONG, value); }
static inline Node *widen(Builder *b, Node *value) { return ADD(b, IR_CONVERT, TYPE_LONG, value); }

/* Whether copy_bytes can take so many elements. */
static inline bool is_few(const Node *count, char elements) {
    return is_constant(count) && (uint64_t)count->bits <= (uint64_t)MOST_INLINE_BYTES >> type_shift(elements);
}

BytePlace place_of_element(Builder *b, Node *array, Node *index, char elements);
BytePlace place_plus(Builder *b, BytePlace place, int64_t bytes);
Node *load_bytes(Builder *b, BytePlace place, char letter);
/* As memmove, for at most MOST_INLINE_BYTES. It splits no element. */
void copy_bytes(Builder *b, BytePlace to, BytePlace from, int bytes);
/* All of the byte[] `from`, whose length is given, into `to`, which has the room. */
void copy_whole_bytes(Builder *b, Node *to, Node *to_index, Node *from, Node *length);
/* The first `count` elements of an array that has been made since the last safepoint. Both arrays have the range, and
 * the elements fit. */
void fill_new_array(Builder *b, Node *array, Node *from, Node *from_index, Node *count, char elements);
