#include "jit/intrinsics/concatenation.h"

#include "jit/intrinsics/bytes.h"
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

#include <string.h>

/* Longer strings are left to the Java code, which lets safepoints in. */
#define LONGEST_TEXT ((int32_t)LONG_WORK_BYTES)

static const Field *field_of(const Class *type, Symbol *name) { return class_declared_field(type, name, NULL); }
static Node *sum(Builder *b, Node *x, Node *y) { return ADD(b, IR_ADD, x->type, x, y); }
static Node *as_long(Builder *b, Node *number) { return number->type == TYPE_LONG ? number : widen(b, number); }

static void store_field(Builder *b, Node *object, const Field *field, Node *value) {
    add_store(b, object, constant_int(b->g, 0), value, field_access(field));
}

static Node *decimal_length(Builder *b, Node *number) {
    Node *length = add_leaf(b, TYPE_INT, (Leaf){leaf_decimal_length, 0}, 1, (Node *[]){as_long(b, number)});
    length->stamp = (Stamp){.min = 1, .max = sizeof "-9223372036854775808" - 1};
    return length;
}

static void put_by_leaf(Builder *b, const void *function, int count, Node *const *args) {
    add_leaf(b, TYPE_VOID, (Leaf){function, alias_bit('B')}, count, args);
    b->checkpoint = NULL;
}

static Node *new_bytes(Builder *b, Node *length, Node *coder, int shortest) {
    Node *excess = sum(b, length, constant_long(b, -shortest));
    guard(b, (Test){TEST_BELOW, false, excess, constant_long(b, LONGEST_TEXT)}, NULL, TRAP_RANGE_CHECK);
    Node *bytes = ADD(b, IR_SHL, TYPE_INT, ADD(b, IR_CONVERT, TYPE_INT, length), coder);
    bytes = ADD(b, IR_AND, TYPE_INT, bytes, constant_int(b->g, INT32_MAX));
    return new_array(b, constant_class(b->g, primitive_array_class('B')), 0, bytes);
}

static Node *new_string(Builder *b, Node *bytes, Node *coder) {
    Node *string = new_object(b, known.String);
    store_field(b, string, field_of(known.String, SYMBOL("value")), bytes);
    store_field(b, string, field_of(known.String, SYMBOL("coder")), coder);
    return string;
}

/* A part that has been measured. */
typedef struct {
    Node *length;   /* In bytes of its own coder. */
    Node *bytes;    /* Of a String. */
    Node *wideness; /* 0 if it is Latin-1. A String's is its coder. */
} Piece;

/* A String is not null. */
MAY_GC static Piece measure(Builder *b, Part part) {
    if (part.letter == 'C')
        return (Piece){constant_int(b->g, 1), NULL, ADD(b, IR_AND, TYPE_INT, part.value, constant_int(b->g, 0xff00))};
    if (part.letter != 'L') return (Piece){decimal_length(b, part.value), NULL, constant_int(b->g, 0)};
    Node *coder = load_field(b, part.value, field_of(known.String, SYMBOL("coder")));
    Node *bytes = guard_non_null(b, load_field(b, part.value, field_of(known.String, SYMBOL("value"))));
    return (Piece){length_of(b, bytes), bytes, coder};
}

/* Returns the index after it. */
static Node *put_piece(Builder *b, Node *bytes, Node *index, Part part, Piece piece) {
    Node *end = sum(b, index, piece.length);
    if (part.letter == 'L')
        copy_whole_bytes(b, bytes, index, piece.bytes, piece.length);
    else if (part.letter == 'C')
        add_store(b, bytes, index, part.value, element_access('B'));
    else
        put_by_leaf(b, leaf_put_latin1_decimal, 3, (Node *[]){bytes, end, as_long(b, part.value)});
    return end;
}

static Node *characters_in(Builder *b, Piece piece) {
    return piece.bytes ? ADD(b, IR_SHR, TYPE_INT, piece.length, piece.wideness) : piece.length;
}

