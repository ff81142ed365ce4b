/* Intrinsics that call a leaf function. */
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"

#define MOST_LEAF_ARGUMENTS 8

/* The VM's function then stands for the method, even if the frame is deoptimized meanwhile. */
static void finish_if_postponed(Builder *b, Call call, Node *result) {
    Edges postponed = {0};
    divert_unless(b, &postponed, (Test){TEST_EQ, true, result, constant(b->g, TYPE_LONG, LEAF_POSTPONES)}, 0.95f);
    Edge others = leave(b, NULL);
    join(b, &postponed);
    if (!b->is_dead) {
        Node *finish = NODE(b->g, IR_CALL_VM, call.result_type, constant_int(b->g, 0), constant_int(b->g, 0));
        finish->bits = RUNTIME_FINISH_LEAF;
        add_call(b, finish);
        yield(b, call, call.result_type ? finish : NULL);
    }
    resume(b, others);
}

/* A program may call these only a few times, with long inputs, and their Java code is many times slower. */
static bool is_often_long(const Method *method) {
    const Symbol *name = method->holder->name;
    return name == SYMBOL("java/util/Base64$Encoder") || name == SYMBOL("com/sun/crypto/provider/CounterMode") ||
           name == SYMBOL("com/sun/crypto/provider/CipherBlockChaining") ||
           name == SYMBOL("com/sun/crypto/provider/ElectronicCodeBook");
}

/* Most sites get the code for a postponed leaf only after that has caused a trap. */
Node *try_leaf(Builder *b, Call call, Leaf leaf, int count, Node *const *args) {
    bool may_trap = !has_trapped(b, TRAP_INTRINSIC);
    bool may_postpone = call.result_type != TYPE_REF && (!may_trap || is_often_long(call.method));
    if (may_trap) checkpoint(b);
    if (may_postpone) leaf.writes |= (uint64_t)1 << ALIAS_OFF_HEAP; /* It may note its arguments. */
    Node *result = add_leaf(b, TYPE_LONG, leaf, count, args);
    LeafResult least_done = may_postpone ? LEAF_POSTPONES : LEAF_POSTPONES + 1;
    Test was_done = {TEST_LT, true, result, constant(b->g, TYPE_LONG, least_done)};
    if (may_trap)
        guard(b, was_done, NULL, TRAP_INTRINSIC);
    else
        call_unless(b, call, was_done, 0.9f);
    if (may_postpone) finish_if_postponed(b, call, result);
    if (leaf.writes || !may_trap) b->checkpoint = NULL;
    return ADD(b, IR_CONVERT, TYPE_INT, result);
}

void guard_short(Builder *b, Node *count, int shift) {
    guard(b, (Test){TEST_LT, true, constant_int(b->g, (int32_t)(LONG_WORK_BYTES >> shift)), count}, NULL,
          TRAP_INTRINSIC);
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
