#include "jit/intrinsics/bytes.h"

#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"

BytePlace place_plus(Builder *b, BytePlace place, int64_t bytes) {
    place.offset = ADD(b, IR_ADD, TYPE_LONG, place.offset, constant_long(b, bytes));
    return place;
}

BytePlace place_of_element(Builder *b, Node *array, Node *index, char elements) {
    int shift = type_shift(elements);
    Node *bytes = ADD(b, IR_SHL, TYPE_LONG, widen(b, index), constant_int(b->g, shift));
    return place_plus(b, (BytePlace){array, bytes, elements}, array_base(shift));
}

/* The form of Unsafe's accesses, which the passes never take for those of single elements. */
static Access access_at(BytePlace place, char letter) {
    return (Access){.alias = alias_of_elements(place.elements), .letter = letter};
}

Node *load_bytes(Builder *b, BytePlace place, char letter) {
    return add_load(b, place.array, place.offset, access_at(place, letter));
}

/* In chunks of one size, of which the last may overlap the one before it. */
void copy_bytes(Builder *b, BytePlace to, BytePlace from, int bytes) {
    if (!bytes) return;
    int shift = MIN(31 - __builtin_clz((unsigned)bytes), 3), size = 1 << shift, count = (bytes + size - 1) / size;
    char letter = "BSIJ"[shift];
    Node *chunks[MOST_INLINE_BYTES / sizeof(int64_t)];
    for (int i = 0; i < count; i++) chunks[i] = load_bytes(b, place_plus(b, from, MIN(i * size, bytes - size)), letter);
    for (int i = 0; i < count; i++)
        add_store(b, to.array, place_plus(b, to, MIN(i * size, bytes - size)).offset, chunks[i], access_at(to, letter));
}

Node *bits_past(Builder *b, Node *bytes) { return ADD(b, IR_MUL, TYPE_INT, bytes, constant_int(b->g, -8)); }

Node *last_word_index(Builder *b, Node *bytes) {
    return ADD(b, IR_AND, TYPE_INT, ADD(b, IR_ADD, TYPE_INT, bytes, constant_int(b->g, -1)),
               constant_int(b->g, -WORD_BYTES));
}

/* The last of the array's words that hold its first `count` bytes. The source's word that ends with the same byte can
 * always be read, since at worst it starts in the header. */
static void fill_last_word(Builder *b, Node *array, Node *from, Node *from_index, Node *count) {
    BytePlace end = place_of_element(b, from, ADD(b, IR_ADD, TYPE_INT, from_index, count), 'B');
    Node *word = ADD(b, IR_USHR, TYPE_LONG, load_bytes(b, place_plus(b, end, -WORD_BYTES), 'J'), bits_past(b, count));
    BytePlace target = place_of_element(b, array, last_word_index(b, count), 'B');
    add_store(b, array, target.offset, word, access_at(target, 'J'));
}

/* It stores whole words, which a later load can take from the processor's store buffer. */
void fill_with_short_bytes(Builder *b, Node *array, Node *from, Node *from_index, Node *count) {
    fill_last_word(b, array, from, from_index, least(b, count, constant_int(b->g, WORD_BYTES)));
    fill_last_word(b, array, from, from_index, count);
}

void copy_whole_bytes(Builder *b, Node *to, Node *to_index, Node *from, Node *length) {
    if (is_few(length, 'B'))
        return copy_bytes(b, place_of_element(b, to, to_index, 'B'),
                          place_of_element(b, from, constant_int(b->g, 0), 'B'), (int)length->bits);
    Leaf leaf = {leaf_copy_whole_bytes, alias_bit('B')};
    add_leaf(b, TYPE_VOID, leaf, 3, (Node *[]){to, to_index, from});
    b->checkpoint = NULL;
}

/* Escape analysis may move the allocation of `from` down to its first use. That must not be the filling. */
Node *new_array_for_copy(Builder *b, Node *from, Node *type, char elements, Node *length) {
    if (elements == 'L') add(b, NODE(b->g, IR_KEEP_ALIVE, TYPE_VOID, from));
    return new_array(b, type, type_shift(elements), length);
}

void fill_new_array(Builder *b, Node *array, Node *from, Node *from_index, Node *count, char elements) {
    int shift = type_shift(elements);
    if (elements != 'L' && is_optimizing(b) && is_few(count, elements))
        return copy_bytes(b, place_of_element(b, array, constant_int(b->g, 0), elements),
                          place_of_element(b, from, from_index, elements), (int)count->bits << shift);
    Leaf leaf = {leaf_copiers[shift].fill_new, alias_bit(elements)};
    add_leaf(b, TYPE_VOID, leaf, 4, (Node *[]){array, from, from_index, count});
}
