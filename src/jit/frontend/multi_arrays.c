/* multianewarray. Optimized code allocates the arrays of up to three dimensions itself. Nothing else can see them until
 * all are made, so the interpreter may repeat the instruction from any point. */
#include "jit/frontend/builder.h"
#include "model/well_known.h"

#define HIGHEST_INLINE_RANK 3
#define MOST_UNROLLED_ROWS 4 /* Without a loop, escape analysis can remove them all. */
#define GUESSED_ROWS 8.0f

static Node *new_rows(Builder *b, Class *type, Node *const *lengths, int rank);

static void fill_row(Builder *b, Node *array, Node *index, Node *const *lengths, int rank) {
    Node *row = new_rows(b, array->stamp.type->component, lengths + 1, rank - 1);
    Node *store = add(b, NODE(b->g, IR_STORE, TYPE_VOID, array, index, row));
    store->access = element_access('L');
    store->initializes = true;
}

static void fill_in_loop(Builder *b, Node *array, Node *const *lengths, int rank) {
    float frequency = b->block->frequency;
    Block *header = block_new(b->g, frequency * GUESSED_ROWS);
    block_goto(b->g, b->block, header);
    b->block = header;
    Node *index = NODE(b->g, IR_PHI, TYPE_INT, constant_int(b->g, 0));
    index->stamp.min = 0;
    block_add_phi(b->g, header, index);
    Node *poll = add(b, node_new(b->g, IR_POLL, TYPE_VOID, 0, NULL));
    poll->state = checkpoint_here(b);
    poll->on_exception = SAFEPOINT_DEOPTIMIZES;
    Edge done = fork_path(b, (Test){TEST_LT, false, index, lengths[0]}, 1 - 1 / GUESSED_ROWS);
    fill_row(b, array, index, lengths, rank);
    Node *next = ADD(b, IR_ADD, TYPE_INT, index, constant_int(b->g, 1));
    if (!b->is_dead) {
        node_add_input(b->g, index, next);
        block_goto(b->g, b->block, header);
    }
    resume(b, done);
}

static Node *new_rows(Builder *b, Class *type, Node *const *lengths, int rank) {
    Node *array = new_array(b, constant_class(b->g, type), type->element_shift, lengths[0]);
    if (rank == 1 || b->is_dead) return array;
    if (is_constant(lengths[0]) && lengths[0]->bits <= MOST_UNROLLED_ROWS)
        for (int32_t i = 0; i < lengths[0]->bits; i++) fill_row(b, array, constant_int(b->g, i), lengths, rank);
    else
        fill_in_loop(b, array, lengths, rank);
    return array;
}

static Node *new_by_vm(Builder *b, Class *type, int rank) {
    Class *ints = primitive_array_class('I');
    Node *counts = new_array(b, constant_class(b->g, ints), ints->element_shift, constant_int(b->g, rank));
    while (rank--) add_store(b, counts, constant_int(b->g, rank), pop(b, TYPE_INT), element_access('I'));
    Node *array = call_vm(b, RUNTIME_NEW_MULTI_ARRAY, TYPE_REF, constant_class(b->g, type), counts);
    array->stamp = (Stamp){.type = type, .non_null = true, .exact = true};
    return array;
}

Node *new_multi_array(Builder *b, Class *type, int rank) {
    if (!is_optimizing(b) || rank > HIGHEST_INLINE_RANK || has_trapped(b, TRAP_RANGE_CHECK))
        return new_by_vm(b, type, rank);
    Node *lengths[HIGHEST_INLINE_RANK];
    for (int i = rank; i--;) { /* A negative length is an error even where there is no row to have it. */
        Node *length = pop(b, TYPE_INT);
        lengths[i] = guard(b, (Test){TEST_LT, true, length, constant_int(b->g, 0)}, length, TRAP_RANGE_CHECK);
    }
    return new_rows(b, type, lengths, rank);
}
