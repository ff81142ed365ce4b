/* Tests, as jumps and as conditional moves. */
#include "jit/fold.h"
#include "jit/x64/emitter.h"
#include "model/well_known.h"

static const Operand no_operand = {.base = NO_REGISTER, .index = NO_REGISTER};

ReadyTest prepare_test(Emitter *e, const Node *node) {
    ReadyTest ready = {node_test(node), node, no_operand, no_operand};
    Node *a = ready.test.a, *b = ready.test.b;
    if (ready.test.kind >= TEST_READY) return ready;
    if (ready.test.kind > TEST_BELOW || type_is_float(a->type)) {
        ready.a = in_register(use(e, a));
        if (!is_immediate(b)) ready.b = in_register(use(e, b));
    } else if (is_immediate(b)) {
        ready.a = use_anywhere(e, a);
    } else if (is_immediate(a)) {
        ready.b = use_anywhere(e, b);
    } else {
        ready.a = in_register(use(e, a));
        if (b->op == IR_OBJECT) b->object->is_used = true;
        ready.b = b->op == IR_OBJECT ? at_address(b->object->slot) : use_anywhere(e, b);
    }
    return ready;
}

void load_class(Emitter *e, Register r, Register object) {
    asm_load(e->a, DWORD, r, at_object(object, offsetof(Object, header)));
    asm_immediate(e->a, DWORD, X_AND, in_register(r), HEADER_CLASS_MASK);
}

static void compare_with_constant(Emitter *e, Width width, Operand operand, int32_t value) {
    if (!value && !operand.is_memory)
        asm_op(e->a, width, X_TEST, operand.base, operand);
    else
        asm_immediate(e->a, width, X_CMP, operand, value);
}

static void compare_with_class(Emitter *e, Operand operand, const Class *type) {
    asm_immediate(e->a, DWORD, X_CMP, operand, (int32_t)meta_ref(type));
    note_fixup(e, FIXUP_CLASS, type);
}

static ConditionCode compare_integers(Emitter *e, ReadyTest ready) {
    Test test = ready.test;
    Width width = width_of(test.a);
    bool is_mirrored = !is_immediate(test.b) && is_immediate(test.a);
    const Node *right = is_mirrored ? test.a : test.b;
    if (is_immediate(right)) {
        compare_with_constant(e, width, is_mirrored ? ready.b : ready.a, (int32_t)right->bits);
        note_constant(e, right);
    } else {
        asm_op(e->a, width, X_CMP, ready.a.base, ready.b);
    }
    if (test.kind == TEST_EQ) return CC_E;
    return test.kind == TEST_LT ? (is_mirrored ? CC_G : CC_L) : is_mirrored ? CC_A : CC_B;
}

static void compare_floats(Emitter *e, ReadyTest ready) {
    asm_op(e->a, DWORD, ready.test.a->type == TYPE_DOUBLE ? X_UCOMISD : X_UCOMISS, ready.b.base, ready.a);
}

static bool sets_flags(Test test) {
    return test.kind == TEST_COUNTDOWN ||
           (test.kind <= TEST_EXACT && !(test.kind == TEST_EQ && type_is_float(test.a->type)));
}

