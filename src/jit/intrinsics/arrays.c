/* Copying, comparing, hashing and sorting arrays, and the memory that Unsafe reaches. */
#include "arch/cpu.h"
#include "classfile/descriptor.h"
#include "jit/intrinsics/bytes.h"
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

/* Returns the index, which is not negative, and has at least `count` elements from it on. */
MAY_GC static Node *guard_range(Builder *b, Node *array, Node *index, Node *count) {
    index = guard(b, (Test){TEST_LT, true, index, constant_int(b->g, 0)}, index, TRAP_INTRINSIC);
    Node *last = ADD(b, IR_SUB, TYPE_INT, length_of(b, array), count);
    guard(b, (Test){TEST_LT, true, last, index}, NULL, TRAP_INTRINSIC);
    return index;
}

enum { FROM, FROM_INDEX, TO, TO_INDEX, COUNT };

MAY_GC static bool copy_few(Builder *b, Call call, char letter) {
    Node **args = call.args, *from = guard_non_null(b, args[FROM]), *to = guard_non_null(b, args[TO]);
    BytePlace source = place_of_element(b, from, guard_range(b, from, args[FROM_INDEX], args[COUNT]), letter);
    BytePlace target = place_of_element(b, to, guard_range(b, to, args[TO_INDEX], args[COUNT]), letter);
    copy_bytes(b, target, source, (int)args[COUNT]->bits << type_shift(letter));
    return yield(b, call, NULL);
}

/* Whether nothing can have been stored in the array since it was made. */
static bool is_untouched(const Builder *b, Node *array) {
    array = node_origin(array);
    if (array->op != IR_NEW_ARRAY || array->block != b->block) return false;
    for (uint32_t i = b->block->nodes.count; b->block->nodes.items[--i] != array;)
        if (node_writes(b->block->nodes.items[i])) return false;
    return true;
}

/* This is how substrings and most other strings get their bytes. */
MAY_GC static void fill_if_short(Builder *b, Call call) {
    Node **args = call.args, *from = guard_non_null(b, args[FROM]);
    Node *less_one = ADD(b, IR_ADD, TYPE_INT, args[COUNT], constant_int(b->g, -1));
    Edges others = {0};
    divert_unless(b, &others, (Test){TEST_BELOW, false, less_one, constant_int(b->g, MOST_SHORT_BYTES)}, 0.7f);
    guard_range(b, args[TO], args[TO_INDEX], args[COUNT]);
    fill_with_short_bytes(b, args[TO], from, guard_range(b, from, args[FROM_INDEX], args[COUNT]), args[COUNT]);
    yield(b, call, NULL);
    join(b, &others);
}

/* For a leaf that may decline after it has stored. No load from before the call may then be made again. */
static bool try_leaf_that_may_stop(Builder *b, Call call, Leaf leaf, int count, Node *const *args) {
    checkpoint_here(b);
    try_leaf(b, call, leaf, count, args);
    return yield(b, call, NULL);
}

INTRINSIC(array_copy) {
    char letter = element_letter(call.args[TO]);
    Leaf leaf = {leaf_copy_any, letter ? alias_bit(letter) : ((uint64_t)1 << ARRAY_ALIASES) - 1};
    if (!letter || letter == 'L' || letter != element_letter(call.args[FROM]))
        return try_leaf_that_may_stop(b, call, leaf, call.count, call.args);
    if (may_inline_fast_path(b) && is_few(call.args[COUNT], letter)) return copy_few(b, call, letter);
    if (may_inline_fast_path(b) && letter == 'B' && is_constant_equal(call.args[TO_INDEX], 0) &&
        is_untouched(b, call.args[TO]))
        fill_if_short(b, call);
    leaf.function = leaf_copiers[type_shift(letter)].copy;
    try_leaf(b, call, leaf, call.count, call.args);
    return yield(b, call, NULL);
}

/* Arrays.copyOf and copyOfRange, of references. The copy is young, so it needs no barriers. */
MAY_GC static bool copy_references(Builder *b, Call call, Node *start, Node *length, Node *mirror) {
    Node *zero = constant_int(b->g, 0), *from = guard_non_null(b, call.args[0]),
         *own_class = ADD(b, IR_CLASS_OF, TYPE_INT, from);
    length = guard(b, (Test){TEST_LT, true, length, zero}, length, TRAP_INTRINSIC);
    Node *rest = ADD(b, IR_SUB, TYPE_INT, length_of(b, from), guard_range(b, from, start, zero));
    Node *count = add_select(b, (Test){TEST_LT, false, rest, length}, rest, length);
    guard_short(b, length, type_shift('L'));
    Node *type = mirror ? load_class_in(b, guard_non_null(b, mirror)) : own_class;
    if (mirror) {
        Node *shape = load_metadata(b, type, BASE_ADDRESS, offsetof(Class, shape), 'B');
        guard(b, (Test){TEST_EQ, false, shape, constant_int(b->g, SHAPE_REF_ARRAY)}, NULL, TRAP_INTRINSIC);
    }
    Node *copy = new_array_for_copy(b, from, type, 'L', length);
    if (!copy->stamp.type) copy->stamp.type = mirror ? query_array_class(b->c, known.Object) : from->stamp.type;
    if (mirror) {
        add(b, NODE(b->g, IR_KEEP_ALIVE, TYPE_VOID, mirror));
        try_leaf(b, call, (Leaf){leaf_fill_new_checking, alias_bit('L')}, 4, (Node *[]){copy, from, start, count});
    } else {
        fill_new_array(b, copy, from, start, count, 'L');
    }
    return yield(b, call, copy);
}

