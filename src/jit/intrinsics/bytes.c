#include "jit/intrinsics/bytes.h"

#include "arch/cpu.h"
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

void copy_whole_bytes(Builder *b, Node *to, Node *to_index, Node *from, Node *length) {
    if (is_few(length, 'B'))
        return copy_bytes(b, place_of_element(b, to, to_index, 'B'),
                          place_of_element(b, from, constant_int(b->g, 0), 'B'), (int)length->bits);
    Leaf leaf = {leaf_copiers[cpu.avx512].whole_bytes, alias_bit('B')};
    add_leaf(b, TYPE_VOID, leaf, 3, (Node *[]){to, to_index, from});
    b->checkpoint = NULL;
}

void fill_new_array(Builder *b, Node *array, Node *from, Node *from_index, Node *count, char elements) {
    int shift = type_shift(elements);
    if (elements != 'L' && is_optimizing(b) && is_few(count, elements))
        return copy_bytes(b, place_of_element(b, array, constant_int(b->g, 0), elements),
                          place_of_element(b, from, from_index, elements), (int)count->bits << shift);
    Leaf leaf = {leaf_copiers[cpu.avx512].fill_new[shift], alias_bit(elements)};
    add_leaf(b, TYPE_VOID, leaf, 4, (Node *[]){array, from, from_index, count});
}
