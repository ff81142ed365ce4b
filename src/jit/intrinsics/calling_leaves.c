/* Intrinsics that call a leaf function. */
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"

#define MOST_LEAF_ARGUMENTS 8

Node *try_leaf(Builder *b, Call call, Leaf leaf, int count, Node *const *args) {
    bool may_trap = !has_trapped(b, TRAP_INTRINSIC);
    if (may_trap) checkpoint(b);
    Node *result = add_leaf(b, TYPE_LONG, leaf, count, args);
    Test was_done = {TEST_EQ, true, result, constant(b->g, TYPE_LONG, LEAF_DECLINES)};
    if (may_trap)
        guard(b, was_done, NULL, TRAP_INTRINSIC);
    else
        call_unless(b, call, was_done, 0.9f);
    if (leaf.writes || !may_trap) b->checkpoint = NULL;
    return ADD(b, IR_CONVERT, TYPE_INT, result);
}

Leaf leaf_of(const Intrinsic *row) {
    Leaf leaf = {row->leaf, 0};
    for (const char *letter = row->writes; *letter; letter++) leaf.writes |= alias_bit(*letter);
    return leaf;
}

bool by_leaf(Builder *b, Call call, const Intrinsic *self) {
    Node *args[MOST_LEAF_ARGUMENTS], *last_array = NULL;
    int count = 0;
    for (int i = !method_is_static(call.method); i < call.count; i++) {
        args[count++] = call.args[i];
        if (call.args[i]->type == TYPE_REF) last_array = call.args[i];
    }
    Node *result = try_leaf(b, call, leaf_of(self), count, args);
    return yield(b, call, call.result_type == TYPE_REF ? last_array : call.result_type ? result : NULL);
}