INTRINSIC(copy_of) {
    return may_inline_fast_path(b) &&
           copy_references(b, call, constant_int(b->g, 0), call.args[1], call.count > 2 ? call.args[2] : NULL);
}

INTRINSIC(copy_of_range) {
    if (!may_inline_fast_path(b)) return false;
    guard(b, (Test){TEST_LT, true, call.args[2], call.args[1]}, NULL, TRAP_INTRINSIC);
    Node *length = ADD(b, IR_SUB, TYPE_INT, call.args[2], call.args[1]);
    return copy_references(b, call, call.args[1], length, call.count > 3 ? call.args[3] : NULL);
}

/* It may store into any primitive array, and outside the heap. */
INTRINSIC(raw_memory) {
    Leaf leaf = {self->leaf, (((uint64_t)1 << FIRST_FIELD_ALIAS) - 1) & ~alias_bit('L')};
    return try_leaf_that_may_stop(b, call, leaf, call.count - 1, call.args + 1);
}

#define LEAST_SORTED 8
#define MOST_SORTED (1 << 21)
#define MOST_SORTED_IN_TASK (1 << 16) /* A parallel sort gives the parts of a longer range to other threads. */

static void yield_if_sorted(Builder *b, Call call, Node *is_sorted, Edges *others) {
    b->checkpoint = NULL;
    divert_unless(b, others, test_not(is_zero(b, is_sorted)), 1 - RARE);
    yield(b, call, NULL);
}

/* DualPivotQuicksort.sort(sorter, array, bits, low, high). The Java code splits a long range, and comes here again. */
INTRINSIC(sort) {
    Node **args = call.args;
    Node *most =
        add_select(b, is_zero(b, args[0]), constant_int(b->g, MOST_SORTED), constant_int(b->g, MOST_SORTED_IN_TASK));
    Node *excess =
        ADD(b, IR_ADD, TYPE_INT, ADD(b, IR_SUB, TYPE_INT, args[4], args[3]), constant_int(b->g, -LEAST_SORTED));
    Edges others = {0};
    divert_unless(b, &others, (Test){TEST_BELOW, false, excess, most}, 0.8f);
    Node *outcome = add_leaf(b, TYPE_LONG, leaf_of(self), 3, (Node *[]){args[1], args[3], args[4]});
    b->checkpoint = NULL;
    Edges postponed = {0};
    divert_unless(b, &postponed, (Test){TEST_EQ, true, outcome, constant(b->g, TYPE_LONG, LEAF_POSTPONES)}, 1 - RARE);
    yield_if_sorted(b, call, outcome, &others);
    join(b, &postponed);
    if (!b->is_dead) yield_if_sorted(b, call, call_vm(b, RUNTIME_FINISH_LEAF, TYPE_INT, NULL, NULL), &others);
    return call_where_diverted(b, call, &others);
}

#ifdef __x86_64__
#define CAN_SORT cpu.avx512_vbmi2
#else
#define CAN_SORT cpu.vectors
#endif
#define QUICKSORT "java/util/DualPivotQuicksort"
#define SORT(type, function)                                                                                \
    {                                                                                                       \
        QUICKSORT, "sort", "(L" QUICKSORT "$Sorter;[" type "III)V", sort, .leaf = function, .writes = type, \
                                                                          .feature = &CAN_SORT              \
    }
#define ARRAYS "java/util/Arrays"
#define SUPPORT "jdk/internal/util/ArraysSupport"
#define UNSAFE "jdk/internal/misc/Unsafe"
#define OBJECTS "[" J_OBJECT
#define PLACE J_OBJECT "J"

const Intrinsic array_intrinsics[] = {
    ROW("java/lang/System", "arraycopy", "(" J_OBJECT "I" J_OBJECT "II)V", array_copy, 0),
    ROW(ARRAYS, "copyOf", "(" OBJECTS "I)" OBJECTS, copy_of, 0),
    ROW(ARRAYS, "copyOf", "(" OBJECTS "I" J_CLASS ")" OBJECTS, copy_of, 0),
    ROW(ARRAYS, "copyOfRange", "(" OBJECTS "II)" OBJECTS, copy_of_range, 0),
    ROW(ARRAYS, "copyOfRange", "(" OBJECTS "II" J_CLASS ")" OBJECTS, copy_of_range, 0),
    LEAF(SUPPORT, "vectorizedMismatch", "(" PLACE PLACE "II)I", leaf_mismatch, ""),
    LEAF_IN(FROM_21, SUPPORT, "vectorizedHashCode", "(" J_OBJECT "IIII)I", leaf_range_hash, ""),
    LEAF(ARRAYS, "hashCode", "([B)I", leaf_bytes_hash, ""),
    LEAF(ARRAYS, "hashCode", "([C)I", leaf_chars_hash, ""),
    LEAF(ARRAYS, "hashCode", "([S)I", leaf_shorts_hash, ""),
    LEAF(ARRAYS, "hashCode", "([I)I", leaf_ints_hash, ""),
    {UNSAFE, "copyMemory", "(" PLACE PLACE "J)V", raw_memory, .leaf = leaf_copy_memory},
    {UNSAFE, "copySwapMemory", "(" PLACE PLACE "JJ)V", raw_memory, .leaf = leaf_copy_swap_memory},
    {UNSAFE, "setMemory", "(" PLACE "JB)V", raw_memory, .leaf = leaf_set_memory},
    SORT("I", leaf_sort_ints),
    SORT("J", leaf_sort_longs),
    SORT("F", leaf_sort_floats),
    SORT("D", leaf_sort_doubles),
    {0},
};