/* Returns the condition under which the test holds. */
static ConditionCode set_flags(Emitter *e, ReadyTest ready) {
    Test test = ready.test;
    ConditionCode holds;
    if (test.kind == TEST_COUNTDOWN) {
        asm_immediate(e->a, DWORD, X_SUB, at_address(node_address(test.a)), 1);
        holds = CC_NS;
    } else if (test.kind == TEST_EXACT) {
        expect_fault(e, ready.node);
        load_class(e, RAX, ready.a.base);
        compare_with_class(e, in_register(RAX), node_address(test.b));
        holds = CC_E;
    } else if (type_is_float(test.a->type)) {
        compare_floats(e, ready);
        holds = test.kind == TEST_LT ? CC_A : CC_AE;
    } else {
        holds = compare_integers(e, ready);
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

static void conclude(Exits *exits, ConditionCode if_true) {
    asm_jump(exits->e->a, if_true ^ !exits->jumping_outcome, exits->target);
}

void find_secondary(Emitter *e, const Class *type, Label *again) {
    asm_load_constant(e->a, R11, type->hash);
    note_fixup(e, FIXUP_CLASS_HASH, type);
    asm_op(e->a, DWORD, X_AND, R11, at(RAX, offsetof(Class, secondary_mask)));
    asm_load(e->a, QWORD, RAX, at(RAX, offsetof(Class, secondaries)));
    asm_op(e->a, QWORD, X_LEA, RAX, at_indexed(RAX, R11, 3, 0));
    asm_bind(e->a, again);
    compare_with_class(e, at(RAX, offsetof(Secondary, type)), type);
}

void try_next_secondary(Emitter *e, Label *again) {
    asm_immediate(e->a, DWORD, X_CMP, at(RAX, offsetof(Secondary, type)), 0);
    asm_op(e->a, QWORD, X_LEA, RAX, at(RAX, sizeof(Secondary)));
    asm_jump(e->a, CC_NE, again);
}

static void test_subtype(Exits *exits, ReadyTest ready) {
    Emitter *e = exits->e;
    const Class *type = node_address(ready.test.b);
    if (!ready.node->tests_non_null) {
        compare_with_constant(e, DWORD, ready.a, 0);
        leave_if(exits, CC_E, ready.test.kind == TEST_CASTABLE);
    }
    if (!type) {
        compare_with_class(e, ready.b, known.Object);
        leave_if(exits, CC_E, true);
    }
    load_class(e, RAX, ready.a.base);
    if (!type) {
        asm_op(e->a, DWORD, X_CMP, RAX, ready.b);
        leave_if(exits, CC_E, true);
        asm_load(e->a, DWORD, R11, ready.b);
        asm_call_to(e->a, stubs.is_subtype);
    } else if (class_is_exact(type) || type->depth < DISPLAY_DEPTH) {
        Operand display = at(RAX, (int32_t)(offsetof(Class, display) + type->depth * sizeof(MetaRef)));
        compare_with_class(e, class_is_exact(type) ? in_register(RAX) : display, type);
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
    load_value(e, RAX, type);
    asm_immediate(e->a, BYTE, X_CMP, at(RAX, offsetof(Class, state)), CLASS_INITIALIZED);
    leave_if(exits, CC_E, true);
    asm_immediate(e->a, BYTE, X_CMP, at(RAX, offsetof(Class, state)), CLASS_INITIALIZING);
    leave_if(exits, CC_NE, false);
    asm_op(e->a, QWORD, X_CMP, THREAD_REGISTER, at(RAX, offsetof(Class, initializer)));
    conclude(exits, CC_E);
}

void emit_test(Emitter *e, ReadyTest ready, bool outcome, Label *target) {
    if (sets_flags(ready.test)) return asm_jump(e->a, set_flags(e, ready) ^ !outcome, target);
    Exits exits = {.e = e, .jumping_outcome = outcome != ready.test.negated, .target = target};
    if (ready.test.kind == TEST_EQ) {
        compare_floats(e, ready);
        leave_if(&exits, CC_P, false);
        conclude(&exits, CC_E);
    } else if (ready.test.kind == TEST_READY) {
        test_readiness(&exits, ready.test.a);
    } else {
        test_subtype(&exits, ready);
    }
    for (uint32_t i = 0; i < exits.skip_count; i++) asm_land(e->a, exits.skips[i]);
}

void emit_select(Emitter *e, Node *node) {
    ReadyTest ready = prepare_test(e, node);
    Node *yes = node->inputs[2], *no = node->inputs[3];
    if (!sets_flags(ready.test) || type_is_float(node->type)) {
        Register result = define_apart(e, node);
        Label done = {0};
        load_value(e, result, no);
        emit_test(e, ready, false, &done);
        load_value(e, result, yes);
        return asm_bind(e->a, &done);
    }
    Register result = define(e, node);
    ConditionCode holds = set_flags(e, ready);
    if (is_constant(yes) && is_constant(no) && (yes->bits ^ no->bits) == 1 && (yes->bits | no->bits) == 1) {
        asm_set(e->a, holds ^ (ConditionCode)no->bits, RAX);
        return asm_op(e->a, DWORD, X_MOVZX8, result, in_register(RAX));
    }
    bool has_yes = value_of(e, yes)->reg == result;
    Node *other = has_yes ? no : yes;
    if (!has_yes) load_value(e, result, no);
    if (op_has(other->op, FLOATS)) load_value(e, RAX, other);
    asm_op(e->a, width_of(node), X_CMOV | (holds ^ has_yes), result,
           op_has(other->op, FLOATS) ? in_register(RAX) : location_of(e, other));
}
