/* Tests, as jumps and as conditional moves. */
#include "classfile/descriptor.h"
#include "jit/backend/instructions.h"
#include "jit/fold.h"
#include "model/well_known.h"

static bool is_zero_test(Test test) { return test.kind == TEST_EQ && is_constant_equal(test.b, 0); }

/* A byte in memory, compared for equality with a constant that it could hold. */
static bool is_byte_test(Test test) {
    const Node *load = test.a;
    return HAS_MEMORY_OPERANDS && test.kind == TEST_EQ && load->op == IR_LOAD && load->access.base_kind != BASE_CLASS &&
           type_shift(load->access.letter) == BYTE && is_constant(test.b) && fits_int8(test.b->bits);
}

static void select_integer_comparison(Selector *s, Test test) {
    Node *a = test.a, *b = test.b;
    if (is_zero_test(test) && a->op == IR_AND && can_fold(s, a)) {
        fold_input(s, a);
        need(s, a->inputs[0], IN_REGISTER_OR_SLOT);
        if (!is_immediate(a->inputs[1])) need(s, a->inputs[1], IN_REGISTER);
    } else if (is_byte_test(test) && can_fold(s, a)) {
        fold_input(s, a);
        select_address(s, a);
    } else if (is_immediate(b) || is_immediate(a)) {
        Node *other = is_immediate(b) ? a : b;
        if (!fold_load(s, other)) need(s, other, IN_REGISTER_OR_SLOT);
    } else if (fold_load(s, b)) {
        need(s, a, IN_REGISTER);
    } else if (fold_load(s, a)) {
        need(s, b, IN_REGISTER);
    } else {
        need(s, a, IN_REGISTER);
        select_operand(s, b);
    }
}

void select_test(Selector *s, const Node *node) {
    Test test = node_test(node);
    if (test.kind >= TEST_READY) return;
    if (type_is_float(test.a->type)) {
        need(s, test.b, IN_REGISTER);
        return select_operand(s, test.a);
    }
    if (test.kind <= TEST_BELOW) return select_integer_comparison(s, test);
    need(s, test.a, IN_REGISTER);
    if (!is_constant(test.b)) need(s, test.b, IN_REGISTER);
}

static void compare_with_constant(Emitter *e, Width width, Operand operand, int32_t value) {
    if (!value && !operand.is_memory)
        asm_op(e->a, width, X_TEST, operand.base, operand);
    else
        asm_immediate(e->a, width, X_CMP, operand, value);
}

static void compare_with_class(Emitter *e, Operand operand, const Class *type) {
    asm_immediate_field(e->a, DWORD, X_CMP, operand, (int32_t)meta_ref(type));
    note_fixup(e, FIXUP_CLASS, type);
}

static void test_bits(Emitter *e, const Node *masked) {
    Operand value = location_of(e, masked->inputs[0]);
    const Node *mask = masked->inputs[1];
    if (!is_immediate(mask)) return asm_op(e->a, width_of(masked), X_TEST, register_of(e, mask), value);
    asm_immediate(e->a, mask->bits == (uint8_t)mask->bits ? BYTE : width_of(masked), X_TEST, value,
                  (int32_t)mask->bits);
}

static ConditionCode compare_integers(Emitter *e, Test test) {
    if (test.a->op == IR_AND && is_folded(e, test.a)) {
        test_bits(e, test.a);
        return CC_E;
    }
    Width width = is_byte_test(test) && is_folded(e, test.a) ? BYTE : width_of(test.a);
    bool is_mirrored = !is_immediate(test.b) && (is_immediate(test.a) || is_folded(e, test.a));
    Node *left = is_mirrored ? test.b : test.a, *right = is_mirrored ? test.a : test.b;
    if (is_immediate(right) && right->address_kind) {
        apply_constant(e, width, X_CMP, operand_of(e, left), right);
    } else if (is_immediate(right)) {
        compare_with_constant(e, width, operand_of(e, left), (int32_t)right->bits);
    } else {
        asm_op(e->a, width, X_CMP, register_of(e, left), operand_of(e, right));
    }
    if (test.kind == TEST_EQ) return CC_E;
    return test.kind == TEST_LT ? (is_mirrored ? CC_G : CC_L) : is_mirrored ? CC_A : CC_B;
}