static Node *join_as_latin1(Builder *b, const Part *parts, const Piece *pieces, int count, int shortest) {
    Node *zero = constant_int(b->g, 0), *length = constant_long(b, 0), *index = zero;
    for (int i = 0; i < count; i++) length = sum(b, length, widen(b, pieces[i].length));
    Node *bytes = new_bytes(b, length, zero, shortest);
    for (int i = 0; i < count; i++) index = put_piece(b, bytes, index, parts[i], pieces[i]);
    return bytes;
}

static Node *join_as_utf16(Builder *b, const Part *parts, const Piece *pieces, int count) {
    Node *length = constant_long(b, 0), *index = constant_int(b->g, 0);
    for (int i = 0; i < count; i++) length = sum(b, length, widen(b, characters_in(b, pieces[i])));
    Node *bytes = new_bytes(b, length, constant_int(b->g, 1), 0);
    for (int i = 0; i < count; i++) {
        Node *end = sum(b, index, characters_in(b, pieces[i]));
        if (parts[i].letter == 'L')
            put_by_leaf(b, leaf_put_as_utf16, 4, (Node *[]){bytes, index, pieces[i].bytes, pieces[i].wideness});
        else if (parts[i].letter == 'C')
            add_store(b, bytes, index, parts[i].value, utf16_access());
        else
            put_by_leaf(b, leaf_put_utf16_decimal, 3, (Node *[]){bytes, end, as_long(b, parts[i].value)});
        index = end;
    }
    return bytes;
}

/* It speculates that no part is null and, until that has failed, that none has a wide character. */
MAY_GC static Node *concatenate_usual(Builder *b, const Part *parts, int count, int shortest) {
    Piece pieces[MOST_PARTS];
    Node *wideness = constant_int(b->g, 0);
    for (int i = 0; i < count; i++) {
        Part part = parts[i];
        if (part.letter == 'L') part.value = guard(b, test_not(is_zero(b, part.value)), part.value, TRAP_NULL_CHECK);
        pieces[i] = measure(b, part);
        wideness = ADD(b, IR_OR, TYPE_INT, wideness, pieces[i].wideness);
    }
    Test is_latin1 = is_zero(b, wideness);
    Edges wide = {0}, done = {0};
    if (has_trapped(b, TRAP_INTRINSIC))
        divert_unless(b, &wide, is_latin1, 0.5f);
    else
        guard(b, is_latin1, NULL, TRAP_INTRINSIC);
    leave_to(b, &done, join_as_latin1(b, parts, pieces, count, shortest));
    join(b, &wide);
    if (!b->is_dead) leave_to(b, &done, join_as_utf16(b, parts, pieces, count));
    Node *bytes = join(b, &done);
    if (!bytes) return constant_null(b->g);
    return new_string(b, bytes, wide.count ? add_boolean(b, test_not(is_latin1)) : constant_int(b->g, 0));
}

static Node *concatenate_any(Builder *b, const Part *parts, int count, int shortest) {
    Node *total = constant_long(b, 0), *index = constant_int(b->g, 0);
    for (const Part *part = parts; part < parts + count; part++) {
        Node *args[] = {part->value, constant_int(b->g, part->letter)};
        total = sum(b, total, add_leaf(b, TYPE_LONG, (Leaf){leaf_measure_part, 0}, 2, args));
    }
    Node *coder = add_boolean(b, (Test){TEST_LT, true, total, constant_long(b, WIDE_PART)});
    Node *bytes = new_bytes(b, ADD(b, IR_AND, TYPE_LONG, total, constant_long(b, WIDE_PART - 1)), coder, shortest);
    for (const Part *part = parts; part < parts + count; part++) {
        Node *args[] = {bytes, index, coder, part->value, constant_int(b->g, part->letter)};
        index = add_leaf(b, TYPE_INT, (Leaf){leaf_put_part, alias_bit('B')}, 5, args);
    }
    b->checkpoint = NULL;
    return new_string(b, bytes, coder);
}

Node *concatenate(Builder *b, const Part *parts, int count, int shortest) {
    bool is_usual = !has_trapped(b, TRAP_NULL_CHECK);
    for (int i = 0; i < count; i++) is_usual &= parts[i].letter != 'Z';
    return is_usual ? concatenate_usual(b, parts, count, shortest) : concatenate_any(b, parts, count, shortest);
}