static void compare_floats(Emitter *e, Test test) {
    asm_op(e->a, DWORD, test.a->type == TYPE_DOUBLE ? X_UCOMISD : X_UCOMISS, register_of(e, test.b),
           operand_of(e, test.a));
}

static bool sets_flags(Test test) {
    return test.kind == TEST_COUNTDOWN ||
           (test.kind <= TEST_EXACT && !(NAN_COMPARES_EQUAL && test.kind == TEST_EQ && type_is_float(test.a->type)));
}

/* Returns the condition under which the test holds. */
static ConditionCode set_flags(Emitter *e, const Node *node) {
    Test test = node_test(node);
    ConditionCode holds;
    if (test.kind == TEST_COUNTDOWN) {
        asm_immediate(e->a, DWORD, X_SUB, at_address(node_address(test.a)), 1);
        holds = CC_NS;
    } else if (test.kind == TEST_EXACT) {
        expect_fault(e, node);
        load_class(e, SCRATCH, test.a);
        compare_with_class(e, in_register(SCRATCH), node_address(test.b));
        holds = CC_E;
    } else if (type_is_float(test.a->type)) {
        compare_floats(e, test);
        holds = test.kind == TEST_EQ ? CC_E : test.kind == TEST_LT ? CC_FLOAT_G : CC_FLOAT_GE;
    } else {
        holds = compare_integers(e, test);
    }
    return holds ^ test.negated;
}

/* One outcome jumps to `target`; the other goes on after the test. */
typedef struct {
    Emitter *e;
    bool jumping_outcome;
    Label *target;
    uint32_t skips[4], skip_count;
} Exits;

static void leave_if(Exits *exits, ConditionCode cc, bool outcome) {
    if (outcome == exits->jumping_outcome)
        asm_jump(exits->e->a, cc, exits->target);
    else
        exits->skips[exits->skip_count++] = asm_skip(exits->e->a, cc);
}

static void leave_if_null(Exits *exits, const Node *object, bool outcome) {
    Emitter *e = exits->e;
    if (outcome == exits->jumping_outcome)
        asm_jump_if_zero(e->a, width_of(object), location_of(e, object), true, exits->target);
    else
        exits->skips[exits->skip_count++] = asm_skip_if_zero(e->a, width_of(object), location_of(e, object), true);
}

static void conclude(Exits *exits, ConditionCode if_true) {
    asm_jump(exits->e->a, if_true ^ !exits->jumping_outcome, exits->target);
}

void find_secondary(Emitter *e, const Class *type, Label *again) {
    asm_load_field(e->a, SECOND_SCRATCH, FIELD_WORD, type->hash);
    note_fixup(e, FIXUP_CLASS_HASH, type);
    asm_op(e->a, DWORD, X_AND, SECOND_SCRATCH, at(SCRATCH, offsetof(Class, secondary_mask)));
    asm_load(e->a, QWORD, SCRATCH, at(SCRATCH, offsetof(Class, secondaries)));
    asm_op(e->a, QWORD, X_LEA, SCRATCH, at_indexed(SCRATCH, SECOND_SCRATCH, 3, 0));
    asm_bind(e->a, again);
    compare_with_class(e, at(SCRATCH, offsetof(Secondary, type)), type);
}

void try_next_secondary(Emitter *e, Label *again) {
    asm_immediate(e->a, DWORD, X_CMP, at(SCRATCH, offsetof(Secondary, type)), 0);
    asm_op(e->a, QWORD, X_LEA, SCRATCH, at(SCRATCH, sizeof(Secondary)));
    asm_jump(e->a, CC_NE, again);
}