static bool may_concatenate(const Builder *b) { return is_optimizing(b) && !has_trapped(b, TRAP_RANGE_CHECK); }

bool is_concatenation(const Method *method) {
    return method->holder->name == SYMBOL(CONCATENATION_CLASS) && query_is_boot_class(method->holder) &&
           !strncmp(method->name->text, JOIN_PREFIX, strlen(JOIN_PREFIX));
}

MAY_GC static Node *text_at(Builder *b, Node *texts, int index) {
    Node *text = constant_literal(b->c, texts, index);
    if (text) return text;
    text = add_load(b, check_null(b, texts), constant_int(b->g, index), element_access('L'));
    text->stamp = stamp_of_class(known.String, false);
    return text;
}

bool build_concatenation(Builder *b, Call call) {
    const char *shape = call.method->name->text + strlen(JOIN_PREFIX);
    if (!may_concatenate(b) || strlen(shape) > MOST_PARTS) return false;
    Part parts[MOST_PARTS];
    int count = 0;
    for (int arguments = 0; shape[count]; count++)
        parts[count] = shape[count] == JOIN_TEXT ? (Part){'L', text_at(b, call.args[call.count - 1], count - arguments)}
                                                 : (Part){shape[count], call.args[arguments++]};
    return yield(b, call, concatenate(b, parts, count, 0));
}

INTRINSIC(number_to_string) {
    Part number = {call.args[0]->type == TYPE_LONG ? 'J' : 'I', call.args[0]};
    return is_optimizing(b) && yield(b, call, concatenate_usual(b, &number, 1, 0));
}

/* The Java code is called to enlarge the array, and for null. A thread that races may leave any count in the builder,
 * so each field is read once, and the range is checked in full. The variant is the part's letter. */
INTRINSIC(append) {
    if (!may_inline_fast_path(b)) return false;
    const Class *type = call.method->holder;
    const Field *count_field = field_of(type, SYMBOL("count"));
    Node *builder = call.args[0];
    Part part = {(char)self->variant, call.args[1]};
    Edges others = {0};
    if (part.letter == 'L') {
        Test exists = {TEST_EQ, true, part.value, constant_null(b->g)};
        divert_unless(b, &others, exists, 1 - RARE);
        part.value = refine(b, exists, part.value);
    }
    Piece piece = measure(b, part);
    if (part.letter == 'L')
        divert_unless(b, &others, (Test){TEST_LT, false, piece.length, constant_int(b->g, LONGEST_TEXT)}, 1 - RARE);
    Node *coder = load_field(b, builder, field_of(type, SYMBOL("coder"))), *count = load_field(b, builder, count_field);
    Node *bytes = guard_non_null(b, load_field(b, builder, field_of(type, SYMBOL("value"))));
    divert_unless(b, &others, (Test){TEST_EQ, false, coder, piece.wideness}, 0.99f);
    coder = piece.wideness;
    Node *start =
        ADD(b, IR_SHL, TYPE_LONG, ADD(b, IR_AND, TYPE_LONG, widen(b, count), constant_long(b, UINT32_MAX)), coder);
    Node *end = sum(b, start, widen(b, piece.length));
    divert_unless(b, &others, (Test){TEST_LT, true, widen(b, length_of(b, bytes)), end}, 0.9f);
    Node *index = put_piece(b, bytes, ADD(b, IR_CONVERT, TYPE_INT, start), part, piece);
    store_field(b, builder, count_field, ADD(b, IR_SHR, TYPE_INT, index, coder));
    yield(b, call, builder);
    return call_where_diverted(b, call, &others);
}

#define BUILDER "java/lang/AbstractStringBuilder"

const Intrinsic concatenation_intrinsics[] = {
    ROW("java/lang/Integer", "toString", "(I)" J_STRING, number_to_string, 0),
    ROW("java/lang/Long", "toString", "(J)" J_STRING, number_to_string, 0),
    ROW(BUILDER, "append", "(" J_STRING ")L" BUILDER ";", append, 'L'),
    ROW(BUILDER, "append", "(I)L" BUILDER ";", append, 'I'),
    ROW(BUILDER, "append", "(J)L" BUILDER ";", append, 'J'),
    {0},
};