static void test_subtype(Exits *exits, const Node *node) {
    Emitter *e = exits->e;
    Test test = node_test(node);
    const Class *type = node_address(test.b);
    if (!node->tests_non_null) leave_if_null(exits, test.a, test.kind == TEST_CASTABLE);
    if (!type) {
        compare_with_class(e, location_of(e, test.b), known.Object);
        leave_if(exits, CC_E, true);
    }
    load_class(e, SCRATCH, test.a);
    if (!type) {
        asm_op(e->a, DWORD, X_CMP, SCRATCH, location_of(e, test.b));
        leave_if(exits, CC_E, true);
        asm_load(e->a, DWORD, SECOND_SCRATCH, location_of(e, test.b));
        asm_call_to(e->a, stubs.is_subtype);
    } else if (class_is_exact(type) || type->depth < DISPLAY_DEPTH) {
        Operand display = at(SCRATCH, (int32_t)(offsetof(Class, display) + type->depth * sizeof(MetaRef)));
        compare_with_class(e, class_is_exact(type) ? in_register(SCRATCH) : display, type);
    } else {
        Label again = {0};
        find_secondary(e, type, &again);
        leave_if(exits, CC_E, true);
        try_next_secondary(e, &again);
        if (!exits->jumping_outcome) asm_jump(e->a, CC_ALWAYS, exits->target);
        return;
    }
    conclude(exits, CC_E);
}

static void test_readiness(Exits *exits, Node *type) {
    Emitter *e = exits->e;
    load_value(e, SCRATCH, type);
    asm_immediate(e->a, BYTE, X_CMP, at(SCRATCH, offsetof(Class, state)), CLASS_INITIALIZED);
    asm_acquire(e->a); /* Of the statics, which the initializing thread has released with the state. */
    leave_if(exits, CC_E, true);
    asm_immediate(e->a, BYTE, X_CMP, at(SCRATCH, offsetof(Class, state)), CLASS_INITIALIZING);
    leave_if(exits, CC_NE, false);
    asm_op(e->a, QWORD, X_CMP, THREAD_REGISTER, at(SCRATCH, offsetof(Class, initializer)));
    conclude(exits, CC_E);
}

void emit_test(Emitter *e, const Node *node, bool outcome, Label *target) {
    Test test = node_test(node);
    if (is_zero_test(test) && !type_is_float(test.a->type) && !is_folded(e, test.a) &&
        register_of(e, test.a) != NO_REGISTER)
        return asm_jump_if_zero(e->a, width_of(test.a), location_of(e, test.a), outcome != test.negated, target);
    if (sets_flags(test)) return asm_jump(e->a, set_flags(e, node) ^ !outcome, target);
    Exits exits = {.e = e, .jumping_outcome = outcome != test.negated, .target = target};
    if (test.kind == TEST_EQ) {
        compare_floats(e, test);
        leave_if(&exits, CC_P, false);
        conclude(&exits, CC_E);
    } else if (test.kind == TEST_READY) {
        test_readiness(&exits, test.a);
    } else {
        test_subtype(&exits, node);
    }
    for (uint32_t i = 0; i < exits.skip_count; i++) asm_land(e->a, exits.skips[i]);
}

static bool takes_a_branch(const Node *select) { return !sets_flags(node_test(select)) || !can_choose(select->type); }

void select_conditional_move(Selector *s, Node *node) {
    select_test(s, node);
    need_result(s, takes_a_branch(node) ? RESULT_APART : RESULT_LAST);
}

void emit_conditional_move(Emitter *e, Node *node) {
    if (!takes_a_branch(node)) return emit_choice(e, node, set_flags(e, node));
    Label done = {0};
    load_value(e, result_of(e), node->inputs[3]);
    emit_test(e, node, false, &done);
    load_value(e, result_of(e), node->inputs[2]);
    asm_bind(e->a, &done);
}
